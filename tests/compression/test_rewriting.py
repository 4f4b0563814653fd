from pathlib import Path

import numpy as np
import pytest

from pivotcomp import Budget, Compressor, PivotcompError

PACK = "captions-en-fr"
CAPTIONS = (Path(__file__).parents[2] / "examples" / "captions.en.txt").read_text().splitlines()
SUBJECTS = ("man", "children", "woman", "people", "boy", "man", "workers", "dog")


@pytest.fixture(scope="module")
def compressor():
    return Compressor(model=PACK, method="rewrite", nbest=5)


def mean_rate(results):
    return np.mean([len(result.text) / len(result.source) for result in results])


@pytest.mark.parametrize(
    ("budget", "fits"),
    [
        (Budget(rate=0.6), lambda r: len(r.text) <= 0.6 * len(r.source)),
        (Budget(max_chars=45), lambda r: len(r.text) <= 45),
        (Budget(max_words=9), lambda r: len(r.text.split()) <= 9),
        (Budget(max_bytes=50), lambda r: len(r.text.encode()) <= 50),
    ],
    ids=["rate", "chars", "words", "bytes"],
)
def test_the_budget_holds_and_the_subject_survives(compressor, budget, fits):
    shortened = [r for r in compressor.compress(CAPTIONS, budget) if r.status == "shortened"]
    assert len(shortened) >= 7 and all(map(fits, shortened))
    for result in shortened:
        assert result.length > result.budget / 2
        assert SUBJECTS[CAPTIONS.index(result.source)] in result.text.lower().split()[:5]


def test_what_needs_no_search_comes_back_byte_for_byte(compressor):
    cases = {
        "": "skipped",
        "  \t": "skipped",
        "*** 4096 ***": "skipped",
        " A cafe\u0301. ": "fits",
        "Extraordinarily": "missed",
        "and then we walked on " * 400: "missed",
    }
    results = compressor.compress(cases, Budget(max_chars=10))
    assert [(result.text, result.status) for result in results] == list(cases.items())
    assert not any(result.pivots or result.alternatives for result in results)


def test_spare_blanks_are_dropped_before_any_word_is(compressor):
    (result,) = compressor.compress(["A   dog   runs.   "], Budget(max_chars=12))
    assert (result.text, result.status) == ("A dog runs.", "shortened")


def test_an_impossible_budget_is_a_miss(compressor):
    results = compressor.compress(CAPTIONS, Budget(rate=0.001))
    assert [(r.status, r.text) for r in results] == [("missed", text) for text in CAPTIONS]


def test_alternatives_are_distinct_fit_and_start_with_the_winner(compressor):
    results = compressor.compress(CAPTIONS, Budget(rate=0.75))
    assert max(len(result.alternatives) for result in results) == 5
    for result in results:
        texts, scores = zip(*((a.text, a.score) for a in result.alternatives), strict=True)
        assert (texts[0], scores[0]) == (result.text, result.score)
        assert len(set(texts)) == len(texts) and max(map(len, texts)) <= result.budget
        assert list(scores) == sorted(scores, reverse=True)


def test_batch_size_and_neighbours_change_nothing(compressor):
    budget, long = Budget(rate=0.75), " and ".join(CAPTIONS[:3])
    together = compressor.compress([long, *CAPTIONS[:4]], budget)[1:]
    alone = Compressor(model=PACK, method="rewrite", nbest=5, batch_size=1).compress(
        CAPTIONS[:4], budget
    )
    assert [result.text for result in together] == [result.text for result in alone]
    assert [r.score for r in together] == pytest.approx([r.score for r in alone], abs=1e-4)


def test_pivots_are_distinct_and_weighted_by_their_probability():
    for result in Compressor(model=PACK, method="rewrite", pivots=3).compress(
        CAPTIONS, Budget(rate=0.75)
    ):
        assert len({pivot.text for pivot in result.pivots}) == 3
        weights = [pivot.weight for pivot in result.pivots]
        assert sum(weights) == pytest.approx(1) and len(set(weights)) == 3
        assert result.status == "shortened"


def test_the_dual_step_shortens_the_pivots_to_their_rate(compressor):
    def pivot_length(results):
        return sum(len(result.pivots[0].text) for result in results)

    budget = Budget(rate=0.64)
    free = pivot_length(compressor.compress(CAPTIONS, budget))
    for pivot_rate, expected in (None, 0.8), (0.65, 0.65):
        dual = Compressor(model=PACK, method="rewrite", dual=True, pivot_rate=pivot_rate).compress(
            CAPTIONS, budget
        )
        assert pivot_length(dual) / free == pytest.approx(expected, abs=0.05)


def test_a_soft_budget_steers_and_a_round_trip_does_not():
    compressor = Compressor(model=PACK, soft=True)
    for rate in (0.6, 0.85):
        results = compressor.compress(CAPTIONS, Budget(rate=rate))
        assert mean_rate(results) == pytest.approx(rate, abs=0.06)
    *texts, number = compressor.round_trip([*CAPTIONS, "42"])
    assert number == "42" and len("".join(texts)) > 0.88 * len("".join(CAPTIONS))


def test_bfloat16_scores_about_the_same(compressor):
    exact = compressor.compress(CAPTIONS, Budget(rate=0.9))
    rough = Compressor(model=PACK, method="rewrite", precision="bfloat16").compress(
        CAPTIONS, Budget(rate=0.9)
    )
    assert 0 < np.median([abs(a.score - b.score) for a, b in zip(exact, rough, strict=True)]) < 0.05


def test_one_string_is_not_taken_for_a_list_of_letters(compressor):
    with pytest.raises(PivotcompError, match="list of sentences"):
        compressor.compress("A dog runs.", Budget(rate=0.5))
