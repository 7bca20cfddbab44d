import json
import string

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from workings.data.rows import Row
from workings.models import network_type
from workings.models.testbed import parsing
from workings.training.config import make_config

PROBLEMS = [
    ("Al has 31 apples and buys 14 more. How many apples now?", "31 + 14", [45]),
    ("Bo has 52 pens and loses 17. How many pens are left?", "52 - 17", [35]),
    ("In room 19 there are 13 boxes of 11 cups. How many cups?", "13 * 11", [143]),
    ("Cy had 75 cards, gave away 19 and shared the rest among 14 friends. How many each?", "(75 - 19) / 14", [4]),
    ("Buses hold 45 people each. How many buses do 230 people need?", "ceil(230 / 45)", [6]),
    ("Two numbers add up to 41 and differ by 13. Find them.", "x + y = 41; x - y = 13", [27, 14]),
    ("The voltage across a 24 Ω resistor is 6 V. What is the current?", "6 / 24", [0.25]),
    ("A current of 3 A flows in a 20 Ω wire for 50 s. How much heat is produced?", "3^2 * 20 * 50", [9000]),
]


@pytest.fixture(scope="session")
def rows():
    return [Row(str(place), text, equation, tuple(answers)) for place, (text, equation, answers) in enumerate(PROBLEMS)]


@pytest.fixture(scope="session")
def small_set(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    lines = "".join(
        json.dumps({"text": text, "equation": equation, "answer": answer}) + "\n" for text, equation, answer in PROBLEMS
    )
    for part in ("train", "valid"):
        (folder / f"{part}.jsonl").write_text(lines)
    return folder


@pytest.fixture
def chain_parser(monkeypatch, tmp_path):
    """Every word hangs from the next, so that graph solvers can be tested where no parser is installed."""

    class Pipeline:
        meta = {"version": "chain"}  # noqa: RUF012

    def parse(name, sentences):
        return [
            parsing.Parse(
                [*range(1, len(words)), len(words) - 1],
                ["dep"] * len(words),
                ["NUM" if word == "NUM" else "VERB" for word in words],
            )
            for words in sentences
        ]

    monkeypatch.setattr(parsing, "_pipeline", lambda name: Pipeline)
    monkeypatch.setattr(parsing, "_parse", parse)
    monkeypatch.setattr(parsing.pooch, "os_cache", lambda name: tmp_path / "cache")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """With random weights, saved as a pretrained one would be. It knows the small set's words, and no Chinese."""
    folder = tmp_path_factory.mktemp("bert")
    words = sorted({word.strip(".,?").lower() for text, _, _ in PROBLEMS for word in text.split()})
    pieces = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?", "energy", "resistance", *words])
    tokenizer = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]", mask_token="[MASK]").save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(
        BertConfig(vocab_size=len(pieces), hidden_dropout_prob=0, attention_probs_dropout_prob=0, **shape)
    ).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_llama(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    pieces = ["<end>", "<unk>", *string.ascii_letters, *string.digits, *string.punctuation, " ", "\n"]
    tokenizer = Tokenizer(models.BPE({piece: number for number, piece in enumerate(pieces)}, [], unk_token="<unk>"))
    tokenizer.decoder = decoders.Fuse()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<end>").save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 96}
    LlamaForCausalLM(
        LlamaConfig(vocab_size=len(pieces), tie_word_embeddings=True, bos_token_id=None, eos_token_id=0, **shape)
    ).save_pretrained(folder)
    return folder


@pytest.fixture
def tiny(small_set, tiny_bert, chain_parser):
    """The settings of any composed solver, shrunk until it trains in a moment."""

    def make(solver="composed", **changes):
        sizes = {
            "embedding": 24,
            "hidden": 48,
            "dropout": 0,
            "graph_dropout": 0,
            "min_count": 1,
            "bert": str(tiny_bert),
        }
        loop = {
            "epochs": 120,
            "validate_every": 30,
            "halve_every": 120,
            "learning_rate": 0.005,
            "pretrained_rate": 0.005,
            "max_gradient_norm": 1,
        }
        machine = {"data": str(small_set), "device": "cpu", "precision": "fp32", "preset": "laptop"}
        return make_config({"solver": solver} | sizes | loop | machine | changes)

    return make


@pytest.fixture
def build(tiny, rows):
    """An untrained network, and its examples."""

    def make(solver="composed", **changes):
        config = tiny(solver, **changes)
        torch.manual_seed(0)
        network = network_type(config.solver).create(config.model, rows)
        return network, network.prepare(rows)

    return make
