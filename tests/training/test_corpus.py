import collections
import itertools

import numpy as np
import pytest

from pivotcomp.errors import PivotcompError
from pivotcomp.train import load_config
from pivotcomp.training.batches import training_batches
from pivotcomp.training.bitext import read_bitext
from pivotcomp.training.workdir import open_corpus
from pivotcomp.translators.packs import Pack


def smoke(*overrides):
    return load_config("configs/en_de.py", "smoke", overrides)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return open_corpus(smoke("--config.data.vocabulary_sample=400"), tmp_path_factory.mktemp("run"))


def batches(corpus, step=0, lengthen=0.0, backward=False):
    config = smoke(f"--config.lengthen={lengthen}", "--config.batch_size=29")
    config.data.buckets = (8, 12, 16)
    return training_batches(corpus, config, backward=backward, rows=range(30), step=step)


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
    whole = list(itertools.islice(batches(corpus, lengthen=0.3), 45))
    assert len({batch.source.shape for batch in whole}) > 1
    for expected, resumed in zip(whole[27:], batches(corpus, 27, lengthen=0.3), strict=False):
        np.testing.assert_equal(expected, resumed)


def test_lengthening_only_adds_to_the_sources_that_it_marks(corpus):
    source_of = {tuple(corpus[index][0]): corpus[index][1] for index in range(len(corpus))}
    added = []
    for batch in itertools.islice(batches(corpus, lengthen=0.5, backward=True), 20):
        for source, target, lengthened in list(zip(*batch, strict=True))[:29]:
            original, tokens = source_of[tuple(target[target > 0])], iter(source)
            assert all(token in tokens for token in original), "the original, in order"
            added.append(np.count_nonzero(source) - len(original))
            assert lengthened or not added[-1]
    assert 0.3 < np.mean(np.array(added) > 0) < 0.55


def test_a_pack_to_start_from_lends_its_vocabulary_if_it_fits(tmp_path):
    own = f"--config.data.train={load_config('configs/en_fr.py', 'smoke', []).data.train}"
    start = [own, "--config.start_from=captions-en-fr"]
    corpus = open_corpus(load_config("configs/en_fr.py", "small", start), tmp_path / "a")
    assert corpus.vocabulary.proto == Pack("captions-en-fr").vocabulary.proto
    with pytest.raises(PivotcompError, match=r"set --config\.model\.embedding_size=128"):
        open_corpus(load_config("configs/en_fr.py", "smoke", start), tmp_path / "b")
    with pytest.raises(PivotcompError, match="is for en and fr"):
        open_corpus(load_config("configs/en_de.py", "small", start), tmp_path / "c")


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


def test_edited_targets_take_their_share_and_are_told_their_length(tmp_path):
    def drop_the_second_word(lang, texts, rates):
        return None if lang == "de" else [" ".join(np.delete(t.split(), 1)) for t in texts]

    config = smoke("--config.shorten=0.25", "--config.data.edited_pairs=40")
    corpus = open_corpus(config, tmp_path, edit=drop_the_second_word)
    assert (len(corpus.edited[False]), len(corpus.edited[True])) == (0, 40)
    pairs, told = set(read_bitext(config.data.train)) - set(corpus.dev), []
    edited = {(drop_the_second_word("en", [english], [1])[0], german) for english, german in pairs}
    stream = training_batches(corpus, config, backward=True, rows=range(32), step=0)
    for batch in itertools.islice(stream, len(corpus) // 32):
        for source, target, is_told in zip(*batch, strict=True):
            pair = corpus.vocabulary.decode(target), corpus.vocabulary.decode(source)
            assert pair in (edited if is_told else pairs)
            told.append(is_told)
    assert np.mean(told) == 0.25


def test_a_lost_file_of_tokens_is_not_taken_for_no_pairs(tmp_path):
    config = load_config("configs/en_fr.py", "smoke", [])
    open_corpus(config, tmp_path)
    (tmp_path / "data" / "tokens.bin").unlink()
    with pytest.raises(FileNotFoundError):
        open_corpus(config, tmp_path)
