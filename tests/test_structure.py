import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

import crib_agents
import crib_agents.training
import crib_env
from helpers import ROOT

# A line may import itself and the lines above it.
LAYERS = [
    "crib_env: version errors text_file cards rules scoring",
    "crib_env: engine",
    "crib_env: moves view checks events game order_of_play record written record_text",
    "crib_env: observations rewards",
    "crib_env: render",
    "crib_env: envs",
    "crib_agents: support",
    "crib_agents: parallel",
    "crib_agents: solver",
    "crib_agents: players",
    "crib_agents: envs",
    "crib_agents: arena",
    "crib_agents: best_response",
    "crib_agents: coach",
    "crib_agents: reports",
    "crib_agents: training",
    "crib_agents: table",
    "crib_agents: cli __main__",
]
LEVEL = {
    (line.partition(":")[0], name): level
    for level, line in enumerate(LAYERS)
    for name in line.split()[1:]
}
FACES = [("crib_env",), ("crib_agents",)]  # They offer the public names, and so import from all.
TREES = {
    tuple(
        part for part in path.relative_to(top.parent).with_suffix("").parts if part != "__init__"
    ): ast.parse(path.read_bytes())
    for top in (ROOT / "crib_env", ROOT / "agents" / "crib_agents")
    for path in top.rglob("*.py")
}


def imported_by(module):
    """Each module that it imports, in a function and for type checking too, as a tuple of names."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            home = tuple(node.module.split("."))
            for alias in node.names:
                yield (*home, alias.name) if (*home, alias.name) in TREES else home


IMPORTS = {module: set(imported_by(module)) for module in TREES}
OURS = {module: found & TREES.keys() for module, found in IMPORTS.items()}


def test_imports_run_one_way():
    pairs = [(a, b) for a in OURS.keys() - FACES for b in OURS[a]]
    assert len(pairs) > 100
    assert [(a, b) for a, b in pairs if b in FACES or LEVEL[b[:2]] > LEVEL[a[:2]]] == []


def test_no_files_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(OURS).static_order())) == len(TREES)


def test_the_executor_knows_nothing_of_cribbage():
    used = {b for a in OURS if a[1:2] == ("parallel",) for b in OURS[a] if b[0] == "crib_env"}
    assert used == {("crib_env", "errors")}


def test_only_training_imports_torch():
    heavy = ("torch", "stable_baselines3", "sb3_contrib")
    importers = {a[:2] for a in IMPORTS for b in IMPORTS[a] if b[0] in heavy}
    assert importers == {("crib_agents", "training")}


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("score 555J --starter 5", "numba"),
        ("eval tests/data/run-v1 mix:champion,zero --games 4", "torch"),
    ],
)
def test_a_command_runs_without_what_it_does_not_need(command, spared):
    code = f"import sys; sys.modules['{spared}'] = None; from crib_agents.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, *command.split()], check=True, cwd=ROOT)


def test_a_missing_extra_gets_one_line(crib, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(vars(crib_agents.training), "CribVecEnv", raising=False)
    assert crib("train").refusal.count("\n") == 1
    with pytest.raises(ImportError, match=r"\[train\]"):
        crib_agents.training.CribVecEnv(1)


@pytest.mark.parametrize("package", [crib_env, crib_agents, crib_agents.training])
def test_each_public_name_is_there(package):
    assert all(callable(getattr(package, name)) for name in package.__all__)
