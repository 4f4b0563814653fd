"""Each vectorised stage of a build, against a plain loop or a known answer."""

import collections
import itertools
import math
import random

import numpy as np
import pytest
import scipy.sparse

from pivotcomp.tightening.alignment import _jumps, _posteriors, align
from pivotcomp.tightening.contexts import BITS, count_contexts, hashed_cosines
from pivotcomp.tightening.corpus import CorpusBuilder
from pivotcomp.tightening.extraction import extract, pivot
from pivotcomp.tightening.ngrams import count_ngrams
from pivotcomp.tightening.tokens import spell, tokenize


def spelled(corpus, ngrams):
    ids = ngrams.word_ids(np.arange(len(ngrams.counts)))
    rows = zip(ids, ngrams.sizes, strict=True)
    return [tuple(corpus.words[i] for i in row[:size]) for row, size in rows]


def sentences(corpus):
    rows = (corpus.sentences(i, 1).ids for i in range(len(corpus.lengths)))
    return [[corpus.words[i] for i in row] for row in rows]


def test_tokens_spell_their_text_again():
    text = "it's l'eau qu'il don't well-known 1,208.50 नमस्ते"
    assert len(tokenize(text)) == 10
    assert spell(tokenize(text.replace("'", "’"))) == text


def test_a_first_word_gets_the_case_that_it_has_elsewhere():
    corpus = CorpusBuilder(["The dog saw Anna.", "Anna saw the dog."]).finish()
    assert [row[1] for row in sentences(corpus)] == ["the", "Anna"]


def test_ngram_counts(letters):
    expected = collections.Counter(
        tuple(row[i : i + n])
        for row in sentences(letters)
        for n in (2, 3, 4)
        for i in range(len(row) - n + 1)
    )
    ngrams = count_ngrams(letters, 4, min_count=3)
    found = dict(zip(spelled(letters, ngrams), ngrams.counts, strict=True))
    longer = {gram: count for gram, count in found.items() if len(gram) > 1}
    assert longer == {gram: count for gram, count in expected.items() if count >= 3}


def test_the_pruned_model_sums_to_one(model):
    assert 0 < len(model.keys) <= 120
    for history in itertools.product([*model.words, "unseen"], repeat=2):
        words = [*model.words, "unseen"]
        assert sum(math.exp(model.log_probability(w, history)) for w in words) == pytest.approx(1)


def test_hmm_posteriors_equal_the_sum_over_all_alignments():
    rng = np.random.default_rng(0)
    translations, shares = rng.random((4, 1, 3), np.float32), np.zeros((4, 1), np.float32)
    jumps, expected = _jumps(3), np.zeros((4, 3))
    for path in itertools.product(range(3), repeat=4):
        moves = zip([0, *(state + 1 for state in path)], [*path, 3], strict=True)
        weight = math.prod(jumps[move] for move in moves) * translations[range(4), 0, path].prod()
        expected[range(4), path] += weight
    found = _posteriors(translations, shares, ordered=True)[:, 0]
    np.testing.assert_allclose(found, expected / expected.sum(1, keepdims=True), rtol=1e-4)


def test_alignment_finds_a_planted_lexicon_through_reordering():
    rng, first, second = random.Random(0), CorpusBuilder(), CorpusBuilder()
    for _ in range(300):
        numbers = rng.sample(range(40), rng.randint(3, 6))
        first.add(" ".join(f"e{n}" for n in numbers))
        second.add(" ".join(f"f{n}" for n in [numbers[1], numbers[0], *numbers[2:]]))
    first.add("e1 " * 500)  # Too long to align.
    second.add("f2")
    first, second = first.finish(), second.finish()
    links = align(first, second)
    right = sum(first.words[first.ids[i]][1:] == second.words[second.ids[j]][1:] for i, j in links)
    assert right >= 0.99 * max(len(links), second.lengths[:-1].sum())


def test_phrase_pairs_equal_a_plain_search(letters):
    rng = random.Random(0)
    foreign = CorpusBuilder(
        " ".join(rng.choices("xyz", k=rng.randint(1, 8))) for _ in letters.lengths
    ).finish()
    links, expected = [], collections.Counter()
    rows = zip(sentences(letters), sentences(foreign), letters.starts, foreign.starts, strict=False)
    for (_, *e, _), (_, *f, _), here, there in rows:
        own = {(i, min(max(i + rng.randint(-1, 1), 0), len(f) - 1)) for i in range(len(e))}
        own = {link for link in sorted(own) if rng.random() < 0.8}
        links += [(here + i, there + j) for i, j in own]
        for start, end in itertools.combinations(range(len(e) + 1), 2):
            inside = [j for i, j in own if start <= i < end]
            span = range(min(inside), max(inside) + 1) if inside else ()
            closed = all(start <= i < end for i, j in own if j in span)
            if end - start <= 4 and 0 < len(span) <= 4 and closed:
                expected[tuple(e[start:end]), tuple(f[j] for j in span)] += 1

    ngrams = count_ngrams(letters, 4, 1)
    phrases, others = spelled(letters, ngrams), spelled(foreign, count_ngrams(foreign, 4, 2))
    wanted = np.array([all(phrase) for phrase in phrases])
    found = extract(letters.ids, ngrams.at, wanted, foreign, np.array(links))
    counts = {(phrases[i], others[j]): n for (i, j), n in found.counts.todok().items()}
    assert counts == {pair: n for pair, n in expected.items() if pair[1] in others}
    assert found.totals.sum() == expected.total() > 1000


def test_pivoting_sums_over_foreign_phrases():
    counts = np.random.default_rng(0).integers(1, 9, (6, 4)).astype(np.float32)
    expected = (counts / counts.sum(1, keepdims=True)) @ (counts / counts.sum(0)).T
    np.fill_diagonal(expected, 0)
    found = pivot(scipy.sparse.csr_array(counts), counts.sum(1))
    np.testing.assert_allclose(found.toarray(), expected, rtol=1e-5)


def test_hashed_cosines_are_within_their_stated_error(letters):
    ngrams = count_ngrams(letters, 4, 3)
    phrases = spelled(letters, ngrams)
    chosen = np.flatnonzero([all(phrase) for phrase in phrases])[::3]
    features = [(side, word) for side in "<>" for word in letters.words]
    seen = collections.defaultdict(collections.Counter)
    for row in sentences(letters):
        for start, end in itertools.combinations(range(1, len(row)), 2):
            seen[tuple(row[start:end])].update([("<", row[start - 1]), (">", row[end])])
    vectors = np.array([[seen[phrases[i]][f] for f in features] for i in chosen], float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    first, second = np.triu_indices(len(chosen), 1)
    exact = (vectors @ vectors.T)[first, second]

    counted = scipy.sparse.hstack(count_contexts(letters, ngrams, chosen), format="csr")
    errors = hashed_cosines(counted, first, second) - exact
    standard_error = np.pi / (2 * math.sqrt(BITS))
    assert len(errors) > 1000
    assert exact.std() > 2 * standard_error
    assert np.sqrt(np.mean(errors**2)) < standard_error
    assert np.abs(errors).max() < 4 * standard_error
