"""A network with its weights and vocabularies, run through the search."""

import dataclasses
import functools
import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from tqdm import tqdm

from pivotcomp.errors import PivotcompError
from pivotcomp.programs import run_program
from pivotcomp.search import beam as beam_search
from pivotcomp.search.compaction import search_in_stages
from pivotcomp.search.limits import Alphabet
from pivotcomp.search.mixture import Model, Tree
from pivotcomp.text import tidy
from pivotcomp.translators import batching
from pivotcomp.translators.batching import MAX_TOKENS, Request, Shape
from pivotcomp.translators.vocabulary import Vocabulary

logger = logging.getLogger(__name__)
jax.export.register_namedtuple_serialization(
    beam_search.Hypotheses, serialized_name="pivotcomp.Hypotheses"
)

MAX_SOURCE_TOKENS = 250
"""The longest sentence that is translated. Its translation may be twice as long."""

_CPU_BATCHES_AT_ONCE = 2
_FEWEST_DECODERS = 32  # With fewer, a step waits for the weights to be read, and is no quicker.
_WORTH_COMPILING = 2e9  # Weights times decoders: a cheaper step does not repay another shape.


def float_type(precision: str) -> np.dtype:
    """What a network computes in, apart from any products in 8-bit integers."""
    return jnp.dtype("float32" if precision == "int8" else precision)


class Network(Model, Protocol):
    """A model that can say how much memory it needs, so that batches can be sized."""

    @property
    def token_bytes(self) -> int: ...


class Candidate(NamedTuple):
    """One output of the search."""

    text: str
    log_prob: float
    score: float  # log probability per token


@dataclasses.dataclass(kw_only=True, eq=False)
class Translator:
    """One network, ready to search.

    Attributes:
        name: what messages call it.
        length_unit: what its length input counts, or None if it has none.
    """

    name: str
    network: Network
    variables: Tree
    source: Vocabulary
    target: Vocabulary
    length_unit: str | None = None
    mesh: Mesh = dataclasses.field(default_factory=batching.local_mesh)

    def __post_init__(self) -> None:
        self.variables = jax.device_put(self.variables, NamedSharding(self.mesh, PartitionSpec()))
        self._weights = sum(array.size for array in jax.tree.leaves(self.variables))
        self.alphabet: Callable[..., Alphabet] = functools.cache(self._alphabet)

    def _alphabet(self, unit: str, width: int = 0) -> Alphabet:
        """What the search's tokens are, for sources of that width."""
        allowed = np.array([bool(surface) for surface in self.target.surfaces])
        arrays = np.int32(self.target.end), allowed, self.target.wordy, self.target.costs(unit)
        return Alphabet(*jax.device_put(arrays))

    def _pieces(self, request: Request, tokens: np.ndarray) -> np.ndarray:
        """The search's tokens, as ids of the target vocabulary."""
        return tokens

    def search(
        self, requests: Sequence[Request], *, beam: int, batch_size: int, unit: str = "chars"
    ) -> list[list[Candidate]]:
        """Up to `beam` distinct texts for each request, best first. Budgets count `unit`."""

        def row_bytes(shape: Shape) -> int:
            positions = beam * shape.steps + shape.width
            scores = 4 * beam * self.target.size * np.float32().itemsize
            return shape.pivots * (positions * self.network.token_bytes + scores)

        results: list[list[Candidate]] = [[] for _ in requests]
        batches = list(batching.plan(requests, batch_size, row_bytes, self.mesh))

        def search_batch(indices: list[int], shape: Shape) -> beam_search.Hypotheses:
            problem = batching.collate([requests[index] for index in indices], shape)
            alphabet, options = (
                self.alphabet(unit, shape.width),
                {"beam": beam, "steps": shape.steps},
            )
            if sizes := self._stages(shape, beam):
                return self.run(search_in_stages, alphabet, problem, sizes=sizes, **options)
            whole = functools.partial(run_program, beam_search.search)
            return self.run(whole, alphabet, problem, mesh=self.mesh, **options)

        for indices, found in self.each_batch(search_batch, batches):
            for index, tokens, *rest in zip(indices, *found, strict=False):
                results[index] = self._candidates(self._pieces(requests[index], tokens), *rest)
        return results

    def each_batch(
        self, work: Callable[[list[int], Shape], Any], batches: Sequence[tuple[list[int], Shape]]
    ) -> list[tuple[list[int], Any]]:
        """Each batch's indices and result, in order, under a progress bar.

        On a CPU two run at once, since many of a step's operations are too small to share out.
        """
        quiet = None if logger.isEnabledFor(logging.INFO) else True  # None: only on a terminal
        workers = _CPU_BATCHES_AT_ONCE if self._is_one_cpu else 1
        pool = ThreadPoolExecutor(workers)
        try:
            running = pool.map(lambda batch: (batch[0], work(*batch)), batches)
            return [
                *tqdm(running, self.name, len(batches), unit="batch", leave=False, disable=quiet)
            ]
        finally:
            pool.shutdown(cancel_futures=True)  # After an error or Ctrl-C, no other batch starts.

    @property
    def _is_one_cpu(self) -> bool:
        return self.mesh.size == 1 and self.mesh.devices.flat[0].platform == "cpu"

    def _stages(self, shape: Shape, beam: int) -> list[int]:
        """The sizes that a batch shrinks to as its sentences finish."""
        fewest = max(_FEWEST_DECODERS, _WORTH_COMPILING / self._weights / 2) / (shape.pivots * beam)
        halves = (1 << power for power in reversed(range((shape.rows - 1).bit_length())))
        return [rows for rows in halves if rows >= fewest and self._is_one_cpu]

    def run(self, program: Callable[..., Any], *arrays: Any, **options: Any) -> Any:
        """Runs a compiled program of the search with this network, and fetches its result."""
        try:
            # Accelerators would otherwise multiply float32 with fewer bits.
            with jax.default_matmul_precision("highest"):
                found = program(self.network, self.variables, *arrays, **options)
            return jax.device_get(found)
        except jax.errors.JaxRuntimeError as error:
            if "RESOURCE_EXHAUSTED" not in str(error):
                raise
            raise PivotcompError(
                f"{self.name}: out of memory; lower --batch-size, --pivots or --beam"
            ) from None

    def _candidates(
        self, tokens: np.ndarray, lengths: np.ndarray, log_probs: np.ndarray, scores: np.ndarray
    ) -> list[Candidate]:
        by_text: dict[str, Candidate] = {}
        for ids, length, log_prob, score in zip(tokens, lengths, log_probs, scores, strict=True):
            text = self.target.decode(ids[:length])
            if math.isfinite(score) and text and "\ufffd" not in text:
                by_text.setdefault(text, Candidate(text, float(log_prob), float(score)))
        return list(by_text.values())


@dataclasses.dataclass(frozen=True)
class Direction:
    """A translator, with the tokens that ask it for one pair of languages.

    Attributes:
        shortlisted: the same weights with fewer pieces to score. It writes the free translations,
            and stops as CTranslate2 does, when a sentence has as many as the beam is wide.
    """

    translator: Translator
    source: str
    target: str
    prompt: Sequence[int] = ()
    shortlisted: Translator | None = None

    def encode(self, text: str) -> list[int]:
        """The source tokens for a text."""
        return [*self.prompt, *self.translator.source.encode(tidy(text))]

    def takes(self, text: str) -> bool:
        """Whether the text is short enough to translate."""
        return len(self.encode(text)) <= MAX_SOURCE_TOKENS

    def request(self, text: str) -> Request:
        """Asks for a free translation."""
        tokens = self.encode(text)
        room = min(2 * (len(tokens) - len(self.prompt)) + 8, MAX_TOKENS)
        return Request(sources=[tokens], max_tokens=room)

    def search(self, texts: Sequence[str], *, beam: int, batch_size: int) -> list[list[Candidate]]:
        """Each text's free translations, best first."""
        requests = [self.request(text) for text in texts]
        if self.shortlisted:
            requests = [dataclasses.replace(request, hasty=True) for request in requests]
        return (self.shortlisted or self.translator).search(
            requests, beam=beam, batch_size=batch_size
        )

    def translate(self, texts: Sequence[str], *, beam: int, batch_size: int) -> list[str]:
        """The best free translation of each text; empty if no hypothesis came to an end."""
        found = self.search(texts, beam=beam, batch_size=batch_size)
        return [candidates[0].text if candidates else "" for candidates in found]
