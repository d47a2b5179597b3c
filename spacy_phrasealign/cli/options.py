"""Groups of options that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from ..files import check_writable
from ..render.plain import one_line

_meaning = partial(typer.Option, rich_help_panel="Meaning")

Force = Annotated[bool, typer.Option("--force", help="Overwrite the output.")]
Html = Annotated[Path | None, typer.Option(help="Write a self-contained page to this file.")]
Encoding = Annotated[
    str | None, typer.Option(help="The input's, such as mac-roman. Default: found out.")
]


@dataclass(frozen=True)
class Checking:
    check: Annotated[bool, _meaning("--check", help="Also judge if the meaning changed.")] = False
    checker: Annotated[str | None, _meaning(help="An NLI cross-encoder, by name or folder.")] = None

    def __post_init__(self) -> None:
        if self.checker is not None and not self.check:
            raise typer.BadParameter("it needs --check.", param_hint="--checker")


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter as an option, and pass the dataclass."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    flat = [p for p in parameters if p.name not in groups]
    flat += [field for own in fields.values() for field in own.values()]
    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [p.replace(kind=p.KEYWORD_ONLY) for p in flat]
    )
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run


def say(message: str) -> None:
    typer.echo(one_line(message), err=True)


def check_output(path: Path | None, force: bool, *inputs: Path | None) -> None:
    if path is not None:
        check_writable(path, force, filter(None, inputs), "--force")
