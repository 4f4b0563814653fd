"""Shorten sentences to a chosen length by translating there and back.

    from pivotcomp import Budget, Compressor
    results = Compressor(lang="en").compress(sentences, Budget(rate=0.7))

The names in `__all__` are the public interface. The modules behind them may change.
"""

from typing import TYPE_CHECKING

from pivotcomp.compression.budget import Budget
from pivotcomp.compression.result import Result
from pivotcomp.errors import PivotcompError

if TYPE_CHECKING:
    from pivotcomp.compression.compressor import Compressor

__version__ = "0.1.0"
__all__ = ["Budget", "Compressor", "PivotcompError", "Result"]


def __getattr__(name: str) -> object:
    # Imported on first use, since it brings in JAX and `--help` should not wait for that.
    if name == "Compressor":
        from pivotcomp.compression.compressor import Compressor

        return Compressor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
