from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, command, print_json
from crib_agents.support.extras import need_extra
from crib_agents.support.files import write_whole
from crib_env.errors import InputError


def import_model(
    archive: Annotated[Path, typer.Argument(help="What MaskablePPO.save wrote.")],
    out: Annotated[Path | None, typer.Option(help="Default: beside it, as .safetensors.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn your own MaskablePPO into a model file. No code in it is run."""
    need_extra("train")
    from crib_agents.training import sb3_import

    zipped = Path(f"{archive}.zip")  # `save("model")` adds the suffix.
    archive = zipped if zipped.is_file() and not archive.is_file() else archive
    model = sb3_import.import_model(archive)
    out = out or archive.with_suffix(".safetensors")
    if out.exists():
        raise InputError(f"{out} exists, and is never overwritten. Choose another --out.")
    write_whole(out, model.to_bytes())
    if as_json:
        print_json({"model": str(out), **model.architecture})
    else:
        print(f"Wrote {out}. Next: {command('eval', str(out), 'heuristic')}")
