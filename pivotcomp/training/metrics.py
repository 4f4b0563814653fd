"""The metrics log: one JSON object a line."""

import json
from pathlib import Path

from pivotcomp.files import atomic_write, read_lines


class MetricsLog:
    """Appends to a log, after dropping what a killed run wrote past its checkpoint at `step`.

    With no path it writes nothing, as on every host but the first.
    """

    def __init__(self, path: Path | None, step: int) -> None:
        self._path = path
        if path and path.exists():
            whole = [line for line in read_lines(path) if line.endswith("}")]
            with atomic_write(path) as stream:
                stream.writelines(f"{line}\n" for line in whole if json.loads(line)["step"] <= step)

    def write(self, step: int, **values: float) -> None:
        """Adds one record."""
        record = {"step": step, **{name: round(value, 4) for name, value in values.items()}}
        if self._path:
            with self._path.open("a", encoding="utf-8") as stream:
                print(json.dumps(record), file=stream)
