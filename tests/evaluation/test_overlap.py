import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from pivotcomp.evaluation.overlap import Recipe
from pivotcomp.evaluation.tally import average


def score(output, *references, **recipe):
    recipe = Recipe(**recipe)
    return average([recipe.combine([recipe.match(output, text) for text in references])])


def random_pairs(count=100):
    rng = random.Random(0)
    for _ in range(count):
        yield [" ".join(rng.choices("abcde", k=rng.randint(1, 14))) for _ in range(2)]


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ("schön", "schon", 0),
        ("schön", "schän", 0),
        ("привет", "привет", 100),
        ("SCHÖN!", "scho\u0308n", 100),
        ("किताब", "कुतुब", 0),
        ("", "word", 0),
        ("word", "", 0),
    ],
)
def test_words_are_compared_in_any_script(output, reference, expected):
    scores = score(output, reference)
    assert scores["rouge1-F"] == scores["rougeL-R"] == scores["RS-R"] == expected


def test_rouge_equals_the_library_on_ascii():
    peer = RougeScorer(["rouge1", "rouge2", "rougeL"])
    for output, reference in random_pairs():
        ours = score(output, reference)
        for name, theirs in peer.score(reference, output).items():
            assert ours[f"{name}-R"] == pytest.approx(100 * theirs.recall)
            assert ours[f"{name}-F"] == pytest.approx(100 * theirs.fmeasure)


def test_skip_bigram_recall_equals_a_slow_count():
    def units(text):
        words = list(enumerate(text.split()))
        pairs = [(a, b) for i, a in words for j, b in words if 0 <= j - i - 1 <= 4]
        return pairs + [("<s>", word) for _, word in words]

    for output, reference in random_pairs():
        left = units(reference)
        for unit in units(output):
            if unit in left:
                left.remove(unit)
        expected = 100 * (1 - len(left) / len(units(reference)))
        assert score(output, reference)["RS-R"] == pytest.approx(expected)


def test_references_combine_as_each_measure_says():
    references = ("a b", "c d e f g h")
    scores = score("a b", *references)
    assert (scores["RS-R"], scores["RS-R-avg"], scores["rouge1-R"]) == (100, 50, 50)
    assert scores["R2-F1"] == 100 * 2 * 1 / ((1 + 1) + (5 + 1))
    assert score("a b", *references, pooled=True)["rouge1-R"] == 100 * 2 / 8


def test_only_token_f1_counts_punctuation():
    scores = score("It rains", "It rains.")
    assert (scores["rouge1-F"], scores["token-F1"]) == (100, 80)


def test_the_byte_cut_applies_to_both_sides_and_splits_no_character():
    assert Recipe(max_bytes=4).cut("schön") == "sch"
    assert score("one two six", "one two ten", max_bytes=7)["rouge1-F"] == 100


def test_stemming_is_optional_and_spares_short_words():
    assert score("talks", "talking")["rouge1-R"] == 0
    assert score("talks", "talking", stem=True)["rouge1-R"] == 100
    assert score("its", "it", stem=True)["rouge1-R"] == 0
