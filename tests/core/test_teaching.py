import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from pictures import SYMBOLS, ink_of, symbol, write

from digitree.core import Recognizer, SampleStore
from digitree.core.cli import main
from digitree.core.data.datasets import DataError, load_data
from digitree.core.evaluation import Experiment, evaluate
from digitree.core.evaluation.export import csv_text
from digitree.core.features.examples import example_strokes
from digitree.core.model.suspects import suspects

HOOKED_ONE = np.array([(0, 14), (20, 4), (44, 0), (40, 50), (34, 100)])  # often passes for a 7


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def alphabet(home, random):
    store = SampleStore(home)
    for label in [*SYMBOLS] * 3:
        store.add(symbol(label, random), label)
    return store


def test_two_samples_carry_over_to_a_writers_later_digits(home, random):
    plain, taught = Recognizer(), Recognizer(store=SampleStore(home))
    ones = [[HOOKED_ONE + random.normal(0, 2, (5, 2))] for _ in range(22)]
    for strokes in ones[:2]:
        taught.store.add(strokes, 1)
    assert sum(plain.read_strokes(strokes).text == "7" for strokes in ones[2:]) > 5
    assert {taught.read_strokes(strokes).text for strokes in ones[2:]} == {"1"}
    assert taught.read_strokes(write("0123456789")).text == "0123456789"

    (digit,) = taught.read_strokes(ones[-1]).digits
    distances = np.linalg.norm(taught.model.references().points - digit.coordinates, axis=1)
    assert [n.distance for n in digit.neighbors] == pytest.approx(np.sort(distances)[:5], abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"features": "gradients"}, {"grid": 8}])
def test_one_slip_makes_no_later_upright_1_a_sure_2(home, random, settings):
    recognizer, slip = Recognizer(store=SampleStore(home), **settings), [[(0, 0), (0, 100)]]
    recognizer.store.add(slip, 2)
    assert recognizer.read_strokes(slip).text == "2"
    for lean in (0, 0, *random.normal(0, 3, 20)):
        (number,) = recognizer.read_strokes([[(5, 5), (5 + lean, random.uniform(60, 90))]]).numbers
        assert number.text == "1" or not number.sure


@pytest.mark.parametrize("text", ["-1", "4.", ".5", "1.5"])
def test_a_taught_digit_does_not_swallow_the_sign_beside_it(home, text):
    recognizer = Recognizer(store=SampleStore(home))
    for label in range(10):
        recognizer.store.add(example_strokes(label), label)
    assert recognizer.read_strokes(write(text)).text == Recognizer().read_strokes(write(text)).text


@pytest.mark.parametrize(
    "settings", [{}, {"references": "none"}, {"references": "none", "features": "gradients"}]
)
def test_new_symbols_are_read_whole(alphabet, random, settings):
    recognizer = Recognizer(store=alphabet, **settings)
    for label in SYMBOLS:
        assert [d.label for d in recognizer.read_strokes(symbol(label, random)).digits] == [label]


def test_symbols_are_parted_along_a_line_and_between_lines(alphabet, random):
    recognizer = Recognizer(store=alphabet, references="none", features="gradients")
    strokes = [s for n, label in enumerate("二八一π") for s in symbol(label, random, 130 * n)]
    assert recognizer.read_strokes(strokes).text == "二八一π"
    assert recognizer.read_strokes(strokes + symbol("π", random, 0, 200)).text == "二八一π\nπ"
    assert recognizer.read_image(ink_of(symbol("π", random))).text == "π"
    assert not recognizer.read_strokes(write("8")).numbers[0].sure


def test_a_taught_symbol_stands_among_digits(alphabet, random):
    strokes = write("32") + symbol("π", random, 160)
    assert Recognizer(store=alphabet).read_strokes(strokes).text == "32π"


def test_only_taught_samples_vote_from_the_first_one(home):
    with pytest.raises(ValueError, match="no references"):
        Recognizer(references="none")
    recognizer = Recognizer(references="none", store=SampleStore(home))
    with pytest.raises(ValueError, match="no references"):
        recognizer.read_strokes(write("7"))
    recognizer.store.add(write("7"), "七")
    digit = recognizer.read_strokes(write("7")).digits[0]
    assert (digit.label, len(digit.neighbors)) == ("七", 1)
    assert recognizer.teach(digit, label="π").label == "π"


def test_the_command_reads_with_an_export(alphabet, random, tmp_path, capsys, monkeypatch):
    alphabet.export(exported := str(tmp_path / "a.digitree"))
    monkeypatch.setenv("DIGITREE_HOME", str(tmp_path / "another"))
    ink_of(symbol("triangle", random)).save(picture := str(tmp_path / "a.png"))
    options = ["--references", exported, "--features", "gradients", "--vote", "majority"]
    assert main(["read", picture, *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["digits"][0]["label"] == "triangle"


def test_a_mislabelled_sample_is_pointed_out(alphabet, random):
    for label in range(10):
        alphabet.add(example_strokes(label), label)
    assert suspects(alphabet) == {}
    slips = alphabet.add(symbol("π", random), "八"), alphabet.add(write("3"), 8)
    assert suspects(alphabet) == {slips[0].id: "π", slips[1].id: 3}


@pytest.fixture
def exports(tmp_path, random):
    (folder := tmp_path / "class").mkdir()
    for writer in ("Ada", "Bo", "Cy", ""):
        store = SampleStore(tmp_path / f"store-{writer}")
        for label in [*SYMBOLS] * 2:
            store.add(symbol(label, random), "=1+1" if label == "π" else label, writer)
        store.add(write("7"), 7, writer)
        store.export(folder / f"{writer.lower() or 'nameless'}.digitree")
    return folder


def test_a_classs_exports_merge_from_a_folder_or_a_zip(exports, tmp_path):
    with ZipFile(tmp_path / "class.zip", "w") as archive:
        for path in exports.iterdir():
            archive.write(path, path.name)
    for data in map(load_data, (exports, tmp_path / "class.zip")):
        assert (len(data), set(data.writers)) == (41, {"Ada", "Bo", "Cy", "nameless"})
        assert "passed over 3 samples" in data.notes[0]
    assert (
        SampleStore(tmp_path / "all").import_samples(*sorted(exports.iterdir()))[11].writer == "Bo"
    )


@pytest.mark.parametrize("features", ["raw", "gradients"])
def test_a_split_by_writer_keeps_each_hand_on_one_side(exports, features):
    experiment = Experiment(exports, split=0.75, by_writer=True, features=features)
    report = evaluate(experiment, evidence=True)
    (tested,) = {name.split(",")[0] for name in report.names}
    assert not any(n.source.startswith(tested) for s in range(10) for n in report.neighbors(s))
    assert report.classes == (7, "=1+1", "triangle", "一", "二", "八")
    assert report.runs[0].confusion[1:, 1:].trace() == 10
    assert '"\'=1+1","\'=1+1"' in csv_text(report)
    assert "--by-writer" in experiment.arguments()


def test_a_split_by_writer_needs_writers():
    with pytest.raises(DataError, match="needs two writers, but it names none"):
        evaluate(Experiment("sklearn-digits", split=0.8, by_writer=True))


def test_a_version_1_export_is_a_data_set():
    assert load_data(Path(__file__).parent / "fixtures" / "store-v1.sqlite").labels.tolist() == [
        7,
        1,
    ]


def test_fewer_references_than_k_all_vote(tmp_path):
    store = SampleStore(tmp_path / "home")
    for digit in "17":
        store.add(write(digit), digit)
    store.export(tmp_path / "two.digitree")
    (digit,) = Recognizer(references=tmp_path / "two.digitree").read_strokes(write("7")).digits
    assert (digit.label, len(digit.neighbors)) == (7, 2)


def test_mistakes_are_ordered_among_digits_and_text(tmp_path):
    (tmp_path / "train.csv").write_text("x,y,label\n0,0,1\n0,1,1\n9,9,a\n9,8,a\n")
    (tmp_path / "test.csv").write_text("x,y,label\n0,0,a\n9,9,1\n0,1,a\n9,8,1\n")
    report = evaluate(
        Experiment(tmp_path / "test.csv", tmp_path / "train.csv", features="raw", k=1)
    )
    assert report.mistakes() == [1, 3, 0, 2]
