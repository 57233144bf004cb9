"""Keywords that many public calls share: declared once, yet checked and listed by each call."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Keyword(NamedTuple):
    """Describes an entry of a TypedDict of keywords: `name: Annotated[type, Keyword(default, meaning)]`."""

    default: Any
    meaning: str


def keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Spell out a function's `**options: Unpack[...]` in its signature and its help, and refuse others."""
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    (declared,) = get_args(options.annotation)
    meanings = []
    for name, annotation in declared.__annotations__.items():
        kind, (default, meaning) = get_args(annotation)
        parameters.append(inspect.Parameter(name, options.KEYWORD_ONLY, default=default, annotation=kind))
        meanings.append(f"{name}: {meaning}")
    known = {parameter.name for parameter in parameters}

    @wraps(function)
    def checked(*arguments: Arguments.args, **given: Arguments.kwargs) -> Result:
        if unknown := sorted(given.keys() - known):
            raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument {unknown[0]!r}")
        return function(*arguments, **given)

    checked.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *meanings])
    return checked
