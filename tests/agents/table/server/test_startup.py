import logging

from crib_agents.table.server import startup
from crib_agents.table.server.startup import StartupApp


def test_serving_leaves_the_callers_log_open(tmp_path):
    handler = logging.FileHandler(tmp_path / "log", "w")
    with startup.listen(startup.LOOPBACK, 0) as socket, startup.serving(StartupApp(None), socket):
        handler.handle(logging.makeLogRecord({"msg": "Still here."}))
    handler.close()
    assert (tmp_path / "log").read_text() == "Still here.\n"
