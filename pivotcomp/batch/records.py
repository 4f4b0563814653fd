"""From lines to the records of `compress --json`. A bad line gets a record of its own."""

import contextlib
import dataclasses
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pivotcomp.compression.budget import Budget
from pivotcomp.errors import UsageError
from pivotcomp.files import Line
from pivotcomp.formats import lines, string_tables
from pivotcomp.formats.jobs import Job, Request, Running, finish

if TYPE_CHECKING:
    from pivotcomp.compression.compressor import Compressor

ERROR = "error"

Record = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Recorder:
    """A .jsonl file is a string table, and any other has one text a line."""

    compressor: "Compressor"
    budget: Budget | None
    needs_budget: bool

    def records(self, path: str, batch: Sequence[Line]) -> list[list[Record]]:
        """For each line, one record; none for a blank row of a string table."""
        found: list[list[Record]] = [[] for _ in batch]
        running = {}
        for index, line in enumerate(batch):
            try:
                running[index] = self._start(path, line)
            except UsageError as error:
                found[index] = [_error_record(path, line, str(error))]
        done = finish(list(running.values()), self.compressor.lang, lambda _: self.compressor)
        for index, its in zip(running, done, strict=True):
            found[index] = [outcome.record() for outcome in its.outcomes]
        return found

    def _start(self, path: str, line: Line) -> Running:
        if line.fault:
            raise UsageError(line.fault)
        job: Job | str = (
            string_tables.job(line, self.budget, self.needs_budget)
            if string_tables.is_string_table(path)
            else lines.job(line, self.budget)
        )
        running, lang = Running.start(job), self.compressor.lang
        if isinstance(running.state, Request) and running.state.lang not in (None, lang):
            raise UsageError(f"its language is {running.state.lang}, and this job's is {lang}")
        return running


def _error_record(path: str, line: Line, cause: str) -> Record:
    """A row of a string table keeps its fields, if it has any. It is never its own text."""
    fields: Record = {"text": line.text}
    if string_tables.is_string_table(path):
        fields = {"text": None}
        with contextlib.suppress(TypeError, ValueError, RecursionError):
            fields = fields | json.loads(line.text)
    place = {"file": path, "line": line.number}
    return fields | {"source": fields["text"], "status": ERROR, ERROR: cause} | place
