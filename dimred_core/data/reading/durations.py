"""Lengths of time, written as 0:02:24 or 1 day, 23:00:00, and how they differ from clock times."""

import re
from collections.abc import Sequence

import numpy as np

from dimred_core.data.reading.naming import name_words

DURATION = "h:mm:ss"  # as a column's unit
_WRITTEN = re.compile(
    r"(?P<sign>-)?(?:(?P<days>\d+) days?,? \+?)?(?:(?P<hours>\d+):(?=[0-5]\d:))?"
    r"(?P<minutes>\d+):(?P<seconds>[0-5]\d(?:[.,]\d+)?)"
)
# As ISO 8601 has it, and OpenDocument beyond a day.
_ISO = re.compile(r"P(?=.*\d)(?:(\d+)D)?T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_LASTING = {"duration", "length", "elapsed", "spent", "taken", "wait", "waiting", "lap", "pace",
            "runtime", "delay", "talk", "hold", "handle", "handling", "dauer", "durée", "duración",
            "sleep", "downtime", "uptime"}  # fmt: skip
_CLOCK = {"start", "started", "end", "ended", "begin", "clock", "at", "of", "arrival", "departure",
          "onset", "bed", "bedtime", "wake", "timestamp", "uhrzeit", "heure", "hora"}  # fmt: skip
_DAY = 86_400
_SMALL_HOURS = 4 * 3_600  # times of day are seldom mostly before this


def seconds_in(cell: str) -> float:
    """NaN if the cell is no length of time. With two parts, they are minutes and seconds."""
    if parts := _ISO.fullmatch(cell):
        return float(np.dot([float(x) for x in parts.groups(0)], (_DAY, 3_600, 60, 1)))
    if not (parts := _WRITTEN.fullmatch(cell)):
        return np.nan
    sign = -1 if parts["sign"] else 1
    minutes = 60 * int(parts["hours"] or 0) + int(parts["minutes"])
    within_day = 60 * minutes + float(parts["seconds"].replace(",", "."))
    # Python writes five minutes below zero as -1 day, 23:55:00.
    return sign * int(parts["days"]) * _DAY + within_day if parts["days"] else sign * within_day


def is_named_as_clock(name: str) -> bool:
    words = set(name_words(name))
    return bool(words & _CLOCK and not words & _LASTING)


def are_durations(name: str, levels: Sequence[str]) -> bool:
    """`levels` are in the order of the rows."""
    written = [level for level in levels if _WRITTEN.fullmatch(level) or _ISO.fullmatch(level)]
    if len(written) < 0.8 * len(levels):
        return False
    if any("day" in level or level[0] == "P" for level in written):
        return True
    words = set(name_words(name))
    if words & _LASTING and not words & _CLOCK - {"of"}:
        return True
    if all(level.count(":") == 1 for level in written):
        return False  # 2:10 may as well be a time of day, a ratio or a football score
    seconds = np.array([seconds_in(level) for level in written])
    is_log = (np.diff(seconds) > 0).all()
    unlike_a_clock = seconds.min() < 0 or seconds.max() > _DAY or np.median(seconds) < _SMALL_HOURS
    return bool(unlike_a_clock and not is_log and not is_named_as_clock(name))
