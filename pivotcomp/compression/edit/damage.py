"""What it costs to break a dependency, from 0 for harmless to `BROKEN` for surely wrong.

Costs are averaged over the parser's guesses, so a cut is cheap only if it is safe on every likely
reading. The figures are the same for every language; words are in `wordlists`.
"""

from collections.abc import Collection

import numpy as np
import regex

from pivotcomp.compression.edit import cues
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.syntax.trees import RELATIONS

BROKEN = 10.0

_OPTIONAL = {
    "discourse": 0.1,
    "advmod": 0.3,
    "appos": 0.4,
    "obl": 0.3,
    "parataxis": 0.5,
    "advcl": 0.5,
    "conj": 0.5,
    "amod": 0.6,
    "nmod": 0.6,
    "relcl": 0.8,
    "acl": 1.0,
    "arg": 2.0,
    "compound": 2.5,
    "dep": 3.0,
    "iobj": 4.0,
    "nummod": 7.0,
    "obj": 7.0,
}
"""Dropping a dependant of any other relation breaks the sentence."""

_LIMITING = {"amod", "nmod", "acl", "relcl", "compound", "obl", "arg", "advcl", "advmod"}
_INSIDE_NOUN_PHRASE = {"amod", "nmod", "compound", "conj", "poss", "appos", "flat", "acl", "relcl"}
_DESCRIBING = ("amod", "nmod", "acl", "relcl", "compound")
_COMPLEMENTS = ("obj", "ccomp", "xcomp")
_UNLIKELY = 0.01
_SHORT_WORD = 5
_COLUMN = {relation: index for index, relation in enumerate(RELATIONS)}


class Damage:
    """Prices the cuts of one parsed sentence."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence, tree = sentence, sentence.tree
        self._orphaned = BROKEN * tree.chances.sum(axis=-1)
        self._lost = np.zeros(tree.guesses.shape)
        for word, rank, label in zip(*np.nonzero(tree.chances > _UNLIKELY), strict=True):
            cost = _losing(sentence, int(word), int(rank), RELATIONS[label])
            self._lost[word, rank] += tree.chances[word, rank, label] * cost
        self._is_root = tree.guesses == np.arange(len(tree.guesses))[:, None]

    def of(self, dropped: Collection[int], excused: Collection[int] = ()) -> float:
        """For dropping those words. The arcs above the `excused` words are not counted."""
        gone = np.zeros(len(self._lost), bool)
        gone[list(dropped)] = True
        head_gone = gone[self._sentence.tree.guesses] & ~self._is_root
        costs = np.where(gone[:, None], self._lost * ~head_gone, self._orphaned * head_gone)
        costs[list(excused)] = 0
        return float(costs.sum()) + cues.damage(self._sentence, dropped)


def _losing(sentence: Sentence, word: int, rank: int, relation: str) -> float:
    """For dropping `word`, were it that dependant of its guess of that rank."""
    head, form, lists = (
        int(sentence.tree.guesses[word, rank]),
        sentence.folded[word],
        sentence.lists,
    )
    if head == word or lists.negates(form) or form in lists.questions:
        return BROKEN
    if (
        sentence.tree.relations[head] == "relcl"
        and sentence.subtrees[head][0] in sentence.subtrees[word]
    ):
        return BROKEN  # It holds the relative pronoun.
    if relation not in _OPTIONAL:
        return _function_word(sentence, word, head, relation)
    if form in lists.fillers and relation in ("advmod", "discourse"):
        return (
            7.0
            if lists.negates(sentence.folded[word - 1])
            or (_is_negated(sentence, head) and sentence.tree.tags[head] == "ADJ")
            else 0.0
        )
    cost = _OPTIONAL[relation] + _needed(sentence, word, rank, relation)
    cost += _part_of_a_whole(sentence, word, head, relation)
    if relation == "conj":
        cost += _conjunct(sentence, word, head)
    elif relation in _LIMITING:
        cost += _changes_the_claim(sentence, word, head, relation)
    if sentence.is_question and relation in ("conj", "parataxis") and sentence.below(word, "nsubj"):
        cost += 4  # This may be the clause that asks.
    return min(cost, BROKEN)


def _function_word(sentence: Sentence, word: int, head: int, relation: str) -> float:
    form, lists, tree = sentence.folded[word], sentence.lists, sentence.tree
    if relation == "cc" and word == sentence.real[0] and form not in lists.correlatives:
        return 0.0
    if relation == "mark" and form in lists.optional_marks and tree.relations[head] == "ccomp":
        return 0.3 if tree.heads[head] == word - 1 and tree.tags[word - 1] == "VERB" else 4.0
    if relation == "det" and form in lists.optional_determiners:
        stands = len(sentence.below(head, "det", "poss")) > 1 or (
            sentence.folded[head].endswith("s") and not sentence.below(head, "case")
        )
        if stands and not _is_negated(sentence, head):
            return 1.5
    return BROKEN


def _needed(sentence: Sentence, word: int, rank: int, relation: str) -> float:
    """Valency: how seldom its head goes without such a dependant."""
    tree = sentence.tree
    head, usual = int(tree.guesses[word, rank]), float(tree.expected[word, rank])
    needs = float(tree.needs[head, _COLUMN[relation]])
    if relation == "obj":
        return 4 * needs
    if relation in ("conj", "appos", "parataxis", "compound", "discourse") or _set_off(
        sentence, word
    ):
        return 4 * usual
    if (
        tree.tags[head] == "NOUN"
        and relation in _DESCRIBING
        and word == _mainstay(sentence, head, word)
    ):
        described = float(tree.needs[head, [_COLUMN[name] for name in _DESCRIBING]].sum())
        return max(7 * usual, 7 * needs**2, 5 * min(described, 1) ** 3)  # "in a ... way"
    if relation not in ("obl", "arg", "advmod", "advcl") or tree.tags[head] not in ("VERB", "AUX"):
        return 7 * max(usual, needs**2)
    # A verb that has no object leans on one of its other dependants.
    leaning = not sentence.below(head, *_COMPLEMENTS) and word == _support(sentence, head, word)
    obliques = float(tree.needs[head, [_COLUMN["obl"], _COLUMN["arg"]]].sum())
    return 12 * usual + (1 + 5 * min(obliques, 1) if leaning else 0)


def _support(sentence: Sentence, verb: int, word: int) -> int:
    """The dependant that a verb is likeliest to lean on."""
    tree = sentence.tree
    others = [
        child
        for child in {word, *sentence.below(verb, "obl", "arg", "advmod", "advcl")}
        if not _set_off(sentence, child)
        and sentence.folded[child] not in sentence.lists.fillers | sentence.lists.negations
    ]

    def closeness(child: int) -> tuple[bool, float]:
        return tree.relations[child] in ("obl", "arg"), tree.expected[child, 0] - abs(
            child - verb
        ) / 50

    return max(others, key=closeness, default=-1)


def _mainstay(sentence: Sentence, noun: int, word: int) -> int:
    """The modifier that says most of which thing a noun means."""
    others = {word, *sentence.below(noun, *_DESCRIBING)}
    close = [other for other in others if not _set_off(sentence, other)]
    return min(
        close, key=lambda i: (sentence.tree.relations[i] != "nmod", abs(i - noun)), default=-1
    )


def _part_of_a_whole(sentence: Sentence, word: int, head: int, relation: str) -> float:
    """Names, numbers and fixed phrases are not to be broken up."""
    tags, words, lists = sentence.tree.tags, sentence.tree.words, sentence.lists
    if (
        tags[word] == "PRON"
        and relation in ("obj", "iobj", "arg", "obl")
        and not sentence.children[word]
    ):
        return 5.0
    if relation not in ("amod", "compound", "nmod", "conj", "appos") or _set_off(sentence, word):
        return 0.0
    if relation == "amod" and sentence.folded[word - 1] in lists.bound_determiners and word < head:
        return 7.0 if sentence.tree.relations[word - 1] == "det" else 1.0
    if "NUM" in (tags[word], tags[head]) and (relation != "nmod" or not sentence.children[word]):
        return 6.0
    capitals = [index > 0 and words[index].text[0].isupper() for index in (word, head)]
    if relation in ("amod", "compound") and (all(capitals) or tags[head] == "PROPN"):
        return 6.0 if capitals[0] or tags[word] == "PROPN" or relation == "amod" else 0.0
    if relation == "appos" or (
        tags[head] == "PROPN" and tags[word] == "PROPN" and relation == "nmod"
    ):
        return 2.5
    return 1.0 if relation == "amod" and capitals[0] else 0.0


def _conjunct(sentence: Sentence, word: int, head: int) -> float:
    tree, lists, folded = sentence.tree, sentence.lists, sentence.folded
    conjuncts = sorted({word, *sentence.below(head, "conj")})
    joiners = [folded[cc] for conjunct in conjuncts for cc in sentence.below(conjunct, "cc")]
    cost = 2.5 if lists.alternatives.intersection(joiners) else 0.0
    if any(tree.tags[index] == "NUM" for index in (word, head)):
        cost += 3
    if _in_a_condition(sentence, head):
        cost += 3.5
    if word == head + 2 and len(sentence.subtrees[word]) == 2 and len(folded[word]) <= _SHORT_WORD:
        cost += 2  # "now and then"
    if word != conjuncts[-1]:
        return cost + (6 if sentence.below(word, "cc") and len(joiners) == 1 else 0.5)
    before = range(max(min(sentence.subtrees[head], default=head) - 1, 0), word)
    if any(folded[i] in lists.correlatives for i in before if i <= head + 2):
        return BROKEN
    near = [tree.heads[head], *range(before.start - 1, min(word + 3, len(folded)))]
    if len(conjuncts) == 1 and any(regex.fullmatch(lists.pairings, folded[i]) for i in near):
        cost += 7
    if len(conjuncts) > 1 and len(joiners) == 1 and sentence.below(word, "cc"):
        return cost + 6  # "A, B" lacks its conjunction; `cuts` offers "A and B".
    if tree.relations[head] == "nsubj" and len(conjuncts) == 1:
        cost += 2.5 if folded[head].endswith("s") and tree.tags[head] == "NOUN" else 7  # agreement
    if tree.tags[head] == "VERB" and not _has_own_complement(sentence, head, word):
        cost += 6 * float(tree.needs[head, _COLUMN["obj"]]) + 1  # "to buy and sell shares"
    if any(aux > word for aux in sentence.below(word, "aux", "cop")) and not sentence.below(
        head, "aux", "cop"
    ):
        cost += 5  # A verb that comes last may serve both.
    if folded[head].endswith("-") or (tree.tags[head] == "ADJ" and tree.tags[word] == "NOUN"):
        cost += 6
    return cost


def _has_own_complement(sentence: Sentence, head: int, conjunct: int) -> bool:
    relations = (*_COMPLEMENTS, "obl", "arg")
    return any(
        child < conjunct for child in sentence.below(head, *relations)
    ) or not sentence.below(conjunct, *relations)


def _changes_the_claim(sentence: Sentence, word: int, head: int, relation: str) -> float:
    """A modifier can go only where the statement without it follows from the statement with it."""
    tree, lists, folded = sentence.tree, sentence.lists, sentence.folded
    markers = {folded[index] for index in sentence.below(word, "case", "mark")}
    if markers & lists.conditions or (relation == "advcl" and _opens_with_a_verb(sentence, word)):
        return 7.5
    if relation == "amod" and any(map(sentence.is_superlative, (word, *sentence.children[word]))):
        return 3.0 + 3 * bool(sentence.below(head, "nmod", "relcl", "acl"))
    if relation in ("advmod", "amod", "obl") and folded[word] in lists.qualifiers:
        return 2.5 if relation == "amod" or _set_off(sentence, word) else 5.0
    if markers & lists.attributions or folded[word] in lists.attributions:
        return 4.0
    if relation == "advcl" and folded[sentence.subtrees[word][0]] in lists.occasions:
        return 2.5 if word < head else 1.0
    if tree.tags[head] in ("PRON", "DET", "NUM") and word > head and relation != "advmod":
        return 3.0 if _set_off(sentence, word) else 7.0  # "those who ...", "one of ..."
    if (
        relation == "obl"
        and word < head
        and tree.tags[head] in ("ADV", "ADJ")
        and _adjoins(sentence, word, head)
    ):
        return 7.0  # "two miles away"
    if _set_off(sentence, word):  # "Before 2006, no state asked": the opening phrase still limits.
        return 2.5 * (relation != "advmod" and word < head and _is_negated(sentence, head))
    cost = 3.0 if markers & lists.comparisons else 0.0
    if relation in ("nmod", "acl") and markers & lists.genitives:
        names_a_kind = tree.tags[word] != "PROPN" and not sentence.below(word, "det", "poss")
        cost += 0.6 + 1.2 * names_a_kind
    siblings = {
        folded[case] for other in sentence.children[head] for case in sentence.below(other, "case")
    } | {folded[case] for case in sentence.below(head, "case")}
    if markers & lists.range_ends and siblings & lists.range_starts and _counts(sentence, word):
        cost += 4
    if _is_negated(sentence, head):
        cost += 3
    if _in_a_condition(sentence, head):
        cost += 1.5
    if tree.tags[head] in ("VERB", "AUX", "ADV"):
        return cost
    if _is_universal(sentence, head, word):
        cost += 3
    elif any(_is_universal(sentence, noun, word) for noun in _phrase(sentence, head)[1:]):
        cost += 2
    determiners = {folded[index] for index in sentence.below(head, "det", "poss", "nummod")}
    describes = bool(determiners & lists.indefinites)
    if relation in ("relcl", "acl", "nmod") and not describes:
        cost += 0.5 if relation == "nmod" else 1.5
    if _in_subject(sentence, head) and not describes:
        cost += 0.7 if determiners else 1.5  # "Banks that gamble should fail."
    if sentence.below(head, "cop") and word > head:
        cost += 1.0
    return cost


def _adjoins(sentence: Sentence, word: int, head: int) -> bool:
    return sentence.tree.tags[head] == "ADV" or sentence.subtrees[word][-1] + 1 == head


def _opens_with_a_verb(sentence: Sentence, clause: int) -> bool:
    """A condition without its conjunction: "Had he known, ..."."""
    first = sentence.subtrees[clause][0]
    return sentence.tree.tags[first] in ("AUX", "VERB") and bool(sentence.below(clause, "nsubj"))


def _in_a_condition(sentence: Sentence, word: int) -> bool:
    clauses = (word, *sentence.ancestors(word))
    marks = (sentence.folded[mark] for clause in clauses for mark in sentence.below(clause, "mark"))
    return not sentence.lists.conditions.isdisjoint(marks)


def _counts(sentence: Sentence, word: int) -> bool:
    return any(sentence.tree.tags[index] in ("NUM", "PROPN") for index in sentence.subtrees[word])


def _set_off(sentence: Sentence, word: int) -> bool:
    """Whether punctuation marks it as an aside. Where every clause has commas, they do not."""
    span, words = sentence.subtrees[word], sentence.words
    before = words[span[0] - 1].text if span[0] else ","
    after = words[span[-1] + 1].text if span[-1] + 1 < len(words) else ","
    is_clause = sentence.tree.relations[word] in ("relcl", "acl", "advcl")
    if sentence.lists.verb_second and is_clause and before == ",":
        return False
    return before in (",", "(", "[", "–", "—", "-", "--", ";") and not after[0].isalnum()


def _phrase(sentence: Sentence, word: int) -> list[int]:
    """The word, and its ancestors up to the top of its noun phrase."""
    chain = [word]
    for ancestor in sentence.ancestors(word):
        if sentence.tree.relations[chain[-1]] not in _INSIDE_NOUN_PHRASE:
            break
        chain.append(ancestor)
    return chain


def _in_subject(sentence: Sentence, word: int) -> bool:
    return sentence.tree.relations[_phrase(sentence, word)[-1]] == "nsubj"


def _is_universal(sentence: Sentence, noun: int, apart_from: int) -> bool:
    lists, folded = sentence.lists, sentence.folded
    near = [noun, *(i for i in sentence.below(noun, "det", "amod", "advmod") if i != apart_from)]
    near += [adverb for index in near[1:] for adverb in sentence.below(index, "advmod")]
    return any(
        folded[index] in lists.universals
        or (sentence.tree.tags[index] == "ADJ" and sentence.is_superlative(index))
        for index in near
    )


def _is_negated(sentence: Sentence, word: int) -> bool:
    """Whether a negation stands over it, in its own clause or one that it completes."""
    tree, negates, folded = sentence.tree, sentence.lists.negates, sentence.folded
    for index in (word, *sentence.ancestors(word)):
        near = [index, *sentence.below(index, "advmod", "aux", "cop", "det", "case", "mark", "obj")]
        near += [
            det
            for noun in sentence.below(index, "obj", "nsubj")
            for det in sentence.below(noun, "det")
        ]
        if any(negates(folded[other]) for other in near):
            return True
        if tree.relations[index] in ("parataxis", "advcl", "appos") or (
            tree.relations[index] in ("conj", "ccomp") and sentence.below(index, "nsubj")
        ):
            break
    return False
