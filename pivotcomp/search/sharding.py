"""Splitting a batch over devices."""

from collections.abc import Callable
from typing import Any

import jax
from jax.sharding import Mesh, PartitionSpec


def over_batch(run: Callable[[Any, Any], Any], mesh: Mesh | None) -> Callable[[Any, Any], Any]:
    """Gives each device all of the first argument, and its share of the second.

    The devices do not wait for one another, so each stops as soon as its own share is done.
    """
    if mesh is None or mesh.size == 1:
        return run
    whole, split = PartitionSpec(), PartitionSpec(mesh.axis_names)
    return jax.shard_map(run, mesh=mesh, in_specs=(whole, split), out_specs=split, check_vma=False)
