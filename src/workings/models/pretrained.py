"""Loads a pretrained encoder and cuts its vocabulary down to English and Chinese."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers, processors
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from workings.errors import InputError
from workings.text import MARK
from workings.text.lexicon import HANZI

_SPACE = "▁"
_CHARACTER = re.compile(rf"[ -~\xa1-\xff\u0391-\u03c9\u2010-\u22ff\u3001-\u301f{HANZI}{_SPACE}]")
_WORD_PIECE = re.compile(rf"{_SPACE}?[a-z]+|[{HANZI}]+")
_MARK_STARTS_AS = _SPACE + "5"


@contextmanager
def loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {name!r} could not be loaded: {str(error).splitlines()[0]} It must be a name on "
            "huggingface.co, or a folder downloaded from there, with safetensors weights."
        ) from None


def _build(pieces: list[tuple[str, float]], start: str, end: str) -> Tokenizer:
    """`pieces` starts with the unknown piece, `start` and `end`."""
    tokenizer = Tokenizer(models.Unigram(pieces, unk_id=0, byte_fallback=False))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    tokenizer.post_processor = processors.TemplateProcessing(f"{start} $A {end}", special_tokens=[(start, 1), (end, 2)])
    tokenizer.add_tokens([AddedToken(MARK, lstrip=True, normalized=False)])
    return tokenizer


def load_encoder(name: str, texts: Iterable[str], n_pieces: int) -> tuple[PreTrainedModel, Tokenizer]:
    """Keeps every single character, so that any word tokenises, then pieces of `texts`, then common ones."""
    with loading(name):
        encoder, original = AutoModel.from_pretrained(name, use_safetensors=True), AutoTokenizer.from_pretrained(name)
    model = json.loads(original.backend_tokenizer.to_str())["model"]
    if model["type"] != "Unigram":
        raise InputError(
            f"The encoder {name!r} has a {model['type']} tokenizer; the pointer model needs a Unigram one."
        )
    scores: dict[str, float] = dict(model["vocab"])
    special = [original.unk_token, original.cls_token, original.sep_token]

    def tokenizer_of(pieces: Iterable[str]) -> Tokenizer:
        return _build([(piece, scores[piece]) for piece in dict.fromkeys([*special, *pieces])], *special[1:])

    characters = [piece for piece in scores if _CHARACTER.fullmatch(piece)]
    words = sorted((piece for piece in scores if _WORD_PIECE.fullmatch(piece)), key=lambda piece: -scores[piece])
    whole = tokenizer_of(characters + words)
    seen = {piece for encoding in whole.encode_batch(list(texts)) for piece in encoding.tokens}
    ranked = dict.fromkeys([*special, *characters, *(piece for piece in words if piece in seen), *words])
    tokenizer = tokenizer_of(list(ranked)[: max(n_pieces, len(special) + len(characters))])

    old, new = original.get_vocab(), tokenizer.get_vocab()
    rows = [old[_MARK_STARTS_AS if piece == MARK else piece] for piece in sorted(new, key=new.__getitem__)]
    encoder.set_input_embeddings(nn.Embedding.from_pretrained(encoder.get_input_embeddings().weight[rows].detach()))
    encoder.config.update({"vocab_size": len(rows), "pad_token_id": None})
    return encoder, tokenizer
