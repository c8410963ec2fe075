"""Rewrites Brian2 expressions in the arithmetic of `lowering`."""

import ast
from collections.abc import Callable, Mapping

_OPERATORS = {
    ast.Add: "({} + {})",
    ast.Sub: "({} - {})",
    ast.Mult: "({} * {})",
    ast.Div: "({} / {})",
    ast.FloorDiv: "floor(quotient({}, {}))",
    ast.Mod: "({0} - {1} * floor(quotient({0}, {1})))",
    ast.Pow: "pow({}, {})",
    ast.UAdd: "{}",
    ast.USub: "(-{})",
    ast.Not: "({} == 0.0)",
    ast.And: "minimum({}, {})",
    ast.Or: "maximum({}, {})",
    ast.Lt: "({} < {})",
    ast.Gt: "({} > {})",
    ast.LtE: "({} <= {})",
    ast.GtE: "({} >= {})",
    ast.Eq: "({} == {})",
    ast.NotEq: "({} != {})",
}
_POWERS = {"0.5": "sqrt({0})", "2.0": "({0} * {0})"}
_AS_IN_C = "exp expm1 log log10 log1p sqrt sin cos tan sinh cosh tanh floor ceil"
_FUNCTIONS = {name: name + "({})" for name in _AS_IN_C.split()} | {
    "arcsin": "asin({})",
    "arccos": "acos({})",
    "arctan": "atan({})",
    "exprel": "where({0} == 0.0, 1.0, expm1({0}) / {0})",
    "abs": "fabs({})",
    "int": "trunc({})",
    "sign": "(({0} > 0.0) - ({0} < 0.0))",
    "clip": "minimum(maximum({}, {}), {})",
    "timestep": "trunc(({0} + 0.001 * {1}) / {1})",
}


def translate(expression: str, names: Mapping[str, str], draw: Callable[[str], str]) -> str:
    """Rewrite `expression`, or raise `NotImplementedError` with the part that has no form here.

    `names` gives each variable's name in the loop. `draw` gives one for ``rand`` or ``randn``.
    """

    def visit(node: ast.expr) -> str:
        match node:
            case ast.Constant(value=int() | float() as value):
                return repr(float(value))
            case ast.Name(id=name):
                return names[name]
            case ast.BinOp(left, ast.Pow(), ast.Constant() as power) if visit(power) in _POWERS:
                return _POWERS[visit(power)].format(visit(left))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)].format(visit(left), visit(right))
            case ast.Compare(left, [test], [right]):
                return _OPERATORS[type(test)].format(visit(left), visit(right))
            case ast.UnaryOp(sign, operand):
                return _OPERATORS[type(sign)].format(visit(operand))
            case ast.BoolOp(logic, [first, *rest]):
                tail = rest[0] if len(rest) == 1 else ast.BoolOp(logic, rest)
                return _OPERATORS[type(logic)].format(visit(first), visit(tail))
            case ast.Call(ast.Name(id="rand" | "randn" as name)):
                return draw(name)
            case ast.Call(ast.Name(id=name), arguments) if name in _FUNCTIONS:
                return _FUNCTIONS[name].format(*map(visit, arguments))
        raise NotImplementedError(ast.unparse(node))

    return visit(ast.parse(expression, mode="eval").body)
