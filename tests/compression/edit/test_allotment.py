import itertools
import random

from pivotcomp.compression.edit.allotment import Option, allot


def outcome(parts, options, needs, choices):
    """Parts left over their limit, by how much, and the cost."""
    left = list(needs)
    for its_parts, its, choice in zip(parts, options, choices, strict=True):
        for part, saved in zip(its_parts, its[choice].saved, strict=True):
            left[part] -= saved
    cost = sum(its[choice].cost for its, choice in zip(options, choices, strict=True))
    return sum(amount > 0 for amount in left), sum(max(amount, 0) for amount in left), cost


def test_it_equals_brute_force():
    chooser = random.Random(0)
    for _ in range(200):
        parts, part = [], 0
        for _ in range(chooser.randint(1, 4)):
            parts.append(list(range(part, part + chooser.randint(1, 2))))
            part = parts[-1][-1] + chooser.randint(0, 1)
        options = [
            [Option(chooser.random(), [chooser.randint(0, 9) for _ in its]) for _ in range(3)]
            for its in parts
        ]
        needs = [chooser.randint(0, 12) for _ in range(parts[-1][-1] + 1)]
        every = itertools.product(range(3), repeat=len(parts))
        best = min(outcome(parts, options, needs, choices) for choices in every)
        assert outcome(parts, options, needs, allot(parts, options, needs)) == best


def test_a_long_passage_cuts_only_its_cheap_sentences():
    options = [[Option(0, [0]), Option(1 if i % 2 else 9, [7 + i % 5])] for i in range(600)]
    parts = [[0]] * len(options)
    unmet, _, cost = outcome(parts, options, [2000], allot(parts, options, [2000]))
    assert not unmet and cost < 300
