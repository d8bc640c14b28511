"""Writes Python's values as the TOML of a deck, and as the KEY=VALUE of an override."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from whorl.simulation.errors import InputError

#: Keys with their new values, or a list of KEY=VALUE as on the command line.
Overrides: TypeAlias = Mapping[str, Any] | Sequence[str] | None


def deck_text(deck: Mapping[str, Any]) -> str:
    """Returns the TOML of nested dicts, whose keys may also be dotted."""
    pairs = (pair for key, value in deck.items() for pair in _leaves(key, value))
    return "".join(f"{key} = {_toml(key, value)}\n" for key, value in pairs if value is not None)


def assignments(overrides: Overrides) -> list[str]:
    """None removes a key. A dict under a dotted key replaces that table, as on the command line."""
    if overrides is None:
        return []
    if isinstance(overrides, list | tuple) and all(isinstance(item, str) for item in overrides):
        return [checked_text(item) for item in overrides]
    if not isinstance(overrides, Mapping):
        raise InputError(f'overrides are a dict such as {{"grid.n": 64}}, not {overrides!r}')
    pairs: list[tuple[str, Any]] = []
    for key, value in overrides.items():
        pairs += [(key, value)] if "." in _checked_key(key) else _leaves(key, value)
    return [f"{key}={'' if value is None else _toml(key, value)}" for key, value in pairs]


def path_text(path: str | os.PathLike[str]) -> str:
    """Returns a path as the solver takes it."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a path is needed, not {path!r}")
    return checked_text(os.fsdecode(path))


def checked_text(text: object) -> str:
    """Returns a name, a formula or an override, if the solver can take it."""
    if not isinstance(text, str):
        raise InputError(f"a string is needed, not {text!r}")
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError(f"{text!r} has a null character, or is not text in UTF-8")
    return text


def _leaves(key: str, value: object) -> Iterator[tuple[str, Any]]:
    _checked_key(key)
    if isinstance(value, Mapping) and value:
        for name, item in value.items():
            yield from _leaves(f"{key}.{name}", item)
    else:
        yield key, value


def _checked_key(key: object) -> str:
    if isinstance(key, str) and re.fullmatch(r"[\w-]+(\.[\w-]+)*", key, re.ASCII):
        return key
    raise InputError(f"a key is words joined by dots, such as grid.n, not {key!r}")


def _toml(key: str, value: object) -> str:
    match value:
        case np.floating():
            return repr(float(value))
        case np.ndarray() | np.generic():
            return _toml(key, value.tolist())
        case bool():
            return json.dumps(value)
        case int() | float():
            return repr(value)
        case str() | os.PathLike():
            # TOML escapes all that JSON does, and the character DEL too.
            return json.dumps(path_text(value), ensure_ascii=False).replace("\x7f", r"\u007f")
        case list() | tuple() | range():
            return f"[{', '.join(_toml(key, item) for item in value)}]"
        case Mapping():
            entries = deck_text(value).split("\n")[:-1]
            return f"{{{', '.join(entries)}}}"
    raise InputError(f"{key} cannot be {value!r}; a deck has numbers, text, lists and tables")
