import json
import os
import shutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from digitree.core.cli import main
from digitree.core.evaluation import Experiment
from digitree.core.features.examples import example_strokes
from digitree.core.reading.recognizer import Recognizer
from digitree.core.store.samples import SampleStore

CLASSIC = ["evaluate", "sklearn-digits", "--split", "0.8", "--seed", "0", "--features", "raw"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        out, error = capsys.readouterr()
        return status, out.splitlines(), error.splitlines()

    return run


@pytest.fixture
def picture(tmp_path):
    def picture(*lines, name="a.png", invert=False):
        image = Image.new("L", (60 + 85 * max(map(len, lines)), 40 + 150 * len(lines)), 255)
        for row, text in enumerate(lines):
            for place, digit in enumerate(text):
                for stroke in example_strokes(int(digit)):
                    points = np.add(stroke, (20 + 85 * place, 40 + 150 * row))
                    ImageDraw.Draw(image).line(points.ravel().tolist(), 0, 6, "curve")
        (ImageOps.invert(image) if invert else image).save(tmp_path / name)
        return tmp_path / name

    return picture


def test_one_picture_prints_its_text_alone(run, picture):
    assert run("read", picture("7")) == (0, ["7"], [])
    assert run("read", picture("3", invert=True), "--grid", 8, "-k", 3, "-p", 1)[1] == ["3"]


def test_each_file_takes_one_line(run, picture):
    first, second = picture("20", "35", name="число.png"), picture("4", name="b\x85.png")
    status, out, _ = run("read", first, second)
    assert (status, out) == (0, [f"{first}: 20 / 35", str(second.parent / "b") + "\\x85.png: 4"])
    found = json.loads(run("read", "--json", first, second)[1][0])
    assert (found["file"], found["text"]) == (str(first), "20\n35")
    assert [digit["label"] for digit in found["digits"]] == [2, 0, 3, 5]
    assert list(found["digits"][0]) == ["label", "confidence", "sure", "nodes_visited"]


def test_bad_files_get_a_line_each_and_the_rest_are_read(run, picture, tmp_path):
    (tmp_path / "text.png").write_text("hello")
    bad = [tmp_path / "text.png", tmp_path / "missing.png", tmp_path / "empty"]
    bad[-1].mkdir()
    status, out, errors = run("read", *bad, picture("2"))
    assert (status, [line[-1] for line in out]) == (1, ["2"])
    assert all(path.name in error for path, error in zip(bad, errors, strict=True))


def test_read_uses_taught_samples_and_survives_their_damage(run, picture, home):
    path = picture("7")
    run("read", path)
    assert not home.exists()
    recognizer = Recognizer(store=SampleStore(home))
    recognizer.teach(recognizer.read_image(path).digits[0], 2)
    assert run("read", path) == (0, ["2"], [])

    (home / "samples.sqlite").write_text("damage")
    status, out, (warning,) = run("read", path)
    assert (status, out) == (0, ["7"])
    assert "damaged" in warning
    assert (home / "samples.sqlite").read_text() == "damage"


def test_evaluate_as_json(run):
    status, (out,), errors = run(*CLASSIC, "--search", "kdtree,textbook,brute,sklearn", "--json")
    runs = json.loads(out)["runs"]
    assert (status, errors, [r["correct"] for r in runs]) == (0, [], [354] * 4)
    assert runs[0]["accuracy"] == 354 / runs[0]["total"]
    assert np.trace(runs[0]["confusion"]) == 354
    assert min(runs[0][key] for key in ("mean_nodes_visited", "build_seconds", "query_seconds")) > 0


def test_evaluate_as_text_and_csv(run, tmp_path):
    status, out, _ = run(*CLASSIC, "--sweep", 5, "--csv", tmp_path / "a.csv")
    assert status == 0
    assert any(line.split()[:5] == ["kdtree", "354", "of", "360", "0.9833"] for line in out)
    assert out[-1].split() == ["5", "0.9833"]
    assert len((tmp_path / "a.csv").read_text("utf-8").splitlines()) == 361


def test_an_experiments_command_runs_that_experiment(run):
    experiment = Experiment(
        "sklearn-digits", None, 0.75, 3, "x", 8, "raw", 2, 1.5, ("brute", "textbook"), "cycle", 3
    )
    _, (out,), _ = run("evaluate", *experiment.arguments(), "--json")
    assert json.loads(out)["command"] == experiment.command()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "nowhere.csv"], "nowhere.csv: no such file"),
        (["evaluate", "sklearn-digits", "--features", "raw"], "--split"),
        ([*CLASSIC, "--train", "x"], "not both"),
        ([*CLASSIC, "--search", "fast"], "'fast'"),
        ([*CLASSIC, "--csv", "no/such/folder.csv"], "folder.csv: could not be saved"),
        (["read", "a.png", "-k", "0"], "k must be"),
        (["read", "a.png", "-p", "nan"], "p must be"),
        (["read", "a.png", "--features", "ink"], "'ink'"),
        (["read", "a.png", "--grid", "16"], "'16'"),
        (["read"], "PATH"),
    ],
)
def test_bad_input_gets_one_line(run, arguments, cause):
    status, _, (error,) = run(*arguments)
    assert status != 0
    assert cause in error


def test_an_export_never_replaces_the_data_or_widens_access(run, tmp_path):
    data, private = tmp_path / "a.csv", tmp_path / "b.csv"
    data.write_text("50,1\n60,2\n")
    private.touch(0o600)
    mode = private.stat().st_mode
    command = ["evaluate", data, "--train", data, "--features", "raw", "-k", 1, "--csv"]
    assert [run(*command, target)[0] for target in (data, tmp_path, private)] == [1, 1, 0]
    assert (data.read_text(), private.stat().st_mode) == ("50,1\n60,2\n", mode)


def test_version(run):
    assert run("--version")[1][0].startswith("digitree 1.")


def test_the_installed_command_reads_without_qt_or_scikit_learn(picture, tmp_path):
    command = shutil.which("digitree-cli", path=sysconfig.get_path("scripts"))
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    (tmp_path / "sitecustomize.py").write_text(listing)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [command, "read", picture("5")], capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stdout) == (0, "5\n")
    assert "numpy" in done.stderr
    assert "PySide6" not in done.stderr
    assert "sklearn" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with os.fdopen(screen, "rb", 0) as shown, os.fdopen(terminal, "w", encoding="utf-8") as stderr:
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stderr", stderr)
            assert json.loads(run(*CLASSIC, "--json")[1][0])["runs"]
        assert b"Searching with the kd-tree:   0%|" in shown.read(4096)


def test_the_command_says_how_to_name_a_label_column(run, tmp_path):
    (tmp_path / "a.csv").write_text("1,50,2\n2,60,3\n")
    status, _, (error,) = run("evaluate", tmp_path / "a.csv")
    assert status == 1
    assert "could be the labels; name the column with --label-column" in error


def test_a_score_on_training_data_opens_with_a_warning(run):
    assert run("evaluate", "builtin-mnist", "--split", 0.8)[1][0].startswith("Not a fair test")


def test_stderr_counts_the_unsure_numbers(run, picture):
    status, out, errors = run("read", path := picture("98"))  # it may be 86, upside down
    assert (status, out, errors) == (0, ["98"], [f"digitree-cli: {path}: 1 of 1 number unsure"])
