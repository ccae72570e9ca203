"""What a command writes. Every option that names a file to write has the type `Output`."""

from collections.abc import Iterable

import click

from whichroom.errors import UsageError
from whichroom.storage import FIGURE_SUFFIXES, File, check_outputs


class Output(click.ParamType):  # type: ignore[type-arg]
    name = "file"

    def __init__(self, *suffixes: str) -> None:
        self._suffixes = suffixes

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if self._suffixes and not value.lower().endswith(self._suffixes):
            raise UsageError(f"cannot write {value}: the name must end in {', '.join(self._suffixes)}")
        check_outputs([value])
        return value


FIGURE = Output(*FIGURE_SUFFIXES)

overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace a file even if it holds rooms that the new one lacks."
)


def protect(inputs: Iterable[File | int]) -> None:
    """Refuse if any of the running command's outputs is one of these, or two of them are one file."""
    context = click.get_current_context()
    outputs: list[str] = []
    for parameter in context.command.params:
        if isinstance(parameter.type, Output) and (value := context.params[str(parameter.name)]):
            outputs += value if parameter.multiple else [value]
    check_outputs(outputs, inputs)
