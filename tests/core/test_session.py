import json
import shutil
from pathlib import Path

import pytest

from digitree.core.replay.scene import Scene
from digitree.core.workspace.session import FILE_NAME, Session

FIXTURE = Path(__file__).parent / "fixtures" / "session-v1.json"


def test_a_version_1_session_opens_whole(tmp_path):
    shutil.copy(FIXTURE, tmp_path / FILE_NAME)
    session = Session.load(tmp_path)
    assert [s.points.tolist() for s in session.document.strokes] == [[[0, 0], [50, 0], [20, 90]]]
    assert session.document.corrections[0].text == "1"
    assert session.scene == Scene(k=3, p=float("inf")).with_point((1, 1), 2)
    session.save(tmp_path / "again")
    assert Session.load(tmp_path / "again").scene == session.scene


@pytest.mark.parametrize(
    "spoil",
    [
        lambda saved: saved.update(version=2),
        lambda saved: saved.update(strokes=[[1, 2, 3]]),
        lambda saved: saved["scene"].update(classes=[0]),
        lambda saved: saved["scene"].update(k=0),
        lambda saved: saved["scene"].update(query=[1e400, 0]),
        lambda saved: saved.clear(),
    ],
)
def test_a_damaged_or_newer_session_is_set_aside(tmp_path, spoil):
    spoil(saved := json.loads(FIXTURE.read_text()))
    (tmp_path / FILE_NAME).write_text(content := json.dumps(saved))
    session = Session.load(tmp_path)
    assert (bool(session.document), session.scene) == (False, Scene())
    session.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]
