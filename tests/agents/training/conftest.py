import pytest

from crib_agents.reports import runs


@pytest.fixture(autouse=True)
def blank_curves(monkeypatch):
    """Drawing takes a third of a tiny run. The tutorials' runs and sweep draw their curves."""
    for name in ("learning_curve", "sweep_curves"):
        monkeypatch.setattr(runs, name, lambda *_: '<svg width="1pt"/>')
