"""The page's sentences, and the choice between its languages."""

import re
import tomllib
from pathlib import Path

from fastapi import HTTPException
from starlette.requests import HTTPConnection

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))


def language_of(request: HTTPConnection) -> str:
    """`?lang=`, else the first known language of Accept-Language, which browsers list in order of preference."""
    wanted = f"{request.query_params.get('lang', '')},{request.headers.get('accept-language', '')}"
    return next((tag for tag in re.findall(r"(?:^|,)\s*([a-z]+)", wanted.lower()) if tag in WORDING), "en")


def refusal(request: HTTPConnection, status: int, cause: str, *details: object) -> HTTPException:
    message = WORDING[language_of(request)]["errors"][cause].format(*details)
    return HTTPException(status, message, {"Retry-After": "1"} if status == 503 else None)
