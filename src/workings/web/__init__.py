"""The page and the HTTP interface. Needs the `web` extra."""

from workings.web.app import create_app
from workings.web.limits import Limits

__all__ = ["Limits", "create_app"]
