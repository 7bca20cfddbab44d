"""Renders the page, and its view of one solution."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workings.marking import mark
from workings.program import Constant, Given, Node, Rejected, parse
from workings.program.tree import rewrite, walk
from workings.solving.solution import MAX_CHARACTERS, Solution
from workings.solving.written import written_program
from workings.text import Problem, read
from workings.web.diagram import BOX_HEIGHT, Tree, trees
from workings.web.limits import Limits
from workings.web.mathml import typeset
from workings.web.wording import WORDING

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["typeset"] = typeset
_TEMPLATES.globals.update(languages=WORDING, box_height=BOX_HEIGHT)

# Reading makes Chinese punctuation narrow; this is for showing it wide again.
_NARROW = re.compile(r"[,?;!] ?|\. |(?<![A-Za-z])\.$|\.(?=[^\x00-\x7f])|(?<=[^\x00-\x7f]): ?")
_WIDE = dict(zip(",?;!.:", "，？；！。：", strict=True))


class Span(NamedTuple):
    text: str
    quantity: int | None = None
    is_unused: bool = False


def spans(problem: Problem, used: set[int]) -> list[Span]:
    """The text, cut at its quantities. With nothing in `used`, as for a refusal, none is called unused."""

    def words(start: int, end: int | None) -> Span:
        text = problem.text[start:end]
        return Span(_NARROW.sub(lambda match: _WIDE[match[0][0]], text) if problem.language == "zh" else text)

    pieces, position = [], 0
    for index, quantity in enumerate(problem.quantities):
        is_unused = bool(used) and index not in used
        pieces += [words(position, quantity.start), Span(problem.written(quantity), index, is_unused)]
        position = quantity.end
    return [*pieces, words(position, None)]


def _formula_trees(problem: Problem, program: Node) -> list[Tree]:
    """A formula's numbers are constants. Tied back to the text, they get their colours and 3/4 is not drawn as 0.75."""
    untied = dict(enumerate(problem.values))

    def tie(node: Node) -> Node:
        index = next((index for index, value in untied.items() if node == Constant(value)), None)
        if index is None:
            return node
        del untied[index]
        return Given(index)

    bare = tuple(replace(quantity, unit=None) for quantity in problem.quantities)
    return trees(rewrite(program, tie), replace(problem, quantities=bare))


def _pictures(solution: Solution) -> tuple[list[Span], list[Tree]]:
    if len(solution.text) > MAX_CHARACTERS:
        return [], []
    problem, used, drawn = read(solution.text), set(), []
    with suppress(Rejected):  # too large to write out; the steps still show it
        if solution.solver == "formula" and solution.program and (formula := written_program(problem)):
            drawn = _formula_trees(problem, formula)
        elif solution.program:
            program = parse(solution.program)
            used = {node.index for node in walk(program) if isinstance(node, Given)}
            drawn = trees(program, problem)
    return spans(problem, used) if problem.quantities else [], drawn


def render_page(language: str, limits: Limits) -> str:
    return _TEMPLATES.get_template("page.html").render(words=WORDING[language], limits=limits)


def render_result(best: Solution, guess: bool, answer: str | None, language: str) -> str:
    """`best` may be a guess, which is only offered unless `guess` is set, and is never marked against."""
    solution = best if guess else best.without_guess()
    marked = None if answer is None else mark(best.without_guess(), answer)
    highlighted, drawn = _pictures(solution)
    return _TEMPLATES.get_template("result.html").render(
        words=WORDING[language],
        solution=solution,
        reason=solution.reason,
        percent=int(solution.confidence * 100),
        has_guess=best.status == "guess",
        spans=highlighted,
        trees=drawn,
        mark=marked,
        answer=answer,
        note=marked and marked.note,
    )
