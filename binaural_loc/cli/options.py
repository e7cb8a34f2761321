"""Command-line flags from declared settings."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_type_hints

import typer

from binaural_loc.errors import InputError
from binaural_loc.settings import Setting, Settings

Command = Callable[..., None]


def with_settings(*left_out: str) -> Callable[[Command], Command]:
    """Give a command a flag for each setting of its `Settings` parameters, except those named."""

    def decorate(command: Command) -> Command:
        groups = {
            name: kind
            for name, kind in get_type_hints(command).items()
            if type(kind) is type and issubclass(kind, Settings)
        }
        declared = {name: [s for s in kind.describe() if s.name not in left_out] for name, kind in groups.items()}

        @wraps(command)
        def run(**values: Any) -> None:
            for name, kind in groups.items():
                values[name] = kind(**{s.name: _parse(s, values.pop(s.name)) for s in declared[name]})
            command(**values)

        parameters = []
        for name, parameter in inspect.signature(command).parameters.items():
            parameters += [_flag(s) for s in declared[name]] if name in groups else [parameter]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _flag(setting: Setting) -> inspect.Parameter:
    default = ",".join(map(str, setting.default)) if setting.is_list else setting.default
    option = typer.Option(
        "--" + setting.name.replace("_", "-"),
        help=setting.description,
        metavar="A,B" if setting.is_list else None,
        show_default=default != "",
    )
    annotation = Annotated[str if setting.is_list else setting.kind, option]  # type: ignore[valid-type]
    return inspect.Parameter(setting.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _parse(setting: Setting, value: Any) -> Any:
    if not setting.is_list:
        return value
    try:
        return [setting.kind(item) for item in value.replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"{setting.name} cannot be {value!r}: give numbers with commas between them") from error
