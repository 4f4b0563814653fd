"""Quicker free translation, by the list of a language's common pieces that ships for a checkpoint.

Three quarters of T5's pieces belong to other languages than the one that it is writing.
"""

import dataclasses
import os
from pathlib import Path

import jax
import numpy as np

from pivotcomp.models.shortlist import ShortlistedTransformer
from pivotcomp.models.transformer import Transformer
from pivotcomp.search.limits import Alphabet
from pivotcomp.translators.batching import Request
from pivotcomp.translators.translator import Translator

SHIPPED = Path(__file__).parent / "shortlists"


def shortlist_file(checkpoint: str, target: str) -> Path:
    """Where the list for a hub name and an output language is, if there is one."""
    return SHIPPED / f"{checkpoint.lower().replace('/', '--')}.{target}.npy"


@dataclasses.dataclass(kw_only=True, eq=False)
class _Shortlisted(Translator):
    """It takes free requests only, as its search does not know the cost of a source's pieces."""

    shortlist: np.ndarray

    def _alphabet(self, unit: str, width: int = 0) -> Alphabet:
        end, *tables = super()._alphabet(unit, width)
        rows = (np.asarray(table)[..., self.shortlist] for table in tables)
        own = (np.concatenate([r, np.ones((*r.shape[:-1], width), r.dtype)], -1) for r in rows)
        return Alphabet(*jax.device_put((np.int32(self.shortlist.searchsorted(end)), *own)))

    def _pieces(self, request: Request, tokens: np.ndarray) -> np.ndarray:
        return np.concatenate([self.shortlist, *request.sources]).take(tokens, mode="clip")


def with_shortlist(plain: Translator, shortlist: np.ndarray) -> Translator:
    """The translator, held to those pieces (sorted, with the end token) and its source's."""
    assert isinstance(plain.network, Transformer) and plain.network.config.t5
    params, shortlist = plain.variables["params"], shortlist.astype(np.int32)
    listed = {name: np.asarray(array)[shortlist] for name, array in params["output"].items()}
    return _Shortlisted(
        name=plain.name,
        network=ShortlistedTransformer(
            plain.network.config, plain.network.dtype, size=len(shortlist)
        ),
        variables={"params": params | {"listed": listed}, "constants": {"shortlist": shortlist}},
        source=plain.source,
        target=plain.target,
        shortlist=shortlist,
    )


def shipped_shortlist(plain: Translator, target: str) -> Translator | None:
    """The translator with the list that ships for it. A folder of that name is another model."""
    path = shortlist_file(plain.name, target)
    if os.path.isdir(plain.name) or not os.path.isfile(path):
        return None
    return with_shortlist(plain, np.load(path))
