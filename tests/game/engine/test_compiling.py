import ast
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import crib_agents
import crib_env
from crib_env.engine.cache import sources_of

PACKAGES = {each.__name__: Path(each.__file__).parent for each in (crib_env, crib_agents)}

KERNEL = """
from crib_env.engine.kernel import kernel
from crib_toy.numbers import STEP

@kernel
def inner(x):
    return x + STEP

@kernel
def outer(x):
    return inner(x)
"""

USES = """
import crib_env
from crib_agents import evaluate
from crib_agents import solve

env = crib_env.vector_env(2, observation="features", reward="skill")
now = env.reset(seed=1)
for _ in range(25):
    now = env.step(now.action_mask.argmax(1))
    print(now.observation.sum(), *now.rewards.ravel())
print(evaluate("heuristic", "greedy", 4, workers=1, adjust=False).mean_margin)
print(solve("5T", tolerance=0.5, workers=1).value)
"""


def python(code, folder, **environment):
    command, environment = [sys.executable, "-c", code], os.environ | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_cache_is_never_stale_and_a_damaged_file_is_compiled_again(tmp_path):
    (toy := tmp_path / "crib_toy").mkdir()
    (toy / "kernels.py").write_text(KERNEL)
    use = "from crib_toy.kernels import outer; print(outer(1), len(outer.stats.cache_hits))"
    full_disk = (
        "import numba.core.caching as c, unittest.mock as m\n"
        "c.IndexDataCacheFile._open_for_write = m.Mock(side_effect=OSError(28, 'No space'))\n"
    )
    options = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    (toy / "numbers.py").write_text("STEP = 1")
    assert python(use, tmp_path, **options) == "2 0\n"
    (toy / "numbers.py").write_text("STEP = 2")
    assert python(full_disk + use, tmp_path, **options) == "3 0\n"
    assert python(use, tmp_path, **options) == "3 0\n"
    assert python(use, tmp_path, **options) == "3 1\n"
    [cached] = tmp_path.rglob("*.nbc")
    whole = cached.read_bytes()
    for damaged in (b"", whole[:99] + bytes(len(whole) - 200) + whole[-101:]):
        cached.write_bytes(damaged)
        assert python(use, tmp_path, **options) == "3 0\n"
    assert python(use, tmp_path, **options) == "3 1\n"


def test_a_kernel_is_stamped_with_every_file_that_it_imports():
    checked = 0
    for path in (path for top in PACKAGES.values() for path in top.rglob("*.py")):
        if "engine.kernel import" not in path.read_text():
            continue
        sources = sources_of(path)
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.Import):
                assert not any(each.name.startswith("crib_") for each in node.names), path
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("crib_"):
                package, *rest = node.module.split(".")
                module = PACKAGES[package].joinpath(*rest)
                assert {module.with_suffix(".py"), module / "__init__.py"} & sources, path
                checked += 1
    assert checked > 100


def test_without_the_compiler_the_results_are_the_same(tmp_path, capsys):
    exec(USES, {})
    compiled = np.array(capsys.readouterr().out.split(), float)
    plain = np.array(python(USES, tmp_path, NUMBA_DISABLE_JIT="1").split(), float)
    np.testing.assert_allclose(plain, compiled, atol=1e-3)
