import re
import runpy
import sys
from pathlib import Path

import pytest
import typer

from crib_agents.cli import app
from crib_agents.training.config.loading import setting_keys
from crib_agents.training.config.schema import ALGORITHMS
from crib_env.observations.version_1 import CARD_SEGMENTS, FEATURE_SEGMENTS
from crib_env.record_text import read_record
from helpers import BRIEF, ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_python_runs_and_its_links_lead_somewhere(page):
    exec("\n".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)), {})
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", read(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        titles = re.findall(r"^#+ (.*)", read(target), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
        assert not anchor or anchor in anchors, f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_commands_and_flags_that_exist(page):
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"(?:^|`)crib ([a-z]+)([^`\n#]*)", read(page), re.MULTILINE):
        flags = {flag for each in commands[name].params for flag in each.opts + each.secondary_opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= {*flags, "--help"}, f"crib {name}{rest}"


def test_the_parts_in_the_manual_train(crib):
    *_, parts = re.findall(r"```py\n(.*?)```", read("docs/learners.md"), re.DOTALL)
    Path("parts.py").write_text(parts)
    [words] = re.findall(r"^crib (train .*parts.py.*)", read("docs/learners.md"), re.MULTILINE)
    assert crib(*words.split(), *BRIEF, "steps=512", "ppo.envs=8").status == 0


@pytest.mark.parametrize(
    ("script", "size", "least"),
    [
        ("maskable_ppo", 30_000, 8),
        ("selfplay_ppo", 8, 8),
        ("search_bot", 12, 8),
        ("rollout_bot", 12, 20),
    ],
)
def test_an_example_plays_better_than_chance(script, size, least, monkeypatch, capsys):
    """A random player wins under 2% against these opponents."""
    monkeypatch.setattr(sys, "argv", [script, str(size)])
    runpy.run_path(str(ROOT / "docs" / "examples" / f"{script}.py"), run_name="__main__")
    assert float(re.search(r"won ([\d.]+)%", capsys.readouterr().out)[1]) > least


def test_the_sample_record_replays():
    [text] = re.findall(r"```text\n(cribbage record.*?)```", read("docs/records.md"), re.DOTALL)
    assert read_record(text).names == ("You", "greedy")


def test_the_observation_table_is_true():
    first = 0
    for block in CARD_SEGMENTS + FEATURE_SEGMENTS:
        span = f"{first}–{first + block.size - 1}" if block.size > 1 else first
        assert f"| {span} | `{block.name}` | {block.meaning} |" in read("docs/observations.md")
        first += block.size
    assert f"goes on to {first}." in read("docs/observations.md")


def test_every_setting_is_documented():
    for algorithm in ALGORITHMS.values():
        for key in setting_keys(algorithm.config):
            assert re.search(rf"`{key}[`.]", read("docs/settings.md")), key


def test_each_file_that_contributors_are_sent_to_is_there():
    paths = re.findall(r"`([\w.]+/[\w./]*)`", read("CONTRIBUTING.md"))
    homes = ROOT, ROOT / "agents" / "crib_agents"
    assert len(paths) > 20
    assert [path for path in paths if not any((home / path).exists() for home in homes)] == []
