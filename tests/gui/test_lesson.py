"""What the lab in docs/lab.md clicks through."""

from xml.etree import ElementTree

import numpy as np
import pytest
from pictures import symbol
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtTest import QTest
from sklearn.datasets import load_iris

from digitree.core import SampleStore
from digitree.core.model.methods import METHODS
from digitree.core.model.settings import Settings
from digitree.gui.draw.compare import CompareView
from digitree.gui.handwriting.collect import CollectView

LEFT = Qt.MouseButton.LeftButton


def click_neighbor(strip, place):
    middle = strip.visualRect(strip.model().index(place)).center()
    QTest.mouseClick(strip.viewport(), LEFT, pos=middle)


def open_playground(user):
    user["show_search"].trigger()
    tab = user.window.search_tab
    tab.chooser.set_value(tab.playground)
    user.settle()
    return tab.playground


@pytest.fixture
def iris(tmp_path):
    data = load_iris()
    rows = zip(data.data.tolist(), data.target_names[data.target], strict=True)
    lines = [[*data.feature_names, "kind"], *([*values, name] for values, name in rows)]
    (tmp_path / "iris.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    return tmp_path / "iris.csv"


def test_stepping_through_the_methods_keeps_the_drawing(launch):
    user = launch()
    user.write("0")
    user["method"].setCurrentIndex(0)
    for method, references in zip(METHODS, (1797, 1797, 40_000, 40_000, 40_000), strict=True):
        assert (user.settle(), user.workspace.reading.reference_count) == ("0", references)
        assert user["method_change"].text() == method.change
        user.click("next_method")
    assert user.workspace.settings == Settings()

    user["references"].set_value("sklearn-digits")
    assert user["method"].currentIndex() == -1
    assert user["method_change"].text().startswith("scikit-learn’s digits · Shape")
    assert launch().workspace.settings == Settings(references="sklearn-digits")


def test_the_search_tab_steps_too_and_pictures_the_roots_axis(user):
    user["show_search"].trigger()
    tab = user.window.search_tab
    tab.findChild(type(user["method"]), "method").setCurrentIndex(0)
    user.settle()
    axes, direction, text = tab.digit_page.axis.shown
    assert (user["method"].currentIndex(), axes.shape, direction.sum()) == (0, (8, 8), 1)
    assert text == f"The root splits on {axes.name(direction.argmax())}"


def test_references_that_cannot_be_read_give_way_to_the_built_in_ones(user, iris):
    user.write("2")
    user["references"].set_value(str(iris))
    assert (user.settle(), user.workspace.settings) == ("2", Settings())
    assert "no square pictures" in user.banner


def test_the_comparison_follows_the_drawing(user):
    user["compare"].trigger()
    rows = user.window.findChild(CompareView).rows
    for text in "02":
        user["clear"].trigger()
        user.write(text)
        user.settle()
        assert [row.answer.text() for row in rows.values()] == [text] * 5
        assert [row.strip.model().rowCount() for row in rows.values()] == [5] * 5
    assert [len(row.grid.grid) for row in rows.values()] == [8, 8, 8, 32, 32]
    rows[METHODS[1]].name.click()
    assert user.workspace.settings == METHODS[1].settings


@pytest.mark.parametrize(
    ("method", "words"), [(0, "the cell in row"), (3, "edges in row"), (4, "")]
)
def test_a_neighbour_says_why(user, method, words):
    user.write("3")
    user["method"].setCurrentIndex(method)
    user.settle()
    click_neighbor(user["neighbors"], 2)
    digit, (text, share) = user.workspace.digit, user["why"].explanation.largest[0]
    gaps = digit.coordinates.astype(float) - digit.neighbors[2].coordinates
    assert abs(share) == pytest.approx((gaps**2).max() / digit.neighbors[2].distance ** 2)
    assert words in text
    assert not user["why"].grab().isNull()


def test_an_alphabet_is_taught_from_nothing(user):
    random = np.random.default_rng(0)
    user["references"].set_value("none")
    user.settle()
    assert ("Nothing is taught yet" in user["status"].text(), user.banner) == (True, "")
    for label in ("二", "triangle"):
        user["clear"].trigger()
        for stroke in symbol(label, random, 50, 50):
            user.stroke(stroke)
        user.settle()
        user.click("teach_other")
        user["label_text"].setText(label)
        user["teach_whole"].setChecked(True)
        user.press("Return")
        assert user.settle() == label
    assert user.workspace.reading.classes == ("triangle", "二")


def test_a_collection_asks_in_rounds_and_is_counted_by_writer(user, home):
    user["collect"].trigger()
    view = user.window.findChild(CollectView)
    view.start.click()
    assert view.message.text() == "Give the writer’s name."
    view.writer.setText("Ada")
    view.labels.setText("1 <b>")
    view.rounds.setValue(2)
    view.start.click()
    asked = []
    for step, button in enumerate(
        [view.next, view.back, view.next, view.next, view.skip, view.next]
    ):
        asked.append(view.prompt.text().removeprefix("Draw "))
        QTest.mousePress(view.pad, LEFT, pos=QPoint(50, 20))
        QTest.mouseMove(view.pad, QPoint(50 + step, 120))
        QTest.mouseRelease(view.pad, LEFT)
        button.click()
    user.settle()
    assert asked == ["1", "<b>", "1", "<b>", "1", "<b>"]
    samples = SampleStore(home).samples()
    assert [(s.label, s.writer) for s in samples] == [(1, "Ada"), ("<b>", "Ada"), ("<b>", "Ada")]
    assert "Ada drew 3 samples" in view.message.text()

    user["handwriting"].trigger()
    user.settle()
    counts = user["counts"].model()
    assert [counts.index(1, column).data() for column in range(3)] == ["3", "1", "2"]
    user["only_suspects"].click()
    assert "looks like a 1" in user["samples"].model().index(0).data()
    user["samples"].selectAll()
    user["writer_text"].setText("Bo")
    user["writer_text"].returnPressed.emit()
    user.settle()
    assert "Bo" in {sample.writer for sample in SampleStore(home).samples()}


def test_a_table_votes_in_the_playground_and_stays_after_a_restart(launch, iris, choose_file):
    user = launch()
    page = open_playground(user)
    choose_file(iris)
    page.load.click()
    user.settle()
    page.columns[1].setCurrentIndex(2)
    page.k.setValue(7)
    user.settle()
    scene = page.plane.scene
    assert (len(scene.points), scene.axes[1].name) == (150, "petal length (cm)")
    assert list(page.votes.votes) == ["setosa", "versicolor", "virginica"]
    assert page.player.sentence.text().startswith("The query is taken for versicolor, with 86%")
    assert open_playground(launch()).plane.scene == scene


def test_named_classes_are_evaluated_as_values(user, iris, choose_file):
    user["show_evaluate"].trigger()
    tab = user.window.evaluate_tab
    choose_file(iris)
    tab.form.data.open_file.trigger()
    user.wait(lambda: tab.form.references.facts.text() == "120 samples · 4 values")
    tab.run()
    user.wait(lambda: not tab.running)
    assert tab.results.history.currentText() == "1. iris.csv: raw, k=5"
    assert tab.results.confusion.horizontalHeaderItem(2).text() == "virginica"
    click_neighbor(tab.results.samples.neighbors, 0)
    assert "(cm)" in user["why"].explanation.largest[0][0]


def test_every_figure_saves_as_png_and_svg(user, tmp_path, choose_file):
    user.write("3")
    user["show_evaluate"].trigger()
    tab, saved = user.window.evaluate_tab, set()
    tab.preset_methods.click()
    user.wait(lambda: not tab.running)
    tab.results.methods.chosen.emit(3)
    assert tab.results.history.currentText().endswith("digits: Stroke directions")

    def save_those_on_show():
        user.settle()
        user.window.menuBar().actions()[0].menu().aboutToShow.emit()
        for action in user.window.commands.figures.actions():
            for suffix in ("png", "svg"):
                choose_file(tmp_path / f"figure.{suffix}")
                action.trigger()
            image = QImage(str(tmp_path / "figure.png"))
            assert len(set(np.frombuffer(image.constBits(), np.uint32).tolist())) > 20
            assert len(list(ElementTree.parse(tmp_path / "figure.svg").iter())) > 15
            saved.add(action.text().rstrip("…"))

    save_those_on_show()
    open_playground(user)
    search = user.window.search_tab
    for page in (search.playground, search.dimensions, search.digit_page):
        search.chooser.set_value(page)
        save_those_on_show()
    assert saved >= {
        "Tree",
        "Playground",
        "Dimensions",
        "Confusion matrix",
        "Neighbours",
        "Methods",
    }

    choose_file(tmp_path / "no folder" / "figure.png")
    search.findChild(QAction, "save_figure").trigger()
    assert user.banner.startswith("Could not save")
