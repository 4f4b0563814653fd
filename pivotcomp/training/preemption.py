"""The notice that a machine is about to be taken away: SIGTERM."""

import contextlib
import itertools
import signal
import threading
from collections.abc import Callable, Iterator

from jax.experimental import multihost_utils

from pivotcomp.errors import PivotcompError
from pivotcomp.hosts import Hosts


class Preempted(PivotcompError):
    """Training has stopped, at a checkpoint."""

    exit_status = 128 + signal.SIGTERM


@contextlib.contextmanager
def watching(hosts: Hosts) -> Iterator[Callable[[], bool]]:
    """A function to call once a step. After a notice to any host, it is true on all at one step."""
    if hosts.count > 1:
        calls = itertools.count()
        yield lambda: multihost_utils.reached_preemption_sync_point(next(calls))
        return
    noticed = threading.Event()
    before = signal.signal(signal.SIGTERM, lambda *_: noticed.set())
    try:
        yield noticed.is_set
    finally:
        signal.signal(signal.SIGTERM, before)
