"""Metrics for TensorBoard."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from crib_agents.support.files import make_folder
from crib_env.errors import InputError


class MetricsLog:
    """A writer of TensorBoard's event files.

    torch's own works in a thread of its own, and hangs when the disk is full.
    """

    def __init__(self, folder: Path, first_step: int) -> None:
        make_folder(folder)
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"
        # The second hides whatever an earlier process logged after its last checkpoint.
        self._write(Event(file_version="brain.Event:2"))
        self._write(Event(step=first_step, session_log=SessionLog(status=SessionLog.START)))

    def add(self, step: int, metrics: dict[str, float]) -> None:
        event = Event(step=step)
        for name, value in metrics.items():
            event.summary.value.add(tag=name, simple_value=value)
        self._write(event)

    def _write(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise InputError(f"Cannot write {self._path}: {error.strerror}.") from None
