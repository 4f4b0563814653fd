"""Damage that the words beside a cut give away, however the parser has attached them."""

from collections.abc import Collection

from pivotcomp.compression.edit.sentence import Sentence

_SUPERLATIVE_REACH = 4


def damage(sentence: Sentence, dropped: Collection[int]) -> float:
    """On the scale of `damage.BROKEN`."""
    return (
        6.0 * any((one in dropped) != (other in dropped) for one, other in sentence.comparisons)
        + 2.0 * _unbounds_a_superlative(sentence, dropped)
        + 7.0 * _opens_with_a_verb(sentence, dropped)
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
