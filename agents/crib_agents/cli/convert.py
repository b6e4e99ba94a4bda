"""The commands that exchange files with other tools: `import`, `export` and `collect`."""

from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    Scoring,
    Seed,
    Stinkhole,
    Target,
    Workers,
    command,
    game_counter,
    print_json,
    prints_to_stderr,
)
from crib_agents.support.extras import need_extra
from crib_agents.support.outputs import check_output
from crib_env.rules import FULL_BOARD, Rules


def import_model(
    archive: Annotated[Path, typer.Argument(help="What MaskablePPO.save wrote.")],
    out: Annotated[Path | None, typer.Option(help="Default: beside it, as .safetensors.")] = None,
    observation: Annotated[
        str | None,
        typer.Option(
            help="What it read, if the file cannot show: an observation's name, or py:file.py:name."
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
    from crib_agents.players.export import export

    with prints_to_stderr():
        about = export(player, out)
    if as_json:
        print_json({"model": str(out), **about})
    else:
        print(f"Wrote {out}, which reads {about['observation']} and gives 28 {about['output']}.")


def collect(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[
        int, typer.Option(help="How many to play. Each has about 70 choices.")
    ] = 1_000,
    observation: Annotated[
        str, typer.Option(help="A built-in one, such as cards, or py:file.py:name.")
    ] = "features",
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the data set in --out.")
    ] = False,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Save every choice of two players as arrays, for imitation or offline learning."""
    from crib_agents.arena.collect import DATA_SET, collect

    check_output(out, DATA_SET, overwrite=overwrite)
    with prints_to_stderr(), game_counter() as progress:
        data = collect(
            a,
            b,
            games,
            observation,
            seed=seed,
            rules=Rules(target, stinkhole, scoring),
            workers=workers,
            progress=progress,
        )
    data.save(out, overwrite=overwrite)
    if as_json:
        print_json(
            {
                "file": str(out),
                "games": games,
                "rows": len(data.action),
                "seed": data.seed,
                "observation": data.observation_name,
            }
        )
    else:
        print(f"{data!r}\n\nWrote {out}.")
