"""The arcs of the lattice that leave the source: each drops some words, or swaps them."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

import regex

from pivotcomp.compression.edit import cues
from pivotcomp.compression.edit.blind import without_a_parse
from pivotcomp.compression.edit.damage import BROKEN, Damage
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.syntax.trees import ROOT

_SECOND_GUESS = 0.1


@dataclasses.dataclass(frozen=True)
class Cut:
    """One edit. Cuts that drop different words can be made together.

    Attributes:
        damage: to grammar and truth, on the scale of `BROKEN`.
        text: what is written in place of the dropped words, for a paraphrase.
        moved: kept words that go before the word `to`.
    """

    dropped: frozenset[int]
    damage: float
    text: str = ""
    moved: tuple[int, ...] = ()
    to: int = 0


def deletions(sentence: Sentence) -> list[Cut]:
    """Every deletion that is not surely wrong, once each, at its lowest price."""
    best: dict[frozenset[int], Cut] = {}
    blind = (Cut(frozenset(words), price) for words, price in without_a_parse(sentence))
    for cut in _by_syntax(sentence) if sentence.parse else blind:
        known = best.get(cut.dropped)
        if cut.dropped and cut.damage < (known.damage if known else BROKEN):
            best[cut.dropped] = cut
    return list(best.values())


def swaps(sentence: Sentence, substitutions: Iterable[tuple[int, int, str, float]]) -> list[Cut]:
    """Paraphrases, given by their offsets, text and risk."""
    cuts = []
    for start, end, text, risk in substitutions:
        inside = [
            i for i, word in enumerate(sentence.words) if word.start < end and start < word.end
        ]
        words = [sentence.words[index] for index in inside]
        whole = words and (words[0].start, words[-1].end) == (start, end)
        if whole and len({sentence.piece_of[index] for index in inside}) == 1:
            cuts.append(Cut(frozenset(inside), risk, text.upper() if sentence.shouted else text))
    return cuts


def _by_syntax(sentence: Sentence) -> Iterator[Cut]:
    damage = Damage(sentence)
    for words in itertools.chain(_phrases(sentence), _between_marks(sentence)):
        if words:
            yield _keep_word_order(sentence, Cut(frozenset(words), damage.of(words)))
    for words, price in itertools.chain(cues.asides(sentence), cues.relative_openers(sentence)):
        yield _keep_word_order(sentence, Cut(frozenset(words), price))
    for propose in (_clauses_alone, _later_predicates, _names_alone, _shorter_lists, _seconds):
        for cut, excused in filter(lambda pair: pair[0].dropped, propose(sentence)):
            yield dataclasses.replace(cut, damage=cut.damage + damage.of(cut.dropped, excused))


def _phrases(sentence: Sentence) -> Iterator[set[int]]:
    """The subtrees of the best tree, and of the trees that differ from it in one doubtful arc."""
    tree, subtrees = sentence.tree, sentence.subtrees
    for word in sentence.real:
        own = set(subtrees[word])
        yield own
        for head, chance in zip(tree.guesses[word], tree.chances[word].sum(axis=-1), strict=True):
            if chance > _SECOND_GUESS and head != tree.heads[word] and head not in own:
                old, new = set(sentence.ancestors(word)), {head, *sentence.ancestors(head)}
                yield from (set(subtrees[index]) - own for index in old - new)
                yield from (set(subtrees[index]) | own for index in new - old)
        # Several conjuncts or modifiers at the end of a phrase are safer to drop together.
        after = [child for child in sentence.children[word] if child > word]
        for start in range(len(after) - 1):
            yield {index for child in after[start:] for index in subtrees[child]}


def _between_marks(sentence: Sentence) -> Iterator[list[int]]:
    """Runs of words that punctuation bounds, which a wrong parse may hide."""
    real = sentence.real
    edges = [0, *(k for k in range(1, len(real)) if real[k] - real[k - 1] > 1), len(real)]
    for first, last in itertools.combinations(range(len(edges)), 2):
        if last - first <= 2 or first == 0 or last == len(edges) - 1:
            yield real[edges[first] : edges[last]]


def _keep_word_order(sentence: Sentence, cut: Cut) -> Cut:
    """A main clause must not come to start with its verb. In German, the subject steps forward."""
    tree = sentence.tree
    for clause in sentence.real:
        is_main = tree.relations[clause] in ("root", "conj", "parataxis", "ccomp")
        if not is_main or clause in cut.dropped or tree.relations[clause - 1] == "mark":
            continue
        verb = min(
            [*sentence.below(clause, "aux", "cop"), clause],
            key=lambda i: (tree.tags[i] not in ("AUX", "VERB"), i),
        )
        front = [
            i
            for i in sentence.subtrees[clause]
            if i < verb and (tree.heads[i], tree.relations[i]) != (clause, "cc")
        ]
        subjects = [i for i in sentence.below(clause, "nsubj", "expl") if i not in cut.dropped]
        if not front or not cut.dropped.issuperset(front):
            continue
        if not subjects and not sentence.lists.verb_second and "-" not in sentence.folded[verb]:
            continue  # an order, or a predicate that shares its subject
        subject = (
            sentence.subtrees[min(subjects, key=lambda i: tree.relations[i] == "expl")]
            if subjects
            else []
        )
        movable = (
            sentence.lists.verb_second
            and subject
            and subject[-1] - subject[0] == len(subject) - 1
            and sentence.piece_of[subject[-1]] == sentence.piece_of[verb]
            and tree.tags[verb] in ("AUX", "VERB")
            and not sentence.is_question
            and not _may_be_an_article(sentence, subject[-1])
        )
        if not movable:
            return dataclasses.replace(cut, damage=BROKEN)
        doubt = 2 * _doubt(sentence, subjects[0])
        return dataclasses.replace(
            cut, damage=cut.damage + 0.5 + doubt, moved=tuple(subject), to=verb
        )
    if sentence.lists.verb_second and cues.empties_the_front(sentence, cut.dropped):
        return dataclasses.replace(cut, damage=BROKEN)
    return cut


def _may_be_an_article(sentence: Sentence, word: int) -> bool:
    before_a_noun = any(following.text[0].isupper() for following in sentence.words[word + 1 :][:1])
    return sentence.folded[word] in sentence.lists.articles and before_a_noun


_Proposals = Iterator[tuple[Cut, Sequence[int]]]
"""Cuts that break arcs on purpose, each with the words whose arcs those are."""


def _doubt(sentence: Sentence, word: int) -> float:
    return BROKEN * (1 - float(sentence.tree.chances[word, 0].max())) / 4


def _clauses_alone(sentence: Sentence) -> _Proposals:
    """A coordinated or a reported clause becomes the sentence."""
    tree, lists, folded = sentence.tree, sentence.lists, sentence.folded
    for clause in () if sentence.is_question else sentence.real:
        path = [clause, *sentence.ancestors(clause)]
        subjects, marks = (sentence.below(clause, *r) for r in (("nsubj", "expl"), ("mark", "cc")))
        steps = [_step_up(sentence, lower, upper) for lower, upper in itertools.pairwise(path)]
        if not subjects or not steps or sum(steps) >= BROKEN:
            continue
        if any(folded[i] in lists.alternatives | lists.conditions | lists.questions for i in marks):
            continue
        kept = [index for index in sentence.subtrees[clause] if index not in marks]
        verb_last = lists.verb_second and sentence.below(clause, "mark")
        if verb_last or tree.tags[kept[0]] in ("AUX", "VERB") or folded[kept[0]] in lists.questions:
            continue
        refers_back = tree.tags[subjects[0]] == "PRON" and kept[0] > path[-1]
        cost = sum(steps) + refers_back + _doubt(sentence, clause) / 2
        dropped = frozenset(sentence.real) - frozenset(kept)
        yield Cut(dropped, cost), [*path, *marks]


def _step_up(sentence: Sentence, clause: int, above: int) -> float:
    """The risk in asserting a clause without the one above it."""
    relation, lists, folded = sentence.tree.relations[clause], sentence.lists, sentence.folded
    if relation in ("conj", "parataxis"):
        conditional = any(
            folded[mark] in lists.conditions
            for adverbial in sentence.below(above, "advcl")
            for mark in sentence.below(adverbial, "mark")
        )
        return 1.0 + 3 * conditional + 4 * (sentence.tree.heads[above] != ROOT)
    if relation == "ccomp" and not any(lists.negates(folded[i]) for i in sentence.children[above]):
        if regex.fullmatch(lists.reporting, folded[above]):
            return 0.3 if clause < above else 1.2
        subjects = [folded[index] for index in sentence.below(above, "nsubj")]
        if regex.fullmatch(lists.own_opinions, " ".join([*subjects, folded[above]])):
            return 1.2
        if clause < above:
            return 2.0
    return BROKEN


def _later_predicates(sentence: Sentence) -> _Proposals:
    """ "She sat down and wrote a letter" becomes "She wrote a letter"."""
    tree = sentence.tree
    root = list(tree.heads).index(ROOT)
    subjects, helpers = sentence.below(root, "nsubj"), sentence.below(root, "aux", "cop")
    if not subjects or (start := sentence.subtrees[subjects[0]][-1] + 1) > min([root, *helpers]):
        return
    for later in sentence.below(root, "conj"):
        joiners = sentence.below(later, "cc")
        finite = sentence.below(later, "aux", "cop") or (tree.tags[later] == "VERB" and not helpers)
        if not (joiners and finite) or sentence.below(later, "nsubj", "expl", "mark"):
            continue
        dropped = frozenset(index for index in sentence.real if start <= index <= joiners[0])
        cost = 1.2 + _doubt(sentence, later)
        cost += 5 * (sentence.folded[joiners[0]] in sentence.lists.alternatives)
        cost += 2 * any(tree.tags[index] == "PRON" for index in sentence.subtrees[later])
        yield (
            Cut(dropped, cost),
            [root, joiners[0], *(i for i in sentence.children[root] if i not in dropped)],
        )


def _names_alone(sentence: Sentence) -> _Proposals:
    """ "to the mayor, Ann Lee" becomes "to Ann Lee"."""
    tree = sentence.tree
    for name in sentence.real:
        title = tree.heads[name]
        if (tree.relations[name], tree.tags[name]) != ("appos", "PROPN") or tree.tags[
            title
        ] != "NOUN":
            continue
        cases = sentence.below(title, "case", "cc")
        described = {i for i in sentence.subtrees[title] if i < sentence.subtrees[name][0]}
        if (
            tree.relations[title] in ("nsubj", "obj", "obl", "arg", "conj")
            and not any(sentence.folded[case] in sentence.lists.contractions for case in cases)
            and sentence.words[sentence.subtrees[name][0] - 1].text != "("
        ):
            cut = Cut(frozenset(described - set(cases)), 0.8 + _doubt(sentence, name))
            yield cut, [title, name, *cases]


def _shorter_lists(sentence: Sentence) -> _Proposals:
    """ "A, B and C" becomes "A and B"."""
    for first in sentence.real:
        conjuncts = sentence.below(first, "conj")
        joiners = [cc for conjunct in conjuncts for cc in sentence.below(conjunct, "cc")]
        if len(joiners) != 1 or sentence.tree.heads[joiners[0]] != conjuncts[-1]:
            continue
        if (
            sentence.folded[joiners[0]]
            not in sentence.lists.additions | sentence.lists.alternatives
        ):
            continue
        if len({sentence.tree.tags[item] == "VERB" for item in (first, *conjuncts)}) > 1:
            continue
        for count in range(1, len(conjuncts)):
            gone, to = conjuncts[count:], sentence.subtrees[conjuncts[count - 1]][0]
            dropped = frozenset(i for item in gone for i in sentence.subtrees[item]) - set(joiners)
            if sentence.piece_of[to] == sentence.piece_of[joiners[0]]:
                cost = 0.8 + sum(_doubt(sentence, item) for item in conjuncts[count - 1 :])
                cost += 2.5 * (sentence.folded[joiners[0]] in sentence.lists.alternatives)
                yield Cut(dropped, cost, moved=tuple(joiners), to=to), [*gone, *joiners]


def _seconds(sentence: Sentence) -> _Proposals:
    """ "(both) cheap and quick" becomes "quick"."""
    tree, lists, folded = sentence.tree, sentence.lists, sentence.folded
    for first in sentence.real[1:]:
        conjuncts = sentence.below(first, "conj")
        if len(conjuncts) != 1 or folded[first + 1] not in lists.additions:
            continue
        (second,) = conjuncts
        if {tree.tags[first], tree.tags[second]} == {"ADJ"} and second == first + 2:
            dropped = {first, first + 1}
            dropped |= {first - 1} if folded[first - 1] in lists.optional_determiners else set()
            if lists.correlatives.isdisjoint(folded[max(min(dropped) - 2, 0) : min(dropped)]):
                excused = [*dropped, second, *sentence.children[first]]
                yield Cut(frozenset(dropped), 1.0 + _doubt(sentence, second)), excused
