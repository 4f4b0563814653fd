import itertools
import random

import pytest

from pivotcomp.compression.edit.cuts import Cut, deletions
from pivotcomp.compression.edit.drafts import Drafter
from pivotcomp.compression.edit.sentence import Sentence
from pivotcomp.compression.weights import Weights
from pivotcomp.syntax.words import fold, split_words
from pivotcomp.text import measure

SOURCES = [
    ("en", 'Heavy rain, the worst in years, has not delayed the "early" trains (so far) in Łódź.'),
    ("en", "Please ask {name} to read https://example.org/a?b=1 before noon, and to reply today."),
    ("fr", "Hier, l'ancien maire n'a pas voté le nouveau budget de la ville, selon « Le Monde »."),
    ("de", "Am Montag hat der Rat, der spät tagte, die alte Brücke nicht für Autos geöffnet."),
    ("fi", "Eilen valtuusto, joka kokoontui myöhään, päätti sulkea vanhan sillan kevääseen asti."),
]


def test_a_negation_does_not_go_with_only_its_adverb(marked):
    sentence, words = marked("[Nicht etwa] aufgrund meines recht ungewöhnlichen Namens.", "de")
    assert Drafter(sentence, [Cut(words, 0)], "chars", Weights()).singles() == []


@pytest.mark.parametrize("unit", ["chars", "words"])
def test_the_first_draft_is_the_cheapest_that_fits(unit):
    rng, weights = random.Random(0), Weights()
    for _ in range(40):
        words = [letter * rng.randint(2, 7) for letter in "abcdefghijkl"]
        spans = {(start, start + rng.randint(1, 3)) for start in rng.choices(range(1, 9), k=7)}
        cuts = [Cut(frozenset(range(*span)), rng.uniform(0, 6)) for span in sorted(spans)]
        drafter = Drafter(Sentence([" ".join(words)], "xx"), cuts, unit, weights)
        limit = int(rng.uniform(0.55, 0.9) * drafter.lengths[0])

        costs = []
        for size in range(len(cuts) + 1):
            for chosen in itertools.combinations(cuts, size):
                gone = [index for cut in chosen for index in cut.dropped]
                left = " ".join(word for i, word in enumerate(words) if i not in gone)
                if len(gone) == len(set(gone)) and measure(left, unit) <= limit:
                    costs.append(drafter.cost(chosen))
        best = [drafter.cost(draft.cuts) for draft in drafter.fitting([limit], 1, 9)[:1]]
        assert best == pytest.approx(sorted(costs)[:1])


@pytest.mark.parametrize(("lang", "source"), SOURCES)
@pytest.mark.parametrize("unit", ["chars", "words", "bytes"])
def test_every_draft_fits_and_holds_only_the_sources_words(parsed, lang, source, unit):
    sentence = parsed(source, lang)
    drafter = Drafter(sentence, deletions(sentence), unit, Weights())
    mended = {"a", "an", "le", "la", "l'", "de", "d'", "du", "ne", "n'"}
    count = 0
    for rate in (0.9, 0.75, 0.6):
        limit = int(rate * measure(source, unit))
        for draft in drafter.fitting([limit], 5, 9):
            count += 1
            words = {fold(word.text) for word in split_words(draft.text, lang)}
            assert measure(draft.text, unit) <= limit and words <= {*sentence.folded, *mended}
            assert all(sentence.words[i].text in draft.text for i in sentence.protected)
            assert draft.text.count("(") == draft.text.count(")") and draft.text.endswith(".")
            for negation, verb in ("not", "delayed"), ("pas", "voté"), ("nicht", "geöffnet"):
                assert (negation in words) == (verb in words)
    assert count > 3
