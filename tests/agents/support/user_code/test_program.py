"""A user's files run with modules of their own, as Python would run them."""

import os
import pickle
import sys

import pytest

from crib_agents import InputError
from crib_agents.support.user_code.naming import fresh_code, read_code
from helpers import write

pytestmark = pytest.mark.usefixtures("crib")


def test_every_form_of_import_works_and_is_held_though_the_files_go(tmp_path):
    write("a/kit/__init__.py", "from . import one\n__all__ = ['starred']")
    write("a/kit/one.py", "from .deep.two import TWO\nONE = 1")
    write("a/kit/deep/two.py", "from .. import three\nTWO = 2")
    write("a/kit/three.py", "THREE = 3")
    write("a/kit/starred.py", "FOUR = 4")
    write("a/late.py", "import dataclasses\n@dataclasses.dataclass\nclass Five:\n    n: 'int' = 5")
    write("a/unused.py", "")
    write(
        "a/main.py",
        """
        import kit.deep.two as two, kit.three
        from kit import *
        try:
            import not_there
        except ImportError:
            pass

        def total():
            from late import Five
            return kit.one.ONE + two.TWO + kit.three.THREE + starred.FOUR + Five().n
        """,
    )
    code = read_code("py:a/main.py:total")
    assert code.load()() == 15
    assert len(code.modules()) == 7
    (tmp_path / "a").rename("gone")
    assert pickle.loads(pickle.dumps(code)).load()() == 15


def test_two_versions_of_a_module_live_side_by_side_and_leave_the_callers_own(monkeypatch):
    write("main.py", "def number():\n    import helper\n    return helper.NUMBER")
    monkeypatch.setitem(sys.modules, "helper", callers := type(sys)("helper"))
    numbers = []
    for number in (1, 2):
        write("helper.py", f"NUMBER = {number}")
        numbers.append(read_code("py:main:number").load())
    assert ([each() for each in numbers], sys.modules["helper"]) == ([1, 2], callers)


def test_a_fresh_copy_shares_no_globals_and_a_file_shadows_no_library():
    write("numpy.py", "1 / 0")
    write("notes.py", "import numpy\nKEPT = []")
    write("main.py", "from notes import KEPT")
    code = read_code("py:main.py:KEPT")
    code.load().append(1)
    assert (code.load(), fresh_code({"": code})[""].load()) == ([1], [])


def test_a_pickle_of_the_users_own_class_loads():
    write("shapes.py", "class Table:\n    size = 3")
    write("main.py", "import pickle, shapes\ntable = pickle.loads(pickle.dumps(shapes.Table()))")
    assert read_code("py:main.py:table").load().size == 3
    with pytest.raises(InputError, match="Cannot import absent"):
        read_code("py:absent:table").load()


def test_a_folder_that_the_code_puts_first_wins_and_the_callers_own_does_not(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    for folder in (".", "bots", "lib"):
        write(f"{folder}/utils.py", f"WHOSE = {folder!r}")
    write("bots/plain.py", "from utils import WHOSE")
    write("bots/other.py", "import sys; sys.path.insert(0, 'lib')\nfrom utils import WHOSE")
    assert read_code("py:bots/plain.py:WHOSE").load() == "bots"
    code = read_code("py:bots/other.py:WHOSE")
    assert (code.load(), code.modules()) == ("lib", {"utils.py": "WHOSE = 'lib'"})


def test_a_module_that_is_imported_by_a_call_is_the_programs_too():
    write("table.py", "NAMES = {}")
    write(
        "main.py", "import importlib; importlib.import_module('pl' + 'ug')\nfrom table import NAMES"
    )
    for number in (1, 2):
        write("plug.py", f"import builtins, table; builtins.N = {number}; table.NAMES['n'] = N")
        code = read_code("py:main.py:NAMES")
        assert (code.load(), sorted(code.modules())) == ({"n": number}, ["plug.py", "table.py"])


def test_a_setting_that_the_script_changed_in_a_module_is_not_ignored(monkeypatch, tmp_path):
    write("my_settings.py", "RATE = 1")
    write("main.py", "from my_settings import RATE")
    os.utime("my_settings.py", (0, 0))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "my_settings", module := __import__("my_settings"))
    assert read_code("py:main.py:RATE").load() == 1
    module.RATE = 2
    with pytest.raises(InputError, match="Your script has RATE = 2"):
        pickle.loads(pickle.dumps(read_code("py:main.py:RATE"))).load()
