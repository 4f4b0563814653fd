"""Builds a paraphrase table from bitext."""

import dataclasses
import itertools
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse
from tqdm import tqdm

from pivotcomp.errors import PivotcompError
from pivotcomp.files import read_lines
from pivotcomp.text import tidy
from pivotcomp.tightening.alignment import align
from pivotcomp.tightening.approved import approved
from pivotcomp.tightening.contexts import count_contexts, hashed_cosines
from pivotcomp.tightening.corpus import Corpus, CorpusBuilder
from pivotcomp.tightening.evidence import risks
from pivotcomp.tightening.extraction import Translations, extract, pivot
from pivotcomp.tightening.language_model import LanguageModel
from pivotcomp.tightening.ngrams import Ngrams, count_ngrams
from pivotcomp.tightening.pharaoh import read_pharaoh
from pivotcomp.tightening.phrase_types import same_type
from pivotcomp.tightening.table import Table
from pivotcomp.tightening.tokens import MAX_WORDS, is_word
from pivotcomp.tightening.vetoes import vetoes
from pivotcomp.training.bitext import bitext_files, read_bitext

if TYPE_CHECKING:
    from pivotcomp.syntax.parser import Parser

logger = logging.getLogger(__name__)

_NEVER = 15.0


@dataclasses.dataclass(frozen=True)
class Bitext:
    """A bitext, and how to read it.

    Attributes:
        spec: `FILE` or `FILE,FILE`.
        column: 0 or 1, the side to paraphrase.
        pivot: the other side's language. Bitexts that share it are aligned together.
        alignments: a file in Pharaoh format. Give one for every bitext, or for none.
    """

    spec: str
    column: int
    pivot: str
    alignments: str | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Limits:
    """How large a table may grow."""

    min_count: int
    max_pairs: int
    max_ngrams: int


def build_table(
    lang: str,
    bitexts: Sequence[Bitext],
    limits: Limits,
    *,
    monolingual: Sequence[str] = (),
    parser: "Parser | None" = None,
    encoding: str = "utf-8",
) -> Table:
    """Aligns, extracts, pivots and re-ranks. With a parser, only like types are paired."""
    corpus, foreign, links = _read(bitexts, monolingual, encoding)
    ngrams = count_ngrams(corpus, MAX_WORDS, limits.min_count)
    wanted = ngrams.all_words(np.array([is_word(word) for word in corpus.words]))
    wanted &= ngrams.counts >= limits.min_count
    phrases = np.flatnonzero(wanted)
    pivots, done = [], 0
    for language, other in foreign.items():
        size = len(other.lengths)
        logger.info(f"finding phrases in {size:,} sentence pairs through {language}")
        own, start = corpus.sentences(done, size), corpus.starts[done] - 1
        its_links = links[language] if links else _align(own, other, lang < language)
        at = ngrams.at[:, start : start + len(own.ids)]
        found = extract(own.ids, at, wanted, other, its_links)
        pivots.append(Translations(*(part[phrases] for part in found)))
        done += size

    totals = np.sum([each.totals for each in pivots], axis=0)
    translations = scipy.sparse.hstack([each.counts for each in pivots], format="csr")
    pairs = pivot(translations, totals)
    first, second = pairs.row, pairs.col
    logger.info(f"weighing {len(first):,} pairs of phrases")
    contexts = count_contexts(corpus, ngrams, phrases)
    risk = risks(translations, totals, contexts, first, second)
    texts = _texts(corpus, ngrams, phrases)
    names = _names(lang, texts, np.sum([each.capitals for each in pivots], axis=0), totals)
    worth = _worth(ngrams, phrases, texts, first, second) - risk / 2
    worth[_is_approved(lang, texts, first, second)] = np.inf
    risk = np.where(names[first] | names[second], _NEVER, np.clip(risk, 1, _NEVER))
    kept = np.argsort(-worth, kind="stable")[: limits.max_pairs]
    if parser:
        kept = kept[same_type(parser, corpus, ngrams, phrases[first[kept]], phrases[second[kept]])]
    if not len(kept):
        raise PivotcompError(
            f"found no paraphrases in {done:,} sentence pairs; add bitext, or lower --min-count"
        )

    used = np.array(sorted(np.union1d(first[kept], second[kept]), key=texts.__getitem__))
    number = np.zeros(len(phrases), np.int64)
    number[used] = np.arange(len(used))
    kept = kept[np.lexsort((number[second[kept]], number[first[kept]]))]
    sources, targets = number[first[kept]], number[second[kept]]
    cosines = hashed_cosines(scipy.sparse.hstack(contexts, format="csr")[used], sources, targets)
    about = {
        "bitext": [path.name for bitext in bitexts for path in bitext_files(bitext.spec)],
        "monolingual": [Path(path).name for path in monolingual],
        "sentence_pairs": {language: len(other.lengths) for language, other in foreign.items()},
        "same_type": parser is not None,
        **dataclasses.asdict(limits),
    }
    scores = np.stack([cosines, pairs.data[kept], risk[kept]])
    model = LanguageModel.train(corpus, ngrams, limits.max_ngrams)
    return Table(lang, about, [texts[i] for i in used], sources, targets, scores, model)


def _read(
    bitexts: Sequence[Bitext], monolingual: Sequence[str], encoding: str
) -> tuple[Corpus, dict[str, Corpus], dict[str, np.ndarray]]:
    """All the text to paraphrase; and by pivot language, its translations and the user's links."""
    own, foreign, links = CorpusBuilder(), {}, {}
    ordered = sorted(bitexts, key=lambda bitext: bitext.pivot)
    for language, group in itertools.groupby(ordered, key=lambda bitext: bitext.pivot):
        other, start, parts = CorpusBuilder(), own.tokens, []
        for bitext in group:
            offsets = own.tokens - start, other.tokens
            pairs = read_bitext(bitext.spec, encoding)
            for pair in tqdm(pairs, desc=Path(bitext.spec).name, unit=" pairs", disable=None):
                own.add(pair[bitext.column])
                other.add(pair[1 - bitext.column])
            if other.tokens == offsets[1]:
                raise PivotcompError(f"{bitext.spec}: holds no sentence pairs")
            if bitext.alignments:
                given = read_pharaoh(bitext.alignments, bitext.spec, encoding)
                parts.append(given[:, [bitext.column, 1 - bitext.column]] + offsets)
        foreign[language] = other.finish()
        if parts:
            links[language] = np.concatenate(parts)
    for path in monolingual:
        lines = tqdm(read_lines(path, encoding), desc=Path(path).name, unit=" lines", disable=None)
        for line in filter(None, map(tidy, lines)):
            own.add(line)
    return own.finish(), foreign, links


def _align(own: Corpus, other: Corpus, own_first: bool) -> np.ndarray:
    """In a fixed order of languages, so that both sides' tables rest on the same links."""
    return align(own, other) if own_first else align(other, own)[:, ::-1]


def _texts(corpus: Corpus, ngrams: Ngrams, phrases: np.ndarray) -> list[str]:
    words = np.array(corpus.words, object)[ngrams.word_ids(phrases)]
    return [" ".join(row).rstrip() for row in words]


def _names(lang: str, texts: list[str], capitals: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Phrases with a capital. Where all nouns have one, their translations must have one too."""
    capital = np.array([text != text.lower() for text in texts], bool)
    return capital & (capitals > totals / 2) if vetoes(lang).capital_nouns else capital


def _is_approved(lang: str, texts: list[str], first: np.ndarray, second: np.ndarray) -> np.ndarray:
    index = {text: i for i, text in enumerate(texts)}
    keys = [
        index[a] * len(texts) + index[b] for a, b in approved(lang) if a in index and b in index
    ]
    return np.isin(first.astype(np.int64) * len(texts) + second, keys)


def _worth(
    ngrams: Ngrams, phrases: np.ndarray, texts: list[str], first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """[pairs] how much use a pair would be if it were safe, to choose those that are kept."""
    lengths = np.array([len(text) for text in texts], int)
    ids, sizes = ngrams.word_ids(phrases), ngrams.sizes[phrases]
    ends = ids[:, 0], ngrams.last[phrases]
    # `the big house` for `the large house` adds little to `big` for `large`.
    padded = np.any([end[first] == end[second] for end in ends], axis=0) & (sizes[second] > 1)
    longer = lengths[second] >= lengths[first]
    return np.log(ngrams.counts[phrases[first]]) / 2 - 3 * padded - 4 * longer - sizes[first]
