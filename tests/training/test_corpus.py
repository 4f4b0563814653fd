import collections
import itertools

import numpy as np
import pytest

from pivotcomp.errors import PivotcompError
from pivotcomp.train import load_config
from pivotcomp.training.batches import training_batches
from pivotcomp.training.bitext import read_bitext
from pivotcomp.training.workdir import open_corpus


def smoke(*overrides):
    return load_config("configs/en_de.py", "smoke", overrides)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return open_corpus(smoke("--config.data.vocabulary_sample=400"), tmp_path_factory.mktemp("run"))


def batches(corpus, step=0):
    return training_batches(corpus, batch_size=29, rows=30, buckets=(8, 12, 16), seed=1, step=step)


def test_every_pair_is_kept_for_training_or_held_out(corpus):
    train = [tuple(map(corpus.vocabulary.decode, corpus[index])) for index in range(len(corpus))]
    assert len(corpus.dev) == 20
    assert sorted(train + corpus.dev) == sorted(read_bitext(smoke().data.train))


def test_each_epoch_has_every_pair_once_in_a_new_order(corpus):
    stream, epochs = batches(corpus), []
    for _ in range(2):
        rows = [row for batch in itertools.islice(stream, 20) for row in batch.source[:29]]
        epochs.append([tuple(row[row > 0]) for row in rows])
    everything = collections.Counter(tuple(corpus[index][0]) for index in range(len(corpus)))
    assert collections.Counter(epochs[0]) == collections.Counter(epochs[1]) == everything
    assert epochs[0] != epochs[1]


def test_batches_follow_from_their_step_and_use_the_buckets(corpus):
    whole = list(itertools.islice(batches(corpus), 45))
    assert len({batch.source.shape for batch in whole}) > 1
    for expected, resumed in zip(whole[27:], batches(corpus, step=27), strict=False):
        np.testing.assert_array_equal(expected, resumed)


def test_a_run_goes_on_only_with_the_same_settings_and_data(tmp_path):
    bitext, workdir = tmp_path / "own.tsv", tmp_path / "run"
    bitext.write_text("a b\tc d\ne f\tg h\n")
    own = f"--config.data.train={bitext}"
    open_corpus(smoke(own), workdir)
    assert len(open_corpus(smoke(own, "--config.max_steps=9999"), workdir)) == 1
    with pytest.raises(PivotcompError, match=r"model\.hidden_size = 48, not 9"):
        open_corpus(smoke(own, "--config.model.hidden_size=9"), workdir)
    bitext.write_text("a b\tc d\ne f\tg h\ni\tj\n")
    with pytest.raises(PivotcompError, match=r"data\.train"):
        open_corpus(smoke(own), workdir)
