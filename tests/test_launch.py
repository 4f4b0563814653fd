"""The launch scripts, against stand-ins for gcloud and Slurm that run the job on this machine."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

LAUNCH = Path(__file__).parents[1] / "launch"
AWKWARD = ["--input=gs://b/a b/*.txt", '--keep=it\'s $(touch x) `y` "z"', "--keep=é\n;&"]
SLICE = {"TPU_NAME": "pod", "ZONE": "z", "PROJECT": "p", "BUCKET": "b"}
STAND_INS = {
    "gcloud": 'for a; do case "$a" in --command=*) exec bash -c "${a#*=}";; esac; done',
    "sbatch": 'for a; do case "$a" in --wrap=*) exec sh -c "${a#*=}";; esac; done',
    "srun": 'exec "$@"',
    "python": r"""printf '%s\0' "$@" >t; mv t got""",
}


@pytest.fixture
def shell(tmp_path):
    folder = tmp_path / "venv" / "bin"
    folder.mkdir(parents=True)
    for name, body in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)
    environment = (
        os.environ | SLICE | {"PATH": f"{folder}:{os.environ['PATH']}", "PYTHON": "python"}
    )

    def run(*command, **changes):
        options = {"cwd": tmp_path, "capture_output": True, "text": True}
        return subprocess.run(["bash", *command], env=environment | changes, **options)

    return run


@pytest.mark.skipif(not shutil.which("flock"), reason="the workers run Linux")
@pytest.mark.parametrize("script", ["tpu.sh", "slurm.sh"])
@pytest.mark.parametrize("dry", [False, True])
def test_options_reach_the_job_as_they_were_typed(shell, tmp_path, script, dry):
    if dry:
        printed = shell(LAUNCH / script, "--dry-run", "decode", *AWKWARD).stdout
        assert not (tmp_path / "got").exists()
    finished = shell("-c", printed) if dry else shell(LAUNCH / script, "decode", *AWKWARD)
    assert finished.returncode == 0, finished.stderr
    for _ in range(3000):
        if not (tmp_path / "got").exists():
            time.sleep(0.01)
    expected = ["-m", "pivotcomp.decode", "--distributed", *AWKWARD]
    assert (tmp_path / "got").read_text().split("\0")[:-1] == expected
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("action", "verb"),
    [
        ("create", "create"),
        ("install", "scp"),
        ("train", "ssh"),
        ("logs", "ssh"),
        ("delete", "delete"),
    ],
)
def test_a_dry_run_prints_each_action(shell, action, verb):
    printed = shell(LAUNCH / "tpu.sh", "--dry-run", action).stdout
    assert f"gcloud compute tpus tpu-vm {verb} " in printed and "--zone=z --project=p" in printed


def test_a_missing_setting_is_named(shell):
    finished = shell(LAUNCH / "tpu.sh", "create", ZONE="")
    assert finished.returncode == 2 and "set ZONE" in finished.stderr
