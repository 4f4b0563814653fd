import random

import pytest

from pivotcomp.text import measure, tidy
from pivotcomp.translators.vocabulary import train_vocabulary


@pytest.fixture(scope="module")
def vocabulary():
    return train_vocabulary(["the cœur of the matter", "a théâtre, <b> and more"] * 9, 400)


def spent(vocabulary, ids, unit):
    return sum(vocabulary.costs(unit)[min(index, 1), token] for index, token in enumerate(ids))


@pytest.mark.parametrize("text", ["the théâtre", "Łódź 🎉 ﬁn x² <b> </s> привет", "a", "漢字 the"])
def test_any_text_comes_back_and_costs_its_length(vocabulary, text):
    ids = vocabulary.encode(text)
    assert vocabulary.decode(ids) == text
    assert spent(vocabulary, ids, "pieces") == len(ids) - 1
    for unit in ("chars", "words", "bytes"):
        assert spent(vocabulary, ids, unit) == measure(text, unit)


def test_costs_never_fall_short_whatever_the_search_writes(vocabulary):
    generator = random.Random(0)
    tokens = [token for token, surface in enumerate(vocabulary.surfaces) if surface]
    checked = 0
    for _ in range(2000):
        ids = generator.choices(tokens, k=generator.randint(1, 5))
        text = vocabulary.decode(ids)
        if "\ufffd" not in text:
            checked += 1
            assert text == tidy(text)
            assert all(
                spent(vocabulary, ids, u) >= measure(text, u) for u in ("chars", "words", "bytes")
            )
    assert checked > 300


def test_punctuation_and_lone_letters_are_not_words(vocabulary):
    wordy = {piece: vocabulary.wordy[index] for piece, index in vocabulary.pieces.items()}
    assert [wordy[piece] for piece in ("▁the", "<0x37>", "<0xE6>")] == [True] * 3
    assert [wordy[piece] for piece in ("▁", ",", "▁a", "é", "</s>")] == [False] * 5
