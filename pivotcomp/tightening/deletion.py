"""Clarke and Lapata's (2008) integer programme for deleting words: the paper's baseline.

Its language model is a bigram one, where theirs has trigrams: that makes the variables quadratic
in the sentence's length, not cubic. Their constraints are restated for Universal Dependencies.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It imports a subpackage when that is first used.

from pivotcomp.syntax.trees import ROOT, Tree
from pivotcomp.syntax.words import Word, is_punctuation
from pivotcomp.text import measure
from pivotcomp.tightening.language_model import LanguageModel
from pivotcomp.tightening.onsets import onsets
from pivotcomp.tightening.tokens import tokenize
from pivotcomp.tightening.vetoes import vetoes

MAX_SENTENCE_WORDS = 200
MAX_GAP = 40
"""The most words in a row that can be dropped between two that are kept."""

_SIGNIFICANCE = 1.8
# What a word cannot do without, and what hangs on it without being part of its phrase.
_BOUND = {"nsubj", "expl", "obj", "iobj", "arg", "xcomp", "ccomp", "aux", "cop", "prt"}
_BOUND |= {"det", "poss", "case", "mark", "cc", "flat"}
_CLAUSES = {"ccomp", "advcl", "acl", "relcl", "parataxis"}
_PAIRED = {"(": ")", "[": "]", "“": "”", "„": "“", "«": "»", "``": "''", '"': '"'}


class Rule(NamedTuple):
    """If word `given` is kept, so is one of `then`. With no `given`, one of them always is."""

    given: int | None
    then: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Programme:
    """Which words to keep. Node 0 is the start, word i is node i + 1, and the last is the end.

    Attributes:
        scores: [nodes, nodes] what is gained when the second is the next node kept after the first.
        lengths: [nodes, nodes] what the first then adds to the length, with any blank after it.
    """

    scores: np.ndarray
    lengths: np.ndarray
    rules: Sequence[Rule]

    def solve(self, shortest: int, longest: int) -> list[int] | None:
        """The words of the best compression whose length is in that window, if there is one."""
        nodes = len(self.scores)
        first, second = np.triu_indices(nodes, 1)
        near = (second - first <= MAX_GAP + 1) | (first == 0) | (second == nodes - 1)
        first, second = first[near], second[near]
        edges, ones = np.arange(len(first)), np.ones(len(first))
        leaving = scipy.sparse.csr_array((ones, (first, edges)), (nodes, len(edges)))
        entering = scipy.sparse.csr_array((ones, (second, edges)), (nodes, len(edges)))
        words = nodes - 2
        implications = scipy.sparse.lil_array((len(self.rules), words))
        for row, rule in enumerate(self.rules):
            implications[row, list(rule.then)] = 1
            if rule.given is not None:
                implications[row, rule.given] -= 1
        # The variables: whether each word is kept, and then whether each edge is taken.
        kept = -scipy.sparse.eye_array(words)
        matrix = scipy.sparse.block_array(
            [
                [kept, entering[1:-1]],
                [kept, leaving[1:-1]],
                [None, leaving[:1]],
                [None, scipy.sparse.csr_array(self.lengths[first, second][None])],
                [implications, None],
            ]
        )
        least = [*[0] * 2 * words, 1, shortest, *(rule.given is None for rule in self.rules)]
        most = [*[0] * 2 * words, 1, longest, *[np.inf] * len(self.rules)]
        result = scipy.optimize.milp(
            np.append(np.zeros(words), -self.scores[first, second]),
            integrality=np.append(np.ones(words), 0 * ones),  # The kept words fix the edges.
            bounds=(0, 1),
            constraints=(matrix, least, most),
            options={"mip_rel_gap": 0},
        )
        return np.flatnonzero(result.x[:words] > 0.5).tolist() if result.success else None


def deletion_programme(
    text: str,
    words: Sequence[Word],
    tree: Tree | None,
    *,
    lang: str,
    model: LanguageModel | None,
    unit: str,
    protected: Sequence[tuple[int, int]] = (),
) -> Programme:
    """The programme for one sentence. With no tree, only the rules on punctuation apply."""
    size = len(words) + 2
    scores, lengths = np.zeros((2, size, size))
    gains = [*_significance(words, tree, model), 0.0]
    tokens = [[""], *(_tokens(word, model) for word in words), [""]]
    for i, j in itertools.combinations(range(size), 2):
        fluency = model.log_probability(tokens[j][0], tokens[i][-1:]) if model else -(j > i + 1)
        scores[i, j] = fluency + gains[j - 1]
        written = _written(text, words, i - 1, j - 1, lang) if i else ""
        lengths[i, j] = written.count(" ") + (i == 0) if unit == "words" else measure(written, unit)
    rules = [*_punctuation_rules(words), *(_grammar_rules(tree, lang) if tree else ())]
    for i, word in enumerate(words):
        if any(start < word.end and word.start < end for start, end in protected):
            rules.append(Rule(None, (i,)))
    return Programme(scores, lengths, rules)


def join_kept(text: str, words: Sequence[Word], kept: Sequence[int], lang: str) -> str:
    """The kept words, as the programme measured them."""
    pairs = itertools.pairwise([*kept, len(words)])
    return "".join(_written(text, words, first, second, lang) for first, second in pairs)


def _written(text: str, words: Sequence[Word], first: int, second: int, lang: str) -> str:
    """A word, and any blank after it, when the next one kept is `second`."""
    word = words[first].text
    if second == len(words):
        return word
    is_plain = word.islower() or (first == 0 and word.istitle())
    if second > first + 1 and is_plain and not is_punctuation(words[second].text):
        word = word[0] + onsets(lang).forms(word.lower(), words[second].text)[0][1:]
        if word.endswith("'") and word != words[first].text:
            return word
    return word + " " * _has_blank(text, words, first, second)


def _has_blank(text: str, words: Sequence[Word], first: int, second: int) -> bool:
    after, before = text[words[first].end] == " ", text[words[second].start - 1] == " "
    if second == first + 1:
        return after
    opens = words[first].text in _PAIRED and not after and text[: words[first].start][-1:] in " "
    closes = is_punctuation(words[second].text) and not before
    return not (opens or closes)


def _tokens(word: Word, model: LanguageModel | None) -> list[str]:
    return [model.usual(token) if model else token for token in tokenize(word.text)] or [""]


def _significance(
    words: Sequence[Word], tree: Tree | None, model: LanguageModel | None
) -> Iterator[float]:
    """A noun's or verb's information, weighted by how deep its clause is."""
    depths = [_depth(tree, i) if tree else 1 for i in range(len(words))]
    for i, word in enumerate(words):
        topical = tree.tags[i] in ("NOUN", "PROPN", "VERB") if tree else len(word.text) > 3
        information = math.log(1 + len(word.text))
        if model:
            information = -model.log_probability(_tokens(word, model)[0])
        yield _SIGNIFICANCE * topical * information * depths[i] / max(depths)


def _depth(tree: Tree, word: int) -> int:
    depth = 1
    while word != ROOT:
        depth, word = depth + (tree.relations[word] in _CLAUSES), tree.heads[word]
    return depth


def _grammar_rules(tree: Tree, lang: str) -> Iterator[Rule]:
    for i, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True)):
        if relation == "punct":
            continue
        if head == ROOT:
            yield Rule(None, (i,))
            continue
        yield Rule(i, (head,))
        if relation in ("relcl", "appos") and (commas := _commas_around(tree, i)):
            yield from (Rule(*pair) for pair in zip(commas, [commas[1:], commas[:1]], strict=True))
        if relation in _BOUND or vetoes(lang).negates(tree.words[i]):
            yield Rule(head, (i,))
        elif relation == "conj":
            # `a, b and c` must not become `a, b`.
            sisters = [j for j, its in enumerate(tree.heads) if its == head and j > i]
            if later := [j for j in sisters if tree.relations[j] == "conj"]:
                yield Rule(i, (later[-1],))


def _commas_around(tree: Tree, top: int) -> tuple[int, ...]:
    """Those on both sides of a phrase, which stay or go together."""

    def is_below(word: int) -> bool:
        return word == top or (word != ROOT and is_below(tree.heads[word]))

    inside = [i for i, name in enumerate(tree.relations) if name != "punct" and is_below(i)]
    sides = inside[0] - 1, inside[-1] + 1
    return sides if all(tree.words[side : side + 1] == [","] for side in sides) else ()


def _punctuation_rules(words: Sequence[Word]) -> Iterator[Rule]:
    marks = [is_punctuation(word.text) for word in words]
    yield Rule(None, tuple(i for i, mark in enumerate(marks) if not mark) or (0,))
    if marks[-1]:
        yield Rule(None, (len(words) - 1,))
    unclosed: list[int] = []
    for i, word in enumerate(words):
        if unclosed and word.text == _PAIRED[words[unclosed[-1]].text]:
            opening = unclosed.pop()
            inside = [j for j in range(opening + 1, i) if not marks[j]]
            yield from (Rule(opening, (i,)), Rule(i, (opening,)))
            yield from (Rule(j, (opening,)) for j in inside)
            yield Rule(opening, tuple(inside) or (i,))
        elif word.text in _PAIRED:
            unclosed.append(i)
        elif marks[i] and 0 < i < len(words) - 1:
            # A comma stays only with a word that it follows, and one that follows it.
            for side in (range(i - 1, -1, -1), range(i + 1, len(words))):
                if run := tuple(itertools.takewhile(lambda j: not marks[j], side)):
                    yield Rule(i, run)
        elif not marks[i] and word.text.endswith(("'", "’")) and i < len(words) - 1:
            yield Rule(i, (i + 1,))  # An elided word leans on the next.
