"""`--as markdown`: finds the paragraphs, and copies everything else."""

import itertools
import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from pivotcomp.compression.budget import Budget
from pivotcomp.files import MAX_LINE_CHARS, Line, TextFile
from pivotcomp.formats.jobs import MAX_PASSAGE_CHARS, TOO_LONG, Done, Job, Outcome, unchanged
from pivotcomp.formats.markdown_syntax import escape, inline_pieces, parse_blocks
from pivotcomp.formats.markup import Marked
from pivotcomp.formats.prose import shorten
from pivotcomp.text import measure

_WINDOW_LINES = 1000
_SMALL_BLOCK_LINES = 50

_FRONT_MATTER_KEY = re.compile(r"[\w\"'.-]+\s*[:=]|[#\[]")
# A task's box, a footnote's label, an alert's kind, or a definition's colon.
_LEADING_MARK = re.compile(r"(?:\[[ xX]\]|\[\^[^\]\s]+\]:|\[!\w+\][+-]?|:)\s+|")


def read(file: TextFile, budget: Budget | None) -> Iterator[Job | str]:
    """A job for each paragraph, those in lists and quotations included.

    Only the last block of what has been read can still grow, so the others are given out.
    """
    lines = iter(file)
    window = _front_matter(lines)
    if len(window) > 2 and window[-1].text.rstrip() in (window[0].text.rstrip(), "..."):
        yield "".join(line.raw for line in window)
        window = []
    held, size = 0, 0
    for line in lines:
        window.append(line)
        size += len(line.text)
        blank = not line.text.strip(" \t")
        due = (blank or len(window) >= _WINDOW_LINES) and (
            held < _SMALL_BLOCK_LINES or len(window) >= 2 * held  # Doubling keeps the time linear.
        )
        if due or size > MAX_LINE_CHARS:
            tokens = _parse(window)
            done = _finished_lines(tokens, len(window), blank)
            yield from _blocks(window[:done], tokens, budget)
            window = window[done:]
            held, size = len(window), sum(len(line.text) for line in window)
            if size > MAX_LINE_CHARS:
                raise file.error(window[0].number, f"a block of over {MAX_LINE_CHARS:,} characters")
    yield from _blocks(window, _parse(window), budget)


def _front_matter(lines: Iterator[Line]) -> list[Line]:
    """The first lines, up to the end of the front matter if they open one."""
    read = list(itertools.islice(lines, 1))
    if read and (fence := read[0].text.rstrip()) in ("---", "+++"):
        for line in itertools.islice(lines, _WINDOW_LINES):
            read.append(line)
            if line.text.rstrip() in (fence, "...") or not _FRONT_MATTER_KEY.match(read[1].text):
                break
    return read


def _parse(lines: Sequence[Line]) -> list[Token]:
    return parse_blocks("".join(line.text.replace("\r", " ") + "\n" for line in lines))


def _finished_lines(tokens: Sequence[Token], count: int, after_blank: bool) -> int:
    for token in reversed(tokens):
        if token.map and token.level == (token.type == "list_item_open"):
            can_go_on = token.type in ("list_item_open", "fence", "code_block", "html_block")
            return count if after_blank and not can_go_on else token.map[0]
    return count


def _blocks(
    lines: Sequence[Line], tokens: Sequence[Token], budget: Budget | None
) -> Iterator[Job | str]:
    position = 0
    for opening, inline in itertools.pairwise(tokens):
        if opening.type == "paragraph_open" and opening.map and opening.map[1] <= len(lines):
            start, end = opening.map
            if content := inline.content.strip():
                yield "".join(line.raw for line in lines[position:start])
                yield _job(lines[start:end], content, budget)
                position = end
    yield "".join(line.raw for line in lines[position:])


def _job(lines: Sequence[Line], content: str, budget: Budget | None) -> Job:
    source = "".join(line.raw for line in lines)
    if len(content) > MAX_PASSAGE_CHARS:  # Not even its inline markup is parsed.
        unit, limit = (budget.unit, budget.limit(content)) if budget else ("chars", None)
        fits = limit is not None and measure(content, unit) <= limit
        result = unchanged(content, "fits" if fits else "missed", unit, limit)
        return Done(source, source, [Outcome(lines[0].number, result, TOO_LONG)])
    offsets = _offsets(lines, content)
    mark = _LEADING_MARK.match(content)
    first = position = mark.end() if mark else 0
    pieces = []
    for piece in inline_pieces(content[first:]):
        raw = source[offsets[position] : offsets[position + len(piece.raw)]]
        pieces.append(piece._replace(raw=raw))
        position += len(piece.raw)
    joints = {
        source[offsets[match.start()] : offsets[match.end()]]
        for match in re.finditer(r"\n[ \t]*", content)
    }

    def reword(marked: Marked, text: str, unit: str) -> Marked | None:
        new = marked.reworded(text, unit, escape)
        if new is None or _reads_back(new, joints):
            return new
        new = new.rebroken([], "")  # A word such as "-" or "1." may have come to open a line.
        return new if _reads_back(new, joints) else None

    text, outcome = yield from shorten(Marked(pieces), budget, lines[0].number, reword=reword)
    return Done(source, source[: offsets[first]] + text + source[offsets[position] :], [outcome])


def _offsets(lines: Sequence[Line], content: str) -> list[int]:
    """For each offset in a paragraph's content, the one in its lines, which have margins too."""
    offsets: list[int] = []
    rows, start = content.split("\n"), 0
    for line in lines:
        text = line.text.replace("\r", " ")
        text = text if len(rows) > 1 else text.rstrip()
        # The parser turns a tab in the margin into blanks. Outer blank lines were stripped.
        if rows and text.endswith(rows[0].lstrip(" ")):
            column = start + len(text) - len(rows[0])
            offsets += range(column, column + len(rows.pop(0)) + 1)
        start += len(line.raw)
    return offsets


def _reads_back(marked: Marked, joints: set[str]) -> bool:
    """Whether a parser finds one paragraph, with the words and the markup that were meant."""
    content = marked.raw
    if joints:
        pattern = "|".join(map(re.escape, sorted(joints, key=len, reverse=True)))
        content = re.sub(pattern, "\n", content)
    blocks = [token.type for token in parse_blocks(content)]
    if blocks != ["paragraph_open", "inline", "paragraph_close"]:
        return False
    return Marked(inline_pieces(content)).shown.split() == marked.shown.split()
