import os
import shutil
import signal
from pathlib import Path

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crib_agents import evaluate
from crib_agents.support.files import locked
from crib_agents.training.checkpoints.file import load_checkpoint
from crib_agents.training.config.loading import find_config, load_config
from crib_agents.training.runs.folder import RunFolder
from crib_agents.training.runs.opponent_pool import OpponentPool
from helpers import BRIEF, DATA, Trap

TINY = {
    "ppo": ("smoke", *BRIEF, "steps=2048", "ppo.envs=32"),
    "value": (
        "selfplay",
        *BRIEF,
        "steps=2048",
        "value.deals=128",
        "opponents=[self, greedy]",
        "value.search=false",
    ),
}


def test_a_short_run_learns_and_explains_itself(crib, tmp_path):
    result = crib("train", "smoke", "steps=65536", "--out", "my run", "--json").json
    assert result["curve"][0]["win_rate/heuristic"] < 0.15
    assert result["evaluation"]["heuristic"]["win_rate"] > 0.3
    run = tmp_path / "my run"
    assert evaluate(run, "greedy", 1000).win_rate == result["evaluation"]["greedy"]["win_rate"]
    assert load_config(run / "config.yaml") == load_config(find_config("smoke"), ["steps=65536"])
    assert "crib train smoke steps=65536" in (run / "run.json").read_text()
    tags = set(EventAccumulator(str(run / "tensorboard")).Reload().Tags()["scalars"])
    assert tags >= {"time/steps_per_second", "train/value_loss", "win_rate/heuristic"}
    assert tags >= {"skunk_rate/greedy", "skunked_rate/random", "sampled_win_rate/heuristic"}
    sampled = evaluate(f"{run}:sample", "heuristic", 1000).win_rate
    assert result["sampled"]["heuristic"]["win_rate"] == sampled
    assert (
        result["curve"][-1]["sampled_win_rate/heuristic"]
        < result["curve"][-1]["win_rate/heuristic"]
    )
    again = crib("train", "--resume", run)
    assert (again.status, "finished already" in again.err) == (0, True)
    assert "eval '" in again.out


@pytest.mark.parametrize("algorithm", TINY)
def test_a_run_stopped_by_ctrl_c_resumes_to_the_same_model(crib, tmp_path, monkeypatch, algorithm):
    assert crib("train", *TINY[algorithm], "--out", "whole").status == 0
    assert crib("train", *TINY[algorithm], "seed=1", "--out", "other").status == 0
    remember, calls = OpponentPool.remember, iter(range(99))

    def interrupt(self, model):
        remember(self, model)
        if next(calls) == 2:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(OpponentPool, "remember", interrupt)
    stopped = crib("train", *TINY[algorithm], "--out", "broken")
    assert (stopped.status, "--resume broken" in stopped.err) == (130, True)
    assert load_checkpoint(RunFolder(tmp_path / "broken").checkpoint)["round"] == 2
    assert crib("train", "--resume", "broken").status == 0
    whole, broken, other = (
        (tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "broken", "other")
    )
    assert whole == broken
    assert whole[-999:] != other[-999:]


def test_nothing_is_ever_overwritten(crib, tmp_path, monkeypatch):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "notes").write_text("mine")
    for out in ("old", "old/notes"):
        assert "never overwritten" in crib("train", "smoke", "--out", out).refusal
    assert [path.read_text() for path in (tmp_path / "old").iterdir()] == ["mine"]
    monkeypatch.setattr("time.strftime", lambda _: "noon")
    config = load_config(find_config("smoke"))
    assert len({RunFolder.create(None, "a+b", config, "").path for _ in range(3)}) == 3


@pytest.mark.parametrize(
    ("setting", "cause"), [("opponents=heuristc", "Unknown player"), ("device=abacus", "abacus")]
)
def test_a_run_that_cannot_start_leaves_no_folder(crib, tmp_path, setting, cause):
    assert cause in crib("train", "smoke", setting).refusal
    assert not any(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("algorithm", TINY)
def test_a_loss_that_turns_to_nan_stops_the_run(crib, algorithm):
    assert "NaN" in crib("train", *TINY[algorithm], f"{algorithm}.learning_rate=1e30").refusal


@pytest.fixture
def stored(tmp_path):
    return RunFolder(shutil.copytree(DATA / "run-v1", tmp_path / "stored"))


def test_a_version_1_run_plays_as_it_did_and_resumes(crib, stored):
    recorded = stored.load_result()["evaluation"]["heuristic"]
    assert (
        evaluate(stored.path, "heuristic", recorded["games"]).mean_margin == recorded["mean_margin"]
    )
    (stored.path / "result.json").unlink()
    config = stored.path / "config.yaml"
    config.write_text(config.read_text().replace("\nsteps: 1024", "\nsteps: 2048"))
    assert crib("train", "--resume", stored.path, "--json").json["steps"] == 2048


def test_only_an_unfinished_run_needs_its_players(crib, stored):
    config = stored.path / "config.yaml"
    config.write_text(config.read_text().replace("heuristic:", "runs/gone:"))
    assert "finished already" in crib("train", "--resume", stored.path).err
    (stored.path / "result.json").unlink()
    assert "where the run began" in crib("train", "--resume", stored.path).refusal


def test_a_run_has_one_process_at_a_time(crib, stored):
    with locked(stored.path):
        assert "Another process" in crib("train", "--resume", stored.path).refusal


def test_a_checkpoint_runs_no_code(crib, tmp_path, stored):
    (stored.path / "result.json").unlink()
    torch.save({"version": 1, "round": Trap()}, stored.path / "checkpoints" / "last.pt")
    assert "damaged" in crib("train", "--resume", stored.path).refusal
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("full", ["last.pt", "model.safetensors", "tfevents"])
def test_a_full_disk_leaves_the_last_checkpoint(crib, stored, monkeypatch, full):
    (stored.path / "result.json").unlink()
    config = stored.path / "config.yaml"
    config.write_text(config.read_text().replace("\nsteps: 1024", "\nsteps: 2048"))
    real_open = Path.open

    def no_room(path, mode="r", *args, **kwargs):
        writing = mode in ("wb", "ab") and full in path.name
        return real_open(Path("/dev/full") if writing else path, mode, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", no_room)
        assert "No space left" in crib("train", "--resume", stored.path).refusal
    assert not list(stored.path.rglob("*.draft"))
    assert load_checkpoint(stored.checkpoint)["round"] >= 2
    assert crib("train", "--resume", stored.path, "--json").json["steps"] == 2048


def test_a_model_without_its_checkpoint_is_not_trained_over(crib, stored):
    (stored.path / "result.json").write_text('{"version": 1}')
    assert "damaged" in crib("train", "--resume", stored.path).refusal
    (stored.path / "result.json").unlink()
    stored.checkpoint.write_text("junk")
    assert "damaged" in crib("train", "--resume", stored.path).refusal
    stored.checkpoint.unlink()
    assert "no checkpoint" in crib("train", "--resume", stored.path).refusal
