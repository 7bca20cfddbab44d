import asyncio

from workings.web.batching import SLICE_TEXTS, Batcher, slices


def problem(count, extra=""):
    return f"Ann has {count} apples and {extra}eats 1. How many are left?"


async def hold_first_batch(proposer, work):
    proposer.gate.clear()
    task = asyncio.create_task(work)
    assert await asyncio.to_thread(proposer.entered.wait, 30)
    return task


def test_slices_are_bounded_in_texts_and_in_characters():
    assert [len(part) for part in slices(["short"] * 38)] == [16, 16, 6]
    assert [len(part) for part in slices(["x" * 2000] * 5)] == [2, 2, 1]


def test_waiting_problems_form_one_batch_and_keep_their_own_results(solver, proposer):
    async def run():
        batcher = Batcher(solver)
        first = await hold_first_batch(proposer, batcher.solve(problem(2), False))
        others = [asyncio.create_task(batcher.solve(problem(n, "maybe "), guess=n == 4)) for n in (3, 4, 5)]
        await asyncio.sleep(0)
        proposer.gate.set()
        return await asyncio.gather(first, *others)

    solutions = asyncio.run(run())
    assert [len(batch) for batch in proposer.batches] == [1, 3]
    assert [solution.status for solution in solutions] == ["solved", "refused", "guess", "refused"]
    assert solutions[2].answers[0].value == 3


def test_a_problem_waits_for_one_slice_however_many_long_jobs_there_are(solver, proposer):
    texts = [problem(n) for n in range(2, 2 + 2 * SLICE_TEXTS)]

    async def run():
        batcher = Batcher(solver)
        first = await hold_first_batch(proposer, batcher.solve_many(texts, False))
        rest = asyncio.gather(batcher.solve_many(texts, False), batcher.solve(problem(999), False))
        await asyncio.sleep(0)
        proposer.gate.set()
        await rest
        return await first

    assert [solution.answers[0].value for solution in asyncio.run(run())] == list(range(1, 33))
    assert [len(batch) for batch in proposer.batches] == [16, 1, 16, 16, 16]


def test_cancelled_work_is_dropped(solver, proposer):
    async def run():
        batcher = Batcher(solver)
        job = await hold_first_batch(proposer, batcher.solve_many([problem(5)] * 200, False))
        single = asyncio.create_task(batcher.solve(problem(6), False))
        await asyncio.sleep(0)
        job.cancel()
        single.cancel()
        proposer.gate.set()
        return await batcher.solve(problem(7), False)

    assert asyncio.run(run()).answers[0].value == 6
    assert proposer.batches[1:] == [[problem(7)]]


def test_a_text_that_trips_the_solver_fails_alone(solver):
    async def run():
        batcher = Batcher(solver)
        texts = [problem(3), problem(4, "crash "), problem(5)]
        return await asyncio.gather(*(batcher.solve(text, False) for text in texts), return_exceptions=True)

    before, failed, after = asyncio.run(run())
    assert (before.answers[0].value, type(failed), after.answers[0].value) == (2, RuntimeError, 4)
