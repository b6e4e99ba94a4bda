import logging

from crib_agents.table import listener
from crib_agents.table.doorway import Doorway


def test_serving_leaves_the_callers_log_open(tmp_path):
    handler = logging.FileHandler(tmp_path / "log", "w")
    with listener.listen(listener.LOOPBACK, 0) as socket, listener.serving(Doorway(None), socket):
        handler.handle(logging.makeLogRecord({"msg": "Still here."}))
    handler.close()
    assert (tmp_path / "log").read_text() == "Still here.\n"
