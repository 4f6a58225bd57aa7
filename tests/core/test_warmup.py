import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from llvmlite import binding

from digitree import core
from digitree.core import kernel_cache, warmup

QUERY = """
import sys
from digitree.core import BruteForce
print(BruteForce([[0], [3]]).query([[4]], 1).distances.item(), "scipy.linalg" in sys.modules)
"""
FROM_CACHE, COMPILED = ["1.0", "False"], ["1.0", "True"]  # only the compiler loads scipy.linalg


@pytest.fixture
def install(tmp_path):
    """A private copy of the package, with nothing compiled."""
    copy = tmp_path / "digitree" / "core"
    shutil.copytree(Path(core.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy.parent / "__init__.py").touch()
    return copy


def run(install, script):
    environment = {**os.environ, "PYTHONPATH": str(install.parents[1]), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-P", "-c", script]
    return subprocess.check_output(command, env=environment, text=True, timeout=300).split()


def test_a_child_fills_the_cache_and_any_edit_empties_it(install):
    script = """
import sys
from digitree.core.warmup import compile_in_child, is_compiled
print(is_compiled("brute"), compile_in_child("brute", lambda: True), compile_in_child("brute"))
print(is_compiled("brute"), is_compiled("kdtree"), "numba" in sys.modules)
"""
    assert run(install, script) == ["False", "False", "True", "True", "False", "False"]
    assert run(install, QUERY) == FROM_CACHE

    metric = install / "search" / "metric.py"
    metric.write_text(metric.read_text().replace("return math.sqrt(total)", "return 7.0"))
    script = "from digitree.core.warmup import is_compiled; print(is_compiled('brute'))"
    assert run(install, script + QUERY)[:2] == ["False", "7.0"]


def test_unwritable_folders_and_a_damaged_cache(install, home):
    (install / "search" / "__pycache__").touch()  # a file in its way stops even root
    home.touch()
    assert run(install, QUERY) == COMPILED

    home.unlink()
    assert run(install, QUERY) == COMPILED
    (index,) = home.glob("cache/**/*.nbi")
    index.write_bytes(index.read_bytes()[:30])
    assert run(install, QUERY) == COMPILED
    assert run(install, QUERY) == FROM_CACHE


EXACT = """
import sys, numpy as np
from digitree.core import KDTree
from digitree.core.warmup import compile_in_child, is_compiled
print(is_compiled(), compile_in_child())
for width in (3, 20):
    points, queries = np.split(np.random.default_rng(0).integers(9, size=(520, width)), [500])
    for p in (1, 2, np.inf):
        nearest = np.linalg.norm(queries[:, None] - points, p, axis=2).argsort(kind="stable")
        assert np.array_equal(KDTree(points).query(queries, 5, p).indices, nearest[:, :5])
print("scipy.linalg" in sys.modules)
"""


def test_a_processor_without_avx_compiles_for_itself_and_is_exact(tmp_path):
    assert warmup.compile_in_child()
    # Numba's switch for debugging is in the same run, since each run compiles for many seconds.
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_DISABLE_JIT": "1"}
    environment = os.environ | plain | {"NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", EXACT], env=environment, text=True)
    assert output.split() == ["False", "True", "False"]


def test_the_cache_is_one_processors(monkeypatch):
    own = kernel_cache._stamp()
    monkeypatch.setattr(binding, "get_host_cpu_name", lambda: "another")
    assert kernel_cache._stamp.__wrapped__() != own
