import ast
import subprocess
import sys

import pytest

import crib_agents
import crib_agents.training
import crib_env
from helpers import ROOT

# A line may import itself and the lines above it.
LAYERS = [
    "crib_env: errors lazy cards rules scoring",
    "crib_env: engine",
    "crib_env: view checks events game record record_text",
    "crib_env: observation rewards",
    "crib_env: render",
    "crib_env: envs",
    "crib_agents: files extras database players",
    "crib_agents: envs",
    "crib_agents: arena",
    "crib_agents: training",
    "crib_agents: table",
    "crib_agents: cli __main__",
]
LEVEL = {
    (line.partition(":")[0], name): level
    for level, line in enumerate(LAYERS)
    for name in line.split()[1:]
}


def imports():
    """Each (importer, imported), as tuples of names. The two package faces are left out."""
    for top in (ROOT / "crib_env", ROOT / "agents" / "crib_agents"):
        for path in set(top.rglob("*.py")) - {top / "__init__.py"}:
            importer = path.relative_to(top.parent).with_suffix("").parts
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    for alias in node.names:
                        yield importer, tuple((start + alias.name).split("."))


def test_imports_run_one_way():
    ours = [(a, b) for a, b in imports() if b[0] in ("crib_env", "crib_agents")]
    assert len(ours) > 100
    assert [(a, b) for a, b in ours if LEVEL[b[:2]] > LEVEL[a[:2]]] == []


def test_only_training_imports_torch():
    heavy = ("torch", "stable_baselines3", "sb3_contrib")
    assert {a[:2] for a, b in imports() if b[0] in heavy} == {("crib_agents", "training")}


@pytest.mark.parametrize(
    ("command", "spared"),
    [("score 555J --starter 5", "numba"), ("eval tests/data/run-v1 champion --games 4", "torch")],
)
def test_a_command_runs_without_what_it_does_not_need(command, spared):
    code = f"import sys; sys.modules['{spared}'] = None; from crib_agents.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, *command.split()], check=True, cwd=ROOT)


def test_a_missing_extra_gets_one_line(crib, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert crib("train").refusal.count("\n") == 1
    with pytest.raises(ImportError, match=r"\[train\]"):
        crib_agents.training.CribVecEnv(1)


@pytest.mark.parametrize(
    ("package", "names"),
    [
        (crib_env, "Game IllegalMove Rules View env parse_cards raw_env score_hand vector_env"),
        (crib_agents, "Policy evaluate load_player win_chance"),
        (crib_agents.training, "CribVecEnv"),
    ],
)
def test_the_public_names(package, names):
    assert package.__all__ == names.split()
    assert all(callable(getattr(package, name)) for name in package.__all__)
