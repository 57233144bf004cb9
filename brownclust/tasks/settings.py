"""How a model declares its settings: keywords in Python, and options of `task train` and `task gain`.

@dataclass(frozen=True)
class Settings:
    epochs: int = setting(30, "Passes over the data.", least=1)
    top: str = setting("crf", "The output layer.", choices=("crf", "softmax"))
    bigrams: bool = setting(False, "Embed pairs of characters.")
    vectors: str | None = setting(None, "Pretrained vectors.", path=True)
"""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from brownclust.errors import BrownclustError, at_least


@dataclass(frozen=True)
class Setting:
    default: Any
    help: str
    kind: type
    least: float | None
    most: float | None
    choices: Sequence[str]
    path: bool


def setting(
    default: Any,
    help: str,
    *,
    least: float | None = None,
    most: float | None = None,
    choices: Sequence[str] = (),
    path: bool = False,
    kind: type | None = None,
) -> Any:
    """A field of a model's `Settings`. Its type is the default's; with a default of None, `kind` or str.

    `path` marks an input file or folder, which the output may then not replace.
    """
    kind = kind or (str if default is None else type(default))
    return field(default=default, metadata={"is": Setting(default, help, kind, least, most, choices, path)})


def declared(settings: type[Any]) -> dict[str, Setting]:
    return {entry.name: entry.metadata["is"] for entry in fields(settings)}


def with_default(settings: type[Any], name: str, default: Any) -> Any:
    """For a subclass of `settings`: one of its fields, with another default."""
    return setting(**vars(declared(settings)[name]) | {"default": default})


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _checked(name: str, value: Any, rule: Setting) -> Any:
    if value is None and rule.default is None:
        return None
    if rule.path:
        return os.fspath(value)
    allowed = issubclass(
        type(value), Real if rule.kind is float else Integral if rule.kind is int else rule.kind
    )
    if not allowed or value in (math.inf, -math.inf):
        raise BrownclustError(f"{flag(name)} is {value!r}; give a finite {rule.kind.__name__}")
    if rule.choices and value not in rule.choices:
        raise BrownclustError(f"{flag(name)} is {value}; give one of {', '.join(rule.choices)}")
    if rule.kind in (int, float):
        at_least(flag(name), value, -math.inf if rule.least is None else rule.least)
    if rule.most is not None and value > rule.most:
        raise BrownclustError(f"{flag(name)} is {value}; give {rule.most} or less")
    return rule.kind(value)


def make_settings(settings: type[Any], values: Mapping[str, Any]) -> Any:
    """An instance of a model's `Settings`, with every value checked."""
    rules = declared(settings)
    if unknown := sorted(values.keys() - rules.keys()):
        raise BrownclustError(f"this model has no setting {unknown[0]}; it has {', '.join(rules)}")
    return settings(**{name: _checked(name, value, rules[name]) for name, value in values.items()})
