"""Synapses that learn: from dopamine by the three-factor rule, or by association without it."""

from typing import Any

from basalganglia.anatomy.circuit import Pathway
from basalganglia.anatomy.rules import Association, Plasticity, Rule, SpikeFactor, VoltageFactor
from basalganglia.engine.brian import brian2
from basalganglia.spiking.equations import Equations
from basalganglia.spiking.wiring import Wiring

second, volt, Hz = brian2.second, brian2.volt, brian2.Hz

# A silenced terminal tells the synapse nothing, and nor does dopamine at blocked receptors.
ACTIVITY = """
working = jump/healthy_jump
firing = clip(({pre} - pre_threshold)*pre_slope, 0, inf)
postsynaptic = clip(({post} - post_threshold)*post_slope, -idle, 1)
"""

THREE_FACTOR_MODEL = """
eligibility : 1
concentration : mmolar (linked)
tone : mmolar (linked)
"""
# `Equations.rule` turns the three factors into `change`.
THREE_FACTOR = """
presynaptic = firing*working
dopamine = receptors_post*((concentration - tone)/reference)
{rule}
weight = clip(weight + {step}, lowest, highest)
"""
SOFT_STEP = "clip(change, 0, 1)*(highest - weight) + clip(change, -1, 0)*(weight - lowest)"
HARD_STEP = "change*(highest - lowest)"

# While the gate is open, an active cell's synapses move towards their own sources' firing. Each
# moves less the more pairings it has had, so it holds a running mean of up to `memory` of them.
ASSOCIATION = """
paired = postsynaptic*working*clip((gate_post - gate_threshold)*gate_slope, 0, 1)*(tick/pairing)
pairings += paired
target = lowest + clip(firing, 0, 1)*(highest - lowest)
weight += (target - weight)*clip(paired/clip(prior + pairings, 1e-9, memory), 0, 1)
"""


def plastic_synapses(
    wiring: Wiring, pathway: Pathway, equations: Equations, network: Any, clock: Any
) -> Any:
    """Make the synapses of a pathway that learns, between the cells of `network`."""
    circuit, cells = wiring.layout.circuit, network["cells"]
    rule, target = circuit.rule(pathway.projection), circuit.populations[pathway.target]
    bundle, projection = wiring.bundles[pathway.name], pathway.projection
    code, constants = _activity(rule)
    constants |= {"healthy_jump": bundle.jump[0] * Hz, "tick": clock.dt}
    if isinstance(rule, Association):
        model, code = "pairings : 1", code + ASSOCIATION
        constants |= _association_constants(rule)
    else:
        model = THREE_FACTOR_MODEL + equations.synapse
        step = SOFT_STEP if rule.soft_bounds else HARD_STEP
        code += THREE_FACTOR.format(rule=equations.rule, step=step)
        constants |= _three_factor_constants(rule) | {
            "reference": float(circuit.dopamine.reference) * brian2.mmolar,
            "polarity": 1.0 if target.dopamine_receptor == "d1" else -1.0,
        }
    synapses = brian2.Synapses(
        cells, cells, f"weight : volt*second\njump : Hz\n{model}",
        on_pre=f"{projection.receptor}_post += weight*jump", method="euler",
        namespace=equations.namespace(constants), clock=cells.clock, name=pathway.name,
    )  # fmt: skip
    synapses.connect(i=bundle.pre, j=bundle.post)
    synapses.jump_ = bundle.jump
    synapses.weight_ = float(projection.weight or 0)
    if isinstance(rule, Plasticity):
        pool = network[f"pool_{target.region}"]
        synapses.concentration = brian2.linked_var(pool, "concentration")
        synapses.tone = brian2.linked_var(pool, "tone")
    synapses.run_regularly(code, clock=clock, order=1, name=f"{pathway.name}_rule")
    return synapses


def _activity(rule: Rule) -> tuple[str, dict[str, Any]]:
    """Return the code and the constants of what every rule shares."""
    pre, post = rule.presynaptic, rule.postsynaptic or rule.dendrite
    assert post is not None
    firing = "lagged_post" if post.lagged else "rate_post"
    code = ACTIVITY.format(
        pre="lagged_pre" if pre.lagged else "rate_pre",
        post="gain_post*dendrite_post" if rule.dendrite else firing,
    )
    return code, {
        **_ramp("pre", pre),
        **_ramp("post", post),
        "lowest": float(rule.lowest) * volt / Hz,
        "highest": float(rule.highest) * volt / Hz,
    }


def _ramp(name: str, factor: SpikeFactor) -> dict[str, Any]:
    """Return the constants that make a factor 0 at its threshold and 1 when it is full."""
    unit = volt if isinstance(factor, VoltageFactor) else Hz
    threshold, full = float(factor.threshold), float(factor.full)
    return {f"{name}_threshold": threshold * unit, f"{name}_slope": 1 / ((full - threshold) * unit)}


def _three_factor_constants(rule: Plasticity) -> dict[str, Any]:
    return {
        "idle": float(rule.idle or 0),
        "eligibility_decay": float(rule.eligibility_decay) * second,
        "burst_rate": float(rule.burst_rate) * Hz,
        "dip_rate": float(rule.dip_rate) * Hz,
        "burst_threshold": float(rule.burst_threshold or 0),
        "burst_ceiling": float(rule.burst_ceiling or "inf"),
    }


def _association_constants(rule: Association) -> dict[str, Any]:
    return {
        "idle": 0.0,
        **_ramp("gate", rule.gate),
        "pairing": float(rule.pairing) * second,
        "memory": float(rule.memory),
        "prior": float(rule.prior or 0),
    }
