"""Reads a Brian2 network as a list of plain code blocks.

Brian2 parses the equations, checks their units, integrates them and orders the schedule. This is
the only module that reads its internals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from basalganglia.engine.brian import brian2, preferences

# isort: split
from brian2.codegen.translation import make_statements
from brian2.core.functions import DEFAULT_FUNCTIONS, Function
from brian2.core.variables import ArrayVariable, Constant
from brian2.groups.group import CodeRunner
from brian2.utils.stringtools import get_identifiers

ArrayKey = tuple[str, str]
"""The names of an array's owner and of its variable."""


class UnsupportedError(NotImplementedError):
    """The network uses a Brian2 feature that the fused engine lacks."""

    def __init__(self, name: str, feature: str) -> None:
        super().__init__(name, feature)

    def __str__(self) -> str:
        name, feature = self.args
        return f'{name}: the fused engine cannot run {feature}. Use engine="brian2".'


class Assignment(NamedTuple):
    """``name = expression``, made only where the variable `guard` is true, if there is one."""

    name: str
    expression: str
    guard: str | None = None


class Access(NamedTuple):
    """A variable's array, and the index that picks its entry. `None` means its only entry."""

    array: ArrayKey
    by: str | None


@dataclass
class Block:
    """Code that runs for all elements of a group, or for those that an event picks."""

    name: str
    kind: str
    """``stateupdate``, ``threshold``, ``reset`` or ``synapses``."""
    period: int
    """Steps between runs."""
    shared: list[Assignment]
    each: list[Assignment]
    constants: dict[str, float] = field(default_factory=dict)
    accesses: dict[str, Access] = field(default_factory=dict)
    indices: dict[str, NDArray[np.int64]] = field(default_factory=dict)
    """The value of each index at each element. ``_idx`` numbers the elements."""
    events: ArrayKey | None = None
    """The events that the block emits or answers."""
    sources: NDArray[np.int64] | None = None
    """For synapses, the cell whose event runs each element."""

    @property
    def written(self) -> set[ArrayKey]:
        """The variables that the block changes."""
        names = {line.name for line in self.shared + self.each}
        return {access.array for name, access in self.accesses.items() if name in names}


@dataclass
class Program:
    """A network's blocks, in the order of its schedule, and their arrays."""

    dt_s: float
    blocks: list[Block] = field(default_factory=list)
    arrays: dict[ArrayKey, NDArray[Any]] = field(default_factory=dict)
    clocks: dict[str, int] = field(default_factory=dict)
    """The period of each clock, in steps."""


def live_array(group: Any, variable: str) -> NDArray[Any]:
    """Return the array in which stock Brian2 keeps a variable."""
    return group.variables[variable].get_value()


def read_network(network: Any) -> Program:
    """Read a network that has not run yet, or raise `UnsupportedError`."""
    # Brian2 resolves names and integrates equations as it prepares a run.
    with preferences({"codegen.target": "numpy"}):
        network.run(0 * brian2.second, namespace={})
    objects = [item for item in network.sorted_objects if item.active]
    program = Program(dt_s=min(float(item.clock.dt_) for item in objects))
    for item in objects:
        period = float(item.clock.dt_) / program.dt_s
        if abs(period - round(period)) > 1e-9:
            raise UnsupportedError(item.name, "a clock that is no multiple of the fastest")
        program.clocks[item.clock.name] = round(period)
        if isinstance(item, CodeRunner):
            if item.codeobj is not None:
                program.blocks += _read_blocks(item, round(period), program)
        elif isinstance(item, brian2.NeuronGroup | brian2.Synapses):
            for name in sorted(item.equations.names):
                if isinstance(item.variables[name], ArrayVariable):
                    _register(item.variables[name], program)
        elif not isinstance(item, brian2.Subgroup):
            raise UnsupportedError(item.name, f"a {type(item).__name__}")
    program.blocks = [block for block in program.blocks if block.indices["_idx"].size]
    return program


def _register(variable: Any, program: Program) -> ArrayKey:
    key = (variable.owner.name, variable.name)
    program.arrays[key] = variable.get_value()
    return key


def _read_blocks(runner: Any, period: int, program: Program) -> Iterator[Block]:
    if runner.template not in ("stateupdate", "threshold", "reset", "synapses"):
        raise UnsupportedError(runner.name, f"a {type(runner).__name__}")
    shared, each = (
        [_assignment(statement, runner) for statement in statements]
        for statements in make_statements(
            runner.abstract_code, runner.codeobj.variables, np.float64
        )
    )
    block = Block(runner.name, runner.template, period, shared, each)
    yield _resolved(block, runner, program)
    if block.kind == "threshold" and runner.template_kwds["_uses_refractory"]:
        # Brian2 keeps these two statements in its template.
        each = [Assignment("not_refractory", "False"), Assignment("lastspike", "t")]
        yield _resolved(
            Block(f"{runner.name}_refractory", "reset", period, [], each), runner, program
        )


def _resolved(block: Block, runner: Any, program: Program) -> Block:
    """Fill in a block's elements and events, and what its names refer to."""
    block.indices["_idx"] = np.arange(len(runner.group))
    if block.kind == "synapses":
        if np.any(np.round(live_array(runner, "delay") / runner.clock.dt_)):
            raise UnsupportedError(runner.name, "synaptic delays")
        block.events = _register(runner.source.variables[runner.eventspace_name], program)
        block.sources = runner.synapse_sources.get_value().astype(np.int64)
    elif block.kind != "stateupdate":
        block.events = _register(runner.group.variables[f"_{runner.event}space"], program)

    text = " ".join(part or "" for line in block.shared + block.each for part in line)
    for name in sorted(get_identifiers(text)):
        variable = runner.codeobj.variables.get(name)
        if isinstance(variable, Constant):
            block.constants[name] = float(variable.value)
        elif isinstance(variable, ArrayVariable):
            index = _read_index(name, runner.codeobj, block)
            block.accesses[name] = Access(_register(variable, program), index)
        elif isinstance(variable, Function) and variable is not DEFAULT_FUNCTIONS.get(name):
            raise UnsupportedError(runner.name, f"the function {name}()")
    return block


def _assignment(statement: Any, runner: Any) -> Assignment:
    expression = statement.expr.strip()
    if statement.inplace:
        expression = f"{statement.var} {statement.op[:-1]} ({expression})"
    guard = getattr(runner.codeobj.variables.get(statement.var), "conditional_write", None)
    if guard is None or guard.name in (runner.override_conditional_write or ()):
        return Assignment(statement.var, expression)
    return Assignment(statement.var, expression, guard.name)


def _read_index(name: str, code: Any, block: Block) -> str | None:
    """Follow a variable's chain of indices (subgroup, link, synapse) down to its elements."""
    index = code.variable_indices[name]
    if index == "0":
        return None
    if index not in block.indices:
        inner = _read_index(index, code, block)
        at = np.zeros_like(block.indices["_idx"]) if inner is None else block.indices[inner]
        block.indices[index] = code.variables[index].get_value()[at].astype(np.int64)
    return str(index)
