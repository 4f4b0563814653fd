"""What each speaker says in a cue, apart from dashes, names and sound labels."""

import dataclasses
import html
import re

import regex

from pivotcomp.formats.markup import HTML_TAG, Marked, Piece, html_tag, literal, scan
from pivotcomp.formats.subtitles.cues import Cue

_TAG = rf"{HTML_TAG}|<\d[\d:.]*>|\{{(?:\\|[A-Za-z]:)[^{{}}]*\}}"
_BREAK = r"(?P<break>(?<!\s)[^\S\r\n]*+(?:[\r\n]|\\N|<br ?/?>)\s*)"
_SRT_MARKUP = re.compile(rf"{_BREAK}|(?P<tag>{_TAG})")
_VTT_MARKUP = re.compile(rf"{_BREAK}|(?P<tag>{_TAG})|&#?\w{{1,10}};")
_VOICE = re.compile(r"<v[ .][^<>]*>")

_DASH = r"(?:[-‐–—](?![-\d])|>>)"
_NAME = r"\p{Lu}[\p{Lu}\d .'#-]{1,25}:(?=\s)"
_LABEL = r"\[[^\[\]]*\]|\([^()]*\)|[♪♫#*]+"
_SPEAKER = regex.compile(rf"(?:\s*(?:{_LABEL}))?\s*(?:{_DASH}|{_NAME})")
_INLINE_SPEAKER = regex.compile(rf"(?<=[.!?…]) +(?={_DASH}\s*\p{{Lu}})")
_LEAD = regex.compile(rf"(?:\s|{_DASH}|{_NAME}|(?:{_LABEL}):?|\.\.\.|…)*+")
_TAIL = regex.compile(rf"(?r)(?:\s|{_LABEL})*+")
_INNER_LABEL = regex.compile(r"\[[^\[\]]*\]|\([^()]*\)|[♪♫]+")
_SENTENCE_END = regex.compile(r"(?r)[.!?…。！？][\s\"'”’“»«)\]]*+")
_TITLE = regex.compile(r"(?r)\b(?:Mr|Mrs|Ms|Dr|Prof|St|M|Mme|Hr|Fr)\.")


@dataclasses.dataclass(frozen=True)
class Turn:
    """One speaker's part of a cue. Only `marked.plain[start:stop]` may be reworded."""

    marked: Marked
    start: int
    stop: int

    @property
    def words(self) -> str:
        return self.marked.plain[self.start : self.stop]

    @property
    def labels(self) -> list[str]:
        """The sound labels among the words."""
        return list(_INNER_LABEL.findall(self.words))

    def reworded(self, words: str, vtt: bool) -> Marked | None:
        """The turn with other words, or None if they have lost a label."""
        if words == self.words:
            return self.marked
        if any(label not in words for label in self.labels):
            return None
        if not self.ends_sentence:
            words = words.removesuffix(".")
        plain = self.marked.plain
        new = plain[: self.start] + words + plain[self.stop :]
        return self.marked.reworded(new, escape=_escape if vtt else str)

    @property
    def ends_sentence(self) -> bool:
        return bool(_SENTENCE_END.match(self.words))

    def continues(self, earlier: "Turn") -> bool:
        """Whether it carries on a sentence that `earlier`, in the cue before, left open."""
        if not self.words or not earlier.words:
            return False
        voices = _VOICE.findall(self.marked.raw), _VOICE.findall(earlier.marked.raw)
        if all(voices) and voices[0] != voices[1]:
            return False
        if self.words[0].islower():
            return not earlier.ends_sentence or earlier.words.endswith((".", "…"))
        still_open = not earlier.ends_sentence or _TITLE.match(earlier.words)
        return bool(still_open) and not _SPEAKER.match(self.marked.plain)


def shown_lines(marked: Marked) -> list[str]:
    """The lines that a viewer sees."""
    return [line for line in map(str.strip, marked.shown.split("\n")) if line]


def read_markup(cue: Cue) -> Marked:
    """The cue's text, with its tags and line breaks told apart."""
    return Marked(scan(cue.text, _VTT_MARKUP if cue.vtt else _SRT_MARKUP, _piece))


def split_turns(marked: Marked) -> list[Turn]:
    """A new turn starts where a line, or a sentence, opens with a dash, a name or a voice."""
    rows: list[list[Piece]] = [[]]
    for piece in marked.pieces:
        if piece.kind == "break":
            rows.append([piece])
        elif piece.kind == "text" and piece.raw == piece.shown:
            first, *others = _INLINE_SPEAKER.split(piece.raw)
            rows[-1].append(literal(first))
            rows += ([Piece("break", " "), literal(other)] for other in others)
        else:
            rows[-1].append(piece)
    turns = rows[:1]
    for row in rows[1:]:
        opening = Marked(row[1:])
        if _SPEAKER.match(opening.plain) or _VOICE.match(opening.raw):
            turns.append(row[1:])
        else:
            turns[-1] += row
    return [_turn(Marked(pieces)) for pieces in turns]


def _turn(marked: Marked) -> Turn:
    start = _LEAD.match(marked.plain).end()
    return Turn(marked, start, _TAIL.match(marked.plain, start).start())


def _piece(match: re.Match[str]) -> Piece:
    if match["break"]:
        return Piece("break", match[0], "\n")
    return html_tag(match[0]) if match["tag"] else Piece("text", match[0], html.unescape(match[0]))


def _escape(character: str) -> str:
    return html.escape(character, quote=False)
