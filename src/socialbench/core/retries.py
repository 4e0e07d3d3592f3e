"""Asking a busy server again."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")
_BACKOFF_SECONDS = (1, 2, 4, 8)
_MOST_WAITED_SECONDS = 300


def retrying(request: Callable[[], _Result]) -> _Result:
    """Repeats a request that raises on 429 or 5xx. It gives up rather than ask sooner than it was told to."""
    waited = 0.0
    for backoff in _BACKOFF_SECONDS:
        try:
            return request()
        except Exception as error:
            response = response_of(error)
            if response is None or not (response.status_code == 429 or response.status_code >= 500):
                raise
            pause = max(backoff, _asked_pause(response))
            if (waited := waited + pause) > _MOST_WAITED_SECONDS:
                raise
            log.warning("The server answered %d. Trying again in %.0f s.", response.status_code, pause)
        time.sleep(pause)
    return request()


def response_of(error: BaseException | None) -> Any:
    """The HTTP response behind an error, or None. The hub's client keeps it in the chain of causes."""
    while error and getattr(error, "response", None) is None:
        error = error.__cause__
    return getattr(error, "response", None)


def refusal(response: Any) -> str:
    """Completes "The server ..."."""
    pause = _asked_pause(response)
    return f"answered {response.status_code}" + (f" (retry after {pause:,.0f} s)" if pause > 0 else "")


def _asked_pause(response: Any) -> float:
    """Retry-After holds seconds or a date."""
    asked = response.headers.get("Retry-After", "").strip()
    with suppress(ValueError, OverflowError):
        if asked.isdecimal():
            return float(asked)
        if date := parsedate_tz(asked):
            return mktime_tz(date) - time.time()
    return 0
