import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from digitree.core import KDTree, Recognizer, SampleStore, TextbookTree
from digitree.core.features.examples import example_strokes
from digitree.core.model.settings import Settings
from digitree.core.replay.diagram import lay_out_tree
from digitree.core.replay.dimensions import DIMENSIONS, measure_dimensions
from digitree.core.replay.narration import Narrator, figures, ordinal, share_text
from digitree.core.replay.plane import run_scene
from digitree.core.replay.race import RaceRunner
from digitree.core.replay.scene import MAX_POINTS, Scene
from digitree.core.replay.steps import MomentKind, NodeState, Replay


def sentences(narrator):
    replay = narrator.replay
    return [narrator.sentence(replay.moment(at)) for at in range(replay.last + 1)]


def test_the_six_point_example_in_words():
    run = run_scene(Scene())
    assert sentences(run.search) == [
        "Looking for the nearest of 6 points.",
        "Start at the root, and compare the point there: (7, 2).",
        "Found (7, 2) at distance 5.59, the best so far.",
        "Compared (5, 4): it is on the query’s side of the split.",
        "Found (5, 4) at distance 3.04, the best so far.",
        "Compared (4, 7): it is on the query’s side of the split.",
        "Compared (2, 3): this side of the split is only 0.50 away, and the best is 3.04.",
        "Found (2, 3) at distance 1.50, the best so far.",
        "Skipped 2 points: this side of the split is 5.00 away, and the best is 1.50.",
        "Found the nearest by comparing 4 of 6 points (67%).",
    ]
    assert sentences(run.build)[1:4] == [
        "Split 6 points on x at their median, (7, 2), with 3 to its left and 2 to its right.",
        "Split 3 points on y at their median, (5, 4), with 1 below it and 1 above it.",
        "(2, 3) is alone in its cell, so it becomes a leaf.",
    ]
    assert run.nodes[1].line == ((0, 4), (7, 4))
    assert run.nodes[5].cell == (7, 0, 10, 6)
    assert [run.search.replay.next_find(at) for at in (0, 2, 4, 7)] == [2, 4, 7, 9]


def test_numbers_in_words():
    assert " ".join(map(ordinal, (2, 3, 5, 11, 21, 112))) == "2nd 3rd 5th 11th 21st 112th"
    assert figures(2.4012, 2.4009) == ["2.4012", "2.4009"]
    assert figures(1204.2, 3.0) == ["1,204", "3"]
    shares = 0, 1e-6, 0.0005, 0.033, 0.5, 0.996, 1
    assert list(map(share_text, shares)) == [
        "0%",
        "about 0%",
        "0.05%",
        "3.3%",
        "50%",
        "99.6%",
        "100%",
    ]


@settings(max_examples=40)
@given(
    make=st.sampled_from([TextbookTree, KDTree, lambda points: KDTree(points, 8)]),
    count=st.sampled_from([1, 2, 9, 40, 400]),
    k=st.integers(1, 12),
    p=st.sampled_from([1, 2, 3, math.inf]),
    columns=st.integers(2, 60),
    seed=st.integers(0, 99),
)
def test_replays_and_diagrams_agree_with_the_search(make, count, k, p, columns, seed):
    values = np.random.default_rng(seed).integers(20, size=(count + 1, 3))
    tree = make(values[1:])
    found = tree.query(values[:1], min(k, count), p)
    replay = Replay(tree.trace(values[0], min(k, count), p))
    moments = [replay.moment(at) for at in range(replay.last + 1)]
    assert sum(moment.kind is MomentKind.ENTER for moment in moments) == found.nodes_visited[0]
    end = moments[-1]
    assert [candidate.index for candidate in end.nearest] == found.indices[0].tolist()
    assert (end.compared, end.skipped) == (found.points_compared[0], count - end.compared)
    radii = [moment.radius for moment in moments]
    assert radii == sorted(radii, reverse=True)

    shown = lay_out_tree(replay, columns).shown
    ends = set(shown) - {symbol.parent for symbol in shown.values()}
    assert len(ends) <= columns
    assert all(0 < symbol.x < 1 for symbol in shown.values())
    for moment in moments[:: 1 + replay.last // 4]:
        at = moment.position
        held_above = sum(
            replay.outline.points[node] >= 0 and replay.state(node, at) is NodeState.ENTERED
            for node in set(shown) - ends
        )
        assert held_above + sum(replay.compared_below(node, at) for node in ends) == moment.compared

    narrator = Narrator(replay, "point", str, str)
    texts = [*sentences(narrator), *(narrator.about(node, replay.last) for node in shown)]
    assert not [text for text in texts if "inf" in text or "nan" in text or text[-1] != "."]


def test_editing_a_scene():
    scene = Scene().with_point((1.04, 11), 0).with_point((1, 10), 1).with_point((2, 3), 2)
    assert scene.points == (*Scene().points, (1, 10))
    assert scene.without_point(scene.point_near((1.2, 9.9), 0.5)) == Scene()
    assert scene.point_near((0, 0), 0.5) is None
    assert len(scene.scattered(2000).points) == MAX_POINTS
    assert run_scene(Scene(k=50)).search.replay.k == 6
    for p in (1, 3, math.inf):
        offsets = np.subtract(Scene(p=p).ball(2), Scene().query)
        np.testing.assert_allclose(np.linalg.norm(offsets, p, axis=1), 2)


@pytest.mark.parametrize("chosen", [Settings(), Settings(8, "pixels", 9, 1)])
def test_a_race_shows_the_recognisers_own_search(chosen):
    recognizer = Recognizer.from_settings(chosen)
    digit = recognizer.read_strokes(example_strokes(7)).digits[0]
    race = RaceRunner().race(recognizer.model, digit)
    assert race.agreed
    lap, replay = race.laps["kdtree"], race.narrators["kdtree"].replay
    assert (lap.nodes_visited, lap.points_compared) == (digit.nodes_visited, digit.points_compared)
    shown = race.neighbors(replay.moment(replay.last))
    assert [(n.label, n.distance) for n in shown] == [
        (n.label, n.distance) for n in digit.neighbors
    ]


def test_a_race_notices_a_taught_sample(tmp_path):
    recognizer, runner = Recognizer(store=SampleStore(tmp_path)), RaceRunner()
    digit = recognizer.read_strokes(example_strokes(7)).digits[0]
    before = runner.race(recognizer.model, digit)
    recognizer.teach(digit, 1)
    race = runner.race(recognizer.model, recognizer.read_strokes(example_strokes(7)).digits[0])
    replay = race.narrators["textbook"].replay
    nearest = race.neighbors(replay.moment(replay.last))[0]
    assert (nearest.label, nearest.taught) == (1, True)
    assert replay.point_count == before.narrators["textbook"].replay.point_count + 1


def test_dimensions_defeat_the_textbook_tree_but_not_ours_on_digits():
    measured = {row.dimensions: row.shares for row in measure_dimensions()}
    assert tuple(measured) == DIMENSIONS
    assert max(measured[2].values()) < 0.02
    assert measured[1024].pop(("kdtree", "digits")) < 0.5
    assert min(measured[1024].values()) > 0.99


def test_the_tabs_import_nothing_heavy():
    script = (
        "import sys, digitree.gui.search, digitree.gui.evaluate;"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@given(
    st.integers(1, 9), st.sampled_from([1, 2, math.inf]), st.sampled_from(["majority", "distance"])
)
def test_the_regions_show_how_a_query_there_is_voted(k, p, vote):
    scene = Scene(k=k, p=p, vote=vote).scattered(30)
    regions = run_scene(scene).regions
    for row, column in np.random.default_rng(k).integers(200, size=(3, 2)).tolist():
        there = replace(scene, query=((column + 0.5) * 10 / 200, (199.5 - row) * 10 / 200))
        assert regions[row, column] == run_scene(there).winner
