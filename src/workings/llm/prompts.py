"""Writes the messages that a language model is sent, and reads the sentences that users are told about it."""

import tomllib
from pathlib import Path
from string import ascii_lowercase

from workings.program import FUNCTIONS, number
from workings.solving.solution import WORDING
from workings.text import Problem, read

PROMPTS = tomllib.loads(Path(__file__).with_name("prompts.toml").read_text("utf-8"))
NOTES = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
N_EXAMPLE_SETS = len(PROMPTS["program"]["examples"])

Messages = list[dict[str, str]]


def plain_messages(text: str, language: str | None) -> Messages:
    text = text.encode("utf-8", "replace").decode()  # a lone surrogate cannot be sent
    return [{"role": "user", "content": PROMPTS["plain"][language or "en"].format(text=text)}]


def _functions() -> str:
    """Each named function, explained by the sentence of its step."""
    lines = []
    for name, sentence in WORDING["en"]["functions"].items():
        if name.isidentifier() and name in FUNCTIONS:
            operands = ascii_lowercase[: FUNCTIONS[name].arity]
            lines.append(f"  {name}({', '.join(operands)}): {sentence.format(*operands)}")
    return "\n".join(lines)


def _posed(problem: Problem) -> dict[str, str]:
    def shown(index: int) -> str:
        value, written = number(problem.values[index]), problem.written(problem.quantities[index])
        return value if value == written else f"{value} ({written})"

    quantities = ", ".join(f"n{index + 1} = {shown(index)}" for index in range(len(problem.quantities)))
    posed = PROMPTS["program"]["problem"].format(text=problem.text, quantities=quantities)
    return {"role": "user", "content": posed + PROMPTS["program"]["in_si"] * (problem.topic == "electricity")}


def program_messages(problem: Problem, example_set: int) -> Messages:
    prompt = PROMPTS["program"]
    messages = [{"role": "system", "content": prompt["rules"].format(functions=_functions())}]
    for example in prompt["examples"][example_set]:
        messages += [_posed(read(example["text"])), {"role": "assistant", "content": prompt["reply"].format(**example)}]
    return [*messages, _posed(problem)]
