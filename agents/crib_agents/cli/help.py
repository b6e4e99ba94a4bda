"""What `--help` shows beyond the flags."""

import sys
from typing import Any

from typer.core import TyperCommand, TyperGroup

EXAMPLES = {
    "train": "selfplay seed=1 --out runs/mine",
    "eval": "champion heuristic --games 2000",
    "compare": "champion-v2 champion-v1 --against heuristic --games 2000",
    "tournament": "champion greedy random --report report.html",
    "exploit": "heuristic --out runs/exploit",
    "exploitability": "heuristic --ranks 456T",
    "benchmark": "heuristic --report card.html",
    "solve": "--ranks 456T --out solution.safetensors",
    "sweep": "quick ppo.learning_rate=1e-3,2e-3 --seeds 3",
    "import": "mine.zip --out mine.safetensors",
    "export": "runs/mine --out mine.onnx",
    "collect": "heuristic heuristic --games 1000 --out choices.npz",
    "bot": "heuristic",
    "score": "5H 5C 5S JD --starter 5D",
    "advise": '"4 5 6 10 10 J" --dealer --scores 98-104',
    "play": "heuristic --target 61",
    "review": "game.txt --side B",
}


def example(command: str) -> str:
    return f"crib {command} {EXAMPLES[command]}"


def _without_types(parameters: list[Any]) -> list[Any]:
    """Typer would show a switch as `<bool>`, as if it took a value."""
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

    def notes(self) -> list[str]:
        """Paragraphs between the flags and the example. They are made only when help is asked."""
        return []

    def format_help(self, ctx: Any, formatter: Any) -> None:
        self.epilog = "\n\n".join([*self.notes(), f"Example: {example(str(self.name))}"])
        super().format_help(ctx, formatter)


class TakesConfig(Command):
    def notes(self) -> list[str]:
        from crib_agents.training.config_file import shipped_configs

        lines = []
        for name, path in sorted(shipped_configs().items()):
            comment = path.read_text(encoding="utf-8").partition("\n")[0]
            lines.append(f"- {name}: {comment.removeprefix('# ')}")
        return ["The shipped configs:", "\n".join(lines)]
