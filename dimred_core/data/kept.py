"""Where Dimred keeps what it remembers of users' data, and for how long."""

import os
from pathlib import Path

from platformdirs import user_state_path

KEEP_DAYS = float(os.environ.get("DIMRED_KEEP_DAYS", "7"))


def state_folder() -> Path:
    return Path(os.environ.get("DIMRED_STATE_DIR") or user_state_path("dimred"))
