"""The training data on disk: a vocabulary, token ids to map into memory, and the dev pairs."""

import itertools
import logging
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from ml_collections import ConfigDict
from tqdm import tqdm

from pivotcomp.errors import PivotcompError, UsageError, first_line
from pivotcomp.files import atomic_write
from pivotcomp.training.bitext import Pair, read_bitext
from pivotcomp.translators.packs import Pack
from pivotcomp.translators.vocabulary import Vocabulary, train_vocabulary

logger = logging.getLogger(__name__)

_VOCABULARY, _TOKENS, _OFFSETS, _DEV = "vocabulary.model", "tokens.bin", "offsets.bin", "dev.tsv"
_HELD_OUT_SHARE = 0.05


class Corpus:
    """A prepared corpus. Item i is the two token arrays of pair i, each with its end token."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary((folder / _VOCABULARY).read_bytes())
        self.dev = list(read_bitext(str(folder / _DEV)))
        self._tokens = np.memmap(folder / _TOKENS, _token_type(self.vocabulary), mode="r")
        self._offsets = np.memmap(folder / _OFFSETS, np.int64, mode="r")

    def __len__(self) -> int:
        return len(self._offsets) // 2

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        start, middle, end = self._offsets[2 * index : 2 * index + 3]
        return self._tokens[start:middle], self._tokens[middle:end]


def prepare_corpus(config: ConfigDict, folder: Path) -> None:
    """Fills `folder` in two passes over the bitext, holding only a sample of it in memory."""
    data = config.data
    name = data.train or data.tfds
    read_train, dev_pairs = _open(config)
    dev = list(itertools.islice(dev_pairs, data.dev_pairs))
    if data.dev and not dev:
        raise PivotcompError(f"{data.dev}: no sentence pairs")
    sample = _sample(read_train(), data.vocabulary_sample, config.seed)
    if len(sample) < 2:
        raise PivotcompError(f"{name}: {len(sample)} sentence pairs are too few to train on")
    vocabulary = _inherited_vocabulary(config) if config.start_from else _learn(sample, data, name)
    (folder / _VOCABULARY).write_bytes(vocabulary.proto)

    longest = max(data.buckets)
    held_out = [] if dev else sample[: min(data.dev_pairs, int(len(sample) * _HELD_OUT_SHARE) or 1)]
    kept, dropped = _write_tokens(read_train(), set(held_out), vocabulary, longest, folder)
    dev = [p for p in dev or held_out if max(len(vocabulary.encode(t)) for t in p) <= longest]
    if not kept or not dev:
        raise PivotcompError(
            f"{name}: no {'dev' if kept else 'training'} pair is within {longest} pieces; "
            "raise --config.data.buckets"
        )
    with atomic_write(folder / _DEV) as stream:
        stream.writelines(f"{first}\t{second}\n" for first, second in dev)
    logger.info(
        f"{kept:,} training pairs ({dropped:,} left out as longer than {longest} pieces), "
        f"{len(dev):,} dev pairs, {vocabulary.size:,} pieces in the vocabulary"
    )


def _learn(sample: list[Pair], data: ConfigDict, name: str) -> Vocabulary:
    try:
        return train_vocabulary(itertools.chain(*sample), data.vocabulary_size)
    except RuntimeError as error:
        raise PivotcompError(
            f"{name}: no vocabulary of --config.data.vocabulary_size={data.vocabulary_size} "
            f"can be learnt: {first_line(error).rpartition('] ')[2]}"
        ) from None


def _inherited_vocabulary(config: ConfigDict) -> Vocabulary:
    """The vocabulary of the pack to start from, if that pack fits the config."""
    pack = Pack(config.start_from)
    if set(pack.languages) != {config.lang, config.pivot}:
        raise UsageError(f"{pack.name} is for {' and '.join(pack.languages)}, unlike this config")
    for field, value in config.model.items():
        if (needed := getattr(pack.architecture, field)) != value:
            raise UsageError(f"to start from {pack.name}, set --config.model.{field}={needed}")
    return pack.vocabulary


def _open(config: ConfigDict) -> tuple[Callable[[], Iterator[Pair]], Iterable[Pair]]:
    """A way to read the training pairs afresh, and the dev pairs if there are any."""
    data = config.data
    dev = list(read_bitext(data.dev, data.encoding)) if data.dev else []
    if data.train:
        return lambda: read_bitext(data.train, data.encoding), dev
    from pivotcomp.training.tfds_bitext import TfdsBitext  # slow to import

    bitext = TfdsBitext(data, (config.lang, config.pivot))
    use_own_split = not data.dev and bitext.has("validation")
    return lambda: bitext.read("train"), bitext.read("validation") if use_own_split else dev


def _sample(pairs: Iterable[Pair], size: int, seed: int) -> list[Pair]:
    """A uniform sample of a stream, in random order."""
    generator = random.Random(seed)
    sample: list[Pair] = []
    for count, pair in enumerate(tqdm(pairs, "reading", unit=" pairs", disable=None, leave=False)):
        if count < size:
            sample.append(pair)
        elif (slot := generator.randrange(count + 1)) < size:
            sample[slot] = pair
    generator.shuffle(sample)
    return sample


def _write_tokens(
    pairs: Iterable[Pair], held_out: set[Pair], vocabulary: Vocabulary, longest: int, folder: Path
) -> tuple[int, int]:
    """Returns how many pairs were written, and how many were too long."""
    kept = dropped = offset = 0
    token_type = _token_type(vocabulary)
    with open(folder / _TOKENS, "wb") as tokens, open(folder / _OFFSETS, "wb") as offsets:
        offsets.write(np.int64(0).tobytes())
        for pair in tqdm(pairs, "encoding", unit=" pairs", disable=None, leave=False):
            if pair in held_out:
                continue
            sides = [vocabulary.encode(text) for text in pair]
            if max(map(len, sides)) > longest:
                dropped += 1
                continue
            kept += 1
            for side in sides:
                offset += len(side)
                tokens.write(np.array(side, token_type).tobytes())
                offsets.write(np.int64(offset).tobytes())
    return kept, dropped


def _token_type(vocabulary: Vocabulary) -> np.dtype:
    return np.min_scalar_type(vocabulary.size - 1)
