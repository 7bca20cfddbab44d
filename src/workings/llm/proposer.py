"""A language model as a proposer of programs."""

from collections.abc import Sequence

from workings.llm.client import Client
from workings.llm.programs import extract_program
from workings.llm.prompts import program_messages
from workings.program import Constant, Rejected
from workings.program.tree import walk
from workings.solving.confidence import Calibration
from workings.solving.proposer import Candidate, Proposal
from workings.text import Problem

# A choice's "confidence" is then the share of the samples that gave its answer, and it causes no refusal.
VOTES = Calibration({"probability": 1, "electrical_probability": 1}, threshold=0)
_SAMPLING_TEMPERATURE = 0.7


class LlmProposer:
    """Each sample is one vote, in a request of its own: many servers ignore `n`."""

    def __init__(self, client: Client, n_samples: int = 1) -> None:
        self.client, self.n_samples = client, n_samples
        self.faults: dict[Problem, str | None] = {}  # for each problem of the last call, why samples were lost

    def _sample(self, problem: Problem) -> tuple[Proposal, str | None]:
        candidates, fault = [], None
        for sample in range(self.n_samples):
            reply = self.client.ask(program_messages(problem, sample), _SAMPLING_TEMPERATURE * (self.n_samples > 1))
            if fault := reply.fault:
                break  # another try would most likely end the same way, and take as long
            try:
                candidates.append(Candidate(extract_program(reply.text, problem), 1 / self.n_samples))
            except Rejected:
                continue
        # Of programs that agree, the first is shown, and a constant may be a step that the model did in its head.
        candidates.sort(key=lambda one: sum(isinstance(node, Constant) for node in walk(one.program)))
        return Proposal(candidates, with_deduction=False), fault or (None if candidates else "no_program")

    def propose(self, problems: Sequence[Problem]) -> list[Proposal]:
        distinct = list(dict.fromkeys(problems))
        sampled = dict(zip(distinct, self.client.map(self._sample, distinct), strict=True))
        self.faults = {problem: fault for problem, (_, fault) in sampled.items()}
        return [sampled[problem][0] for problem in problems]
