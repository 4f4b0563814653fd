"""Which marks stay when words go."""

import bisect
from collections.abc import Collection, Sequence

from pivotcomp.compression.edit.sentence import Sentence

_CLOSERS = {"(": ")", "[": "]", "{": "}", "“": "”", "„": "“”", "«": "»", "»": "«", "‘": "’"}
_CLOSERS |= {"‚": "‘’", '"': '"', "'": "'", "``": "''", "`": "'", "（": "）", "「": "」"}
_CLAUSES = ("advcl", "relcl", "acl", "ccomp", "parataxis")
_LEADING_ON = ("AUX", "CCONJ", "DET", "PART", "SCONJ")


def pair_marks(marks: Sequence[str]) -> dict[int, int]:
    """The index of each opening bracket or quote, to that of its partner."""
    pairs: dict[int, int] = {}
    waiting: list[int] = []
    for index, mark in enumerate(marks):
        opener = next((i for i in reversed(waiting) if mark in _closers(marks[i])), None)
        if opener is not None:
            pairs[opener] = index
            del waiting[waiting.index(opener) :]
        elif mark in _CLOSERS:
            waiting.append(index)
    return pairs


def _closers(opener: str) -> Collection[str]:
    return ("''",) if opener == "``" else tuple(_CLOSERS[opener])


class Punctuation:
    """A comma or dash belongs to the phrases that it sets off, and a bracket to what it holds."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, real = sentence, sentence.real
        # An apostrophe after a plural is no quote.
        texts = [
            ""
            if word.text == "'" and self._ends_a_word(index) and not self._opened(index)
            else word.text
            for index, word in enumerate(sentence.words)
        ]
        self.pairs = pair_marks(texts)
        paired = {*self.pairs, *self.pairs.values()}
        loose = sorted(set(range(len(texts))) - set(real) - paired)
        self._outer = [index for index in loose if not real[0] < index < real[-1]]
        self._inner = {
            index: self._neighbours(index) for index in loose if index not in self._outer
        }
        self.separators = {i for i in self._inner if sentence.words[i].text[0] in ",;:-–—，、；："}
        self._after = {self._inner[index][0] for index in self.separators}
        self._before = {self._inner[index][1] for index in self.separators}
        self._owners = {index: self._find_owners(index) for index in self.separators}

    def _ends_a_word(self, index: int) -> bool:
        words = self._sentence.words
        return index > 0 and words[index - 1].end == words[index].start

    def _opened(self, index: int) -> bool:
        earlier = enumerate(self._sentence.words[:index])
        return any(word.text in ("'", "`") and not self._ends_a_word(i) for i, word in earlier)

    def _neighbours(self, index: int) -> tuple[int, int]:
        real = self._sentence.real
        place = bisect.bisect(real, index)
        return real[place - 1], real[place]

    def _find_owners(self, mark: int) -> list[int]:
        sentence, (left, right) = self._sentence, self._inner[mark]
        if not sentence.parse:
            return []
        heads, relations, spans = sentence.tree.heads, sentence.tree.relations, sentence.subtrees
        ending = [i for i in (left, *sentence.ancestors(left)) if spans[i][-1] == left]
        starting = [i for i in (right, *sentence.ancestors(right)) if spans[i][0] == right]
        asides = [
            i
            for i in ending
            if spans[i][0] in self._before and relations[i] not in ("conj", "nsubj", "amod")
        ]
        owners = asides + [
            i
            for i in ending
            if heads[i] > i
            and (relations[i] in _CLAUSES or not (asides or relations[i] in ("nsubj", "amod")))
        ]
        for i in starting:
            stands_apart = relations[i] in (*_CLAUSES, "conj", "appos", "xcomp")
            follows = heads[i] < i and (stands_apart or not asides)
            if follows or (spans[i][-1] in self._after and not asides and relations[i] != "nsubj"):
                owners.append(i)
        return owners

    def kept(self, words: Collection[int]) -> list[int]:
        """The marks that go with those words."""
        sentence, first, last = self._sentence, min(words), max(words)
        marks = list(self._outer)
        for opener, closer in self.pairs.items():
            inside = sum(opener < word < closer for word in words)
            had_more = sentence.real[0] < opener or closer < sentence.real[-1]
            if inside and (inside < len(words) or not had_more):
                marks += [opener, closer]
        gaps: dict[int, int] = {}
        order = sorted(words)
        for mark, (left, right) in self._inner.items():
            if (left in words and right in words) or mark in sentence.protected:
                marks.append(mark)
            elif mark not in self.separators:  # It clings to a word, as in "the boys' room".
                if (left if self._ends_a_word(mark) else right) in words and first < mark:
                    marks += [mark] if mark < last or sentence.words[mark].text in "'’" else []
            elif first < mark < last and self._is_wanted(mark, words):
                gaps[bisect.bisect(order, mark)] = mark  # One to a gap: the last.
        return marks + list(gaps.values())

    def _is_wanted(self, mark: int, words: Collection[int]) -> bool:
        sentence, (_, right) = self._sentence, self._inner[mark]
        earlier = max(word for word in words if word < mark)
        if not sentence.parse:
            return right in words and earlier not in self._after
        if self._runs_on(earlier, min(word for word in words if word > mark)):
            return False
        tree = sentence.tree
        if right in words and tree.relations[right] == "cc":
            clause = tree.heads[right]
            if not sentence.below(clause, "nsubj") and not sentence.lists.verb_second:
                return any(owner in words and owner < mark for owner in self._owners[mark])
        return any(
            owner in words and (owner < mark or tree.heads[owner] in words)
            for owner in self._owners[mark]
        )

    def _runs_on(self, earlier: int, later: int) -> bool:
        """Whether only an aside parted them, as in "and, alas, we" or "look, say, at"."""
        tags = self._sentence.tree.tags
        if self._sentence.lists.verb_second and tags[earlier] in ("AUX", "PART"):
            return False  # These end a clause.
        leads_on = tags[earlier] in _LEADING_ON or (tags[earlier], tags[later]) == ("VERB", "ADP")
        return leads_on and earlier in self._after and later in self._before
