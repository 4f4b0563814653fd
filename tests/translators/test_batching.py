import numpy as np
import pytest

from pivotcomp.translators.batching import Request, local_mesh, plan


@pytest.mark.parametrize("batch_size", [1, 5, 32])
def test_every_request_is_in_one_batch_that_holds_it_and_fits_in_memory(batch_size):
    random = np.random.default_rng(0)
    requests = [
        Request(sources=[[1] * width] * pivots, max_tokens=int(tokens))
        for width, pivots, tokens in random.integers(1, [250, 4, 500], (200, 3))
    ]

    def row_bytes(shape):
        return shape.pivots * shape.steps << 17

    seen = []
    for indices, shape in plan(requests, batch_size, row_bytes, local_mesh()):
        seen += indices
        assert len(indices) <= min(batch_size, shape.rows) and shape.rows % 2 == 0
        assert shape.rows // 2 * row_bytes(shape) <= 1 << 30
        for request in (requests[index] for index in indices):
            assert request.width <= shape.width and request.max_tokens <= shape.steps
    assert sorted(seen) == list(range(200))
