"""Spreads a long job of pure Python over the cores."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")

_CHUNK = 2000
_job: Callable[[int], list] | None = None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(start: int) -> list:
    assert _job is not None
    return _job(start)


def parallel_map(function: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    """Forked workers inherit the function and the items, so only results travel. Only Linux forks safely."""
    global _job
    if sys.platform != "linux" or len(items) <= _CHUNK or usable_cores() == 1:
        return [function(item) for item in items]

    def job(start: int) -> list[Made]:
        return [function(item) for item in items[start : start + _CHUNK]]

    _job = job
    try:
        with multiprocessing.get_context("fork").Pool(usable_cores()) as pool:
            return [made for chunk in pool.imap(_run, range(0, len(items), _CHUNK)) for made in chunk]
    finally:
        _job = None
