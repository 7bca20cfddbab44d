"""Finds a dataset by name or path, and downloads a public one on first use."""

import os
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import pooch

from workings.data.readers import READERS, Records, records_in
from workings.data.rows import PARTS, Parts, read_rows
from workings.errors import InputError

DATASETS: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("datasets.toml").read_text("utf-8"))


def folder_of(name: str) -> Path:
    return Path(os.environ.get("WORKINGS_DATA") or pooch.os_cache("workings")) / DATASETS[name].get("folder", name)


def is_fetched(name: str) -> bool:
    return all((folder_of(name) / file["name"]).is_file() for file in DATASETS[name]["files"])


def _fetch_file(name: str, file: dict[str, str]) -> Path:
    path = folder_of(name) / file["name"]
    if os.environ.get("WORKINGS_DATA"):
        if not path.is_file():
            raise InputError(f"{path} does not exist. Put it there, or unset WORKINGS_DATA to download it.")
        if pooch.file_hash(str(path)) != file["sha256"]:
            raise InputError(f"{path} is not the published file: its SHA-256 differs.")
        return path
    try:
        return Path(pooch.retrieve(file["url"], f"sha256:{file['sha256']}", path.name, path.parent))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {file['url']} ({type(error).__name__}). "
            f"Check the connection, or set WORKINGS_DATA to a folder that holds {path.parent.name}/{path.name}."
        ) from None


def fetch(name: str) -> list[Path]:
    if name not in DATASETS:
        raise InputError(f"No dataset is called {name!r}. The datasets are: {', '.join(DATASETS)}.")
    return [_fetch_file(name, file) for file in DATASETS[name]["files"]]


def _load_public(name: str) -> Parts:
    records: Records = {}
    for path, file in zip(fetch(name), DATASETS[name]["files"], strict=True):
        records.setdefault(file["part"], []).extend(records_in(path))
    parts = READERS[DATASETS[name]["reader"]](name, records)
    return {part: [replace(row, source=name) for row in rows] for part, rows in parts.items()}


def load(name_or_path: str) -> Parts:
    """A registered name, a JSON Lines file (all of it is `train`), or a folder of train/valid/test.jsonl."""
    if name_or_path in DATASETS:
        return _load_public(name_or_path)
    path = Path(name_or_path)
    if path.is_file():
        return {"train": read_rows(path)}
    if not path.is_dir():
        raise InputError(f"{name_or_path!r} is neither a file, a folder nor one of: {', '.join(DATASETS)}.")
    files = {file.name.lower(): file for file in path.iterdir()}
    if parts := {part: read_rows(files[f"{part}.jsonl"]) for part in PARTS if f"{part}.jsonl" in files}:
        return parts
    raise InputError(f"{path} holds none of train.jsonl, valid.jsonl and test.jsonl.")
