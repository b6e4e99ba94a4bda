"""No output replaces an input, a run's file or a file of another kind."""

import shutil
from pathlib import Path

import pytest

from crib_agents import InputError, collect, evaluate, write_report
from crib_agents.support.files import whole_file
from helpers import DATA, edit, write

MATCH = "eval greedy random --games 4"
WRITERS = [
    f"{MATCH} --csv",
    f"{MATCH} --report",
    "tournament greedy --games 4 --report",
    "benchmark greedy --report",
    "exploitability greedy --ranks 56 --report",
    "exploitability greedy --ranks 56 --out",
    "solve --ranks 56 --out",
    "collect greedy greedy --games 1 --out",
    "collect greedy greedy --games 1 --overwrite --out",
]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("words", WRITERS)
def test_no_command_writes_over_a_file_that_is_not_its_own(crib, words):
    shutil.copytree(DATA / "run-v1", "run")
    shutil.copy("run/model.safetensors", "mine.safetensors")
    Path("link.csv").symlink_to("mine.safetensors")
    write("notes.csv", "my,own\n")
    write("index.html", "<!doctype html><title>Mine</title>")
    before = contents()
    taken = "mine.safetensors link.csv notes.csv index.html run/result.json run/checkpoints/last.pt"
    for place in (*taken.split(), "run/report.html", "run/../run/code/new.csv"):
        assert "never overwritten" in crib(*words.split(), place).refusal, place
    assert contents() == before


def test_a_sheet_and_a_report_replace_their_own_kind_alone(crib):
    for _ in range(2):
        assert crib(*MATCH.split(), "--csv", "a.jsonl", "--report", "a.html").status == 0
        assert crib(*MATCH.split(), "--csv", "a.csv").status == 0
    assert "not a report" in crib(*MATCH.split(), "--report", "a.csv").refusal
    assert "not a sheet" in crib(*MATCH.split(), "--csv", "a.html").refusal
    assert "of its own" in crib(*MATCH.split(), "--csv", "b", "--report", "x/../b").refusal
    edit("a.csv", "skunks", "skunks,my notes")
    assert "not a sheet" in crib(*MATCH.split(), "--csv", "a.csv").refusal
    with pytest.raises(InputError, match="not a report"):
        write_report(evaluate("greedy", "random", 4), "a.csv")


def test_a_sheet_that_a_bot_reads_or_a_tournament_keeps_is_spared(crib):
    crib(*MATCH.split(), "--csv", "a.csv")
    crib("tournament", "greedy", "--games", 4, "--out", "t")
    write("bot.py", "from crib_agents import load_player\nopen('a.csv')\nb = load_player('greedy')")
    assert "is an input" in crib("eval", "py:bot.py:b", "random", "--csv", "a.csv").refusal
    assert "the tournament t" in crib(*MATCH.split(), "--csv", "t/games.csv").refusal


def test_a_data_set_is_replaced_only_if_the_user_says(crib):
    words = "collect", "greedy", "greedy", "--out", "data.npz", "--json", "--games"
    one = crib(*words, 1).json["rows"]
    assert "--overwrite" in crib(*words, 2).refusal
    assert crib(*words, 2, "--overwrite").json["rows"] > one
    with pytest.raises(InputError, match="overwrite=True"):
        collect("greedy", "greedy", 1).save("data.npz")
    write("bot.py", "import crib_agents; open('data.npz'); b = crib_agents.load_player('greedy')")
    with pytest.raises(InputError, match="is an input"):
        collect("py:bot.py:b", "greedy", 1).save("data.npz", overwrite=True)


def test_a_sweep_spares_another_programs_file_of_its_name(crib):
    write("mine/sweep.json", '{"method": "grid"}')
    assert "never overwritten" in crib("sweep", "smoke", "--out", "mine").refusal


def test_a_draft_that_a_kill_left_is_cleared_and_one_in_use_is_not(crib):
    for name in (".old.csv.0123456789ab.draft", ".letter.draft"):
        write(name, "half")
    with whole_file(Path("busy")) as file:
        assert crib(*MATCH.split(), "--csv", "a.csv").status == 0
        file.write(b"whole")
    assert sorted(map(str, contents())) == [".letter.draft", "a.csv", "busy"]
