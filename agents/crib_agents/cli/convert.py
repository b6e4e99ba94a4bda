from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, command, print_json, prints_to_stderr
from crib_agents.support.extras import need_extra


def import_model(
    archive: Annotated[Path, typer.Argument(help="What MaskablePPO.save wrote.")],
    out: Annotated[Path | None, typer.Option(help="Default: beside it, as .safetensors.")] = None,
    observation: Annotated[
        str | None,
        typer.Option(
            help="What it read, if the file cannot show: cards, features or py:file.py:name."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Turn your own MaskablePPO into a model file. No code in it is run."""
    need_extra("train")
    from crib_agents.training.sb3_import import convert

    out, model = convert(archive, out, observation)
    if as_json:
        print_json({"model": str(out), **model.architecture})
    else:
        name = f"py:{out}" if "code" in model.architecture else str(out)
        print(f"Wrote {out}. Next: {command('eval', name, 'heuristic')}")


def export(
    player: Annotated[str, typer.Argument(help="A run folder or a .safetensors file.")],
    out: Annotated[Path, typer.Option(metavar="FILE.onnx", help="The file to write.")],
    as_json: AsJson = False,
) -> None:
    """Write a policy network as an ONNX file, for other runtimes."""
    from crib_agents.players import exporting

    with prints_to_stderr():
        about = exporting.export(player, out)
    if as_json:
        print_json({"model": str(out), **about})
    else:
        print(f"Wrote {out}, which reads {about['observation']} and gives 28 {about['output']}.")
