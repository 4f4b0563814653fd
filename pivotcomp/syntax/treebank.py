"""Reading CoNLL-U, and carrying its trees over to our own words."""

import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pivotcomp.errors import PivotcompError
from pivotcomp.files import StrPath, display_name, read_lines
from pivotcomp.syntax.trees import ROOT, TAGS, Tree, coarse
from pivotcomp.syntax.words import is_punctuation, split_words
from pivotcomp.text import tidy

_COLUMNS = 10

_Row = tuple[int, list[str]]


class _Token(NamedTuple):
    start: int
    tag: str
    head: int
    relation: str


def read_treebank(path: StrPath, lang: str, encoding: str = "utf-8") -> Iterator[Tree]:
    """The trees of a CoNLL-U file."""
    name = display_name(path)
    for rows in _sentences(path, encoding):
        text, tokens = _spell(rows, name)
        if tree := _regroup(text, tokens, _depths(tokens, f"{name}, line {rows[0][0]}"), lang):
            yield tree


def _sentences(path: StrPath, encoding: str) -> Iterator[list[_Row]]:
    rows: list[_Row] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        fields = [field.strip() for field in line.rstrip().split("\t")]
        if len(fields) != _COLUMNS:
            raise PivotcompError(
                f"{display_name(path)}, line {number}: expected CoNLL-U's {_COLUMNS} "
                f"tab-separated columns, but found {len(fields)}"
            )
        # Numbering starts each sentence, so a blank row too many or too few does no harm.
        if rows and fields[0].partition("-")[0] == "1" and not rows[-1][1][0].startswith("1-"):
            yield rows
            rows = []
        if "." not in fields[0]:  # An empty node is no word of the text.
            rows.append((number, fields))
    if rows:
        yield rows


def _spell(rows: Sequence[_Row], name: str) -> tuple[str, list[_Token]]:
    """The sentence's text, and its tokens. The parts of a contraction all start where it does."""
    text, start, spelt = "", 0, 0
    tokens: list[_Token] = []
    for number, (index, form, _, tag, _, _, head, relation, _, other) in rows:
        first, _, last = index.partition("-")
        if first != str(len(tokens) + 1) or not (last or head).isdecimal():
            raise PivotcompError(
                f"{name}, line {number}: expected word {len(tokens) + 1} and the number of its head"
            )
        if int(first) > spelt:
            start, spelt = len(text), int(last or first)
            text += tidy(form) + ("" if "spaceafter=no" in other.lower() else " ")
        if not last:
            tag = tag.upper() if tag.upper() in TAGS else "X"
            tokens.append(_Token(start, tag, int(head) - 1, coarse(relation)))
    return text, tokens


def _depths(tokens: Sequence[_Token], place: str) -> list[int]:
    depths = []
    for token in tokens:
        depth, head = 0, token.head
        while head != ROOT:
            if head >= len(tokens) or depth > len(tokens):
                raise PivotcompError(f"{place}: the heads of this sentence do not form a tree")
            depth, head = depth + 1, tokens[head].head
        depths.append(depth)
    return depths


def _regroup(text: str, tokens: Sequence[_Token], depths: Sequence[int], lang: str) -> Tree | None:
    """A word of several tokens takes the highest one's place. Parts of one token are `flat`."""
    words = split_words(text, lang)
    starts = [word.start for word in words]
    real = [index for index, word in enumerate(words) if not is_punctuation(word.text)]
    if not real:
        return None
    owners = [max(bisect.bisect(starts, token.start) - 1, 0) for token in tokens]
    highest: dict[int, int] = {}
    for index in sorted(range(len(tokens)), key=lambda i: (tokens[i].tag == "PUNCT", depths[i])):
        highest.setdefault(owners[index], index)

    tags, heads, relations = ["PUNCT"] * len(words), [real[0]] * len(words), ["punct"] * len(words)
    wanted = set(real)
    for previous, index in zip([ROOT, *real], real, strict=False):
        if index not in highest:
            tags[index], heads[index], relations[index] = tags[previous], previous, "flat"
            continue
        token = tokens[highest[index]]
        head = token.head
        while head != ROOT and (owners[head] == index or owners[head] not in wanted):
            head = tokens[head].head
        tags[index], heads[index] = token.tag, ROOT if head == ROOT else owners[head]
        relations[index] = "root" if head == ROOT else token.relation
    return Tree([word.text for word in words], tags, heads, relations)
