"""Finds the cues of an SRT or WebVTT file, and loses no character of it.

The libraries for these formats rewrite numbers, times and blank lines as they save, so a file is
cut at its timing lines here, and only a cue's own text and end time are ever replaced.
"""

import dataclasses
import re
from collections.abc import Iterator, Sequence

from pivotcomp.files import Line, TextFile

MAX_CUE_CHARS = 5_000
_MAX_CHARS_BETWEEN_CUES = 1_000_000

_FORMATS = "only SRT and WebVTT are read"
_STAMP = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:([,.:])(\d{1,3}))?"
_TIMING = re.compile(
    rf"[\s\ufeff]*(?P<start>{_STAMP})\s*(?:- ?-|[-–—])>\s*(?P<end>{_STAMP})(?![\d:,.])", re.ASCII
)
_BAD_TIMING = re.compile(r"\s*-?\d+[:.,]\d.*-->")
_NUMBER = re.compile(r"[\s\ufeff]*(\d{1,9})\s*")


@dataclasses.dataclass(frozen=True)
class Cue:
    """A timing line and what follows it, up to the next.

    Attributes:
        start, end: in milliseconds.
        before, text, after: they join up to what follows the timing line. `after` runs on to the
            next cue's number, and holds any notes.
    """

    timing: Line
    start: int
    end: int
    before: str
    text: str
    after: str
    vtt: bool

    @property
    def raw(self) -> str:
        return self.written(self.text, self.end)

    @property
    def time(self) -> str:
        """Its start, as the file has it."""
        match = _TIMING.match(self.timing.text)
        return match["start"] if match else ""

    @property
    def newline(self) -> str:
        return self.timing.end

    def written(self, text: str, end: int) -> str:
        """The cue with another text and end time, in the style of its own."""
        timing = self.timing.raw
        if end != self.end and (match := _TIMING.match(timing)):
            stamp = _stamp(end, like=match["end"], separator="." if self.vtt else ",")
            timing = timing[: match.start("end")] + stamp + timing[match.end("end") :]
        return timing + self.before + text + self.after


def read_cues(file: TextFile) -> Iterator[Cue | str]:
    """What comes before the first cue, and then the cues."""
    timing: re.Match[str] | None = None
    lines: list[Line] = []
    vtt, size, number = False, 0, 0
    for line in file:
        vtt = vtt or (timing is None and line.text.lstrip().upper().startswith("WEBVTT"))
        if match := _TIMING.match(line.text):
            text_lines, number = _without_number(lines[bool(timing) :], number + 1)
            yield _cue(file, timing, lines, text_lines, vtt) if timing else _raw(lines)
            timing, lines, size = match, [], 0
        elif _BAD_TIMING.match(line.text):
            raise file.error(line.number, "expected times such as 00:01:02,500 --> 00:01:04,000")
        lines.append(line)
        size += len(line.raw)
        if size > _MAX_CHARS_BETWEEN_CUES:
            cause = f"no cue in the next {_MAX_CHARS_BETWEEN_CUES:,} characters; {_FORMATS}"
            raise file.error(lines[0].number, cause)
    if timing:
        yield _cue(file, timing, lines, lines[1:], vtt)
    elif vtt or not _raw(lines).strip():
        yield _raw(lines)
    else:
        raise file.error(1, f"found no cue; {_FORMATS}")


def _without_number(lines: Sequence[Line], expected: int) -> tuple[Sequence[Line], int]:
    """The lines before the next cue's number, if it has one, and that number."""
    filled = [index for index, line in enumerate(lines) if line.text.strip()]
    if filled and (match := _NUMBER.fullmatch(lines[filled[-1]].text)):
        last, number = filled[-1], int(match[1])
        # Without numbers, a cue may say "42". A number touches its times, or is the next in turn.
        if last == len(lines) - 1 or number == expected:
            return lines[:last], number
    return lines, expected


def _cue(
    file: TextFile, timing: re.Match[str], lines: Sequence[Line], body: Sequence[Line], vtt: bool
) -> Cue:
    if vtt:  # A blank line ends a cue there. In SRT it may be a slip.
        body = body[: next((i for i, line in enumerate(body) if not line.text.strip()), len(body))]
    rest, written = _raw(lines[1:]), _raw(body)
    text = written.strip()
    if len(text) > MAX_CUE_CHARS:
        raise file.error(lines[0].number, f"a cue of over {MAX_CUE_CHARS:,} characters")
    start = len(written) - len(written.lstrip()) if text else 0
    return Cue(
        lines[0],
        _milliseconds(timing["start"]),
        _milliseconds(timing["end"]),
        rest[:start],
        text,
        rest[start + len(text) :],
        vtt,
    )


def _raw(lines: Sequence[Line]) -> str:
    return "".join(line.raw for line in lines)


def _fields(stamp: str) -> tuple[str, ...]:
    match = re.fullmatch(_STAMP, stamp)
    assert match
    return match.groups("")


def _milliseconds(stamp: str) -> int:
    hours, minutes, seconds, _, fraction = _fields(stamp)
    # As in ffmpeg and the players built on it, ",5" is 5 milliseconds.
    return ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(fraction or 0)


def _stamp(milliseconds: int, like: str, separator: str) -> str:
    old_hours, _, _, old_separator, _ = _fields(like)
    seconds, fraction = divmod(milliseconds, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    head = f"{hours:0{len(old_hours) or 2}}:" if hours or old_hours else ""
    return f"{head}{minutes:02}:{seconds:02}{old_separator or separator}{fraction:03}"
