"""Reads a run's deck, and evaluates the constant formulas in it."""

import ast
import math
import operator
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from whorl.errors import FormatError

_CONSTANTS = {"pi": math.pi, "_pi": math.pi, "_e": math.e}
_OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(math, name) for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    **{name: getattr(math, name) for name in ("atan2", "exp", "log", "log2", "log10", "sqrt")},
    "abs": abs,
    "ln": math.log,
    "max": max,
    "min": min,
}
# A full deck gives the value of a formula of parameters in a comment: viscosity = "1/Re"  # = 0.01
_EVALUATED = re.compile(r'^([\w.-]+ = )(?:"(?:[^"\\\n]|\\.)*"|[^"#\n])*# = (.+)$', re.MULTILINE)


class Deck(dict[str, Any]):
    """A deck's tables, as TOML reads them. Formulas such as "2*pi" are still text."""

    def lookup(self, key: str, default: object = None) -> Any:  # noqa: ANN401
        """Returns the value of a dotted key, such as "grid.n" or "initial.u.1.seed"."""
        value: Any = self
        for part in key.split("."):
            try:
                value = value[int(part) if isinstance(value, list) else part]
            except (LookupError, TypeError, ValueError):
                return default
        return value

    def number(self, key: str) -> float:
        """Returns the value of a dotted key as a number, evaluating a formula such as "2*pi"."""
        value = self.lookup(key)
        if value is None:
            raise KeyError(f"the deck has no {key}")
        try:
            formula = str(value).strip().replace("^", "**")
            return _evaluate(ast.parse(formula, mode="eval").body)
        except (ArithmeticError, SyntaxError, TypeError, ValueError) as error:
            raise FormatError(f"cannot work out {key} = {value!r} as a number") from error


def read_deck(path: Path) -> Deck:
    """Reads a run's full deck. A key that uses [parameters] gets its value in that run."""
    try:
        return Deck(tomllib.loads(_EVALUATED.sub(r"\1\2", path.read_text(encoding="utf-8"))))
    except ValueError as error:
        raise FormatError(f"{path}: {error}") from error


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(ast.Name(id=name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(_evaluate, arguments))
    raise ValueError(ast.unparse(node))
