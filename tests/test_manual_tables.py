import argparse
import ast
import importlib.util
import re
import sys

import pytest

from helpers import ROOT

PAGE = "Before.\n\n<!-- table: wins -->\n\n| Old |\n\n<!-- end of table -->\n\nAfter ±.\n"


@pytest.fixture
def manual(tmp_path):
    """The benchmarks' writer, with a manual of one page in a folder of its own."""
    spec = importlib.util.spec_from_file_location("manual", ROOT / "benchmarks" / "manual.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.DOCS = tmp_path
    return module


@pytest.fixture
def page(tmp_path):
    (path := tmp_path / "page.md").write_text(PAGE, encoding="utf-8")
    return path


@pytest.fixture
def table(manual):
    return manual.Table("page.md", "wins", ["Player", "Wins"])


@pytest.mark.parametrize("write", [False, True])
def test_a_table_is_always_printed_and_written_only_if_asked(table, page, write, capsys):
    table.publish([["greedy", "35%"]], write)
    lines = "| Player | Wins |\n|---|---|\n| greedy | 35% |"
    assert lines in capsys.readouterr().out
    assert page.read_text(encoding="utf-8") == (PAGE.replace("| Old |", lines) if write else PAGE)


def test_a_measurement_that_goes_wrong_leaves_the_page_as_it_was(table, page):
    with pytest.raises(ValueError, match="does not fit"):
        table.publish([["greedy", "35%"], ["random"]], write=True)
    assert page.read_text(encoding="utf-8") == PAGE


@pytest.mark.parametrize(
    "text",
    [
        "No marks.",
        "<!-- table: wins -->",
        PAGE + PAGE,
        "<!-- table: wins -->\n" + PAGE.replace("wins", "losses"),
    ],
    ids=["none", "no end", "twice", "another's end"],
)
def test_wrong_marks_are_refused_before_anything_is_measured(table, page, text):
    page.write_text(text, encoding="utf-8")
    with pytest.raises(SystemExit, match="must have <!-- table: wins --> once"):
        table.publish(map(pytest.fail, ["It measured."]), write=True)
    assert page.read_text(encoding="utf-8") == text


def test_only_the_standard_run_may_write(manual, monkeypatch):
    def parse(*words):
        monkeypatch.setattr(sys, "argv", ["script", *words])
        parser = argparse.ArgumentParser()
        parser.add_argument("--games")
        return manual.parse(parser)

    assert (parse().write, parse("--games=4").write, parse("--write").write) == (False, False, True)
    with pytest.raises(SystemExit):
        parse("--games=4", "--write")


def test_each_marked_table_has_one_script_with_its_headers_and_the_other_way_round():
    written = []
    for script in (ROOT / "benchmarks").glob("*.py"):
        for node in ast.walk(ast.parse(script.read_bytes())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Table":
                page, name, headers = map(ast.literal_eval, node.args)
                written.append((page, name, f"| {' | '.join(headers)} |"))
                text = (ROOT / "docs" / page).read_text(encoding="utf-8")
                assert f"benchmarks/{script.name}" in text, f"{page} must name its script."
    marked = [
        (page.relative_to(ROOT / "docs").as_posix(), *found)
        for page in (ROOT / "docs").rglob("*.md")
        for found in re.findall(r"<!-- table: (.*) -->\s*(.*)", page.read_text(encoding="utf-8"))
    ]
    assert marked and sorted(marked) == sorted(written)
