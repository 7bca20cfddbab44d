"""Dependency parses from spaCy, kept in a cache on disk."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pooch

from workings.errors import InputError, needs_extra
from workings.models.testbed.words import NUMBER

MODELS = {"en": "en_core_web_sm", "zh": "zh_core_web_sm"}


class Parse(NamedTuple):
    heads: list[int]  # a root is its own head
    relations: list[str]
    parts_of_speech: list[str]


@cache
def _pipeline(name: str) -> Any:
    with needs_extra("graphs"):
        import spacy
    from spacy.tokenizer import Tokenizer

    try:
        # The words are already cut, so Chinese needs no segmenter of spaCy's own.
        config = {"nlp": {"tokenizer": {"segmenter": "char"}}} if Path(name).name.startswith("zh") else {}
        pipeline = spacy.load(name, exclude=["ner", "lemmatizer", "tokenizer"], config=config)
    except OSError:
        raise InputError(
            f"The parser {name!r} is not installed. Get it with `python -m spacy download {name}`, or from "
            f"conda-forge as spacy-model-{name}, or name a pipeline's folder with --set parser=PATH."
        ) from None
    pipeline.tokenizer = Tokenizer(pipeline.vocab)
    return pipeline


def _parse(name: str, sentences: Sequence[list[str]]) -> list[Parse]:
    pipeline = _pipeline(name)
    from spacy.tokens import Doc

    documents = (Doc(pipeline.vocab, ["5" if word == NUMBER else word for word in words]) for words in sentences)
    return [
        Parse([word.head.i for word in parsed], [word.dep_ for word in parsed], [word.pos_ for word in parsed])
        for parsed in pipeline.pipe(documents, batch_size=128)
    ]


def parse_all(name: str, sentences: Sequence[list[str]], keep: bool) -> list[Parse]:
    """`keep` is for datasets; what a user types is never written to disk."""
    if not keep:
        return _parse(name, sentences)
    version = _pipeline(name).meta.get("version")
    keys = [hashlib.sha256(json.dumps([name, version, words]).encode()).hexdigest() for words in sentences]
    folder = Path(pooch.os_cache("workings"))
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "parses-1.sqlite", timeout=600)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS parses (key TEXT PRIMARY KEY, parse TEXT)")
        found = {key: store.execute("SELECT parse FROM parses WHERE key = ?", (key,)).fetchone() for key in keys}
        missing = {key: words for key, words in zip(keys, sentences, strict=True) if not found[key]}
        made = dict(zip(missing, _parse(name, list(missing.values())), strict=True))
        store.executemany(
            "INSERT OR REPLACE INTO parses VALUES (?, ?)", [(key, json.dumps(one)) for key, one in made.items()]
        )
    return [made.get(key) or Parse(*json.loads(found[key][0])) for key in keys]
