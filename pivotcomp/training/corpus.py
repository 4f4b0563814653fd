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
from pivotcomp.training.edited import Edit, edited_pairs
from pivotcomp.training.tokens import TokenPairs, write_token_pairs
from pivotcomp.translators.packs import Pack
from pivotcomp.translators.vocabulary import Vocabulary, train_vocabulary

logger = logging.getLogger(__name__)

Encoders = tuple[Callable[[str], list[int]], Callable[[str], list[int]]]
"""What turns each column of a bitext into tokens."""

_VOCABULARY, _DEV = "vocabulary.model", "dev.tsv"
_EDITED = {False: "edited-forward", True: "edited-backward"}
_HELD_OUT_SHARE = 0.05


class Corpus(TokenPairs):
    """A prepared corpus. Each side of a pair has its end token.

    Attributes:
        vocabulary: None if the tokens are a published checkpoint's.
        edited: by whether the direction is backward, sources with targets that were edited down.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / _VOCABULARY
        self.vocabulary = Vocabulary(path.read_bytes()) if path.exists() else None
        token_type = _token_type(self.vocabulary)
        super().__init__(folder, token_type)
        self.dev = list(read_bitext(str(folder / _DEV)))
        self.edited = {key: TokenPairs(folder / name, token_type) for key, name in _EDITED.items()}


def prepare_corpus(
    config: ConfigDict, folder: Path, edit: Edit | None, encoders: Encoders | None
) -> None:
    """Fills `folder` in two passes over the bitext, holding only a sample of it in memory.

    With no `encoders`, it learns a vocabulary.
    """
    data = config.data
    name = data.train or data.tfds
    read_train, dev_pairs = _open(config)
    dev = list(itertools.islice(dev_pairs, data.dev_pairs))
    if data.dev and not dev:
        raise PivotcompError(f"{data.dev}: no sentence pairs")
    sample = _sample(read_train(), data.vocabulary_sample, config.seed)
    if len(sample) < 2:
        raise PivotcompError(f"{name}: {len(sample)} sentence pairs are too few to train on")
    vocabulary = None
    if not encoders:
        vocabulary = (
            _inherited_vocabulary(config) if config.start_from else _learn(sample, data, name)
        )
        (folder / _VOCABULARY).write_bytes(vocabulary.proto)
        encoders = vocabulary.encode, vocabulary.encode

    longest, token_type, dropped = max(data.buckets), _token_type(vocabulary), 0

    def encoded(pairs: Iterable[Pair], order: int = 1) -> Iterator[list[list[int]]]:
        nonlocal dropped
        for pair in pairs:
            sides = [encode(text) for encode, text in zip(encoders[::order], pair, strict=True)]
            if max(map(len, sides)) <= longest:
                yield sides
            else:
                dropped += 1

    held_out = [] if dev else sample[: min(data.dev_pairs, int(len(sample) * _HELD_OUT_SHARE) or 1)]
    apart = set(held_out)
    training = (pair for pair in _counted(read_train(), "encoding") if pair not in apart)
    kept = write_token_pairs(folder, encoded(training), token_type)
    too_long, dev = dropped, [pair for pair in dev or held_out if any(encoded([pair]))]
    if not kept or not dev:
        raise PivotcompError(
            f"{name}: no {'dev' if kept else 'training'} pair is within {longest} pieces; "
            "raise --config.data.buckets"
        )
    with atomic_write(folder / _DEV) as stream:
        stream.writelines(f"{first}\t{second}\n" for first, second in dev)
    logger.info(
        f"{kept:,} training pairs ({too_long:,} left out as longer than {longest} pieces), "
        f"{len(dev):,} dev pairs"
        + (f", {vocabulary.size:,} pieces in the vocabulary" if vocabulary else "")
    )

    for backward, order, lang in ((False, 1, config.pivot), (True, -1, config.lang)):
        one_way = config.checkpoint and backward != (config.direction == "backward")
        if edit and config.shorten and config.model.length_input != "none" and not one_way:
            pairs = (pair[::order] for pair in sample if pair not in apart and any(encoded([pair])))
            edited = edited_pairs(pairs, lang, edit, config.seed)
            edited = _counted(itertools.islice(edited, data.edited_pairs), f"editing {lang}")
            count = write_token_pairs(
                folder / _EDITED[backward], encoded(edited, order), token_type
            )
            logger.info(f"{count:,} targets in {lang} were edited down")


def _counted(pairs: Iterable[Pair], label: str) -> Iterator[Pair]:
    yield from tqdm(pairs, label, unit=" pairs", disable=None, leave=False)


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
    for count, pair in enumerate(_counted(pairs, "reading")):
        if count < size:
            sample.append(pair)
        elif (slot := generator.randrange(count + 1)) < size:
            sample[slot] = pair
    generator.shuffle(sample)
    return sample


def _token_type(vocabulary: Vocabulary | None) -> np.dtype:
    return np.min_scalar_type(vocabulary.size - 1) if vocabulary else np.dtype(np.int32)
