"""What a format hands to the command that runs it.

A format turns a file into a stream of strings, which are copied, and jobs. A job is a generator:
it yields the passages that it wants shortened, is sent their results, and may ask again. So the
command can batch the passages of many jobs, and no format knows a model.
"""

import dataclasses
from collections.abc import Generator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from pivotcomp.compression.passages import Passage
from pivotcomp.compression.result import Result, Status
from pivotcomp.text import measure

MAX_PASSAGE_CHARS = 50_000
TOO_LONG = f"longer than {MAX_PASSAGE_CHARS:,} characters, so it is unchanged; split it"


class Request(NamedTuple):
    """Passages to shorten, in `lang` or else in the command's language."""

    passages: Sequence[Passage]
    lang: str | None = None


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What became of a line, a paragraph, a record or a cue.

    Attributes:
        line: where it starts in the input.
        result: on the text as its reader sees it.
        cause: why it was missed, if the budget alone does not say.
        change: what made it fit, if its wording was left alone.
        time: a cue's start, which is how people find it.
        fields: more for its `--json` record.
    """

    line: int
    result: Result
    cause: str = ""
    change: str = ""
    time: str = ""
    fields: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"line {self.line}, at {self.time}" if self.time else f"line {self.line}"

    @property
    def label(self) -> str:
        return self.change or self.result.status

    def undone(self, cause: str) -> "Outcome":
        """A miss that leaves the source as it is."""
        old = self.result
        result = unchanged(old.source, "missed", old.unit, old.budget)
        return dataclasses.replace(self, result=result, cause=cause, change="")


class Done(NamedTuple):
    """A stretch of the file, before and after."""

    source: str
    text: str
    outcomes: Sequence[Outcome]


_T = TypeVar("_T")
Asking = Generator[Request, list[list[Result]], _T]
Job = Asking[Done]


def unchanged(source: str, status: Status, unit: str, limit: int | None) -> Result:
    """The result for a text that no model changed."""
    length = measure(source, unit)
    return Result(source=source, text=source, status=status, unit=unit, budget=limit, length=length)
