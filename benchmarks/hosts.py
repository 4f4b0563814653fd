"""The batch job as one process on one core, against two processes on a core each. Linux only.

    python benchmarks/hosts.py captions.en --model captions-en-fr --rate 0.75

Other options go to `python -m pivotcomp.decode`. Times are for the whole command, with the usual
compilation cache: a first run includes compiling, and a second does not.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pivotcomp.evaluation.tables import table


def run(file: str, hosts: int, options: list[str]) -> tuple[float, list[str]]:
    """The seconds that it took, and the texts."""
    with tempfile.TemporaryDirectory() as folder:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        job = [
            sys.executable,
            "-m",
            "pivotcomp.decode",
            f"--input={file}",
            f"--output={folder}/out",
        ]
        started, processes = time.perf_counter(), []
        for host, core in zip(range(hosts), sorted(os.sched_getaffinity(0)), strict=False):
            joining = [f"--coordinator={address}", f"--hosts={hosts}", f"--host-id={host}"]
            command = ["taskset", "-c", str(core), *job, *options, *joining * (hosts > 1)]
            processes.append(subprocess.Popen(command, stdout=sys.stderr))
        if sum(abs(process.wait()) for process in processes):
            sys.exit("the job failed")
        elapsed = time.perf_counter() - started
        shards = sorted(Path(folder, "out").glob("*.jsonl"))
        lines = (line for path in shards for line in path.read_text(encoding="utf-8").splitlines())
        return elapsed, [json.loads(line)["text"] for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file")
    args, options = parser.parse_known_args()
    (one, texts), (two, others) = (run(args.file, hosts, options) for hosts in (1, 2))
    same = sum(text == other for text, other in zip(texts, others, strict=True))
    row = [str(len(texts)), f"{one:.0f}", f"{two:.0f}", f"{one / two:.2f}", str(same)]
    print(table(["lines", "one host, s", "two hosts, s", "ratio", "same texts"], [row]))


if __name__ == "__main__":
    main()
