"""The TFDS path, with no network: a local builder, and WMT's builder on a stand-in download."""

import logging
import socket
import sys

import pytest

from pivotcomp.train import load_config, main
from pivotcomp.training.workdir import open_corpus

pytest.importorskip("array_record", reason="TFDS has its TensorFlow-free reader on Linux only")
tfds = pytest.importorskip("tensorflow_datasets")

TRAIN = [(f"the cat number {n}", f"le chat numéro {n}") for n in range(30)]
DEV = [("a cat", "un chat")]


class ToyTranslate(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")

    def _info(self):
        features = tfds.features.Translation(languages=("fr", "en"))
        return tfds.core.DatasetInfo(builder=self, features=features)

    def _split_generators(self, dl_manager):
        return {"train": self._generate_examples(TRAIN), "validation": self._generate_examples(DEV)}

    def _generate_examples(self, pairs):
        for index, (english, french) in enumerate(pairs):
            yield index, {"en": english, "fr": french}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))


def prepared_pairs(tmp_path, *overrides):
    overrides = [f"--config.data.tfds_dir={tmp_path}/tfds", *overrides]
    corpus = open_corpus(load_config("configs/en_fr.py", "small", overrides), tmp_path / "run")
    train = [tuple(map(corpus.vocabulary.decode, corpus[index])) for index in range(len(corpus))]
    return sorted(train), corpus.dev


def test_a_local_builder_becomes_a_corpus(tmp_path):
    options = "--config.data.tfds=toy_translate", "--config.data.tfds_subsets="
    assert prepared_pairs(tmp_path, *options) == (sorted(TRAIN), DEV)
    assert "tensorflow" not in sys.modules


def test_the_small_variant_reads_news_commentary_alone(tmp_path, monkeypatch, caplog):
    files = tmp_path / "extracted"
    for stem, pairs in ("training/news-commentary-v9.fr-en", TRAIN), ("dev/newstest2013", DEV):
        (files / stem).parent.mkdir(parents=True)
        for side, lang in enumerate(("en", "fr")):
            text = "".join(f"{pair[side]}\n" for pair in pairs)
            (files / f"{stem}.{lang}").write_text(text, encoding="utf-8")

    def extract(self, urls):
        if isinstance(urls, str):
            return files
        if isinstance(urls, dict):
            return {name: extract(self, value) for name, value in urls.items()}
        return [files for _ in urls]

    monkeypatch.setattr(tfds.download.DownloadManager, "download_and_extract", extract)
    with caplog.at_level(logging.INFO, "pivotcomp"):
        assert prepared_pairs(tmp_path) == (sorted(TRAIN), DEV)
    assert "114 MiB" in caplog.text


@pytest.mark.parametrize(("config", "size"), [("en_fr", "6.2 GiB"), ("en_de", "1.6 GiB")])
def test_a_download_is_announced_and_its_failure_names_the_way_out(
    tmp_path, monkeypatch, command, config, size
):
    def fail(*_):
        raise ConnectionError("no route to host")

    monkeypatch.setattr(tfds.download.DownloadManager, "download_and_extract", fail)
    options = f"--workdir={tmp_path}/run", f"--config.data.tfds_dir={tmp_path}/tfds"
    status, _, (notice, error) = command(f"--config=configs/{config}.py", *options, entry=main)
    assert size in notice and ":small" in notice and ":smoke" in notice
    assert status == 1 and "no route to host" in error
    assert "--config.data.train=FILE" in error and "--config.data.dev=FILE" in error
