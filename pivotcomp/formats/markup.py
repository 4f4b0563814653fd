"""Text with markup: its words go to the compressor, and its markup is put back afterwards."""

import bisect
import collections
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from pivotcomp.formats.alignment import Match, align
from pivotcomp.text import measure

HTML_TAG = r"</?(?:[A-Za-z][^<>\n]*|\d+/?)>"

_TAG_NAME = re.compile(r"<(/?)(\w+)")
_KEPT_ELEMENTS = re.compile(r"a|code|kbd|samp|var|\d+")  # Numbers stand for links in i18next.
_PLACEHOLDER = re.compile(r"\{\d+\}")
_BLANK = re.compile(r"[ \t]")
_TAGS = ("open", "close", "tag")


class Piece(NamedTuple):
    """A stretch of the file, and what it counts as in a budget.

    Attributes:
        kind: `text`, which may be spelt otherwise in the file, as an entity is; a line `break`;
            an `atom`, which no model may read or drop; or a tag: `open`, `close`, or a lone `tag`.
        name: pairs an `open` with its `close`.
        kept: on an `open`, whether the words up to its `close` must stay, as a link's do.
    """

    kind: Literal["text", "break", "atom", "open", "close", "tag"]
    raw: str
    shown: str = ""
    name: str = ""
    kept: bool = False


def literal(text: str) -> Piece:
    """Text that is written as it reads."""
    return Piece("text", text, text)


def html_tag(raw: str, shown: str = "") -> Piece:
    """The piece for a tag, or for a comment or an override that stands alone."""
    match = _TAG_NAME.match(raw)
    if not match or raw.endswith("/>"):
        return Piece("tag", raw, shown)
    name = match[2].lower()
    kept = bool(_KEPT_ELEMENTS.fullmatch(name))
    return Piece("close" if match[1] else "open", raw, shown, name, kept)


def scan(
    text: str, markup: re.Pattern[str], piece: Callable[[re.Match[str]], Piece]
) -> list[Piece]:
    """Cuts text at the matches of `markup`, which `piece` classifies."""
    pieces, position = [], 0
    for match in markup.finditer(text):
        pieces += [literal(text[position : match.start()]), piece(match)]
        position = match.end()
    return [piece for piece in (*pieces, literal(text[position:])) if piece.raw]


class Marked:
    """Pieces, and the running text that they make.

    Attributes:
        plain: what a compressor reads: no tags, a blank for a break, and `{0}` for an atom.
        keep: the phrases of `plain` that must survive.
    """

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = list(pieces)
        self.raw = "".join(piece.raw for piece in self.pieces)
        self.shown = "".join(piece.shown for piece in self.pieces)
        taken = set(_PLACEHOLDER.findall(self.shown))
        free = (name for number in itertools.count() if (name := f"{{{number}}}") not in taken)
        self._atoms: dict[str, Piece] = {}
        plains = []
        for piece in self.pieces:
            if piece.kind == "atom":
                plains.append(next(free))
                self._atoms[plains[-1]] = piece
            else:
                plains.append({"text": piece.shown, "break": " "}.get(piece.kind, ""))
        self.plain = "".join(plains)
        self._starts = [0, *itertools.accumulate(map(len, plains))]
        self._pairs = _pairs(self.pieces)
        links = (self._between(*pair) for pair in self._pairs if self.pieces[pair[0]].kept)
        self.keep = tuple(filter(None, (" ".join(link.split()) for link in links)))

    def reworded(
        self, new: str, unit: str = "chars", escape: Callable[[str], str] = str
    ) -> "Marked | None":
        """`new` with this text's markup, or None if it has lost an atom or a link's words.

        Tags and breaks follow the words beside them. A pair of tags whose words are all gone goes
        too. `escape` spells a character that the source did not have there.
        """
        placeholders = collections.Counter(_PLACEHOLDER.findall(new))
        if any(placeholders[name] != 1 for name in self._atoms):
            return None
        folded = " ".join(new.casefold().split())
        if any(phrase.casefold() not in folded for phrase in self.keep):
            return None
        new = _with_old_blanks(self.plain, new, align(self.plain, new, self.keep), unit)
        matches = align(self.plain, new, self.keep)
        slots = self._spell(new, matches, escape)
        places = _Places(self.plain, new, matches)
        for piece, start in zip(self.pieces, self._starts, strict=False):
            after = places.behind(start) if piece.kind == "break" else 0
            if after and (blank := _BLANK.search(new, after)):
                old = slots[blank.start()]
                if old.kind != "break" or len(old.raw) < len(piece.raw):  # A hard break wins.
                    slots[blank.start()] = piece
        return Marked(_interleave(slots, self._place_tags(new, places)))

    def rebroken(self, gaps: Sequence[tuple[int, int]], newline: str) -> "Marked":
        """The same text, with a line break for each of these spans of `plain`, and no other."""
        slots = [literal(" ") if slot.kind == "break" else slot for slot in self._slots()]
        for start, end in gaps:
            slots[start:end] = [Piece("break", newline, "\n")] + [literal("")] * (end - start - 1)
        placed = zip(self._starts, self.pieces, strict=False)
        return Marked(_interleave(slots, [pair for pair in placed if pair[1].kind in _TAGS]))

    def _between(self, opening: int, closing: int) -> str:
        return self.plain[self._starts[opening] : self._starts[closing]]

    def _slots(self) -> list[Piece]:
        """A piece for each character of `plain`."""
        slots: list[Piece] = []
        for piece, (start, end) in zip(self.pieces, itertools.pairwise(self._starts), strict=True):
            if piece.kind == "text" and piece.raw == piece.shown:
                slots += map(literal, piece.raw)
            elif end > start:
                slots += [piece] + [literal("")] * (end - start - 1)
        return slots

    def _spell(
        self, new: str, matches: Sequence[Match], escape: Callable[[str], str]
    ) -> list[Piece]:
        """A piece for each character of `new`, spelt as in the source where it comes from there."""
        slots = [Piece("text", escape(character), character) for character in new]
        old_slots, old_end, new_end = self._slots(), 0, 0
        for match in matches:
            old_start, new_start = match.old_start, match.new_start
            if self.plain[old_end:old_start] == new[new_end:new_start]:
                old_start, new_start = old_end, new_end
            old_end, new_end = match.old_end, match.new_end
            for i, j in zip(range(old_start, old_end), range(new_start, new_end), strict=False):
                if self.plain[i] == new[j] and old_slots[i].kind == "text":
                    slots[j] = old_slots[i]
        for found in _PLACEHOLDER.finditer(new):
            if atom := self._atoms.get(found[0]):
                slots[found.start() : found.end()] = [atom] + [literal("")] * (len(found[0]) - 1)
        return slots

    def _place_tags(self, new: str, places: "_Places") -> list[tuple[int, Piece]]:
        offsets = {}
        for index, (piece, start) in enumerate(zip(self.pieces, self._starts, strict=False)):
            if piece.kind in _TAGS:
                leads = piece.kind == "open" or (
                    piece.kind == "tag" and self.plain[start - 1 : start].isspace()
                )
                offsets[index] = places.ahead(start) if leads else places.behind(start)
        for opening, closing in self._pairs:
            left = new[offsets[opening] : offsets[closing]]
            if _has_word(self._between(opening, closing)) and not _has_word(left):
                del offsets[opening], offsets[closing]
        edges = {0: 0, len(self.plain): len(new)}
        placed = (edges.get(self._starts[index], offset) for index, offset in offsets.items())
        in_order = itertools.accumulate(placed, max)
        return list(zip(in_order, (self.pieces[index] for index in offsets), strict=True))


class _Places:
    """Where a place in the old text lies in the new. A paraphrase stands for what it replaced."""

    def __init__(self, old: str, new: str, matches: Sequence[Match]) -> None:
        self._length = len(new)
        self._spans: list[tuple[Match, bool]] = []
        bounds = [Match(0, 0, 0, 0), *matches, Match(len(old), len(old), len(new), len(new))]
        for before, after in itertools.pairwise(bounds):
            was = _trimmed(old, before.old_end, after.old_start)
            now = _trimmed(new, before.new_end, after.new_start)
            if was[0] < was[1] and _has_word(new[now[0] : now[1]]):
                self._spans.append((Match(*was, *now), False))
            if after.old_start < after.old_end:
                self._spans.append((after, True))

    def ahead(self, offset: int) -> int:
        """The start of the first thing that is left after `offset`."""
        index = bisect.bisect_right(self._spans, offset, key=lambda span: span[0].old_end)
        if index == len(self._spans):
            return self._length
        span, same = self._spans[index]
        return min(span.new_start + same * max(offset - span.old_start, 0), span.new_end)

    def behind(self, offset: int) -> int:
        """The end of the last thing that is left before `offset`."""
        index = bisect.bisect_left(self._spans, offset, key=lambda span: span[0].old_start)
        if index == 0:
            return 0
        span, same = self._spans[index - 1]
        return max(span.new_end - same * max(span.old_end - offset, 0), span.new_start)


def _pairs(pieces: Sequence[Piece]) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    unclosed: dict[str, list[int]] = {}
    for index, piece in enumerate(pieces):
        if piece.kind == "open":
            unclosed.setdefault(piece.name, []).append(index)
        elif piece.kind == "close" and unclosed.get(piece.name):
            pairs.append((unclosed[piece.name].pop(), index))
    return pairs


def _with_old_blanks(old: str, new: str, matches: Sequence[Match], unit: str) -> str:
    """Puts back the no-break spaces between words that are still side by side."""
    parts, position = [], 0
    for before, after in itertools.pairwise(matches):
        was, now = old[before.old_end : after.old_start], new[before.new_end : after.new_start]
        if was.isspace() and now.isspace() and measure(was, unit) <= measure(now, unit):
            parts += [new[position : before.new_end], was]
            position = after.new_start
    return "".join(parts) + new[position:]


def _interleave(slots: Sequence[Piece], tags: Iterable[tuple[int, Piece]]) -> list[Piece]:
    pieces: list[Piece] = []
    position = 0
    for offset, tag in tags:
        pieces += [*slots[position:offset], tag]
        position = offset
    return [piece for piece in (*pieces, *slots[position:]) if piece.raw]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    stretch = text[start:end]
    return end - len(stretch.lstrip()), start + len(stretch.rstrip())


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))
