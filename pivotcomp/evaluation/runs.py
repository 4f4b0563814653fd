"""Keeps a system's results as they come, so that a long run can be stopped and resumed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import tqdm

from pivotcomp.errors import PivotcompError
from pivotcomp.files import read_json, write_json

FORMAT_VERSION = 1

Record = dict[str, Any]


def resume(
    path: Path,
    settings: dict[str, Any],
    sources: Sequence[str],
    compress: Callable[[list[str]], list[Record]],
    chunk_size: int = 32,
) -> list[Record]:
    """A record for each source: from `path` if it is there, else from `compress`, and then saved.

    Records are filed by their source, so a run may go on with another split or a higher limit.
    """
    records = _load(path, settings) if path.exists() else {}
    missing = [source for source in dict.fromkeys(sources) if source not in records]
    for start in tqdm.trange(0, len(missing), chunk_size, desc=path.stem, disable=None):
        chunk = missing[start : start + chunk_size]
        records.update(zip(chunk, compress(chunk), strict=True))
        write_json(path, {"version": FORMAT_VERSION, "settings": settings, "results": records})
    return [records[source] for source in sources]


def _load(path: Path, settings: dict[str, Any]) -> dict[str, Record]:
    stored = read_json(path)
    before, records = stored.get("settings"), stored.get("results")
    current = stored.get("version") == FORMAT_VERSION
    if not (current and isinstance(before, dict) and isinstance(records, dict)):
        raise PivotcompError(f"{path}: not a run in format version {FORMAT_VERSION}")
    for name in sorted(before.keys() | settings.keys()):
        if before.get(name) != settings.get(name):
            raise PivotcompError(
                f"{path}: was run with {name} {before.get(name)!r}, not {settings.get(name)!r}; "
                "delete it, or use another folder"
            )
    return records
