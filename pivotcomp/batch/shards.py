"""One host's shards, from reading to writing."""

import collections
import itertools
import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from pivotcomp.batch import storage
from pivotcomp.batch.manifest import Shard
from pivotcomp.batch.records import Record, Recorder
from pivotcomp.errors import PivotcompError
from pivotcomp.files import Line
from pivotcomp.formats.jobs import json_line

logger = logging.getLogger(__name__)

_THREADS = 2  # While one waits for the device, the other tokenises, drafts and ranks.

_Work = list[tuple[list[Line], Future[list[list[Record]]]]]


def counts_name(shard: Shard) -> str:
    """The small file beside a shard that spares the manifest from reading it."""
    return f"counts/{shard.name.removesuffix('.jsonl')}.json"


def write_shards(
    shards: Sequence[Shard], folder: storage.Folder, recorder: Recorder, encoding: str, chunk: int
) -> None:
    """The next shard is read and queued before the last is awaited, so the device never rests."""
    pool = ThreadPoolExecutor(_THREADS)
    queued: collections.deque[tuple[Shard, _Work]] = collections.deque()
    done = itertools.count(1)

    def write_oldest() -> None:
        shard, work = queued.popleft()
        _write(shard, work, folder)
        logger.info(f"wrote {shard.name}: {next(done)} of this host's {len(shards)} shards")

    try:
        for shard, lines in _read(shards, encoding):
            lines.sort(key=lambda line: len(line.text))
            chunks = [lines[start : start + chunk] for start in range(0, len(lines), chunk)]
            queued.append(
                (shard, [(c, pool.submit(recorder.records, shard.path, c)) for c in chunks])
            )
            if len(queued) > 1:
                write_oldest()
        while queued:
            write_oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _read(shards: Sequence[Shard], encoding: str) -> Iterator[tuple[Shard, list[Line]]]:
    """Each file is read once, from its start, since a packed file cannot be entered elsewhere."""
    for path, its in itertools.groupby(shards, lambda shard: shard.path):
        stream, place = iter(storage.text_file(path, encoding)), 0
        for shard in its:
            lines = list(itertools.islice(stream, shard.start - place, shard.end - place))
            if len(lines) < shard.end - shard.start:
                raise PivotcompError(f"{path}: it has changed since this run began")
            yield shard, lines
            place = shard.end


def _write(shard: Shard, work: _Work, folder: storage.Folder) -> None:
    by_line = {
        line.number: records
        for lines, future in work
        for line, records in zip(lines, future.result(), strict=True)
    }
    records = [record for number in sorted(by_line) for record in by_line[number]]
    folder.write_json(counts_name(shard), collections.Counter(r["status"] for r in records))
    folder.write(shard.name, "".join(map(json_line, records)))
