"""The hosts that run one command together, joined by `jax.distributed`."""

import dataclasses
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from pivotcomp.errors import PivotcompError

_T = TypeVar("_T")

_PATIENCE_MILLISECONDS = 20 * 24 * 3600 * 1000  # A host that dies is noticed by its heartbeat.


@dataclasses.dataclass(frozen=True)
class Hosts:
    """This host's place among them. Every host must make the same calls, in the same order."""

    index: int = 0
    count: int = 1
    _turns: Iterator[int] = dataclasses.field(default_factory=itertools.count)

    @property
    def is_lead(self) -> bool:
        return self.index == 0

    def share_of(self, items: Sequence[_T]) -> Sequence[_T]:
        """This host's run of the items. The runs, in the hosts' order, make up the whole."""
        start, end = (len(items) * place // self.count for place in (self.index, self.index + 1))
        return items[start:end]

    def each(self, work: Callable[[], Any]) -> list[Any]:
        """What `work` returns on every host, as JSON. If it fails on one, it fails on all.

        It waits for the slowest host however long that takes, which a device collective would not.
        """
        if self.count == 1:
            return [work()]
        from orbax.checkpoint import multihost

        client, turn = multihost.get_jax_distributed_client(), next(self._turns)
        try:
            answer = {"value": work()}
        except (PivotcompError, OSError) as error:
            answer = {"error": str(error), "status": getattr(error, "exit_status", 1)}
        client.key_value_set(f"pivotcomp/{turn}/{self.index}", json.dumps(answer))
        keys = (f"pivotcomp/{turn}/{host}" for host in range(self.count))
        answers = [
            json.loads(client.blocking_key_value_get(key, _PATIENCE_MILLISECONDS)) for key in keys
        ]
        for host, its in enumerate(answers):
            if "error" in its:
                failure = PivotcompError(f"host {host}: {its['error']}")
                failure.exit_status = its["status"]
                raise failure
        return [its["value"] for its in answers]

    def lead(self, work: Callable[[], Any]) -> Any:
        """What `work` returns on the first host, which alone runs it."""
        return self.each(work if self.is_lead else lambda: None)[0]

    def map(self, work: Callable[[Sequence[_T]], list[Any]], items: Sequence[_T]) -> list[Any]:
        """A result for each item, in order. Each host works on its share."""
        return list(itertools.chain(*self.each(lambda: work(self.share_of(items)))))


ALONE = Hosts()
