"""What a format hands to the command that runs it.

A format turns a file into a stream of strings, which are copied, and jobs. A job is a generator:
it yields the passages that it wants shortened, is sent their results, and may ask again. So the
command can batch the passages of many jobs, and no format knows a model.
"""

import dataclasses
import json
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pivotcomp.compression.passages import Passage
from pivotcomp.compression.result import Result, Status
from pivotcomp.text import measure

if TYPE_CHECKING:
    from pivotcomp.compression.compressor import Compressor

MAX_PASSAGE_CHARS = 50_000
TOO_LONG = f"longer than {MAX_PASSAGE_CHARS:,} characters, so it is unchanged; split it"

# JSON allows these line separators in a string, but many readers of lines split at them.
_SEPARATORS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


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

    def record(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {**self.fields, **self.result.to_dict()}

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


@dataclasses.dataclass
class Running:
    """A job, with what it is waiting for or else what it made."""

    job: Job | None
    state: Request | Done

    @classmethod
    def start(cls, job: Job | str) -> "Running":
        if isinstance(job, str):
            return cls(None, Done(job, job, []))
        try:
            return cls(job, next(job))
        except StopIteration as stop:
            return cls(None, stop.value)

    def answer(self, results: list[list[Result]]) -> None:
        assert self.job
        try:
            self.state = self.job.send(results)
        except StopIteration as stop:
            self.state = stop.value

    def parts_over_limit(self) -> int:
        return sum(
            limit is None or measure(part, passage.unit) > limit
            for passage in (self.state.passages if isinstance(self.state, Request) else ())
            for part, limit in zip(passage.parts, passage.limits, strict=True)
        )


def finish(
    batch: Sequence[Running],
    lang: str,
    compressor_for: Callable[[str], "Compressor"],
    first: str | None = None,
) -> list[Done]:
    """Answers the jobs together, a language at a time, and that of `first` before the others."""
    while waiting := [(job, job.state) for job in batch if isinstance(job.state, Request)]:
        langs = [request.lang or lang for _, request in waiting]
        first = first if first in langs else langs[0]
        chosen = [pair for pair, its in zip(waiting, langs, strict=True) if its == first]
        passages = [passage for _, request in chosen for passage in request.passages]
        results = iter(compressor_for(first or lang).compress_passages(passages))
        for job, request in chosen:
            job.answer([next(results) for _ in request.passages])
    return [job.state for job in batch if isinstance(job.state, Done)]


def json_line(record: Mapping[str, Any]) -> str:
    """A record on one line."""
    return json.dumps(record, ensure_ascii=False).translate(_SEPARATORS) + "\n"
