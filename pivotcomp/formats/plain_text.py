"""`--as text`: paragraphs, hard-wrapped or not, told from the rest by their layout."""

import re
from collections.abc import Iterator, Sequence

from pivotcomp.compression.budget import Budget
from pivotcomp.files import MAX_LINE_CHARS, Line, TextFile
from pivotcomp.formats.jobs import Done, Job
from pivotcomp.formats.markup import Marked, Piece, scan
from pivotcomp.formats.prose import shorten

_WIDEST_WRAP = 100
_LONGEST_HEADING = 60
_CODE_INDENT = 4

_MARGIN = re.compile(r"[\s>]*")
_LIST_MARK = re.compile(r"(?:[-*+•◦▪–—]|\(?(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{2,4})[.)])\s+")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,})")
_RULE = re.compile(r"[-=~_*+|:^#\s]{3,}")
_NOT_PROSE = re.compile(r"^(?:#{1,6}\s|\||\$ |\[[^\]]+\]:\s)|\s\|\s|[^\s.!?:](?:\t|\s{3})")
_SENTENCE_END = re.compile(r"[.!?…。！？:][\s\"'”’“»«)\]]{0,4}$")
_ATOM = re.compile(r"`[^`]+`|\[[^\[\]]*\]\([^()\s]*\)")


def read(file: TextFile, budget: Budget | None) -> Iterator[Job | str]:
    """A job for each paragraph and each item of a list."""
    run: list[Line] = []
    fence, size = "", 0
    for line in file:
        if not fence and not _FENCE.match(line.text) and _body(line):
            run.append(line)
            size += len(line.text)
            if size > MAX_LINE_CHARS:
                cause = f"a paragraph of over {MAX_LINE_CHARS:,} characters; try --as lines"
                raise file.error(run[0].number, cause)
            if len(line.text) <= _WIDEST_WRAP or not _ends_sentence(line):
                continue
            yield from _blocks(run, budget)  # A word processor writes a paragraph on each line.
        else:
            yield from _blocks(run, budget)
            yield line.raw
            if fence:
                fence = "" if line.text.strip().startswith(fence) else fence
            elif opening := _FENCE.match(line.text):
                fence = opening[1]
        run, size = [], 0
    yield from _blocks(run, budget)


def _blocks(run: Sequence[Line], budget: Budget | None) -> Iterator[Job | str]:
    """Sorts lines that have no blank one between them."""
    if _is_heading(run) or _is_code(run):
        yield "".join(line.raw for line in run)
        return
    paragraph: list[Line] = []
    for index, line in enumerate(run):
        body = _body(line)
        mark = _LIST_MARK.match(body)
        underlined = not paragraph and any(map(_is_rule, run[index + 1 : index + 2]))
        if underlined and _ends_sentence(line):
            underlined = len(body) <= _LONGEST_HEADING
        stays = underlined or _is_rule(line) or _NOT_PROSE.search(body[mark.end() if mark else 0 :])
        if paragraph and (stays or mark or _quote_depth(line) != _quote_depth(paragraph[0])):
            yield _job(paragraph, budget)
            paragraph = []
        if stays:
            yield line.raw
        else:
            paragraph.append(line)
    if paragraph:
        yield _job(paragraph, budget)


def _job(lines: Sequence[Line], budget: Budget | None) -> Job:
    pieces: list[Piece] = []
    head = tail = ""
    for line in lines:
        margin, body = _margin(line), _body(line)
        if pieces:
            pieces.append(Piece("break", tail + margin, " "))
        else:
            mark = _LIST_MARK.match(body)
            head = margin = margin + (mark[0] if mark else "")
            body = line.text[len(head) :].rstrip()
        pieces += scan(body, _ATOM, lambda match: Piece("atom", match[0], match[0]))
        tail = line.raw[len(margin) + len(body) :]
    text, outcome = yield from shorten(Marked(pieces), budget, lines[0].number)
    return Done("".join(line.raw for line in lines), head + text + tail, [outcome])


def _margin(line: Line) -> str:
    match = _MARGIN.match(line.text)
    return match[0] if match else ""


def _body(line: Line) -> str:
    return line.text[len(_margin(line)) :].rstrip()


def _quote_depth(line: Line) -> int:
    return _margin(line).count(">")


def _ends_sentence(line: Line) -> bool:
    return bool(_SENTENCE_END.search(line.text.rstrip()[-5:]))


def _is_rule(line: Line) -> bool:
    return bool(_RULE.fullmatch(_body(line)))


def _is_heading(run: Sequence[Line]) -> bool:
    if len(run) != 1 or _ends_sentence(run[0]) or _LIST_MARK.match(_body(run[0])):
        return False
    return len(_body(run[0])) <= _LONGEST_HEADING


def _is_code(run: Sequence[Line]) -> bool:
    """Whether it is all indented, and is neither a list nor a quotation that ends a sentence."""
    margins = (_margin(line).expandtabs(_CODE_INDENT) for line in run)
    if not run or not all(margin.startswith(" " * _CODE_INDENT) for margin in margins):
        return False
    return not _LIST_MARK.match(_body(run[0])) and not _ends_sentence(run[-1])
