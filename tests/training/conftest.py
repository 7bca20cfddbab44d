import json
import string
from random import Random

import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from workings.training.config import make_config
from workings.training.loop import train

STORIES = [
    ("{who} has {a} apples and buys {b} more. How many apples now?", "{a} + {b}", lambda a, b: a + b),
    ("{who} has {a} apples and eats {b}. How many apples are left?", "{a} - {b}", lambda a, b: a - b),
    ("{who}有{a}盒笔，每盒{b}支，一共多少支？", "x = {a} * {b}", lambda a, b: a * b),
    (
        "{who} thinks of numbers with sum {a} and difference {b}. Find the larger.",
        "x + y = {a}; x - y = {b}; find(x)",
        lambda a, b: (a + b) / 2,
    ),
]


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny encoder with random weights, saved as a pretrained one would be."""
    folder = tmp_path_factory.mktemp("encoder")
    words = ["▁" + word for word in ("has", "apples", "and", "buys", "eats", "more", "how", "many", "left", "sum")]
    pieces = ["<s>", "</s>", "<unk>", "▁5", "▁", *string.ascii_lowercase, *"?.,有盒笔每支一共多少", "ж", *words]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, unk_token="<unk>", cls_token="<s>", sep_token="</s>"
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=64
    )
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("dataset"), Random(0)
    for part, count in (("train", 96), ("valid", 16), ("test", 16)):
        rows = []
        for index in range(count):
            text, equation, answer = STORIES[index % len(STORIES)]
            slots = {"who": random.choice(["Al", "Bo", "Cy"]), "a": random.randint(50, 99), "b": random.randint(13, 23)}
            rows.append(
                {
                    "text": text.format(**slots),
                    "equation": equation.format(**slots),
                    "answer": answer(slots["a"], slots["b"]),
                }
            )
        (folder / f"{part}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


@pytest.fixture(scope="session")
def config(encoder, dataset):
    def make(**changes):
        small = {"encoder": str(encoder), "width": 80, "n_layers": 1, "n_heads": 2, "batch_size": 16, "epochs": 25}
        rates = {"learning_rate": 3e-3, "pretrained_rate": 3e-3, "device": "cpu", "precision": "fp32"}
        return make_config({"solver": "pointer", "data": str(dataset)} | small | rates | changes)

    return make


@pytest.fixture(scope="session")
def run(config, tmp_path_factory):
    """A finished run, which has been moved since."""
    folder = tmp_path_factory.mktemp("runs")
    train(config(), folder / "first")
    return (folder / "first").rename(folder / "moved")
