import random

import pytest
from sacrebleu.metrics import TER

from pivotcomp.evaluation.edits import MAX_TER_TOKENS, Edits, count_edits, edit_row


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("a b c d e", Edits(0, 0, 0, 0)),
        ("a c e", Edits(insertions=0, deletions=2, substitutions=0, shifts=0)),
        ("a b c x d e", Edits(insertions=1, deletions=0, substitutions=0, shifts=0)),
        ("a b x d e", Edits(insertions=0, deletions=0, substitutions=1, shifts=0)),
        ("d e a b c", Edits(insertions=0, deletions=0, substitutions=0, shifts=1)),
        ("", Edits(insertions=0, deletions=5, substitutions=0, shifts=0)),
    ],
)
def test_each_kind_of_edit(output, expected):
    assert count_edits(list("abcde"), output.split()) == expected


def test_kinds_add_up_to_sacrebleus_total_and_to_the_change_in_length():
    rng, peer = random.Random(0), TER()
    for _ in range(100):
        source, output = (rng.choices("abcdefg", k=rng.randint(1, 12)) for _ in range(2))
        edits = count_edits(source, output)
        assert sum(edits) == peer.sentence_score(" ".join(source), [" ".join(output)]).num_edits
        assert edits.insertions - edits.deletions == len(output) - len(source)


def test_ter_is_per_source_token_and_ignores_case():
    assert edit_row("So it rains now.", "It rains.")["TER"] == (2 / 5, 1)


def test_very_long_lines_take_no_part():
    assert edit_row("on " * (MAX_TER_TOKENS + 1), "on") == {}
