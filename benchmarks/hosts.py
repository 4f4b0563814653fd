"""The batch job as one process on one core, against two processes on a core each. Linux only.

    python benchmarks/hosts.py captions.en --model captions-en-fr --rate 0.75

Other options go to `python -m pivotcomp.decode`. Each run starts with an empty compilation cache,
as a new machine does. `steady` leaves that start out: it is over the later half of the shards.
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


def run(file: str, hosts: int, options: list[str]) -> tuple[float, float, list[str]]:
    """The lines a second, over the whole command and once it is steady, and the texts."""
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
        environment = os.environ | {"JAX_COMPILATION_CACHE_DIR": f"{folder}/compiled"}
        started, processes = time.perf_counter(), []
        for host, core in zip(range(hosts), sorted(os.sched_getaffinity(0)), strict=False):
            joining = [f"--coordinator={address}", f"--hosts={hosts}", f"--host-id={host}"]
            command = ["taskset", "-c", str(core), *job, *options, *joining * (hosts > 1)]
            processes.append(subprocess.Popen(command, env=environment, stdout=sys.stderr))
        if any([process.wait() for process in processes]):  # noqa: C419, to wait for all
            sys.exit("the job failed")
        elapsed = time.perf_counter() - started
        shards = sorted(Path(folder, "out").glob("*.jsonl"))
        lines = (line for path in shards for line in path.read_text(encoding="utf-8").splitlines())
        texts = [json.loads(line)["text"] for line in lines]
        later = sorted(path.stat().st_mtime for path in shards)[len(shards) // 2 - 1 :]
        steady = len(texts) / len(shards) * (len(later) - 1) / (later[-1] - later[0])
        return len(texts) / elapsed, steady, texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("file")
    args, options = parser.parse_known_args()
    (*one, texts), (*two, others) = (run(args.file, hosts, options) for hosts in (1, 2))
    rows = [
        [name, f"{alone:.1f}", f"{both:.1f}", f"{both / alone:.2f}"]
        for name, alone, both in zip(("whole command", "steady"), one, two, strict=True)
    ]
    print(table(["lines a second", "one host", "two hosts", "ratio"], rows))
    same = sum(text == other for text, other in zip(texts, others, strict=True))
    print(f"{same} of {len(texts)} texts are the same")


if __name__ == "__main__":
    main()
