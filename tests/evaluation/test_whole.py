import pytest

from pivotcomp.evaluation.whole import without_final_punctuation


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ('He said: "Go!"', 'He said: "Go'),
        ("Il dit : « Va ! »", "Il dit : « Va"),
        ("It rose by 5%.", "It rose by 5%"),
        ("Das kostet 5 € …", "Das kostet 5 €"),
        ("?!", ""),
        ("." * 100_000 + "a", "." * 100_000 + "a"),
    ],
    ids=range(6),
)
def test_final_punctuation_is_removed_and_nothing_else(text, bare):
    assert without_final_punctuation(text) == bare
