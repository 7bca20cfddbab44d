"""Shares one solver among all requests: gathers single problems into batches, and feeds long jobs in slices."""

import asyncio
from collections.abc import Iterable, Iterator

from anyio import to_thread

from workings.solving.solution import Solution
from workings.solving.solver import Solver

# A slice is the longest that a single problem waits behind a long job.
SLICE_TEXTS = 16
SLICE_CHARACTERS = 3000


def slices(texts: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    for text in texts:
        part.append(text)
        if len(part) == SLICE_TEXTS or sum(map(len, part)) >= SLICE_CHARACTERS:
            yield part
            part = []
    if part:
        yield part


class Batcher:
    """One batch runs at a time, on every core. Whatever arrives meanwhile forms the next, so nothing waits for a timer.

    Cancelling a call drops those of its texts that have not been started.
    """

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._waiting: list[tuple[str, asyncio.Future[Solution | Exception]]] = []
        self._worker: asyncio.Task[None] | None = None
        self._slice_turn = asyncio.Lock()

    async def solve(self, text: str, guess: bool) -> Solution:
        return (await self._join_next_batch([text], guess))[0]

    async def solve_many(self, texts: Iterable[str], guess: bool) -> list[Solution]:
        solutions = []
        for part in slices(texts):
            async with self._slice_turn:
                solutions += await self._join_next_batch(part, guess)
        return solutions

    async def _join_next_batch(self, texts: list[str], guess: bool) -> list[Solution]:
        futures = [asyncio.get_running_loop().create_future() for _ in texts]
        self._waiting += zip(texts, futures, strict=True)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        solutions = []
        for result in await asyncio.gather(*futures):
            if isinstance(result, Exception):
                raise result
            solutions.append(result if guess else result.without_guess())
        return solutions

    async def _work(self) -> None:
        while self._waiting:
            batch = [(text, future) for text, future in self._waiting if not future.cancelled()]
            self._waiting = []
            results = await to_thread.run_sync(self._attempt, [text for text, _ in batch])
            for (_, future), result in zip(batch, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)

    def _attempt(self, texts: list[str]) -> list[Solution | Exception]:
        try:
            return list(self.solver.solve_each(texts, guess=True))
        except Exception as error:
            # One text that trips the solver must not fail the strangers in its batch.
            return [error] if len(texts) == 1 else [self._attempt([text])[0] for text in texts]
