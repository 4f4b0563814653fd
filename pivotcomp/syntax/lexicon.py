"""What a syntax model knows of words: their ids, their frequency, and the common slots."""

import collections
import dataclasses
import functools
import math
import zlib
from collections.abc import Sequence

import regex

from pivotcomp.syntax.trees import Tree, slots
from pivotcomp.syntax.words import VERBATIM, fold

UNKNOWN = 0
FEATURES = 7

_MOST_WORDS = 10_500
_MOST_SLOTS = 96
_MARKS = str.maketrans(dict.fromkeys("“”„«»", '"') | dict.fromkeys("—–", "-"))


@dataclasses.dataclass(frozen=True)
class Lexicon:
    """`words` and `slots` are in order of frequency. The first word stands for unknown ones."""

    words: Sequence[str]
    slots: Sequence[str]

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Lexicon":
        """The commonest words and slots of the trees."""
        forms = collections.Counter(word for tree in trees for word in tree.words)
        counts: collections.Counter[str] = collections.Counter()
        for form, count in forms.items():
            counts[_normal(form)] += count
        filled = collections.Counter(
            slot
            for tree in trees
            for slot in slots(tree)
            if slot.startswith(("obl", "nmod", "acl", "advcl", "xcomp", "ccomp"))
        )
        return cls(
            ["", *(word for word, count in counts.most_common(_MOST_WORDS) if count > 1)],
            [slot for slot, _ in filled.most_common(_MOST_SLOTS)],
        )

    @functools.cached_property
    def _ranks(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.words)}

    def encode(self, word: str, affixes: int) -> list[int]:
        """`FEATURES` ids: the word's own, then hashes of its ends and shape below `affixes`."""
        normal = _normal(word)
        shape = "A" if word.isupper() and len(word) > 1 else "Aa" if word[0].isupper() else "a"
        shape += "".join(sorted(set(regex.findall(r"[-.'0]", normal))))
        parts = [f"<{normal[:3]}", *(f"{normal[-size:]}>{size}" for size in (1, 2, 3, 5)), shape]
        hashes = (zlib.crc32(part.encode(errors="replace")) % affixes for part in parts)
        return [self._ranks.get(normal, UNKNOWN), *hashes]

    def rarity(self, word: str) -> float:
        """From 0 for the commonest word to 1 for an unknown one. By Zipf's law it is surprisal."""
        return math.log(self._ranks.get(_normal(word)) or _MOST_WORDS) / math.log(_MOST_WORDS)


def _normal(word: str) -> str:
    if VERBATIM.fullmatch(word):
        return "xq"  # as a name that it has never met
    word = fold(word).replace("``", '"').replace("''", '"').replace("--", "-")
    return regex.sub(r"\d", "0", word.translate(_MARKS))
