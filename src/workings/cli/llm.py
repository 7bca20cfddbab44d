"""The options that name a language model, shared by `evaluate llm` and `solve --fallback`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workings.errors import InputError

if TYPE_CHECKING:
    from workings.llm import Endpoint


def _option(name: str, metavar: str, help: str) -> Any:
    # None of these reads the environment: only the command line is consent to send text away.
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Language model")


EndpointUrl = Annotated[str | None, _option("--endpoint", "URL", "The OpenAI-compatible server to send the rows to.")]
FallbackUrl = Annotated[
    str | None, _option("--fallback", "URL", "Send refused problems to this OpenAI-compatible server.")
]
Prompt = Annotated[str | None, _option("--prompt", "plain|program", "Ask for the answer (the default) or a program.")]
LlmModel = Annotated[
    str | None, _option("--llm-model", "NAME", "The server's name for the model. A key goes in WORKINGS_LLM_KEY.")
]
LlmTimeout = Annotated[float | None, _option("--llm-timeout", "SECONDS", "How long to wait for a reply (120).")]
LlmMaxTokens = Annotated[int | None, _option("--llm-max-tokens", "N", "The longest reply, reasoning included (1024).")]
LlmConcurrency = Annotated[int | None, _option("--llm-concurrency", "N", "Requests at once (4).")]
LlmCache = Annotated[
    Path | None, _option("--llm-cache", "DIR", "Keep replies, which may quote the problems, here and reuse them.")
]


def endpoint_from(
    url: str | None,
    model: str | None,
    timeout: float | None = None,
    max_tokens: int | None = None,
    concurrency: int | None = None,
    cache: Path | None = None,
) -> "Endpoint | None":
    """None unless the user named a server."""
    settings = {"timeout": timeout, "max_tokens": max_tokens, "concurrency": concurrency, "cache": cache}
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    if url is None:
        if model or given:
            raise InputError("The --llm options need a server: --fallback URL to solve, or --endpoint URL to evaluate.")
        return None
    from workings.llm import Endpoint

    return Endpoint(url, model or "", **given)
