import base64
import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crib_agents import evaluate, tournament
from crib_agents.reports.pages import write_report
from crib_agents.reports.plots import learning_curve

NAMES = ("<b>x</b>", "=1+1", "$x^$ [red]")


def plots(page):
    found = re.findall(r'src="[^,]*,(.*?)"', page)
    drawings = (ElementTree.fromstring(base64.b64decode(svg)) for svg in found)
    return [[text.strip() for text in drawing.itertext()] for drawing in drawings]


@pytest.mark.parametrize("command", ["tournament", "eval"])
def test_names_stay_text(crib, command):
    names = NAMES if command == "tournament" else NAMES[:2]
    sheet = Path("runs/tournament/games.csv")
    flags = ["--games", 20, "--report", "r.html", *["--csv", sheet] * (command == "eval")]
    ran = crib(command, *(f"{name}=greedy" for name in names), *flags)
    assert all(name in ran.out for name in names)
    page = Path("r.html").read_text(encoding="utf-8")
    assert ("<b>" in page, "&lt;b&gt;x&lt;/b&gt;" in page, "http" in page) == (False, True, False)
    assert len(plots(page)) >= 3
    assert "<b>x</b>" in plots(page)[-1]
    cells = {cell for row in csv.reader(sheet.read_text("utf-8").splitlines()) for cell in row}
    assert ("'=1+1" in cells, "=1+1" in cells) == (True, False)


def test_pages_are_written_from_python(tmp_path):
    result, path = tournament(["greedy", "random"], 100), tmp_path / "page.html"
    write_report(result, path)
    gap = result.gap("greedy", "random")
    assert f">{gap.value:+.0f} ± {gap.plus_minus:.0f}</td>" in path.read_text("utf-8")
    write_report(evaluate("greedy", "random", 20, adjust=True), str(path))
    assert "luck taken out" in plots(path.read_text("utf-8"))[0]


def test_a_plot_has_a_title_and_whole_names(tmp_path):
    name = "sweeps/learning-rate/ppo.entropy=0.05,ppo.envs=512/seed-3".replace("=", "-")
    write_report(tournament([f"{name}=greedy", "random"], 20, workers=1), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<th>games</th>" not in page
    for svg, texts in zip(re.findall(r'href="data:[^,]*,(.*?)"', page), plots(page), strict=True):
        title = ElementTree.fromstring(base64.b64decode(svg)).findtext("{*}title")
        assert texts.count(title) > 2  # Twice as metadata, and once to be seen.
        assert name in "".join(texts)


@pytest.mark.parametrize(("first", "last"), [(2.0, 0.9), (2.0, 0.01)])
def test_a_curve_of_exploitability_has_enough_ticks_to_be_read(first, last):
    curve = [{"steps": 10**5, "exploitability": first}, {"steps": 10**6, "exploitability": last}]
    texts = [text.strip() for text in ElementTree.fromstring(learning_curve(curve)).itertext()]
    assert sum(bool(re.fullmatch(r"[12]|\d\.\d+", text)) for text in texts) >= 4
