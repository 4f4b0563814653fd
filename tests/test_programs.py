import jax
import numpy as np
import pytest

from pivotcomp import programs

TRACED = []


def scaled(factor, pair, *, shift):
    TRACED.append(factor)
    return factor * pair[0] + pair[1] + shift


@pytest.fixture
def as_a_new_process(tmp_path, monkeypatch):
    monkeypatch.setattr(jax, "device_count", lambda: 1)
    settings = jax.config.values | {"jax_compilation_cache_dir": str(tmp_path)}
    monkeypatch.setattr(type(jax.config), "values", settings)

    def run(factor=2, size=3, shift=1):
        programs._load.cache_clear()
        TRACED.clear()
        pair = np.ones(size, np.float32), np.float32(10)
        return programs.run_program(scaled, factor, pair, shift=shift).tolist(), len(TRACED)

    return run


def test_a_program_is_traced_once_and_again_for_any_change(as_a_new_process, monkeypatch):
    assert as_a_new_process() == ([13] * 3, 1)
    assert as_a_new_process() == ([13] * 3, 0)
    assert as_a_new_process(factor=3) == ([14] * 3, 1)
    assert as_a_new_process(size=2) == ([13] * 2, 1)
    assert as_a_new_process(shift=0) == ([12] * 3, 1)
    monkeypatch.setattr(programs, "_OWN_VERSION", "edited")
    assert as_a_new_process() == ([13] * 3, 1)


def test_a_damaged_file_is_written_again(as_a_new_process, tmp_path):
    as_a_new_process()
    (path,) = tmp_path.glob("traced-*")
    path.write_bytes(path.read_bytes()[:-9])
    assert as_a_new_process() == ([13] * 3, 1)
    assert as_a_new_process() == ([13] * 3, 0)
