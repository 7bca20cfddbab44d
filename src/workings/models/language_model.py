"""`llama`: any causal language model, fine-tuned to write the program."""

import itertools
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, GenerationConfig

from workings.data.rows import Row
from workings.errors import InputError
from workings.models.network import Network, Settings, to_device
from workings.models.pretrained import loading
from workings.models.testbed.targets import target
from workings.parallel import parallel_map
from workings.program import Rejected, infix, parse
from workings.solving.features import pad
from workings.solving.proposer import Candidate, Proposal
from workings.text import MARK, Problem, read

FOLDER = "language_model"
_MAX_PROMPT, _MAX_PROGRAM = 768, 96  # tokens
_DECODED_AT_ONCE = 16


class LanguageModelSettings(Settings):
    language_model: str = "HuggingFaceTB/SmolLM2-135M"
    formulas: bool = False


class _Example(NamedTuple):
    tokens: np.ndarray
    n_prompt: int

    @property
    def length(self) -> int:
        return len(self.tokens)


def _prompt(problem: Problem) -> str:
    names = itertools.count(1)
    return re.sub(MARK, lambda _: f" n{next(names)} ", problem.masked).replace("  ", " ").strip() + "\nProgram:"


class LanguageModel(Network):
    settings_type = LanguageModelSettings

    def __init__(self, settings: LanguageModelSettings, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.settings, self.model, self.tokenizer = settings, model.float(), tokenizer

    @classmethod
    def create(cls, settings: LanguageModelSettings, rows: Sequence[Row], start: Network | None = None) -> Self:
        if isinstance(start, LanguageModel):
            return cls(settings, start.model, start.tokenizer)
        if start:
            raise InputError("init must be a run of the same solver.")
        with loading(name := settings.language_model):
            return cls(
                settings,
                AutoModelForCausalLM.from_pretrained(name, use_safetensors=True),
                AutoTokenizer.from_pretrained(name),
            )

    @classmethod
    def restore(cls, settings: LanguageModelSettings, folder: Path) -> Self:
        model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(folder / FOLDER))
        return cls(settings, model, AutoTokenizer.from_pretrained(folder / FOLDER))

    def save_vocabulary(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder / FOLDER)
        self.model.config.save_pretrained(folder / FOLDER)

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.parameters())

    def _example(self, row: Row) -> _Example | str:
        problem = read(row.text)
        try:
            written = " " + infix(target(row, problem, self.settings.formulas))
        except Rejected:
            return "its equation is missing, unreadable or wrong"
        prompt, program = (
            self.tokenizer.encode(_prompt(problem)),
            self.tokenizer.encode(written, add_special_tokens=False),
        )
        if len(prompt) > _MAX_PROMPT or len(program) >= _MAX_PROGRAM:
            return "it or its program is too long"
        return _Example(np.array([*prompt, *program, self.tokenizer.eos_token_id]), len(prompt))

    def prepare(self, rows: Sequence[Row]) -> list[_Example | str]:
        return parallel_map(self._example, rows)

    def loss(self, examples: Sequence[_Example]) -> Tensor:
        """Only the program's tokens reach the output layer, which is a large part of a small model."""
        tokens, device = pad([example.tokens for example in examples]), self.model.device
        places = np.array([(row, step) for row, one in enumerate(examples) for step in range(one.n_prompt, one.length)])
        rows, steps = to_device(places, device).unbind(1)
        inputs = to_device(tokens, device)
        states = self.model.base_model(input_ids=inputs, use_cache=False).last_hidden_state[rows, steps - 1]
        return functional.cross_entropy(self.model.get_output_embeddings()(states).float(), inputs[rows, steps])

    def _write(self, prompts: list[list[int]]) -> list[list[Candidate]]:
        end = self.tokenizer.eos_token_id
        inputs = to_device(pad([np.array(prompt[::-1]) for prompt in prompts], -1)[:, ::-1].copy(), self.model.device)
        config = GenerationConfig(
            max_new_tokens=_MAX_PROGRAM,
            do_sample=False,
            eos_token_id=end,
            pad_token_id=end,
            output_scores=True,
            return_dict_in_generate=True,
        )
        output = self.model.generate(inputs.masked_fill(inputs < 0, end), config, attention_mask=(inputs >= 0).long())
        chances = self.model.compute_transition_scores(output.sequences, output.scores, normalize_logits=True).tolist()
        found: list[list[Candidate]] = [[] for _ in prompts]
        for candidates, tokens, logs in zip(
            found, output.sequences[:, inputs.shape[1] :].tolist(), chances, strict=True
        ):
            with suppress(ValueError):  # it did not end, or is no program
                length = tokens.index(end)
                candidates.append(
                    Candidate(parse(self.tokenizer.decode(tokens[:length])), math.exp(sum(logs[: length + 1])))
                )
        return found

    @torch.no_grad()
    def propose(self, problems: Sequence[Problem]) -> list[Proposal]:
        prompts = [self.tokenizer.encode(_prompt(problem)) for problem in problems]
        proposals = [
            Proposal(
                [],
                too_long=("too_many_pieces", len(one), _MAX_PROMPT) if len(one) > _MAX_PROMPT else None,
                as_published=True,
            )
            for one in prompts
        ]
        order = sorted(
            (place for place, one in enumerate(proposals) if not one.too_long), key=lambda place: len(prompts[place])
        )
        for start in range(0, len(order), _DECODED_AT_ONCE):
            places = order[start : start + _DECODED_AT_ONCE]
            for place, candidates in zip(places, self._write([prompts[place] for place in places]), strict=True):
                proposals[place] = proposals[place]._replace(candidates=candidates)
        return proposals

    def proposer(self) -> Self:
        return self
