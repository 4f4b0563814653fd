import json
import signal
import subprocess
import time

import pytest


def losses(workdir):
    lines = (workdir / "en-fr" / "metrics.jsonl").read_text().splitlines()
    records = [json.loads(line) for line in lines]
    assert len({(r["step"], "loss" in r) for r in records}) == len(records), "one host logs"
    return {record["step"]: record["loss"] for record in records if "loss" in record}


def preempt(process, workdir, step):
    log = workdir / "en-fr" / "metrics.jsonl"
    while not (log.exists() and f'"step": {step},' in log.read_text()) and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)


def test_two_hosts_train_as_one_and_a_preempted_run_goes_on_with_fewer_devices(
    toy_workdir, smoke_command, hosts, tmp_path
):
    command = [*smoke_command, f"--workdir={tmp_path}", "--config.evaluate_every=25"]
    first, second = hosts(command, 2)
    preempt(second, tmp_path, 50)
    (_, said), (_, quiet) = first.communicate(), second.communicate()
    assert (first.returncode, second.returncode) == (143, 143), said + quiet
    assert "dev loss" in said and "dev loss" not in quiet
    stopped = max(losses(tmp_path))
    assert f"checkpoint at step {stopped};" in said

    later = stopped // 25 * 25 + 50
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as alone:
        preempt(alone, tmp_path, later)
        assert f"going on from step {stopped}" in alone.communicate()[1]
    assert alone.returncode == 143

    ours, expected = losses(tmp_path), losses(toy_workdir)
    for step in 25, 50:
        assert ours[step] == pytest.approx(expected[step], abs=2e-3)
    assert ours[later] == pytest.approx(expected[later], rel=0.1)  # Rounding grows with training.
