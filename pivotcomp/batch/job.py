"""A whole job: the hosts agree on what is missing, each does its share, and all count up."""

import collections
import json
import logging
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pivotcomp.batch import storage
from pivotcomp.batch.manifest import MANIFEST, Input, Manifest, Shard
from pivotcomp.batch.records import ERROR
from pivotcomp.batch.shards import counts_name
from pivotcomp.batch.storage import Folder
from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.hosts import Hosts

logger = logging.getLogger(__name__)

_STATUSES = ("shortened", "fits", "skipped", "missed", ERROR)


def describe_inputs(
    hosts: Hosts, patterns: Sequence[str], folder: Folder, encoding: str
) -> list[Input]:
    """Finds the files, and has each host count and hash its share of them."""

    def describe(paths: Sequence[str]) -> list[Input]:
        return [
            Input(path, storage.digest(path), sum(1 for _ in storage.text_file(path, encoding)))
            for path in paths
        ]

    own = re.compile(rf"{re.escape(str(folder))}/(?:part-\d+\.jsonl|{MANIFEST}|counts/.*)")
    paths = [p for p in hosts.lead(lambda: storage.find_files(patterns)) if not own.fullmatch(p)]
    if not paths:
        raise UsageError(f"the input is the job in {folder}; choose another --output")
    return [Input(*fields) for fields in hosts.map(describe, paths)]


def run_job(
    hosts: Hosts,
    manifest: Manifest,
    folder: Folder,
    load: Callable[[], Callable[[Sequence[Shard]], None]],
) -> Mapping[str, int]:
    """Writes the missing shards with what `load` gives, and returns the counts by status."""
    shards = manifest.shards()
    done = set(hosts.lead(lambda: _finished(manifest, folder)))
    missing = [shard for shard in shards if shard.name not in done]
    logger.info(f"{len(missing)} of {len(shards)} shards to do, on {hosts.count} host(s)")
    own, writers = hosts.share_of(missing), []
    # A wrong model is found before the manifest is written, so that it claims no folder.
    hosts.each(lambda: writers.append(load()) if own else None)
    if missing or not shards:
        hosts.lead(lambda: manifest.write(folder))
    hosts.each(lambda: _check_shared(folder))
    hosts.each(lambda: writers[0](own) if own else None)

    counts = collections.Counter(dict.fromkeys(_STATUSES, 0))
    for its in hosts.each(lambda: _count(hosts.share_of(shards), folder)):
        counts.update(its)
    hosts.lead(lambda: manifest.write(folder, counts))
    return counts


def _finished(manifest: Manifest, folder: Folder) -> list[str]:
    names = folder.names()
    shards = [name for name in names if name.endswith(".jsonl")]
    if MANIFEST in names:
        manifest.check_same_as(folder)
    elif shards:
        raise PivotcompError(f"{folder} holds .jsonl files of no job; choose another --output")
    folder.remove_unfinished()
    return shards


def _check_shared(folder: Folder) -> None:
    if not folder.has(MANIFEST):
        raise PivotcompError(f"{folder} is not the first host's; all hosts must share the output")


def _count(shards: Sequence[Shard], folder: Folder) -> Mapping[str, Any]:
    counts: collections.Counter[str] = collections.Counter()
    for shard in shards:
        if folder.has(counts_name(shard)):
            counts.update(folder.read_json(counts_name(shard)))
        else:
            lines = storage.text_file(f"{folder}/{shard.name}", "utf-8")
            counts.update(ERROR if x.fault else json.loads(x.text)["status"] for x in lines)
    return counts
