"""The same-syntactic-type filter (after Callison-Burch 2008), from dependency parses."""

import collections
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from pivotcomp.syntax.words import Word
from pivotcomp.tightening.alignment import MAX_TOKENS
from pivotcomp.tightening.corpus import Corpus
from pivotcomp.tightening.ngrams import Ngrams

if TYPE_CHECKING:
    from pivotcomp.syntax.parser import Parse, Parser

_EXAMPLES = 3
_SENTENCES_AT_ONCE = 512


def same_type(
    parser: "Parser", corpus: Corpus, ngrams: Ngrams, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """[pairs] whether two n-grams have a type in common, in a few sentences that hold them.

    A phrase's type is the parts of speech of those of its words whose head is outside it: one for
    a constituent, and several for a phrase such as `of the`.
    """
    examples = _examples(corpus, ngrams, np.union1d(first, second))
    types = collections.defaultdict(set)
    sentences = list(examples)
    for start in tqdm(range(0, len(sentences), _SENTENCES_AT_ONCE), desc="parsing", disable=None):
        batch = sentences[start : start + _SENTENCES_AT_ONCE]
        ids = [corpus.sentences(sentence, 1).ids[1:-1] for sentence in batch]
        parses = parser.parse_words([[Word(corpus.words[i], 0, 0) for i in row] for row in ids])
        for sentence, parse in zip(batch, parses, strict=True):
            for phrase, offset in examples[sentence]:
                types[phrase].add(_type(parse, range(offset, offset + ngrams.sizes[phrase])))
    pairs = zip(first.tolist(), second.tolist(), strict=True)
    return np.array([not types[a].isdisjoint(types[b]) for a, b in pairs], bool)


def _examples(
    corpus: Corpus, ngrams: Ngrams, phrases: np.ndarray
) -> dict[int, list[tuple[int, int]]]:
    """By sentence, the phrases of which it is one of the first examples, and their offsets."""
    examples = collections.defaultdict(list)
    lengths = corpus.lengths
    for at in ngrams.at:
        places = np.flatnonzero(np.isin(at, phrases))
        places = places[lengths[corpus.starts.searchsorted(places, "right") - 1] <= MAX_TOKENS]
        places = places[np.argsort(at[places], kind="stable")]
        places = places[np.arange(len(places)) - at[places].searchsorted(at[places]) < _EXAMPLES]
        for place, sentence in zip(
            places, corpus.starts.searchsorted(places, "right") - 1, strict=True
        ):
            examples[int(sentence)].append((int(at[place]), int(place - corpus.starts[sentence])))
    return examples


def _type(parse: "Parse", span: range) -> tuple[str, ...]:
    return tuple(parse.tags[i] for i in span if parse.heads[i] not in span)
