"""Tells a URL from a path, and refuses one that holds a credential."""

from __future__ import annotations

import re
from pathlib import Path

from runbench.errors import BadOption

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]*://")
_URL_AS_PATH = re.compile(r"[A-Za-z][\w+.-]+:/")
_CREDENTIAL = re.compile(r"://[^/]*:.*@|\?")


def is_url(place: object) -> bool:
    return isinstance(place, str) and _URL.match(place) is not None


def without_credentials(url: str) -> str:
    """A URL is stored with the command line, so it may hold none. The message does not repeat it."""
    if is_url(url) and _CREDENTIAL.search(url):
        raise ValueError("a URL may hold neither a password nor a query; give credentials in the environment")
    return url


def local(path: Path, option: str) -> Path:
    """As a path, s3://bucket would quietly be a folder here that is called "s3:"."""
    if _URL_AS_PATH.match(str(path)):
        raise BadOption(option, "it takes a local path and no URL; --mirror copies records to one")
    return path
