import collections
import itertools
import random

import pytest

from pivotcomp.text import measure
from pivotcomp.tightening.paraphraser import Substitution
from pivotcomp.tightening.shortest import tighten


def random_case(rng, model):
    vocabulary = model.words[1:]
    words = rng.choices(vocabulary, k=rng.randint(2, 7))
    starts = [0, *itertools.accumulate(len(word) + 1 for word in words)]
    arcs = set()
    for _ in range(rng.randint(0, 14)):
        first = rng.randrange(len(words))
        start, end = starts[first], starts[rng.randint(first + 1, len(words))] - 1
        new = " ".join(rng.choices(vocabulary, k=rng.randint(1, 2)))
        if len(new) < end - start:
            arcs.add(Substitution(start, end, new, rng.choice([1.0, 1.5, 2.5])))
    return " ".join(words), sorted(arcs)


def every_outcome(text, arcs, model, place=0):
    """(text, cost, source words lost) for each set of arcs that do not overlap."""
    yield text[place:], 0, 0
    for arc in (arc for arc in arcs if arc.start >= place):
        old, new = text[arc.start : arc.end].split(), arc.text.split()
        lost = (collections.Counter(old) - collections.Counter(new)).total()
        for rest, cost, more in every_outcome(text, arcs, model, arc.end):
            yield text[place : arc.start] + arc.text + rest, arc.cost + cost, lost + more


def fluency(text, model):
    return round(model.score([*text.split(), ""], [""]), 9)


def test_with_no_limit_it_equals_brute_force(model):
    rng, ties = random.Random(0), 0
    for _ in range(300):
        text, arcs = random_case(rng, model)
        outcomes = list(every_outcome(text, arcs, model))
        best = min((len(t), lost) for t, _, lost in outcomes)
        tied = {t for t, _, lost in outcomes if (len(t), lost) == best}
        found = tighten(text, arcs, model)
        assert found in tied
        assert fluency(found, model) == max(fluency(t, model) for t in tied)
        ties += len(tied) > 1
    assert ties > 10


@pytest.mark.parametrize("unit", ["chars", "words"])
def test_with_a_limit_it_equals_brute_force(model, unit):
    rng, reached = random.Random(1), collections.Counter()
    for _ in range(300):
        text, arcs = random_case(rng, model)
        arcs = [a for a in arcs if measure(a.text, unit) <= measure(text[a.start : a.end], unit)]
        outcomes = list(every_outcome(text, arcs, model))
        limit = rng.randint(1, measure(text, unit))
        fitting = [(cost, lost, t) for t, cost, lost in outcomes if measure(t, unit) <= limit]
        found = tighten(text, arcs, model, limit, unit)
        if fitting:
            tied = {t for *value, t in fitting if tuple(value) == min(fitting)[:2]}
            assert found in tied
            assert fluency(found, model) == max(fluency(t, model) for t in tied)
        else:
            assert measure(found, unit) == min(measure(t, unit) for t, _, _ in outcomes)
        reached[bool(fitting)] += 1
    assert min(reached.values()) > 30
