"""Whether the runs in a sweep's folder were trained from the inputs of today."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from crib_agents.players.copies import code_bundles
from crib_agents.players.loading import BUILT_IN
from crib_agents.players.model_file import MODEL_NAME, read_model
from crib_agents.support.files import locked, make_folder
from crib_agents.training.config.inputs import DamagedRecord, InputRecord, Inputs, absolute, shown
from crib_agents.training.runs.folder import RunFolder
from crib_agents.training.sweep.grid import Trial
from crib_env.errors import InputError

_REPLACED = "replaced"


def why_stale(trial: Trial, inputs: Inputs) -> str | None:
    """Return why a trial's run must be trained anew, if it has begun and it must."""
    run, config = RunFolder(trial.folder), trial.config
    if not run.has_begun():
        return None
    if run.changes():
        return "it was resumed with other settings or inputs"
    named = inputs.digests(config)
    try:
        record = InputRecord.load(run.path) or _record_in_model(trial, inputs, named)
    except DamagedRecord:
        record = None
    if record is None:
        return "nothing shows what it read"
    if record.unseen:
        return record.unseen
    now = inputs.record(config, run.path, named, inputs.fingerprints(record.fingerprints))
    changed = record.differences(now, run.path.absolute())
    return f"{next(iter(changed))} has changed" if changed else None


def set_aside(folder: Path) -> Path:
    """Move a run out of the way, whole. Returns where it is now."""
    make_folder(shelf := folder.parent / _REPLACED)
    place = next(path for n in count(1) if not (path := shelf / f"{folder.name}.{n}").exists())
    with locked(folder):  # Nobody is training in it.
        pass
    return folder.rename(place)


def overtaken(folders: list[Path]) -> Mapping[Path, str]:
    """Return the runs that read an input before a change that a later run read, each with why."""
    records = {folder: record for folder in folders if (record := InputRecord.load(folder))}
    read = {
        folder: record.named
        | {
            shown(name, folder.absolute()): digest
            for name, digest in record.read().items()
            if name not in record.written and os.path.isfile(absolute(name, folder.absolute()))
        }
        for folder, record in records.items()
    }
    latest = {name: digest for digests in read.values() for name, digest in digests.items()}
    return {
        folder: f"{name} changed during the sweep. The same command trains this run anew."
        for folder, digests in read.items()
        for name, digest in digests.items()
        if latest[name] != digest
    }


def _record_in_model(trial: Trial, inputs: Inputs, named: dict[str, str]) -> InputRecord | None:
    """Make the record of a run from before `inputs.json`, from the digests in its model."""
    if trial.config.code() or any(code_bundles(inputs.player(n)) for n in trial.config.players()):
        return None
    try:
        digests = read_model(trial.folder / MODEL_NAME)[0].origin.get("inputs", {})
    except InputError:
        digests = {}
    return InputRecord(named={name: named[name] for name in named if name in BUILT_IN} | digests)
