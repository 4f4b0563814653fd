"""Brings one cue within the limits: by its end time, its line breaks, and last its words."""

import dataclasses
from collections.abc import Sequence

from pivotcomp.compression.result import Result, Status
from pivotcomp.formats.jobs import Outcome
from pivotcomp.formats.markup import Marked
from pivotcomp.formats.subtitles.cues import Cue
from pivotcomp.formats.subtitles.layout import (
    Limits,
    capacity,
    count_characters,
    length,
    sure_capacity,
    wrap,
)
from pivotcomp.formats.subtitles.turns import read_markup, shown_lines, split_turns
from pivotcomp.text import is_prose


class Fitting:
    """A cue, and the attempts to fit it.

    Attributes:
        plans: the limits on its turns' words that are still worth trying, the mildest first.
            There are none if its words can stay, or if every plan has failed.
    """

    def __init__(self, cue: Cue, limits: Limits, latest_end: int) -> None:
        self.cue, self._limits = cue, limits
        marked = read_markup(cue)
        self._lines = shown_lines(marked)
        self.turns = split_turns(marked)
        self.faults = limits.faults(self._lines, cue.end - cue.start)
        self.plans: list[list[int]] = []
        self._latest_end = max(latest_end, cue.end)
        self._found: list[Result] = []
        self._new: list[Marked] | None = None
        if self.faults and len(self.turns) <= limits.lines:
            self._new = self._arrange([turn.marked for turn in self.turns])
            if self._new is None:
                self.plans = self._make_plans()

    @property
    def share_to_keep(self) -> float:
        """How much of its words the present plan leaves."""
        return sum(self.plans[0]) / sum(length(turn.words) for turn in self.turns)

    def limit(self, index: int) -> int:
        """The most that a turn's words may measure now."""
        return self.plans[0][index] if self.plans else length(self.turns[index].words)

    def offer(self, found: Sequence[Result | None]) -> bool:
        """Takes a result for each turn that was sent, and says whether the cue now complies."""
        pairs = zip(self.turns, found, strict=True)
        texts = [turn.reworded(r.text if r else turn.words, self.cue.vtt) for turn, r in pairs]
        self._found = [result for result in found if result and result.text != result.source]
        self._new = self._arrange([text for text in texts if text]) if all(texts) else None
        return self._new is not None

    def written(self) -> str:
        """The cue as it should be saved."""
        if self._new is None:
            return self.cue.raw
        text = self.cue.newline.join(marked.raw for marked in self._new)
        return self.cue.written(text, self._end_for(_lines_of(self._new)))

    def outcome(self) -> Outcome:
        lines = self._lines if self._new is None else _lines_of(self._new)
        end = self.cue.end if self._new is None else self._end_for(lines)
        status: Status = "fits" if lines else "skipped"
        cause = change = ""
        if self.faults and self._new is None:
            status, cause = "missed", "; ".join(self.faults)
        elif self._found:
            status = "shortened"
        elif self.faults:
            change = "rebroken" if end == self.cue.end else "extended"
        room = self._limits.line_length * self._limits.lines
        result = Result(
            source="\n".join(self._lines),
            text="\n".join(lines),
            status=status,
            unit="chars",
            budget=min(self._limits.readable(end - self.cue.start), room),
            length=count_characters(lines),
        )
        if status == "shortened" and len(self._found) == 1:
            (found,) = self._found
            result = dataclasses.replace(
                result, score=found.score, pivots=found.pivots, alternatives=found.alternatives
            )
        place = {"line": self.cue.timing.number, "start": self.cue.start / 1000, "end": end / 1000}
        return Outcome(self.cue.timing.number, result, cause, change, self.cue.time, place)

    def _end_for(self, lines: Sequence[str]) -> int:
        needed = self.cue.start + self._limits.time_to_read(count_characters(lines))
        return min(max(needed, self.cue.end), self._latest_end)

    def _rooms(self, texts: Sequence[Marked]) -> list[int]:
        """How many lines each turn may take: one, and the spare ones go to the longest."""
        rooms = [1] * len(texts)
        for _ in range(self._limits.lines - len(texts)):
            rooms[max(range(len(texts)), key=lambda i: length(texts[i].plain) / rooms[i])] += 1
        return rooms

    def _arrange(self, texts: Sequence[Marked]) -> list[Marked] | None:
        """The turns broken into lines, if they then comply."""
        arranged, width = [], self._limits.line_length
        for text, turn, room in zip(texts, self.turns, self._rooms(texts), strict=True):
            lines = shown_lines(text)
            if (
                text is turn.marked
                and len(lines) <= room
                and all(length(x) <= width for x in lines)
            ):
                arranged.append(text)
            elif (gaps := wrap(text.plain, width, room)) is not None:
                arranged.append(text.rebroken(gaps, self.cue.newline))
            else:
                return None
        faults = self._limits.faults(_lines_of(arranged), self._latest_end - self.cue.start)
        return None if faults else arranged

    def _make_plans(self) -> list[list[int]]:
        width, texts = self._limits.line_length, [turn.marked for turn in self.turns]
        rooms = self._rooms(texts)
        roomy = [capacity(width, room) for room in rooms]
        sure = [sure_capacity(t.plain, width, room) for t, room in zip(texts, rooms, strict=True)]
        cuttable = [index for index, turn in enumerate(self.turns) if is_prose(turn.words)]
        choices = [(roomy, cuttable), (sure, cuttable), *((sure, [index]) for index in cuttable)]
        plans: list[list[int]] = []
        for capacities, payers in choices:
            plan = self._plan(capacities, payers)
            if plan and plan not in plans:
                plans.append(plan)
        return plans

    def _plan(self, capacities: Sequence[int], payers: Sequence[int]) -> list[int] | None:
        """Limits under which each turn fits its lines, and the `payers` make up the time."""
        whole = [length(turn.marked.plain.strip()) for turn in self.turns]
        sizes = list(map(min, whole, capacities))
        readable = self._limits.readable(self._latest_end - self.cue.start)

        def count() -> int:  # A blank that becomes a line break is not read.
            return sum(size - max(size - 2, 0) // self._limits.line_length for size in sizes)

        while count() > readable:
            if not any(sizes[index] for index in payers):
                return None
            sizes[max(payers, key=lambda index: sizes[index] / whole[index])] -= 1
        own = [length(turn.words) for turn in self.turns]
        plan = [words - full + size for words, full, size in zip(own, whole, sizes, strict=True)]
        possible = all(new == old or new > 0 for new, old in zip(plan, own, strict=True))
        return plan if possible and plan != own else None


def _lines_of(texts: Sequence[Marked]) -> list[str]:
    return [line for text in texts for line in shown_lines(text)]
