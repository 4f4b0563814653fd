"""Pairs of token sequences on disk, to map into memory."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

_TOKENS, _OFFSETS = "tokens.bin", "offsets.bin"


class TokenPairs:
    """Item i is the two token arrays of pair i."""

    def __init__(self, folder: Path, token_type: np.dtype) -> None:
        self._tokens, self._offsets = np.zeros(0, token_type), np.zeros(1, np.int64)
        if (folder / _TOKENS).stat().st_size:  # An empty file cannot be mapped.
            self._tokens = np.memmap(folder / _TOKENS, token_type, mode="r")
            self._offsets = np.memmap(folder / _OFFSETS, np.int64, mode="r")

    def __len__(self) -> int:
        return len(self._offsets) // 2

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        start, middle, end = self._offsets[2 * index : 2 * index + 3]
        return self._tokens[start:middle], self._tokens[middle:end]


def write_token_pairs(
    folder: Path, pairs: Iterable[Sequence[Sequence[int]]], token_type: np.dtype
) -> int:
    """Returns how many pairs there were."""
    count = offset = 0
    folder.mkdir(exist_ok=True)
    with open(folder / _TOKENS, "wb") as tokens, open(folder / _OFFSETS, "wb") as offsets:
        offsets.write(np.int64(0).tobytes())
        for pair in pairs:
            count += 1
            for side in pair:
                offset += len(side)
                tokens.write(np.array(side, token_type).tobytes())
                offsets.write(np.int64(offset).tobytes())
    return count
