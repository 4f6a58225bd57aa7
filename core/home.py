"""Where Digitree keeps what it stores."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    """The one folder for taught samples, settings and logs. It may not exist yet."""
    chosen = os.environ.get("DIGITREE_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("digitree", appauthor=False)
