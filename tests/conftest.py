import gc
import os
import socket
import subprocess
import sys
import tempfile

import jax
import pytest

from pivotcomp.cli import main

# Two devices, so that every search and training step in this process runs sharded.
jax.config.update("jax_num_cpu_devices", 2)
jax.config.update("jax_default_matmul_precision", "highest")

# Tracing makes millions of objects, so collect as seldom as the commands do.
gc.set_threshold(200_000)

_CACHE = tempfile.TemporaryDirectory(prefix="pivotcomp-tests-")
os.environ["JAX_COMPILATION_CACHE_DIR"] = _CACHE.name
jax.config.update("jax_compilation_cache_dir", _CACHE.name)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a trained model or compiled programs go to one worker."""
    for item in items:
        trains = "toy_workdir" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("smoke" if trains else item.path.stem))
    items.sort(key=lambda item: "toy_workdir" not in item.fixturenames)  # The longest starts first.


def pytest_unconfigure():
    _CACHE.cleanup()


@pytest.fixture(scope="session")
def smoke_command():
    changes = {"pack.dtype": "float32", "dropout": 0.05, "log_every": 25, "evaluate_every": 100}
    changes |= {"max_steps": 200, "decay_steps": 200}
    options = [f"--config.{name}={value}" for name, value in changes.items()]
    return [sys.executable, "-m", "pivotcomp.train", "--config=configs/en_fr.py:smoke", *options]


@pytest.fixture(scope="session")
def toy_workdir(smoke_command, tmp_path_factory):
    """A finished run of the smoke config, started outside the checkout with no --workdir."""
    folder = tmp_path_factory.mktemp("smoke")
    subprocess.run(smoke_command, cwd=folder, check=True)
    return folder / "runs" / "en_fr-smoke"


@pytest.fixture
def command(capsys):
    """Runs a command line in this process; gives its status, output and lines of standard error."""

    def run(*argv, entry=main):
        status = entry([str(argument) for argument in argv])
        captured = capsys.readouterr()
        return status, captured.out, captured.err.splitlines()

    return run


@pytest.fixture
def hosts():
    """Starts a command as several processes of two CPU devices each, joined on loopback."""
    started = []

    def start(command, count):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            joining = [f"--coordinator=127.0.0.1:{probe.getsockname()[1]}", f"--hosts={count}"]
        options = {"env": os.environ | {"JAX_NUM_CPU_DEVICES": "2"}, "stderr": subprocess.PIPE}
        started.extend(
            subprocess.Popen([*command, *joining, f"--host-id={index}"], text=True, **options)
            for index in range(count)
        )
        return started[-count:]

    yield start
    for process in started:
        with process:
            process.kill()
