import random

import pytest

from pivotcomp.tightening.corpus import CorpusBuilder
from pivotcomp.tightening.language_model import LanguageModel
from pivotcomp.tightening.ngrams import count_ngrams


@pytest.fixture(scope="session")
def letters():
    """A corpus of sentences over a few short words, some far commoner than others."""
    rng = random.Random(0)
    words = ["a", "bb", "c", "ddd", "ee", "ffff", "g"]
    lines = (rng.choices(words, range(7, 0, -1), k=rng.randint(1, 9)) for _ in range(400))
    return CorpusBuilder(map(" ".join, lines)).finish()


@pytest.fixture(scope="session")
def model(letters):
    """Pruned, so that it backs off."""
    return LanguageModel.train(letters, count_ngrams(letters, 4, 2), most=120)
