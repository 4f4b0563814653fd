"""What can be dropped in a language that has no syntax model."""

import itertools
from collections.abc import Iterator

from pivotcomp.compression.edit.sentence import Sentence

_SHORT_WORD = 3
_LONGEST_INNER_RUN = 5


def without_a_parse(sentence: Sentence) -> Iterator[tuple[list[int], float]]:
    """Runs of words, with their damage. A phrase is taken to start with a short word.

    A translator can tell whether a clause may end at a word, but hardly whether two words in its
    middle may meet. So a run that does not reach a punctuation mark is dear.
    """
    real = sentence.real
    short = [len(sentence.words[index].text) <= _SHORT_WORD for index in real]
    at_a_mark = [True, *(later - earlier > 1 for earlier, later in itertools.pairwise(real)), True]
    for start, end in itertools.combinations(range(len(real) + 1), 2):
        words = real[start:end]
        if len(words) == 1 and sentence.folded[words[0]] in sentence.lists.fillers:
            yield words, 0.0
        elif at_a_mark[start] and at_a_mark[end]:
            is_aside = start > 0 and sum(at_a_mark[start:end]) == 1
            yield words, 1.0 if end == len(real) else 2.0 if is_aside else 4.0
        elif at_a_mark[end] and not short[start - 1]:
            yield words, (1.5 if short[start] else 3.5) + (end < len(real))
        elif start and len(words) <= _LONGEST_INNER_RUN and not short[end - 1]:
            is_phrase = short[start] and not short[start - 1] and len(words) > 1
            yield words, 6.0 if is_phrase or len(words) == 1 else 8.0
