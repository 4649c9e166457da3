"""Keeps credentials out of whatever is stored or shown."""

from __future__ import annotations

import os
import re

_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASS|_PW|_PAT$|CRED|KEY|AUTH|COOKIE|JWT|PROXY|URL|URI$|DSN", re.IGNORECASE)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s@]+(?=@)")


def without_secrets(text: str) -> str:
    """An engine may print its environment, and records get published."""
    for name, value in sorted(os.environ.items(), key=lambda pair: -len(pair[1])):
        if len(value) >= 6 and _SECRET_NAME.search(name):
            text = text.replace(value, f"<{name}>")
        elif value and name in text:
            text = re.sub(rf"\b({re.escape(name)}\W{{1,5}}){re.escape(value)}", r"\1<hidden>", text)
    return _URL_LOGIN.sub("<hidden>", text).encode(errors="replace").decode()
