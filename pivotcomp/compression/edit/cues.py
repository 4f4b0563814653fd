"""What words and marks give away about a cut, however the parser has attached them."""

import itertools
from collections.abc import Collection, Iterator

import regex

from pivotcomp.compression.edit.punctuation import pair_marks
from pivotcomp.compression.edit.sentence import Sentence

_SUPERLATIVE_REACH = 4
_SHORTEST_QUOTE = 3


def damage(sentence: Sentence, dropped: Collection[int]) -> float:
    """On the scale of `damage.BROKEN`."""
    return (
        6.0 * any((one in dropped) != (other in dropped) for one, other in sentence.comparisons)
        + 2.0 * _unbounds_a_superlative(sentence, dropped)
        + 7.0 * _opens_with_a_verb(sentence, dropped)
        + 3.0 * _drops_what_a_colon_announces(sentence, dropped)
        + 6.0 * _strands_a_speaker(sentence, dropped)
        + 3.0 * _drops_a_reported_clause(sentence, dropped)
        + 7.0 * any(0 < len(words.intersection(dropped)) < len(words) for words in sentence.idioms)
    )


def _unbounds_a_superlative(sentence: Sentence, dropped: Collection[int]) -> bool:
    """ "The worst result since 1965" is not the worst result."""
    first = min(dropped)
    if sentence.tree.relations[first] == "cc" or sentence.tree.tags[first] in ("ADJ", "NOUN"):
        return False
    for word in range(first - 1, max(first - _SUPERLATIVE_REACH, 0) - 1, -1):
        if word not in sentence.real:
            return False
        if sentence.tree.tags[word] in ("ADJ", "ADV") and sentence.is_superlative(word):
            return True
    return False


def _opens_with_a_verb(sentence: Sentence, dropped: Collection[int]) -> bool:
    """Whether all before a verb goes, which is then likely to have held the subject."""
    first = next((word for word in sentence.real if word not in dropped), sentence.real[0])
    if first == sentence.real[0] or sentence.lists.verb_second:
        return False
    before = sentence.folded[first - 1]
    plain_order = before == "," or before in sentence.lists.fillers or first == sentence.real[1]
    has_subject = any(sentence.tree.relations[word] == "nsubj" for word in dropped)
    return sentence.tree.tags[first] in ("VERB", "AUX") and (has_subject or not plain_order)


def empties_the_front(sentence: Sentence, dropped: Collection[int]) -> bool:
    """Whether a verb comes to stand first in the sentence, or first after a colon."""
    first = min(dropped, default=0)
    following = next((i for i in sentence.real if i > first and i not in dropped), None)
    opens = first == sentence.real[0] or sentence.folded[first - 1] == ":"
    is_verb = following is not None and sentence.tree.tags[following] in ("VERB", "AUX")
    return opens and is_verb and sentence.tree.relations[first] != "cc"


def _drops_what_a_colon_announces(sentence: Sentence, dropped: Collection[int]) -> bool:
    first = min(dropped)
    after_colon = first > 0 and sentence.folded[first - 1] == ":"
    return after_colon and all(index in dropped for index in sentence.real if index > first)


def _strands_a_speaker(sentence: Sentence, dropped: Collection[int]) -> bool:
    """Whether what follows a quotation loses its verb, and keeps its subject."""
    quotes = [i for i, word in enumerate(sentence.folded) if word in '"”»“']
    tail = [index for index in sentence.real if index > max(quotes, default=len(sentence.words))]
    verbs = [index for index in tail if sentence.tree.tags[index] in ("VERB", "AUX")]
    return bool(verbs) and all(verb in dropped for verb in verbs) and tail[0] not in dropped


def _drops_a_reported_clause(sentence: Sentence, dropped: Collection[int]) -> bool:
    """A clause that opens with "that" is seldom only a modifier, even if the parser says so."""
    first = min(dropped)
    opens = sentence.folded[first] in sentence.lists.complementisers and len(dropped) > 2
    return opens and sentence.tree.tags[first] == "SCONJ" and first != sentence.real[0]


def relative_openers(sentence: Sentence) -> Iterator[tuple[list[int], float]]:
    """ "a bridge that was built in 1900" can do without "that was"."""
    tags, folded = sentence.tree.tags, sentence.folded
    for first, size in itertools.product(range(2, len(folded) - 4), (2, 3)):
        if regex.fullmatch(sentence.lists.relative_copulas, " ".join(folded[first : first + size])):
            set_off, following = folded[first - 1] == ",", first + size
            noun = first - 1 - set_off
            fits = tags[following] in ("VERB", "ADP") or (set_off and tags[following] == "DET")
            if fits and tags[noun] in ("NOUN", "PROPN") and tags[following + 1] != "PUNCT":
                yield list(range(first, following)), 0.8


def asides(sentence: Sentence) -> Iterator[tuple[list[int], float]]:
    """Words that their punctuation shows to be outside the sentence proper, with the damage."""
    real, words = sentence.real, sentence.words
    for opener, closer in pair_marks([word.text for word in words]).items():
        if words[opener].text in "([" and opener and words[opener - 1].end < words[opener].start:
            yield [index for index in real if opener < index < closer], 0.2
    for phrase in sentence.find(
        rf"(?<=^|[,:;–—-] )(?:{sentence.lists.interjections})(?= [,.!?]|$)"
    ):
        yield sorted(phrase), 0.1
    for place, start in enumerate(real[_SHORTEST_QUOTE:], _SHORTEST_QUOTE):
        marks = "".join(word.text for word in words[real[place - 1] + 1 : start])
        if "," in marks or any(quote in marks for quote in '"”»“'):
            tail = real[place:]
            if _names_the_speaker(sentence, tail, quoted=marks != ","):
                yield tail, 0.3


def _names_the_speaker(sentence: Sentence, tail: list[int], quoted: bool) -> bool:
    """ "..., she said" or "..., said the mayor of Lyon", up to the end of the sentence."""
    tree, between = sentence.tree, sentence.words[tail[0] : tail[-1]]
    verbs = [i for i in tail[:3] if regex.fullmatch(sentence.lists.reporting, sentence.folded[i])]
    if not verbs or any(word.text in '"“„«:' for word in between):
        return False
    before = {tree.tags[index] for index in tail if index < verbs[0]}
    if not before <= {"PRON", "AUX", "PROPN", "NOUN", "DET"} or tree.tags[verbs[0]] == "ADJ":
        return False
    if any(index in tail and index > verbs[0] for index in sentence.below(verbs[0], "ccomp")):
        return False
    has_own_subject = any(index in tail for index in sentence.below(verbs[0], "nsubj"))
    return quoted or has_own_subject or "-" in sentence.folded[tail[0]]
