"""What make does in a fresh clone, and what the package says that it needs."""

import shutil
import sqlite3
import subprocess
import sys
import tomllib
from importlib.metadata import metadata

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from crib_agents.arena.tournament.store import Store
from crib_agents.table.history import History
from crib_env import __version__
from crib_env.errors import InputError
from helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
NEEDED = {each.name: each.specifier for each in map(Requirement, PROJECT["dependencies"])}

# In place of Python. Installing torch ends only once compiling has begun, and the reverse.
PYTHON = """#!/bin/sh
meet() { touch "$1"; timeout 20 sh -c "until [ -e $2 ]; do sleep 0.02; done"; }
case "$*" in
*'[train'*) echo downloading; meet installing compiling ;;
*kernels.py*) meet compiling installing && touch compiled ;;
esac
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="it runs make")
@pytest.mark.parametrize("target", ["train", "install"])
def test_make_states_torchs_size_first_and_compiles_while_it_installs(tmp_path, target):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    (programs := tmp_path / ".venv" / "bin").mkdir(parents=True)
    for name in ("python", "crib"):
        (programs / name).write_text(PYTHON)
        (programs / name).chmod(0o755)
    words = ["env", "-u", "MAKEFLAGS", "make", "--silent", target]
    said = subprocess.check_output(words, cwd=tmp_path, text=True)
    assert said.index("3 GB") < said.index("downloading")
    assert (tmp_path / "compiled").exists()
    assert subprocess.check_output(words, cwd=tmp_path, text=True) == ""


def test_every_python_that_is_promised_is_one_that_the_dependencies_take():
    promised = [*SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}.9" for n in range(30))]
    assert promised[0] == "3.11.9"
    for name in NEEDED:
        taken = SpecifierSet(metadata(name).get("Requires-Python", ""))
        assert [*taken.filter(promised)] == promised, name


def test_numba_is_held_to_the_release_whose_private_parts_are_known():
    assert [*NEEDED["numba"].filter(["0.67.0", "0.68.1", "0.69.0"])] == ["0.68.1"]


def test_an_old_sqlite_is_named_where_it_will_not_do(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(InputError, match=r"needs SQLite 3\.35 or newer.* has 3\.31\.1"):
        History(tmp_path)
    assert Store(tmp_path).find("a match", 2) == ([], [range(2)])


def test_one_version_is_given_everywhere(crib):
    assert crib("--version") == (0, f"crib-env {__version__}\n", "")
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
