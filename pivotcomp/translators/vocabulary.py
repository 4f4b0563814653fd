"""Text to token ids and back, and what each token costs in each unit of length."""

import functools
import io
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import sentencepiece

from pivotcomp.text import tidy

PAD, UNKNOWN, END = 0, 1, 2
"""The ids in the vocabularies that we train."""

_LATER_BYTES = bytes(range(0x80, 0xC0))


class Vocabulary:
    """A SentencePiece model, as one side of a network sees it.

    Args:
        proto: the serialised SentencePiece model.
        size: the rows of the network's table, if it has more than there are pieces.
        ids: each piece's id, where the network does not use SentencePiece's own numbering.
    """

    def __init__(
        self, proto: bytes, size: int | None = None, ids: Mapping[str, int] | None = None
    ) -> None:
        self.proto = proto
        self._processor = sentencepiece.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(proto)
        own = self._processor.id_to_piece(list(range(len(self._processor))))
        self.pieces = ids or {piece: index for index, piece in enumerate(own)}
        self.size = size or len(self.pieces)
        self.end = self.pieces["</s>"]
        self.unknown = self.pieces["<unk>"]
        self._costs: dict[str, np.ndarray] = {}

    def encode(self, text: str) -> list[int]:
        """The ids of the text, and then the end token."""
        return [*self.look_up(self._processor.encode(text, out_type=str)), self.end]

    def look_up(self, pieces: Iterable[str]) -> list[int]:
        """The id of each piece."""
        return [self.pieces.get(piece, self.unknown) for piece in pieces]

    def decode(self, ids: Iterable[int]) -> str:
        """The tidied text of the ids. A broken run of byte pieces gives U+FFFD."""
        return tidy(b"".join(self.surfaces[index] for index in ids).decode(errors="replace"))

    @functools.cached_property
    def surfaces(self) -> Sequence[bytes]:
        """What each id writes, in UTF-8. Control tokens, which are in <...>, write nothing."""
        surfaces = [b""] * self.size
        for piece, index in self.pieces.items():
            if piece.startswith("<") and self._processor.is_byte(
                self._processor.piece_to_id(piece)
            ):
                byte = int(piece[1:-1], 16)
                surfaces[index] = bytes([byte]) if byte >= ord(" ") else b""
            elif len(piece) < 3 or piece[0] + piece[-1] not in ("<>", "><"):
                surfaces[index] = piece.replace("▁", " ").encode()
        return surfaces

    @functools.cached_property
    def wordy(self) -> np.ndarray:
        """Whether each id writes more than blanks, punctuation or one lone letter."""
        return np.array([_is_wordy(surface.decode(errors="replace")) for surface in self.surfaces])

    def costs(self, unit: str) -> np.ndarray:
        """[2, size]: what each token adds to a text's length when it comes first, and later.

        The sum over a text's tokens is never below its true length, and equals it unless the
        tokens write stray blanks.
        """
        if unit not in self._costs:
            later = [_cost(surface, unit) for surface in self.surfaces]
            if unit in ("pieces", "words"):
                first = [int(bool(surface)) for surface in self.surfaces]
            else:
                first = [_cost(surface.lstrip(), unit) for surface in self.surfaces]
            self._costs[unit] = np.array([first, later], np.int32)
        return self._costs[unit]


def _is_wordy(text: str) -> bool:
    """A digit, a character of a script without case, or a part of a character, counts in full."""
    if len(word := text.lstrip()) > 1 and word.isalnum():  # Most pieces, and quickly.
        return True
    signs = [character for character in text if character.isalnum() or character == "\ufffd"]
    return len(signs) > 1 or any(sign.lower() == sign.upper() for sign in signs)


def _cost(surface: bytes, unit: str) -> int:
    if unit == "pieces":
        return int(bool(surface))
    if unit == "words":
        return surface.count(b" ")
    if unit == "bytes":
        return len(surface)
    return len(surface.translate(None, _LATER_BYTES))  # each character has one leading byte


def train_vocabulary(sentences: Iterable[str], size: int) -> Vocabulary:
    """A BPE vocabulary of at most `size` pieces that can spell any text."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=0.99999,
        # These three make it lossless; the defaults fold characters and drop unknown ones.
        normalization_rule_name="identity",
        byte_fallback=True,
        remove_extra_whitespaces=False,
        pad_id=PAD,
        unk_id=UNKNOWN,
        eos_id=END,
        bos_id=-1,
        minloglevel=2,
    )
    return Vocabulary(model.getvalue())
