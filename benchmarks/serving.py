"""Times `workings serve` beside the library, in one run. docs/web.md has the method.

python benchmarks/serving.py [--problems N] [--upload-rows N] [--rounds N] [--clients N] [--model DIR]
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from random import Random

import httpx

import workings
from workings.data.generate import generate_story
from workings.files import json_line
from workings.solving.stored import SHIPPED


@contextmanager
def serving(model: str) -> Iterator[str]:
    command = [sys.executable, "-m", "workings", "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            line = server.stdout.readline() or sys.exit("The server did not start.")
            address = line.split()[2].removeprefix("http://")
            httpx.get(f"http://{address}/health", timeout=60, trust_env=False).raise_for_status()
            yield address
        finally:
            server.terminate()


def ask(connection: HTTPConnection, text: str) -> tuple[float, dict | None]:
    """Seconds, and the reply or None. http.client is light, which matters as clients and server share the cores."""
    start = time.perf_counter()
    try:
        connection.request("POST", "/api/solve", json.dumps({"text": text}), {"Content-Type": "application/json"})
        response = connection.getresponse()
        body = response.read()
        reply = json.loads(body) if response.status == 200 else None
    except (OSError, HTTPException):
        connection.close()
        reply = None
    return time.perf_counter() - start, reply


def latencies(seconds: list[float]) -> str:
    return f"median {1000 * statistics.median(seconds):.0f} ms, slowest {1000 * max(seconds):.0f} ms of {len(seconds)}"


def many_clients(address: str, solver: workings.Solver, texts: list[str], n_clients: int) -> float:
    start = time.perf_counter()
    expected = workings.solve_many(texts, model=solver)
    library_rate = len(texts) / (time.perf_counter() - start)
    remaining = iter(expected)

    def client(_: int) -> list[tuple[float, bool]]:
        with closing(HTTPConnection(address, timeout=60)) as connection:
            asked = [(solution, *ask(connection, solution.text)) for solution in remaining]
        return [
            (seconds, reply is not None and reply["answers"] == solution.to_dict()["answers"])
            for solution, seconds, reply in asked
        ]

    start = time.perf_counter()
    with ThreadPoolExecutor(n_clients) as clients:
        results = [result for results in clients.map(client, range(n_clients)) for result in results]
    rate = len(texts) / (time.perf_counter() - start)
    print(
        f"library {library_rate:.0f} a second; {n_clients} clients {rate:.0f} a second ({rate / library_rate:.0%}), "
        f"{sum(not same for _, same in results)} errors, {latencies([seconds for seconds, _ in results])}"
    )
    return rate / library_rate


def beside_an_upload(address: str, texts: list[str], n_rows: int) -> None:
    sheet = "".join(json_line({"text": text}) for text in islice(cycle(texts), n_rows)).encode()
    with closing(HTTPConnection(address, timeout=60)) as connection, ThreadPoolExecutor(1) as uploader:
        print(f"one client alone: {latencies([ask(connection, text)[0] for text in texts[:50]])}")
        url, files = f"http://{address}/api/worksheet", {"file": ("sheet.jsonl", sheet)}
        upload = uploader.submit(httpx.post, url, files=files, timeout=None, trust_env=False)
        results = []
        for text in cycle(texts):
            results.append(ask(connection, text))
            if upload.done():
                break
            time.sleep(0.1)
    elapsed = upload.result().raise_for_status().elapsed.total_seconds()
    print(
        f"one client during an upload of {n_rows} rows ({elapsed:.1f} s): "
        f"{sum(reply is None for _, reply in results)} errors, {latencies([seconds for seconds, _ in results])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=1500, help="in each round")
    parser.add_argument("--upload-rows", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--model", default=str(SHIPPED))
    options = parser.parse_args()

    random = Random(0)
    texts = [generate_story(random).text for _ in range(options.problems)]
    solver = workings.load(options.model)
    workings.solve_many(texts[:8], model=solver)
    with serving(options.model) as address:
        shares = [many_clients(address, solver, texts, options.clients) for _ in range(options.rounds)]
        print(f"median share of the library's rate: {statistics.median(shares):.0%}")
        beside_an_upload(address, texts, options.upload_rows)


if __name__ == "__main__":
    main()
