"""Language models behind an OpenAI-compatible endpoint: a solver to score, and a fallback for refused problems."""

from workings.llm.endpoint import Endpoint
from workings.llm.evaluation import Unfinished, score_endpoint
from workings.llm.fallback import Fallback

__all__ = ["Endpoint", "Fallback", "Unfinished", "score_endpoint"]
