"""Scores and times a language model beside the shipped model, on the same rows in one run, with no cache.

python benchmarks/llm.py --endpoint URL --llm-model NAME [--data NAME] [--rows N] [--max-tokens N] [--concurrency N]
"""

import argparse
import random
import sys
import time

from accuracy import is_right

import workings
from workings.data.registry import load
from workings.data.rows import Row
from workings.llm import Endpoint, Fallback, score_endpoint

WARM_UP = Row("", "Ann has 13 pens and buys 4 more. How many pens has she now?", "13 + 4", (17,))


def report(name: str, right: list[bool], answered: list[bool], rate: float) -> None:
    """In counts, since a slow model is run on few rows."""
    wrong = sum(given and not flag for flag, given in zip(right, answered, strict=True))
    print(f"| {name} | {sum(right)} of {len(right)} | {sum(answered)} | {wrong} | {rate:.3g} |", flush=True)


def solve(name: str, solver: workings.Solver, rows: list[Row]) -> list[workings.Solution]:
    start = time.perf_counter()
    solutions = workings.solve_many([row.text for row in rows], guess=True, model=solver)
    rate = len(rows) / (time.perf_counter() - start)
    report(name, list(map(is_right, solutions, rows)), [one.status == "solved" for one in solutions], rate)
    return solutions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--endpoint", required=True)
    parser.add_argument("--llm-model", required=True)
    parser.add_argument("--data", default="mawps-s", help="a dataset's name or path; its test part, if it has one")
    parser.add_argument("--rows", type=int, default=100, help="the size of a seeded random sample")
    parser.add_argument("--max-tokens", type=int, default=1024)
    parser.add_argument("--concurrency", type=int, default=4)
    given = parser.parse_args()
    endpoint = Endpoint(given.endpoint, given.llm_model, max_tokens=given.max_tokens, concurrency=given.concurrency)
    parts = load(given.data)
    rows = parts.get("test") or [row for part in parts.values() for row in part]
    rows = random.Random(0).sample(rows, min(given.rows, len(rows)))

    shipped = workings.load()
    workings.solve(WARM_UP.text, model=shipped)
    score_endpoint(endpoint, [WARM_UP], "program")

    print("| Solver | Right, guesses included | Answered | Wrong when answering | Problems a second |")
    print("|---|---|---|---|---|")
    solve("shipped", shipped, rows)
    reasons = []
    for prompt in ("plain", "program"):
        summary, lines = score_endpoint(endpoint, rows, prompt)
        right, answered = [line["answer_right"] for line in lines], [bool(line["answers"]) for line in lines]
        report(f"{endpoint.model}, {prompt}", right, answered, summary["decode_per_s"])
        reasons += [f"{prompt}: {line['reason']}" for line in lines if line["reason"]]
    helped = solve("shipped, with the fallback", Fallback(shipped, endpoint), rows)
    reasons += [
        "fallback: " + one.reason.rpartition(endpoint.origin)[2].strip()
        for one in helped
        if endpoint.origin in (one.reason or "")
    ]
    for reason in dict.fromkeys(reasons):
        print(f"{reasons.count(reason)} × {reason}")


if __name__ == "__main__":
    try:
        main()
    except workings.InputError as error:
        sys.exit(f"Error: {error}")
