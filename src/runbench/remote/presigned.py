"""Fetches many small objects from S3 through presigned URLs, at a third of botocore's CPU time."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import aiohttp
from fsspec.asyn import sync
from yarl import URL


def fetch_presigned(s3: Any, paths: Sequence[str], connections: int, patience_s: float) -> dict[str, bytes]:
    """Those that came. A proxy, a private certificate or another region stops this way, and leaves the rest to s3fs."""
    found: dict[str, bytes] = {}

    async def take(session: aiohttp.ClientSession, waiting: Iterator[str]) -> None:
        with suppress(aiohttp.ClientError, TimeoutError):
            for path in waiting:
                async with session.get(URL(await s3._url(path), encoded=True), allow_redirects=False) as response:
                    if response.status != 200:
                        return
                    found[path] = await response.read()

    async def take_all() -> None:
        waiting = iter(paths)
        timeout = aiohttp.ClientTimeout(sock_connect=patience_s, sock_read=patience_s)
        async with aiohttp.ClientSession(timeout=timeout, trust_env=_has_proxy()) as session:
            await asyncio.gather(*(take(session, waiting) for _ in range(connections)))

    sync(s3.loop, take_all)
    return found


def _has_proxy() -> bool:
    """aiohttp would look for one, and for a .netrc, with every request."""
    from urllib.request import getproxies

    return bool(getproxies().keys() - {"no"})
