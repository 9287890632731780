"""A review meeting: ten browsers on one server, each with its own data."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import Measurement, Missing, Timing
from scripts.driver import ROOT, Server, chromium, find_chromium
from scripts.meeting import everyone, mix_ups, move_sliders, seat

BUDGET_MB = 16  # for each process; small, so that 200 moves overflow it several times


def _resident_mb(server: Server) -> float:
    parent = psutil.Process(server.process.pid)
    return sum(process.memory_info().rss for process in [parent, *parent.children()]) / 2**20


def measure(quick: bool) -> Iterator[Measurement]:
    if not find_chromium():
        raise Missing("Chromium is not on PATH.")
    env = {"PYTHONPATH": str(ROOT), "DIMRED_CACHE_MB": str(BUDGET_MB)}
    rounds = 4 if quick else 20
    with TemporaryDirectory() as name, chromium() as browser, Server(Path(name), env=env) as server:
        visitors = seat(browser, server.address, count=10)
        everyone(visitors, lambda app: app.link("Map").click())
        started, memory, wrong = time.perf_counter(), [], []
        for _ in range(rounds):
            move_sliders(visitors)
            memory.append(_resident_mb(server))
            wrong += mix_ups(visitors)
        each = (time.perf_counter() - started) / rounds
        faults = server.log.read_text().count("Traceback")
    readings = ", ".join(f"{mb:,.0f}" for mb in memory[rounds // 4 - 1 :: rounds // 4])
    yield Measurement(
        f"Ten browsers each move a slider at once, {rounds * 10} moves in all: one round",
        Timing(each),
        quality=f"{faults} errors, {len(wrong)} mix-ups; MB at each quarter: {readings}",
        quality_holds=not faults and not wrong and memory[-1] < 1.05 * memory[rounds // 2],
    )
