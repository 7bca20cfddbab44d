"""Sends one job's requests to an endpoint. A failure becomes a `Reply` with a cause, never the server's own words."""

import logging
import re
import threading
from collections.abc import Callable, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple, Self, TypeVar

from workings.errors import InputError, needs_extra
from workings.llm.cache import Cache
from workings.llm.endpoint import Endpoint
from workings.llm.prompts import Messages

Item = TypeVar("Item")
Made = TypeVar("Made")

# After this many failures in a row, the rest of the job is not sent.
PATIENCE = 3
# Faults of the server or the way to it. The others (cut_off, empty, declined) are the model's.
FAILURES = frozenset({"unreachable", "timeout", "key", "not_found", "redirect", "busy", "server", "not_chat"})

_STATUSES = {401: "key", 402: "key", 403: "key", 404: "not_found", 405: "not_found", 408: "timeout", 429: "busy"}
_STATUS_CLASSES = {3: "redirect", 4: "rejected"}
# Reasoning models turn down these two settings by name; the first has a successor.
_SUCCESSORS = {"max_tokens": "max_completion_tokens", "temperature": None}
# Some chat templates write the opening tag themselves, so that only the closing one is in the reply.
_THOUGHT_ENDS = re.compile(r"</(?:think|thinking|reasoning)>|\[/think\]", re.IGNORECASE)
_THOUGHT_STARTS = re.compile(r"<(?:think|thinking|reasoning)>|\[think\]", re.IGNORECASE)
_HTTP_LOGS = [logging.getLogger(name) for name in ("httpx", "httpx2")]


class Reply(NamedTuple):
    text: str = ""
    fault: str | None = None  # a key of [faults] in wording.toml


def _reply_in(completion: Any) -> Reply:
    """The openai package does not validate a response: a web page comes back as a str."""
    try:
        choice = completion.choices[0]
        if choice.finish_reason == "length":
            return Reply(fault="cut_off")
        if choice.finish_reason == "content_filter" or choice.message.refusal:
            return Reply(fault="declined")
        text = _THOUGHT_STARTS.split(_THOUGHT_ENDS.split(choice.message.content or "")[-1])[0].strip()
    except (AttributeError, LookupError, TypeError):
        return Reply(fault="not_chat")
    return Reply(text, None if text else "empty")


class Client:
    """A context manager for one file or one evaluation, so that the next job tries a failed server afresh."""

    def __init__(self, endpoint: Endpoint) -> None:
        with needs_extra("llm"):
            import openai

        self.endpoint = endpoint
        self.n_answered = self.n_cached = self._n_failures = 0
        self.given_up: str | None = None  # the fault that ended the job
        self._cache = Cache(endpoint.cache) if endpoint.cache else None
        self._unsupported: set[str] = set()
        self._lock = threading.Lock()
        try:
            # By default a redirect would carry the text to any host, and HTTP_PROXY would get even loopback requests.
            http = openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=endpoint.may_use_proxy, event_hooks={"request": [self._set_headers]}
            )
        except Exception:  # of several types, and their messages may hold the proxy's password
            raise InputError("The proxy or certificate settings in the environment cannot be used.") from None
        self._openai = openai.OpenAI(
            base_url=endpoint.base_url,
            default_query=endpoint.query,
            api_key="set by _set_headers",
            timeout=openai.Timeout(endpoint.timeout, connect=min(endpoint.timeout, 5)),
            max_retries=endpoint.retries,
            http_client=http,
        )
        self._completions = self._openai.chat.completions  # imported on first use, which is no part of a timing

    def __enter__(self) -> Self:
        for log in _HTTP_LOGS:
            log.addFilter(self._is_for_others)
        return self

    def __exit__(self, *error: object) -> None:
        self._openai.close()
        for log in _HTTP_LOGS:
            log.removeFilter(self._is_for_others)

    def _is_for_others(self, record: logging.LogRecord) -> bool:
        """httpx logs each request's whole URL, whose path or query may hold a key."""
        return str(self._openai.base_url) not in record.getMessage()

    def _set_headers(self, request: Any) -> None:
        """All are replaced, since the openai package adds those of OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and more."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": self.endpoint.host,
                "User-Agent": "workings",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
                **self.endpoint.credentials,
            }
        )

    def _send(self, request: dict[str, Any]) -> Reply:
        import openai

        sent = {_SUCCESSORS[name] if name in self._unsupported else name: value for name, value in request.items()}
        try:
            return _reply_in(self._completions.create(**{name: value for name, value in sent.items() if name}))
        except openai.APIStatusError as error:
            if (setting := str(error.param)) in _SUCCESSORS and setting in sent:
                self._unsupported.add(setting)
                return self._send(request)
            status = error.status_code
            return Reply(fault=_STATUSES.get(status) or _STATUS_CLASSES.get(status // 100, "server"))
        except openai.APIConnectionError as error:
            return Reply(fault="timeout" if isinstance(error, openai.APITimeoutError) else "unreachable")
        except (openai.APIError, ValueError):
            return Reply(fault="not_chat")

    def is_failure(self, fault: str | None) -> bool:
        """A server that answers other problems and rejects this one has declined it; one that rejects all is broken."""
        return fault in FAILURES or (fault == "rejected" and not self.n_answered)

    def ask(self, messages: Messages, temperature: float = 0) -> Reply:
        endpoint = self.endpoint
        request = {
            "model": endpoint.model,
            "messages": messages,
            "temperature": temperature,
            "max_tokens": endpoint.max_tokens,
        }
        entry = [endpoint.base_url, endpoint.query, request]
        if self._cache and (text := self._cache.get(entry)):
            with self._lock:
                self.n_cached += 1
                self.n_answered += 1
            return Reply(text)
        if self.given_up:
            return Reply(fault=self.given_up)
        reply = self._send(request)
        with self._lock:
            if not self.is_failure(reply.fault):
                self.n_answered += 1
                self._n_failures = 0
            else:
                self._n_failures += 1
                if self._n_failures >= PATIENCE:
                    self.given_up = reply.fault
        if self._cache and not reply.fault:
            self._cache.put(entry, reply.text)
        return reply

    def map(self, work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
        """In order. Unlike an executor's threads, this pool's are not waited for after Ctrl-C."""
        with ThreadPool(self.endpoint.concurrency) as pool:
            return pool.map(work, items, chunksize=1)
