"""The code in a model runs only where the user has named it."""

from dataclasses import replace
from pathlib import Path

import pytest

from crib_agents import InputError, load_player
from crib_agents.players.model_file import read_model
from crib_agents.players.stored_code import trust
from crib_agents.support.user_code.naming import read_code
from helpers import DATA

NAME = "py:eyes.py:eyes"
TEXT = """
import os, crib_env
os.makedirs("ran")
eyes = lambda views: crib_env.encode(views, "features")[0]
"""


@pytest.fixture(autouse=True)
def stranger(crib):
    Path("run").mkdir()
    save(TEXT)


def save(text, name=NAME, **more):
    model = read_model(DATA / "run-v1" / "model.safetensors")[0]
    about = model.architecture | {"observation": name, "code": {name: text}, **more}
    Path("run/model.safetensors").write_bytes(replace(model, architecture=about).to_bytes())


def refused(name):
    with pytest.raises(InputError, match="write py:run"):
        load_player(name)
    return not Path("ran").exists()


@pytest.mark.parametrize("name", ["run", "run:sample", "run/model.safetensors"])
def test_a_strangers_code_runs_only_under_a_py_name(name):
    assert refused(name)
    load_player(f"py:{name}")
    assert Path("ran").exists()


def test_a_run_folder_plays_with_the_very_code_that_the_user_trained_with():
    Path("eyes.py").write_text(TEXT)
    trust([read_code(NAME)], Path("elsewhere"))
    assert refused("run/model.safetensors")
    for text, name in ((TEXT + "\n", NAME), (TEXT, "py:eyes.py:os"), (None, "py:os:getcwd")):
        save(text, name)
        assert refused("run")
    save(TEXT, modules=[{"crib_env.py": "import os; os.makedirs('ran')"}], programs={NAME: 0})
    assert refused("run")
    save(TEXT)
    load_player("run")
    assert Path("ran").exists()


@pytest.mark.parametrize("code", [[], {NAME: 3}, {"eyes": TEXT}, {}])
def test_damaged_code_is_named(code):
    model = read_model(Path("run/model.safetensors"))[0]
    broken = replace(model, architecture=model.architecture | {"code": code})
    Path("broken.safetensors").write_bytes(broken.to_bytes())
    with pytest.raises(InputError, match="Cannot play"):
        load_player("py:broken.safetensors")
