"""The server that the user named, and the credentials that it may be sent."""

import os
import re
from base64 import b64encode
from os import PathLike
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from workings.errors import InputError

KEY_VARIABLE = "WORKINGS_LLM_KEY"
MAX_CONCURRENCY = 64
MAX_TIMEOUT = 3600

_OPENAI = re.compile(r"(?:[a-z]+\.)?api\.openai\.com")
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_LOOPBACK = re.compile(r"localhost|127(?:\.\d+){3}|::1")
_PRINTABLE = re.compile("[ -~]*")


def _split(url: str) -> SplitResult:
    """The error never repeats the URL, which may hold a key."""
    try:
        parts = urlsplit(url)
        # An unescaped / ? or # in a password would turn the user's name into the host.
        is_whole = parts.port != 0 and url.count("@") == parts.netloc.count("@") and not parts.fragment
        if is_whole and parts.scheme in ("http", "https") and parts.hostname and re.fullmatch("[!-~]+", url):
            return parts
    except ValueError:
        pass
    raise InputError("The endpoint must be a URL such as http://localhost:8080/v1, with special characters escaped.")


class Endpoint:
    """Making one is the consent to send problems to `url`. Not a dataclass, so that `asdict` cannot spill its keys."""

    def __init__(
        self,
        url: str,
        model: str,
        *,
        key: str | None = None,
        timeout: float = 120,
        retries: int = 2,
        concurrency: int = 4,
        max_tokens: int = 1024,
        cache: str | PathLike[str] | None = None,
    ) -> None:
        parts = _split(url.strip())
        if not model.strip():
            raise InputError("Name the model that the endpoint serves, with --llm-model NAME.")
        if not 0 < timeout <= MAX_TIMEOUT:
            raise InputError(f"The time-out must be over 0 and at most {MAX_TIMEOUT} seconds.")
        if not 1 <= concurrency <= MAX_CONCURRENCY:
            raise InputError(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if max_tokens < 1 or retries < 0:
            raise InputError("The token limit must be 1 or more, and the retries 0 or more.")
        self.model, self.timeout, self.retries, self.concurrency = model, timeout, retries, concurrency
        self.max_tokens, self.cache = max_tokens, Path(cache) if cache else None

        self.host = parts.netloc.rpartition("@")[2]
        self.origin = f"{parts.scheme}://{self.host}"  # all of the URL that is ever shown
        self.base_url = self.origin + parts.path.rstrip("/").removesuffix("/chat/completions")
        self.query = dict(parse_qsl(parts.query))
        is_encrypted, hostname = parts.scheme == "https", parts.hostname or ""
        # A proxy only tunnels HTTPS, but would read plain HTTP.
        self.may_use_proxy = is_encrypted and not _LOOPBACK.fullmatch(hostname)

        is_openai = is_encrypted and bool(_OPENAI.fullmatch(hostname))
        openai = os.environ if is_openai else dict[str, str]()
        key = (key or os.environ.get(KEY_VARIABLE) or openai.get("OPENAI_API_KEY", "")).strip()
        self.credentials = {header: openai[name] for header, name in _OPENAI_HEADERS.items() if openai.get(name)}
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        if user or password:
            self.credentials["Authorization"] = "Basic " + b64encode(f"{user}:{password}".encode()).decode()
        elif key:
            self.credentials["Authorization"] = f"Bearer {key}"
        if not all(map(_PRINTABLE.fullmatch, self.credentials.values())):
            raise InputError("The key holds a line break or a character that is not ASCII. Copy it again.")

    def __repr__(self) -> str:
        return f"<{self.model} at {self.origin}>"
