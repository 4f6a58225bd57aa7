import subprocess
import sys

import numpy as np
import pytest

from digitree.core import Recognizer

hand = pytest.importorskip("digitree.assets.recipe.hand", reason="the wheel has no recipe")


def test_the_simulated_writer_is_seeded_and_legible():
    def written(seed):
        rng = np.random.default_rng(seed)
        return [hand.write_digit(index % 10, rng) for index in range(300)]

    drawings, read = written(7), Recognizer().read_strokes
    assert np.array_equal(drawings[-1][0], written(7)[-1][0])
    assert np.mean([read(d).text == str(index % 10) for index, d in enumerate(drawings)]) > 0.95


def test_the_commands_workers_start_and_name_a_missing_file(tmp_path):
    command = [sys.executable, "-m", "digitree.assets.recipe", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode
    assert "train-images-idx3-ubyte.gz" in result.stderr.splitlines()[-1]
