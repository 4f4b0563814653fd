"""Two programs on one job and the same cores, in turns.

Each has its own process, so that its memory is its own and its idle threads trouble no one. This
module imports no JAX, since a peer's process imports it too.
"""

import dataclasses
import importlib.util
import json
import multiprocessing
import os
import re
import resource
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from pivotcomp.errors import PivotcompError

CORES = len(os.sched_getaffinity(0))

Job = Callable[[], Any]
"""Does the work once. It may return `Timed`, if only part of its time should count."""

_job: Job
_compiling = [0.0]


class Timed(NamedTuple):
    seconds: float
    outputs: Any


class Runner:
    """A job in a process of its own. `make` loads it there."""

    def __init__(self, make: Callable[[], Job]) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._pool.submit(_load, make).result()

    def turn(self) -> Timed:
        return self._pool.submit(_turn).result()

    def close(self) -> tuple[float, int]:
        """Its seconds of compiling, and the peak MiB of it or of a command that it ran."""
        with self._pool:
            return self._pool.submit(_costs).result()


def _load(make: Callable[[], Job]) -> None:
    global _job
    os.dup2(2, 1)  # Standard output is for the results.
    _job = make()
    if jax := sys.modules.get("jax"):

        def count(event: str, seconds: float, **_: Any) -> None:
            _compiling[0] += seconds * event.endswith("backend_compile_duration")

        jax.monitoring.register_event_duration_secs_listener(count)


def _turn() -> Timed:
    started = time.perf_counter()
    outputs = _job()
    return outputs if isinstance(outputs, Timed) else Timed(time.perf_counter() - started, outputs)


def _costs() -> tuple[float, int]:
    (peak,) = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return _compiling[0], max(
        int(peak), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    ) >> 10


def require(*modules: str) -> None:
    """Fails now if a peer is not installed, rather than after some of the races."""
    if missing := [name for name in modules if not importlib.util.find_spec(name)]:
        raise PivotcompError(f'no {missing[0]}; run pip install ".[benchmarks]" in a checkout')


@dataclasses.dataclass(frozen=True, kw_only=True)
class Race:
    """One row of the table.

    Attributes:
        peers: the peer at each setting that is worth trying. The quickest races.
        amount: how much a turn does, in `unit`.
        flops: the arithmetic that the job needs, given our outputs.
        comparable: whether the two should write the same texts.
    """

    work: str
    case: str
    ours: Callable[[], Job]
    peers: Mapping[str, Callable[[], Job]]
    amount: int
    unit: str = "sentences"
    flops: Callable[[Any], float] | None = None
    comparable: bool = True
    peer_compiles: bool = False

    def run(self, turns: int, peak_flops: float) -> dict[str, Any]:
        """Our first turn compiles, and is not counted. Nor is the peer's trial."""
        setting, peer = self._best_peer()
        ours = Runner(self.ours)
        ours.turn()
        pairs = [(ours.turn(), peer.turn()) for _ in range(turns)]
        (compiling, our_peak), (_, peer_peak) = ours.close(), peer.close()
        ratios = [theirs.seconds / own.seconds for own, theirs in pairs]
        our_time, peer_time = (statistics.median(p[side].seconds for p in pairs) for side in (0, 1))
        own, theirs = (turn.outputs for turn in pairs[-1])
        same = statistics.mean(map(str.__eq__, own, theirs)) if self.comparable else None
        return {
            "work": self.work,
            "case": self.case,
            "ratio": round(statistics.median(ratios), 2),
            "lowest": round(min(ratios), 2),
            "highest": round(max(ratios), 2),
            "unit": f"{self.unit}/s",
            "ours": round(self.amount / our_time, 2),
            "peer": round(self.amount / peer_time, 2),
            "peer_setting": setting,
            "compile_seconds": round(compiling) or None,
            "peak_mib": our_peak,
            "peer_peak_mib": peer_peak,
            "same_outputs": None if same is None else round(same, 3),
            "share_of_peak_flops": self.flops and round(self.flops(own) / our_time / peak_flops, 2),
        }

    def _best_peer(self) -> tuple[str, Runner]:
        trials = {}
        for setting, make in self.peers.items():
            runner = Runner(make)
            is_alone = len(self.peers) == 1 and not self.peer_compiles
            trials[setting] = 0.0 if is_alone else runner.turn().seconds, runner
            print(
                f"{self.work}, {self.case}, {setting}: {trials[setting][0]:.1f} s", file=sys.stderr
            )
        best = min(trials, key=lambda setting: trials[setting][0])
        for setting in trials.keys() - {best}:
            trials[setting][1].close()
        return best, trials[best][1]


def _large_product() -> Job:
    import jax.numpy as jnp

    square = jnp.ones((2048, 2048))
    return lambda: float((square @ square)[0, 0])


def measure_peak_flops() -> float:
    """The best of several large float32 products."""
    runner = Runner(_large_product)
    flops = 2 * 2048**3 / min(runner.turn().seconds for _ in range(12))
    runner.close()
    print(f"{CORES} cores, {flops / 1e9:.0f} GFLOPS at best", file=sys.stderr)
    return flops


class Table:
    """Prints rows as they come, as Markdown or as JSON. New columns start a new table."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._columns: Sequence[str] = ()

    def add(self, row: Mapping[str, Any]) -> None:
        if not self._as_json and self._columns != list(row):
            self._columns = list(row)
            print(f"\n| {' | '.join(row)} |\n{'|---' * len(row)}|")
        cells = " | ".join("" if value is None else str(value) for value in row.values())
        print(json.dumps(row) if self._as_json else f"| {cells} |", flush=True)
