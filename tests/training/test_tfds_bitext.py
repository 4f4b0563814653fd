"""The TFDS path, offline: a local builder, and TFDS's own on archives served on loopback."""

import functools
import http.server
import logging
import sys
import tarfile
import threading
import zipfile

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
def site(tmp_path, monkeypatch):
    """A folder that is served on loopback. Every part of WMT is `wmt.tgz` there."""
    from tensorflow_datasets.summarization import gigaword
    from tensorflow_datasets.translate import wmt

    handler = functools.partial(QuietHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/wmt.tgz"
        monkeypatch.setattr(wmt.SubDataset, "get_url", lambda *_: [url])
        monkeypatch.setattr(gigaword, "_URL", url.replace("wmt.tgz", "gigaword.zip"))
        monkeypatch.setenv("no_proxy", "*")
        yield tmp_path
        server.shutdown()


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def prepared_pairs(tmp_path, *overrides, config="configs/en_fr.py"):
    overrides = [f"--config.data.tfds_dir={tmp_path}/tfds", *overrides]
    corpus = open_corpus(load_config(config, "small", overrides), tmp_path / "run")
    train = [tuple(map(corpus.vocabulary.decode, corpus[index])) for index in range(len(corpus))]
    return sorted(train), corpus.dev


def test_a_local_builder_becomes_a_corpus(tmp_path):
    options = "--config.data.tfds=toy_translate", "--config.data.tfds_subsets="
    assert prepared_pairs(tmp_path, *options) == (sorted(TRAIN), DEV)
    assert "tensorflow" not in sys.modules


def test_a_comparison_system_downloads_and_unpacks_gigaword(tmp_path, site):
    with zipfile.ZipFile(site / "gigaword.zip", "w") as archive:
        for split, pairs in ("train", TRAIN), ("dev", DEV), ("test", DEV):
            archive.writestr(f"org_data/{split}.src.txt", "".join(f"{en}\n" for en, _ in pairs))
            archive.writestr(f"org_data/{split}.tgt.txt", "Cat\n" * len(pairs))
    found = prepared_pairs(tmp_path, config="configs/abs.py")
    assert found == ([("the cat number #", "cat")] * len(TRAIN), [("a cat", "cat")])
    assert "tensorflow" not in sys.modules


def test_the_small_variant_downloads_and_unpacks_news_commentary(tmp_path, site, caplog):
    parts = {"training/news-commentary-v9.fr-en": TRAIN, "dev/newstest2013": DEV}
    with tarfile.open(site / "wmt.tgz", "w:gz") as archive:
        for stem, pairs in parts.items():
            for side, lang in enumerate(("en", "fr")):
                (site / lang).write_text("".join(f"{p[side]}\n" for p in pairs), encoding="utf-8")
                archive.add(site / lang, f"{stem}.{lang}")
    with caplog.at_level(logging.INFO, "pivotcomp"):
        assert prepared_pairs(tmp_path) == (sorted(TRAIN), DEV)
    assert "114 MiB" in caplog.text


@pytest.mark.parametrize(("config", "size"), [("en_fr", "6.2 GiB"), ("en_de", "1.6 GiB")])
def test_a_download_is_announced_and_its_failure_names_the_way_out(tmp_path, command, config, size):
    options = f"--workdir={tmp_path}/run", f"--config.data.tfds_dir={tmp_path}/tfds"
    status, output, lines = command(f"--config=configs/{config}.py", *options, entry=main)
    notice, error = (line for line in lines if line.startswith("pivotcomp"))
    assert "tensorflow" not in output.lower()
    assert size in notice and ":small" in notice and ":smoke" in notice
    assert status == 1 and "404" in error
    assert "--config.data.train=FILE" in error and "--config.data.dev=FILE" in error
