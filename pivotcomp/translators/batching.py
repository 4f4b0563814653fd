"""Packing requests into the few array shapes that the search is compiled for."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from jax.sharding import Mesh

from pivotcomp.search.beam import Problem
from pivotcomp.search.limits import UNLIMITED, Limits
from pivotcomp.search.mixture import Sources
from pivotcomp.search.steering import Guide

MAX_TOKENS = 512
"""The longest source or output that the search takes."""

_SHORTEST_BUCKET = 32
_TILE_ROWS = 8  # An accelerator works on this many rows at once, so fewer only compile more.
_CPU_WORKING_BYTES = 640 << 20


class GuideRow(NamedTuple):
    """One sentence's share of `Guide`."""

    tokens: Sequence[int]
    anchors: Sequence[bool]
    passed: Sequence[int]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Request:
    """One sentence to search for. The fields are those of `Sources`, `Limits` and `Guide`."""

    sources: Sequence[Sequence[int]]
    weights: Sequence[float] = (1.0,)
    length: int = 0
    max_tokens: int
    budget: int = UNLIMITED
    end_floor: float = -np.inf
    closing_floor: float = -np.inf
    hasty: bool = False
    guide: GuideRow | None = None

    @property
    def width(self) -> int:
        return max(map(len, self.sources))


class Shape(NamedTuple):
    """The sizes that one compilation of the search serves."""

    rows: int
    pivots: int
    width: int
    steps: int


@functools.cache
def local_mesh() -> Mesh:
    """This host's devices in a row."""
    return Mesh(np.array(jax.local_devices()), ("data",))


def plan(
    requests: Sequence[Request], batch_size: int, row_bytes: Callable[[Shape], int], mesh: Mesh
) -> Iterator[tuple[list[int], Shape]]:
    """Groups requests of like length, longest first, into batches that fit in memory."""
    statistics = mesh.devices.flat[0].memory_stats()
    working_bytes = statistics["bytes_limit"] // 4 if statistics else _CPU_WORKING_BYTES
    pivots = max((len(request.sources) for request in requests), default=1)

    def shape_of(request: Request) -> Shape:
        return Shape(1, pivots, _bucket(request.width), _bucket(request.max_tokens))

    order = sorted(range(len(requests)), key=lambda index: -requests[index].width)
    start = 0
    while start < len(order):
        window = [shape_of(requests[index]) for index in order[start : start + batch_size]]
        largest = Shape(*map(max, zip(*window, strict=True)))
        room = 1 << max(working_bytes // row_bytes(largest), 1).bit_length() - 1
        count = min(len(window), room * mesh.size)
        per_device = min(_power_of_two(-(-count // mesh.size)), -(-batch_size // mesh.size))
        if statistics:
            per_device = min(-(-per_device // _TILE_ROWS) * _TILE_ROWS, room)
        shape = Shape(*map(max, zip(*window[:count], strict=True)))
        yield order[start : start + count], shape._replace(rows=per_device * mesh.size)
        start += count


def _power_of_two(count: int) -> int:
    return 1 << (count - 1).bit_length()


def _bucket(length: int) -> int:
    return max(_power_of_two(length), _SHORTEST_BUCKET)


def collate(requests: Sequence[Request], shape: Shape) -> Problem:
    """Pads requests to a shape. Spare rows may write nothing, so they end at once."""

    def column(field: str, dtype: type) -> jax.Array:
        values: np.ndarray = np.array([getattr(request, field) for request in requests], dtype)
        return jax.device_put(np.pad(values, (0, shape.rows - len(requests))))

    guides = [request.guide for request in requests if request.guide]
    return Problem(
        collate_sources(requests, shape),
        Limits(
            column("budget", np.int32),
            column("max_tokens", np.int32),
            column("end_floor", np.float32),
            column("closing_floor", np.float32),
            column("hasty", bool) if any(request.hasty for request in requests) else None,
        ),
        _collate_guides(guides, shape) if guides else None,
    )


def collate_sources(requests: Sequence[Request], shape: Shape) -> Sources:
    """The requests' sources alone."""
    tokens = np.zeros((shape.rows, shape.pivots, shape.width), np.int32)
    mask = np.zeros(tokens.shape, bool)
    weights = np.zeros((shape.rows, shape.pivots), np.float32)
    lengths = np.zeros(shape.rows, np.int32)
    for row, request in enumerate(requests):
        weights[row, : len(request.weights)], lengths[row] = request.weights, request.length
        for pivot, source in enumerate(request.sources):
            tokens[row, pivot, : len(source)] = source
            mask[row, pivot, : len(source)] = True
    return Sources._make(jax.device_put((tokens, mask, weights, lengths)))


def _collate_guides(guides: Sequence[GuideRow], shape: Shape) -> Guide:
    tokens = np.full((shape.rows, shape.steps), -1, np.int32)
    anchors = np.zeros(tokens.shape, bool)
    passed = np.zeros((shape.rows, shape.steps + 1), np.int32)
    for row, guide in enumerate(guides):
        tokens[row, : len(guide.tokens)] = guide.tokens
        anchors[row, : len(guide.anchors)] = guide.anchors
        passed[row] = guide.passed[-1]
        passed[row, : len(guide.passed)] = guide.passed
    return Guide(*jax.device_put((tokens, anchors, passed)))
