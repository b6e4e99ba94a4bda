"""The tutorials' own commands and files, in order, with less training and fewer games."""

import io
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from helpers import BRIEF, ROOT


def follow(crib, page, shortened):
    """What each command printed. It must have the words of the output that the page shows."""
    text = (ROOT / "docs" / "tutorials" / page).read_text(encoding="utf-8")
    printed, outputs = "", []
    for kind, file, block in re.findall(r'```(\w+)(?: title="(.+?)")?\n(.*?)```', text, re.DOTALL):
        if file:
            Path(file).write_text(block)
        elif kind == "text":
            assert wording(block), f"No output is shown: {block}"
            for line in block.splitlines():
                assert wording(line.removesuffix(" ...")) in wording(printed)
        else:
            for line in re.sub(r'make (\w+) ARGS="(.*)"', r"crib \1 \2", block).splitlines():
                if line != "source .venv/bin/activate":
                    _, name, *words = shlex.split(line)
                    ran = crib(name, *shortened(name, words))
                    assert ran.status == 0, ran.err
                    outputs.append(printed := ran.out)
    return outputs


def wording(text):
    """The words alone, since the figures are from a shorter run."""
    return " ".join(re.findall(r"[a-z]+", text))


def figure(pattern, text):
    return float(re.search(pattern, text)[1])


def test_the_game_is_learned_with_buttons_that_the_page_has(crib, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("hint\nquit\n"))
    table, dealer, pone = follow(
        crib, "table.md", lambda name, words: [*words, "--terminal"] if name == "play" else words
    )
    assert "game to 61" in table
    assert "to win" in table
    text = (ROOT / "docs" / "tutorials" / "table.md").read_text(encoding="utf-8")
    for line in re.findall(r"^(.*) \.\.\.$", text, re.MULTILINE):
        assert line in dealer + pone
    page = (ROOT / "agents/crib_agents/table/web/index.html").read_text(encoding="utf-8")
    buttons = set(re.findall(r"`([A-Z][a-z ]+)`", text))
    assert len(buttons) > 8
    assert buttons <= {label.strip() for label in re.findall(r"<button.*?>([^<]*)", page)}


def test_the_first_bot_is_trained_measured_and_played(crib, capsys, monkeypatch):
    def shortened(name, words):
        if name == "train":
            return [*words, *BRIEF, "steps=512", "ppo.envs=32"]
        return [*words, "--terminal"] if name == "play" else [*words, "--games", 4]

    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    *_, table = follow(crib, "first-bot.md", shortened)
    assert "first" in table
    assert Path("runs/first/report.html").exists()
    Path("measure.py").write_text(Path("measure.py").read_text().replace("games=2000", "games=4"))
    runpy.run_path("measure.py")
    assert re.search(r"and throws \('\w\w', '\w\w'\)", capsys.readouterr().out)


def test_a_bot_is_learned_from_the_cards_diagnosed_changed_and_compared(crib):
    def shortened(name, words):
        if name == "train":
            return [*words, *BRIEF, "steps=512", "rollouts.games=128"]
        return words if name == "advise" else [*words, "--games", 12]

    assert "against heuristic" in follow(crib, "from-the-cards.md", shortened)[-1]


@pytest.mark.usefixtures("in_this_process")
def test_the_own_algorithm_learns_and_its_best_response_wins_what_was_computed(crib):
    def shortened(name, words):
        if name == "sweep":
            return [*words[:2], *BRIEF, "steps=512", *words[3:], "--workers", 1]
        return [*words, *BRIEF, "steps=16384", "round_steps=8192"] if name == "train" else words

    solved, heuristic, trained, judged, played, swept = follow(crib, "own-algorithm.md", shortened)
    assert ("-1.914" in solved, "1.7078" in heuristic) == (True, True)
    found = figure(r"wins ([\d.]+) points", judged)
    assert found == figure(r"exploitability is ([\d.]+)", trained) < 2.2  # At random, 2.946.
    assert figure(r"netted \+([\d.]+)", played) == pytest.approx(found, abs=0.12)
    assert "learner.entropy=0.5" in swept
