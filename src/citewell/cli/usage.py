"""Lays out the help, and explains the mistakes that are commonly made on a command line.

Typer's own grouped help needs Rich, whose import would double the time of `--help`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from typer import TyperException
from typer.core import TyperArgument, TyperCommand, TyperGroup

if TYPE_CHECKING:
    from typer._click import Command as AnyCommand
    from typer._click import Context, HelpFormatter

# `verify` names its documents with one of these flags, and the other commands with the other.
_CONFUSED = {"--source": "--in", "--in": "--source"}


class Commands(TyperGroup):
    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        width = max(map(len, self.commands))
        rows = [
            (_heading(command), name.ljust(width), command.get_short_help_str())
            for name, command in self.commands.items()
        ]
        _write_sections(formatter, [*rows, *_parameter_rows(self, ctx)])

    def resolve_command(
        self, ctx: "Context", args: list[str]
    ) -> "tuple[str | None, AnyCommand | None, list[str]]":
        if " " in args[0] and not ctx.resilient_parsing:
            ctx.fail(f"A command comes first, as in: citewell research {args[0]!r}")
        return super().resolve_command(ctx, args)


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: "Context") -> list[str]:
        arguments = [param for param in self.params if isinstance(param, TyperArgument)]
        return [*(argument.metavar or "" for argument in arguments), "[OPTIONS]"]

    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        _write_sections(formatter, _parameter_rows(self, ctx))

    def parse_args(self, ctx: "Context", args: list[str]) -> list[str]:
        flags = {flag for param in self.params for flag in param.opts}
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except TyperException as error:
            unknown = getattr(error, "option_name", "")
            if unknown not in flags and _CONFUSED.get(unknown) in flags:
                ctx.fail(f"No such option: {unknown}. Did you mean {_CONFUSED[unknown]}?")
            raise
        if extra and not ctx.resilient_parsing:
            advice = ", and --in before each file or folder" if "--in" in flags else ""
            ctx.fail(
                f"Did not expect {' '.join(extra)!r}. "
                f"Put quotation marks around anything that has spaces{advice}."
            )
        return extra


def _parameter_rows(command: "AnyCommand", ctx: "Context") -> list[tuple[str, str, str]]:
    rows = []
    for param in command.get_params(ctx):
        if isinstance(param, TyperArgument):
            rows.append(("Argument", param.metavar or "", param.help or ""))
        elif record := param.get_help_record(ctx):
            rows.append((_heading(param), *record))
    return rows


def _heading(item: object) -> str:
    return getattr(item, "rich_help_panel", None) or "Options"


def _write_sections(formatter: "HelpFormatter", rows: Iterable[tuple[str, str, str]]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, name, text in rows:
        sections.setdefault(heading, []).append((name, text))
    for heading, entries in sections.items():
        with formatter.section(heading):
            formatter.write_dl(entries, col_max=24)
