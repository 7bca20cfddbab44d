"""Times the shipped model beside the peer and beside the bare encoder, in one run. docs/speed.md has the method.

python benchmarks/speed.py [--peer COMMAND]
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import workings
from workings.data.registry import load
from workings.files import json_line
from workings.solving.stored import SHIPPED

COMMAND = [str(Path(sys.executable).with_name("workings")), "solve", "--guess"]
BARE_ENCODER = f"""
import numpy, onnxruntime
session = onnxruntime.InferenceSession({str(SHIPPED / "encoder.onnx")!r})
session.run(None, {{"pieces": numpy.ones((1, 30, 3), "int64"), "places": numpy.ones((1, 2), "int64")}})
"""
COLD_PROBLEMS = {
    "English": "Mia had 27 stickers. She kept 6 and shared the rest among 7 friends. How many did each friend get?",
    "Chinese": "一本书有一百二十页，小明看了它的三分之一，还剩多少页？",
}


def process(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{shlex.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def cold_start() -> None:
    commands = {"bare": [sys.executable, "-c", BARE_ENCODER]}
    commands |= {language: [*COMMAND, text] for language, text in COLD_PROBLEMS.items()}
    rounds = [{name: process(command) for name, command in commands.items()} for _ in range(9)]
    medians = {name: statistics.median(times[name][0] for times in rounds) for name in commands}
    print(f"bare encoder, cold: {medians['bare']:.2f} s")
    for language in COLD_PROBLEMS:
        ratio, peak = medians[language] / medians["bare"], max(times[language][1] for times in rounds)
        print(f"workings solve, cold, {language}: {medians[language]:.2f} s, {ratio:.1f} times that, {peak:.0f} MB")


def files(texts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for count in (500, 5000):
            path = Path(folder, "problems.jsonl")
            path.write_text("".join(json_line({"text": text}) for text in texts[:count]), "utf-8")
            elapsed, peak = process([*COMMAND, "--file", str(path), "--json"])
            print(f"workings solve --file, {count} rows: {count / elapsed:.0f} a second, {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a command that decodes MAWPS-s and ends by printing JSON with decode_per_s")
    peer = parser.parse_args().peer
    # First, while this process is small: a child's peak memory starts from its parent's.
    cold_start()
    files([row.text for row in load("ape210k")["train"]])

    rates = {}
    for name in ("mawps-s", "math23k", "gsm8k", "hmwp"):
        texts = [row.text for row in load(name)["test"]][:500]
        one = statistics.median(seconds(workings.solve, text) for text in texts[:100])
        rates[name] = len(texts) / statistics.median(seconds(workings.solve_many, texts) for _ in range(3))
        print(f"{name}: solve {1000 * one:.0f} ms, solve_many {rates[name]:.0f} a second")
    if peer:
        output = subprocess.run(shlex.split(peer), capture_output=True, text=True, check=True).stdout
        rate = json.loads(output.splitlines()[-1])["decode_per_s"]
        print(f"peer on mawps-s: {rate} a second; solve_many is {rates['mawps-s'] / rate:.1f} times that")


if __name__ == "__main__":
    main()
