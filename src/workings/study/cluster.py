"""Hands jobs to Dask: a local cluster, or an existing scheduler."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from distributed import Client, KilledWorker, LocalCluster, get_worker

from workings.data.rows import Parts
from workings.errors import InputError
from workings.parallel import usable_cores
from workings.study.job import run_job

_NO_PUBLIC_PORT = "127.0.0.1:0"  # Dask always serves a health page, by default on every interface


def _on_a_worker(
    key: str, settings: dict[str, Any], parts: Parts, local: tuple[str, int, int] | None
) -> dict[str, Any]:
    """`local` is the folder, the threads for a run and the number of GPUs, where the workers are on this machine."""
    worker = get_worker()
    if not local:
        return run_job(Path(worker.local_directory, key), settings, parts, {})
    folder, n_threads, n_gpus = local
    environment = {"OMP_NUM_THREADS": str(n_threads), "MKL_NUM_THREADS": str(n_threads)}
    environment["GOMP_SPINCOUNT"] = "20000"  # threads that spin for longer make a busy machine many times slower
    return run_job(
        Path(folder, key), settings, parts, environment | (_own_gpu(int(worker.name) % n_gpus) if n_gpus else {})
    )


def _own_gpu(place: int) -> dict[str, str]:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return {"CUDA_VISIBLE_DEVICES": visible.split(",")[place] if visible else str(place)}


class Cluster:
    def __init__(self, client: Client, local: tuple[str, int, int] | None) -> None:
        self.client, self.local = client, local

    def run(self, key: str, settings: dict[str, Any], parts: Parts) -> dict[str, Any]:
        """The rows travel with the job, so workers need not share a disk. If its worker is lost, Dask moves the job."""
        try:
            workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
            resources = {"GPU": 1} if any("GPU" in worker["resources"] for worker in workers) else None
            return self.client.submit(
                _on_a_worker, key, settings, parts, self.local, key=f"run-{key}", resources=resources
            ).result()
        except KilledWorker:
            return {"error": "Several workers died while running it."}
        except Exception as error:  # a full disk, a worker without this package, a lost scheduler
            return {"error": f"The cluster could not run it: {type(error).__name__}: {error}"}


@contextmanager
def connect(scheduler: str | None, n_workers: int | None, runs: Path) -> Iterator[Cluster]:
    """By default there is one worker for each GPU, or else for every two cores."""
    with ExitStack() as stack:
        if scheduler:
            try:
                client = stack.enter_context(Client(scheduler, timeout=15))
                client.wait_for_workers(1, timeout=120)
            except (OSError, ValueError) as error:
                raise InputError(f"No Dask scheduler with a worker answers at {scheduler}: {error}") from None
            yield Cluster(client, None)
            return
        n_gpus = torch.cuda.device_count()
        n_workers = n_workers or n_gpus or max(1, usable_cores() // 2)
        # A worker only waits for its job's process, so threads will do.
        cluster = LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            processes=False,
            dashboard_address=_NO_PUBLIC_PORT,
            worker_dashboard_address=_NO_PUBLIC_PORT,
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.ERROR,
        )
        client = stack.enter_context(Client(stack.enter_context(cluster)))
        yield Cluster(client, (str(runs.resolve()), max(1, usable_cores() // n_workers), n_gpus))
