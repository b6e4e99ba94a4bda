"""What a release offered stays: its frozen players and formats, and what is in its wheel."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import astuple
from pathlib import Path

import pytest
from hatchling.build import build_wheel

import crib_agents
import crib_agents.training
from crib_agents.best_response.score_card import PROTOCOL
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.training.runs.folder import RunFolder
from crib_env import Rules
from helpers import CRIB, DATA, ROOT


def test_the_benchmarks_protocol_is_frozen():
    games = {"greedy": 2_000, "heuristic": 10_000, "champion-v2": 4_000}
    assert astuple(PROTOCOL) == ("crib-benchmark-v1", games, 6_000, 1_000_001)


def test_version_2_of_a_run_and_the_files_made_from_it_open(crib):
    shutil.copytree(DATA / "own-run-v2", "run")
    recorded = crib("train", "--resume", "run", "--json").json["evaluation"]["heuristic"]
    for name in ("py:run", "py:run/exported.onnx"):
        played = crib_agents.evaluate(name, "heuristic", recorded["games"], 0, adjust=False)
        assert played.mean_margin == recorded["mean_margin"]
    shutil.move("run/choices.npz", ".")
    assert crib("train", "--resume", "run", "steps=2048", "--json").json["steps"] == 2048


def test_each_shipped_model_is_frozen():
    assert shipped_player("champion-v1").sha256.startswith("85ed49e6e87bfbb3")
    assert shipped_player("champion-v2").sha256.startswith("5503d5071531c8f7")
    assert shipped_player("champion-v3").sha256.startswith("b91a98af130b5640")
    assert shipped_player("champion-v4").sha256.startswith("e5019d9c2b54c39b")
    assert shipped_player("zero-v1").sha256.startswith("dc09be58ec324680")


@pytest.mark.parametrize(
    ("a", "b", "games", "rules", "margin"),
    [
        ("champion-v1", "champion-v2", 60, Rules(), -81),
        ("champion-v2", "champion-v1", 200, Rules(25), 41),
        ("champion-v2:sample", "greedy", 60, Rules(61, stinkhole=True), 168),
        (f"{DATA}/run-v1:sample", "greedy", 200, Rules(), -7695),
        (f"{DATA}/value-run-v1:sample", "greedy", 100, Rules(), 386),
        ("champion-v3", "champion-v2", 60, Rules(), -14),
        ("champion-v3:sample", "greedy", 60, Rules(61, scoring="acc"), 188),
        ("champion-v4", "champion-v3", 40, Rules(61), 13),
        ("zero-v1", "greedy", 200, Rules(), 1977),
    ],
    ids=range(9),
)
def test_a_released_model_plays_these_games_in_every_release(a, b, games, rules, margin):
    result = crib_agents.evaluate(a, b, games, 5, rules, adjust=False)
    assert round(games * result.mean_margin) == margin


@pytest.mark.parametrize("sample", ["value-run-v1", "muon-run-v1"])
def test_a_version_1_run_of_the_value_learner_plays_as_it_did_and_resumes(crib, sample):
    shutil.copytree(DATA / sample, "run")
    recorded = crib("train", "--resume", "run", "--json").json["evaluation"]["heuristic"]
    played = crib_agents.evaluate("run", "heuristic", recorded["games"], adjust=False)
    # Its search drew other guesses then, which turn a few close choices.
    assert played.mean_margin == pytest.approx(recorded["mean_margin"], abs=0.5)
    Path("run/result.json").unlink()
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("\nsteps: 512", "\nsteps: 1024"))
    assert crib("train", "--resume", "run", "--json").json["steps"] == 1024


def test_an_old_run_that_started_from_champion_still_starts_from_version_2(crib):
    shutil.copytree(DATA / "value-run-v1", "run")
    config, about = Path("run/config.yaml"), Path("run/run.json")
    config.write_text(config.read_text().replace("start: null", "start: champion"))
    about.write_text(json.dumps(json.loads(about.read_text()) | {"champion": "champion-v3"}))
    assert RunFolder(Path("run")).config().value.start == "champion-v2"
    assert "such as champion-v2" in crib("train", "selfplay", "value.start=champion").refusal


def test_the_wheel_holds_what_the_product_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = set(zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))).namelist())
    data = "py.typed configs/quick.yaml table/web/index.html arena/luck/luck-board-v1.safetensors"
    data += " reports/page.html support/summary.html support/table.html"
    data += "".join(f" models/{path.name}/model.safetensors" for path in SHIPPED.values())
    assert names >= {"crib_env/py.typed", *(f"crib_agents/{name}" for name in data.split())}


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")
@pytest.mark.parametrize("words", ["train huge", "review huge", "eval huge random", "bot random"])
def test_a_huge_input_is_refused_within_a_cap_on_memory(tmp_path, words):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    with (tmp_path / "huge").open("w+b") as huge:
        huge.truncate(16 << 30)  # Sparse, so it takes no room.
        options = {"cwd": tmp_path, "stdin": huge, "capture_output": True, "text": True}
        ran = subprocess.run([*CRIB, *words.split()], preexec_fn=cap, **options)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1), ran.stderr
