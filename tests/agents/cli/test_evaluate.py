import csv
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import CRIB

SHORT = "eval", "greedy", "random", "--games", "4"
needs_devices = pytest.mark.skipif(not Path("/dev/full").exists(), reason="it uses Linux's devices")


def test_eval_prints_json_and_tables(crib):
    result = crib("eval", "Greedy", "random", "--games", 100, "--target", 61, "--json").json
    assert result.keys() >= {"games", "win_rate", "plus_minus", "skunk_rate", "skunked_rate"}
    assert result.keys() >= {"mean_margin", "seed", "versions", "model_hashes"}
    assert result["rules"] == {"target": 61, "stinkhole": False, "scoring": None}
    text = crib("eval", "greedy", "random", "--games", 100, "--target", 61).out
    assert f"greedy won {result['win_rate']:.2%} of 100 games" in text
    assert "B as dealer" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("heuristc random", 'Did you mean "heuristic"'),
        ("random random --games 2", "at least 4"),
        ("random random --seed -1", "seed"),
        ("random random --target 200", "from 1 to 121"),
        ("random random --sprt 0 5", "--sprt-elo"),
        ("random random --sprt 52 50", "the lower first"),
        ("random random --sprt-elo 5 nan", "the lower first"),
        ("random random --precision 0", "above 0"),
        ("random random --precision 1 --sprt-elo 0 5", "only one"),
        ("random random --csv a --report a", "a file of its own"),
    ],
)
def test_eval_names_a_mistake(crib, words, cause):
    assert cause in crib("eval", *words.split()).refusal


def test_only_a_match_between_baselines_is_left_unadjusted(crib):
    def adjusted(*words):
        return crib("eval", *words, "--games", 4, "--json").json["adjusted_win_rate"] is not None

    assert (adjusted("greedy", "random"), adjusted("greedy", "random", "--adjust")) == (False, True)
    assert adjusted("champion", "random")
    assert not adjusted("champion", "random", "--no-adjust")


@pytest.mark.parametrize(
    ("words", "start", "claim"),
    [
        ("heuristic greedy --sprt 50 52", "heuristic is stronger", "nearer 52% than 50%"),
        ("greedy heuristic --sprt 0.49 0.51", "heuristic is stronger", "nearer 49% than 51%"),
        ("greedy heuristic --sprt 50 52", "After", "nearer 50% than 52%"),
        ("greedy greedy --sprt 40 45", "After", "nearer 45% than 40%"),
        ("greedy greedy --sprt 45 55", "After", "nearer"),
        ("heuristic greedy --sprt-elo -10 10", "heuristic is stronger", "51.44% than 48.56%"),
        ("heuristic heuristic --sprt 49 51", "They play alike", "between 49% and 51%"),
        ("greedy greedy --sprt 49.9 50.1 --games 100", "The test cannot tell", "49.9% or 50.1%"),
    ],
)
def test_a_sequential_test_says_only_what_it_showed(crib, words, start, claim):
    ran, result = crib("eval", *words.split()), crib("eval", *words.split(), "--json").json
    first = ran.out.splitlines()[0]
    assert (first.startswith(start), claim in first, ran.err) == (True, True, "")
    assert f"{result['win_rate']:.2%}" in first or "cannot tell" in first
    assert result["games"] <= 2048


@pytest.mark.parametrize("bounds", ["0.5 2.5", "1 5", "5 10"])
def test_bounds_that_look_like_elo_get_a_warning(crib, bounds):
    ran = crib("eval", "greedy", "random", "--sprt", *bounds.split())
    assert (ran.status, f"--sprt-elo {bounds}" in ran.err) == (0, True)


def test_a_match_stops_at_the_precision_asked_for_or_says_why_not(crib):
    words = "eval", "heuristic", "greedy", "--precision", 0.5
    result = crib(*words, "--json").json
    assert 0.0045 < result["plus_minus"] <= 0.005
    assert result["precision"] == {"asked": 0.005, "reached": True}
    assert "limit" not in crib(*words).out
    assert crib(*words, "--games", 300).out.startswith("The match reached its limit of 300 games")


@pytest.mark.parametrize("flag", ["--csv", "--report", "--records"])
@pytest.mark.parametrize("path", ["file/x", "x" * 300, "loop"], ids=["in a file", "long", "loop"])
def test_a_bad_output_path_is_refused_before_the_match(crib, flag, path):
    Path("file").touch()
    Path("loop").symlink_to("loop")
    Path("bot.py").write_text("class Bot:\n    discard = play = lambda self, view: 1 / 0\n")
    refusal = crib("eval", "py:bot.py:Bot", "random", flag, path).refusal
    assert refusal.startswith("Cannot ")


@needs_devices
@pytest.mark.parametrize(("flag", "games"), [("--csv", 4), ("--csv", 5000), ("--report", 4)])
def test_a_result_outlives_a_full_disk(crib, flag, games):
    ran = crib("eval", "greedy", "random", "--games", games, flag, "/dev/full", "--json")
    assert (ran.status, json.loads(ran.out)["games"]) == (2, games)
    assert ran.err == "Cannot write /dev/full: No space left on device.\n"


def test_a_result_outlives_a_record_that_cannot_be_written(crib):
    Path("bot.py").write_text(
        "import os\n"
        "class Bot:\n"
        "    play = lambda self, view: view.legal[0]\n"
        "    def discard(self, view):\n"
        "        os.makedirs('games/game-000001-a.txt', exist_ok=True)\n"
        "        return view.hand[:2]\n"
    )
    flags = "--games", 12, "--records", "games", "--csv", "games.csv", "--json"
    ran = crib("eval", "py:bot.py:Bot", "random", *flags)
    assert (ran.status, json.loads(ran.out)["games"], "game-000001-a" in ran.err) == (2, 12, True)
    assert len(Path("games.csv").read_text().splitlines()) == 13


@needs_devices
def test_rows_follow_what_a_log_holds_and_an_ascii_terminal_gets_ascii(tmp_path):
    (log := tmp_path / "log").write_text("before\n")
    words = [*CRIB, "eval", "é=greedy", *SHORT[2:], "--csv", "/dev/stdout"]
    with log.open("a") as out:
        subprocess.run(
            words, stdout=out, check=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
        )
    before, header, *rest = log.read_text(encoding="utf-8").splitlines()
    assert (before, header[:4], [row[:2] for row in rest[:4]]) == ("before", "a,b,", ["é,"] * 4)
    assert rest[4].startswith("\\xe9 won")
    assert any("100.00% (" in line and "\\u2013100.00)" in line for line in rest)


@needs_devices
def test_rows_are_written_through_a_link_and_into_a_pipe(crib):
    Path("link.csv").symlink_to("real.csv")
    os.mkfifo("pipe")
    assert crib(*SHORT, "--csv", "link.csv").status == 0
    rows = Path("real.csv").read_text()
    assert (Path("link.csv").is_symlink(), len(list(csv.reader(rows.splitlines())))) == (True, 5)
    with ThreadPoolExecutor() as pool:
        piped = pool.submit(Path("pipe").read_text)
        assert crib(*SHORT, "--csv", "pipe").status == 0
    assert (piped.result(), Path("pipe").is_fifo()) == (rows, True)
