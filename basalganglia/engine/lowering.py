"""Lowers the generated loop to vector instructions, as one Numba intrinsic.

Left to itself, Numba vectorises few of these loops and takes seconds to infer their types. So the
loop is written in a small part of Python that says which values are vectors: ``f[at]`` is one
entry and ``f[at:]`` is `WIDTH` entries. Every value is an int64, a float64 or a vector of either,
and each operation takes any mix. No index is checked.
"""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from basalganglia.engine.tiles import WIDTH

_INTEGER, _FLOAT = ir.IntType(64), ir.DoubleType()
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.FloorDiv: "udiv",
    ast.Mod: "urem",
    ast.BitAnd: "and_",
    ast.BitOr: "or_",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "lshr",
}
_COMPARISONS = {
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
# As in Brian2's own C++, sums and products may be regrouped and fused, and a division may become a
# product with a reciprocal. NaN and infinity are kept.
_FREEDOM = ("reassoc", "contract", "nsz", "arcp")
# Functions that LLVM knows. The C library supplies the rest, one lane at a time.
_KNOWN = {"sqrt", "floor", "ceil", "trunc", "fabs", "ctpop", "exp", "log", "sin", "cos", "pow"}


def as_intrinsic(source: str) -> Any:
    """Return the function in `source`, which takes one tuple and returns three integers."""

    def lower(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        (function,) = ast.parse(source).body
        assert isinstance(function, ast.FunctionDef)
        lowering = _Lowering(builder)
        given = cgutils.unpack_tuple(builder, values[0])
        for parameter, kind, value in zip(function.args.args, *signature.args, given, strict=True):
            if isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value).data
            lowering.assign(ast.Name(parameter.arg), value)
        lowering.run(function.body)
        return context.make_tuple(builder, signature.return_type, lowering.returned)

    return intrinsic(lambda context, given: (types.UniTuple(types.int64, 3)(given), lower))


def _is_vector(value: Any) -> bool:
    return isinstance(value.type, ir.VectorType)


def _is_float(value: Any) -> bool:
    return not isinstance(getattr(value.type, "element", value.type), ir.IntType)


def _shaped(kind: Any, like: Any) -> Any:
    return ir.VectorType(kind, WIDTH) if _is_vector(like) else kind


class _Lowering:
    def __init__(self, builder: Any) -> None:
        self._builder = builder
        self._slots: dict[str, Any] = {}
        self.returned: list[Any] = []

    def run(self, statements: Sequence[ast.stmt]) -> None:
        builder = self._builder
        for statement in statements:
            match statement:
                case ast.Assign([target], value):
                    self.assign(target, self._value(value))
                case ast.AugAssign(target, operator, value):
                    self.assign(target, self._value(ast.BinOp(target, operator, value)))
                case ast.If(test, body, []):
                    with builder.if_then(self._truth(self._value(test))):
                        self.run(body)
                case ast.While(test, body, []):
                    self._loop(test, body)
                case ast.Expr(ast.Call(ast.Name("prefetch"), [entry])):
                    self._prefetch(self._address(entry))
                case ast.Return(ast.Tuple(values)):
                    self.returned = [self._value(value) for value in values]
                case _:
                    raise SyntaxError(ast.unparse(statement))

    def assign(self, target: ast.expr, value: Any) -> None:
        builder = self._builder
        if isinstance(target, ast.Name):
            if target.id not in self._slots:
                with builder.goto_entry_block():
                    self._slots[target.id] = builder.alloca(value.type)
            builder.store(value, self._slots[target.id])
        else:
            address = self._address(target)
            builder.store(self._cast(value, address.type.pointee), address, align=1)

    def _loop(self, test: ast.expr, body: Sequence[ast.stmt]) -> None:
        builder = self._builder
        head, inside, after = (builder.append_basic_block() for _ in range(3))
        builder.branch(head)
        builder.position_at_end(head)
        builder.cbranch(self._truth(self._value(test)), inside, after)
        builder.position_at_end(inside)
        self.run(body)
        # Unrolling would only cost compile time. A list of hints must start with itself.
        module = builder.module
        hints = module.add_metadata([head.name])
        hints.operands = (hints, module.add_metadata(["llvm.loop.disable_nonforced"]))
        builder.branch(head).set_metadata("llvm.loop", hints)
        builder.position_at_end(after)

    def _prefetch(self, address: Any) -> None:
        builder = self._builder
        read, nearest_cache, data = map(ir.IntType(32), (0, 3, 1))
        values = [builder.bitcast(address, cgutils.voidptr_t), read, nearest_cache, data]
        signature = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(function, values)

    def _value(self, node: ast.expr) -> Any:
        builder = self._builder
        match node:
            case ast.Constant(int() as number):
                return _INTEGER(number)
            case ast.Constant(float() as number):
                return _FLOAT(number)
            case ast.Name(name):
                return builder.load(self._slots[name])
            case ast.Subscript():
                value = builder.load(self._address(node), align=1)
                return self._cast(value, _shaped(_FLOAT if _is_float(value) else _INTEGER, value))
            case ast.UnaryOp(ast.USub(), operand):
                return self._value(ast.BinOp(ast.Constant(-1), ast.Mult(), operand))
            case ast.BinOp(left, operator, right):
                a, b = self._alike(left, right)
                name = _OPERATORS[type(operator)]
                if _is_float(a):
                    return getattr(builder, f"f{name}")(a, b, flags=_FREEDOM)
                return getattr(builder, name)(a, b)
            case ast.Compare(left, [test], [right]):
                a, b = self._alike(left, right)
                return self._compare(_COMPARISONS[type(test)], a, b)
            case ast.Call(ast.Name("where"), [test, left, right]):
                truth, (a, b) = self._truth(self._value(test)), self._alike(left, right)
                kind = _shaped(_FLOAT, truth) if _is_vector(truth) else a.type
                return builder.select(truth, self._cast(a, kind), self._cast(b, kind))
            case ast.Call(ast.Name("maximum" | "minimum" as name), [left, right]):
                # A NaN in the first argument stays, so that clipping cannot hide one.
                a, b = self._alike(left, right)
                beyond = builder.fcmp_ordered(">" if name == "maximum" else "<", b, a)
                return builder.select(beyond, b, a)
            case ast.Call(ast.Name("quotient"), [left, right]):
                # Exactly rounded, so that a whole quotient does not fall just short.
                return builder.fdiv(*self._alike(left, right))
            case ast.Call(ast.Name("bits"), [test]):
                # One bit for each lane, first lane lowest.
                lanes = self._cast(self._value(test), ir.VectorType(_FLOAT, WIDTH))
                packed = builder.bitcast(self._truth(lanes), ir.IntType(WIDTH))
                return builder.zext(packed, _INTEGER)
            case ast.Call(ast.Name("packed"), [eight_bytes]):
                # The eight bytes from here on, as one integer.
                address = builder.bitcast(self._address(eight_bytes), _INTEGER.as_pointer())
                return builder.load(address, align=1)
            case ast.Call(ast.Name("lowest_bit"), [mask]):
                return builder.cttz(self._value(mask), ir.IntType(1)(0))
            case ast.Call(ast.Name(name), arguments):
                return self._call(name, self._alike(*arguments))
        raise SyntaxError(ast.unparse(node))

    def _compare(self, symbol: str, a: Any, b: Any) -> Any:
        """Return 1 or 0, of the type of `a` and `b`."""
        builder = self._builder
        if not _is_float(a):
            return builder.zext(builder.icmp_signed(symbol, a, b), a.type)
        compare = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        return builder.uitofp(compare(symbol, a, b), a.type)

    def _truth(self, value: Any) -> Any:
        compare = self._builder.fcmp_unordered if _is_float(value) else self._builder.icmp_signed
        return compare("!=", value, value.type(None))

    def _call(self, name: str, values: Sequence[Any]) -> Any:
        builder, kind = self._builder, values[0].type
        if name in _KNOWN:
            shape = f"v{WIDTH}" * _is_vector(values[0]) + ("f64" if _is_float(values[0]) else "i64")
            name = f"llvm.{name}.{shape}"
        elif _is_vector(values[0]):
            result = kind(None)
            for lane in map(_INTEGER, range(WIDTH)):
                one = self._call(name, [builder.extract_element(value, lane) for value in values])
                result = builder.insert_element(result, one, lane)
            return result
        signature = ir.FunctionType(kind, [kind] * len(values))
        function = cgutils.get_or_insert_function(builder.module, signature, name)
        function.attributes.add("readnone")
        return builder.call(function, values)

    def _address(self, node: ast.expr) -> Any:
        match node:
            case ast.Subscript(array, ast.Slice(ast.expr() as at)):
                first = self._address(ast.Subscript(array, at))
                vector = ir.VectorType(first.type.pointee, WIDTH)
                return self._builder.bitcast(first, vector.as_pointer())
            case ast.Subscript(array, at):
                return self._builder.gep(self._value(array), [self._value(at)], inbounds=True)
        raise SyntaxError(ast.unparse(node))

    def _alike(self, *nodes: ast.expr) -> list[Any]:
        """Evaluate `nodes`, and bring them to the widest type among them."""
        values = [self._value(node) for node in nodes]
        kind = _FLOAT if any(map(_is_float, values)) else _INTEGER
        kind = _shaped(kind, max(values, key=_is_vector))
        return [self._cast(value, kind) for value in values]

    def _cast(self, value: Any, kind: Any) -> Any:
        builder = self._builder
        if value.type == kind:
            return value
        element = getattr(kind, "element", kind)
        if element != kind and not _is_vector(value):
            first = builder.insert_element(kind(None), self._cast(value, element), _INTEGER(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        convert: Callable[[Any, Any], Any] = builder.fpext
        if not _is_float(value):
            convert = {_FLOAT: builder.sitofp, _INTEGER: builder.sext}.get(element, builder.trunc)
        return convert(value, kind)
