"""What `--help` shows beyond the flags."""

import sys
from typing import Any

from typer.core import TyperCommand, TyperGroup


def _without_types(parameters: list[Any]) -> list[Any]:
    """Hide the `<bool>` that Typer shows after a switch, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            print("Stopped.", file=sys.stderr)
            raise


class TakesConfig(Command):
    """A command whose help also lists the shipped configs. They are read only if help is asked."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        from crib_agents.training.config.loading import shipped_configs

        lines = []
        for name, path in sorted(shipped_configs().items()):
            comment = path.read_text(encoding="utf-8").partition("\n")[0]
            lines.append(f"- {name}: {comment.removeprefix('# ')}")
        self.epilog = "\n\n".join(["The shipped configs:", "\n".join(lines), str(self.epilog)])
        super().format_help(ctx, formatter)
