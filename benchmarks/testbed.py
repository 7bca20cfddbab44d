"""Training and decoding rates of the testbed's solvers at published size, beside the peer's in the same run.

python benchmarks/testbed.py [SOLVER ...] [--data NAME] [--peer COMMAND]

COMMAND is given a model's name, and ends by printing JSON with train_per_s and decode_per_s.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from workings.data.registry import load
from workings.data.scoring import predict
from workings.study.job import RUN_FOLDER, run_job
from workings.training.run_folder import RunFolder

PEERS = {"gts": "GTS", "sau": "SAUSolver", "graph2tree-zhang": "GTS", "dns": "DNS", "mathen-lstm": "MathEN"}
EPOCHS = 2  # the second is timed; after it, a decoder ends its trees as a trained one does


def ours(solver: str, data: str, n_rows: int) -> dict[str, float]:
    parts = load(data)
    parts = {"train": parts["train"][:n_rows], "valid": parts["valid"][:64], "test": parts["test"][:200]}
    with tempfile.TemporaryDirectory() as folder:
        result = run_job(Path(folder), {"solver": solver, "epochs": EPOCHS, "validate_every": EPOCHS}, parts, {})
        if "error" in result:
            raise SystemExit(f"{solver}: {result['error']}")
        proposer = RunFolder(Path(folder, RUN_FOLDER)).network().proposer()
    predict(proposer, parts["valid"][:8])
    start = time.perf_counter()
    predict(proposer, parts["test"])
    rates = {
        "train_per_s": result["metrics"][-1]["train_per_s"],
        "decode_per_s": len(parts["test"]) / (time.perf_counter() - start),
    }
    return rates | {"megabytes": result["peak_megabytes"]}


def theirs(command: list[str]) -> dict[str, float]:
    peak = 0
    with tempfile.TemporaryFile("w+") as printed:
        process = psutil.Popen(command, stdout=printed, stderr=subprocess.STDOUT)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        printed.seek(0)
        last = printed.read().strip().rpartition("\n")[2]
    if process.returncode:
        raise SystemExit(f"The peer failed: {last}")
    return json.loads(last) | {"megabytes": peak / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("solvers", nargs="*", default=list(PEERS))
    parser.add_argument("--data", default="mawps-s")
    parser.add_argument("--rows", type=int, default=1600)
    parser.add_argument("--peer")
    options = parser.parse_args()
    peers: dict[str, dict[str, float]] = {}
    print("| Solver | Trains a second | Decodes a second | Peak MB |\n|---|---|---|---|")
    for solver in options.solvers:
        name, own = PEERS.get(solver, ""), ours(solver, options.data, options.rows)
        if options.peer and name and name not in peers:
            peers[name] = theirs([*shlex.split(options.peer), name])
        peer = peers.get(name, {})
        cells = (
            f"{rate:.0f}" + (f" ({rate / peer[key]:.1f} × {peer[key]:.0f})" if key in peer else "")
            for key, rate in own.items()
        )
        print(f"| {solver} |", *(f"{cell} |" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
