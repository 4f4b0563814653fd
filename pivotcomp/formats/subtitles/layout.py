"""The limits on a cue, and breaking its text into lines."""

import dataclasses
import math
import re
from collections.abc import Sequence
from fractions import Fraction

from pivotcomp.compression.budget import check_count
from pivotcomp.errors import UsageError
from pivotcomp.text import measure

_MOST_LINES = 10
_LONGEST_LINE = 200

# Blanks where a line may break: not inside French punctuation, nor after a speaker's dash.
_GAP = re.compile(r"(?<=[^ \t«])(?<!^[-‐–—])[ \t]++(?=[^?!:;»%])")


@dataclasses.dataclass(frozen=True)
class Limits:
    """Characters a second, characters a line, and lines a cue."""

    cps: float = 17
    line_length: int = 42
    lines: int = 2

    def __post_init__(self) -> None:
        if not 0 < self.cps < math.inf:
            raise UsageError(f"--cps must be above 0, such as 17, not {self.cps}")
        check_count("--line-length", self.line_length, _LONGEST_LINE)
        check_count("--lines", self.lines, _MOST_LINES)

    def readable(self, milliseconds: int) -> int:
        """The characters that can be read in that time."""
        return max(math.floor(Fraction(str(self.cps)) * milliseconds / 1000), 0)

    def time_to_read(self, characters: int) -> int:
        """In milliseconds."""
        return math.ceil(characters * 1000 / Fraction(str(self.cps)))

    def faults(self, lines: Sequence[str], milliseconds: int) -> list[str]:
        """The limits that these lines break, in words."""
        faults, count = [], count_characters(lines)
        if count and milliseconds <= 0:
            faults.append("it does not end after it starts")
        elif count > self.readable(milliseconds):
            speed = math.ceil(count * 10_000 / milliseconds) / 10
            faults.append(f"{speed:g} characters a second, over {self.cps:g}")
        if (longest := max(map(length, lines), default=0)) > self.line_length:
            faults.append(f"a line of {longest} characters, over {self.line_length}")
        if len(lines) > self.lines:
            faults.append(f"{len(lines)} lines, over {self.lines}")
        return faults


def length(text: str) -> int:
    return measure(text, "chars")


def count_characters(lines: Sequence[str]) -> int:
    """Blanks count, and line breaks do not."""
    return sum(map(length, lines))


def capacity(width: int, lines: int) -> int:
    """The longest running text that could fill the lines, each break taking a blank."""
    return lines * (width + 1) - 1


def sure_capacity(text: str, width: int, lines: int) -> int:
    """A length at which any choice of the words of `text` can be broken into the lines."""
    longest = max(map(length, _GAP.split(text)))
    return max(capacity(width, lines) - (lines - 1) * longest, width)


def wrap(text: str, width: int, most_lines: int) -> list[tuple[int, int]] | None:
    """The blanks to break at for the fewest lines, or None if `most_lines` are too few.

    Lines should be even, and should end at punctuation rather than on a small word.
    """
    if length(text.strip()) > capacity(width, most_lines):
        return None
    last = (len(text), len(text))
    gaps = [*(match.span() for match in _GAP.finditer(text)), last]
    best: dict[tuple[int, int], tuple[float, list[tuple[int, int]]]] = {(0, 0): (0, [])}
    for _ in range(most_lines):
        reached, best = best, {}
        for previous, (cost, breaks) in reached.items():
            for gap in (gap for gap in gaps if gap > previous):
                line = text[previous[1] : gap[0]].strip()
                if length(line) > width:
                    break
                total = cost + (length(line) / width) ** 2 + _cost_of_ending(line)
                if gap not in best or total < best[gap][0]:
                    best[gap] = total, [*breaks, gap]
        if last in best:
            return best[last][1][:-1]
    return None


def _cost_of_ending(line: str) -> float:
    if line.endswith(tuple(".!?…])♪")):
        return 0
    if line.endswith(tuple(",;:–—")):
        return 0.05
    # In most languages the short words are those that belong with what follows.
    word = line.rpartition(" ")[2]
    return 0.3 if len(word) <= 3 else 0.2
