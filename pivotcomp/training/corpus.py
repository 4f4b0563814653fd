"""The training data on disk: a vocabulary, token ids to map into memory, and the dev pairs."""

import dataclasses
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
from pivotcomp.training.checks import directions
from pivotcomp.training.edited import Edit, edited_pairs
from pivotcomp.training.folding import fold
from pivotcomp.training.tokens import TokenPairs, write_token_pairs
from pivotcomp.translators.packs import Pack
from pivotcomp.translators.vocabulary import Vocabulary, train_vocabulary

logger = logging.getLogger(__name__)

Encoders = tuple[Callable[[str], list[int]], Callable[[str], list[int]]]
"""What turns each column of a bitext into tokens."""

_VOCABULARY, _DEV = "vocabulary.model", "dev.tsv"
_EDITED = {False: "edited-forward", True: "edited-backward"}
_HELD_OUT_SHARE = 0.05
_SUMMARY = "document", "summary"  # as TFDS names the sides of a long-short pair


class Corpus(TokenPairs):
    """A prepared corpus. Each side of a pair has its end token.

    Attributes:
        vocabulary: None if the tokens are a published checkpoint's.
        edited: by whether the direction is backward, sources with targets that were edited down,
            if there are any.
    """

    def __init__(self, folder: Path) -> None:
        path = folder / _VOCABULARY
        self.vocabulary = Vocabulary(path.read_bytes()) if path.exists() else None
        token_type = _token_type(self.vocabulary)
        super().__init__(folder, token_type)
        self.dev = list(read_bitext(str(folder / _DEV)))
        self.edited = {
            backward: TokenPairs(folder / name, token_type)
            for backward, name in _EDITED.items()
            if (folder / name).exists()
        }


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

    longest, token_type = max(data.buckets), _token_type(vocabulary)
    encoder = _Encoder(encoders, longest)
    held_out = [] if dev else sample[: min(data.dev_pairs, int(len(sample) * _HELD_OUT_SHARE) or 1)]
    apart = set(held_out)
    training = (pair for pair in _counted(read_train(), "encoding") if pair not in apart)
    kept = write_token_pairs(folder, encoder.fitting(training), token_type)
    dev = list(filter(encoder.fits, dev or held_out))
    if not kept or not dev:
        raise PivotcompError(
            f"{name}: no {'dev' if kept else 'training'} pair is within {longest} pieces; "
            "raise --config.data.buckets"
        )
    with atomic_write(folder / _DEV) as stream:
        stream.writelines(f"{first}\t{second}\n" for first, second in dev)
    pieces = f", {vocabulary.size:,} pieces in the vocabulary" if vocabulary else ""
    logger.info(
        f"{kept:,} training pairs ({encoder.dropped:,} left out as longer than {longest} pieces), "
        f"{len(dev):,} dev pairs{pieces}"
    )
    if edit and config.shorten and (config.checkpoint or config.model.length_input != "none"):
        for backward in (direction == "backward" for direction in directions(config)):
            pairs = (pair for pair in sample if pair not in apart and encoder.fits(pair))
            edited = _edited(config, pairs, encoders, edit, backward)
            write_token_pairs(folder / _EDITED[backward], edited, token_type)


@dataclasses.dataclass
class _Encoder:
    encoders: Encoders
    longest: int
    dropped: int = 0

    def _encode(self, pair: Pair) -> list[list[int]]:
        return [encode(text) for encode, text in zip(self.encoders, pair, strict=True)]

    def fits(self, pair: Pair) -> bool:
        return max(map(len, self._encode(pair))) <= self.longest

    def fitting(self, pairs: Iterable[Pair]) -> Iterator[list[list[int]]]:
        for sides in map(self._encode, pairs):
            if max(map(len, sides)) <= self.longest:
                yield sides
            else:
                self.dropped += 1


def _edited(
    config: ConfigDict, pairs: Iterable[Pair], encoders: Encoders, edit: Edit, backward: bool
) -> Iterator[list[list[int]]]:
    """One direction's sources, with their targets edited down."""
    lang = config.lang if backward else config.pivot
    if backward:
        pairs, encoders = ((second, first) for first, second in pairs), (encoders[1], encoders[0])
    edited = itertools.islice(
        edited_pairs(pairs, lang, edit, config.seed), config.data.edited_pairs
    )
    return _Encoder(encoders, max(config.data.buckets)).fitting(_counted(edited, f"editing {lang}"))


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
    read_train, dev = _open_files(config)
    if config.supervised:
        return lambda: map(_folded, read_train()), map(_folded, dev)
    return read_train, dev


def _folded(pair: Pair) -> Pair:
    return fold(pair[0]), fold(pair[1])


def _open_files(config: ConfigDict) -> tuple[Callable[[], Iterator[Pair]], Iterable[Pair]]:
    data = config.data
    dev = list(read_bitext(data.dev, data.encoding)) if data.dev else []
    if data.train:
        return lambda: read_bitext(data.train, data.encoding), dev
    from pivotcomp.training.tfds_bitext import TfdsBitext  # slow to import

    bitext = TfdsBitext(data, _SUMMARY if config.supervised else (config.lang, config.pivot))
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
