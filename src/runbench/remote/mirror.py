"""Copies records to a store, in the gaps between measurements. The local file stays the truth."""

from __future__ import annotations

import queue
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from pydantic import ValidationError

from runbench import units
from runbench.errors import BadInput, BadOption, warn
from runbench.hashing import digest
from runbench.records.schema import Record
from runbench.remote.objects import CONNECTIONS, Objects, StoreError

_CHECK_S = 5.0  # a store that takes longer to accept or refuse us is taken to be down
_SHARE_OF_TIME = 0.01  # for uploads between points
_FIRST_ALLOWANCE_S = 0.5
_SHORTEST_TURN_S = 0.1  # a distant store needs about this for one request
_LONGEST_TURN_S = 5.0
_PATIENCE_S = 15.0  # at the end: for the store to make any progress


def object_name(record: Record) -> str:
    """Unique to the attempt. It ends as a result file's does, so that a download of the prefix reads as a folder."""
    return f"{digest([record.id, record.attempt or record.line()])}.jsonl"


class Mirror:
    """With `must_be_accepted`, a store that answers and refuses us is bad input. One that is down never is."""

    def __init__(self, url: str, must_be_accepted: bool) -> None:
        self.url = url
        self._objects: Objects | None = None
        self._unsent: dict[str, Record] = {}
        self._cause = ""  # of the latest failure
        try:
            self._check()
        except BadInput as error:
            if must_be_accepted:
                raise BadOption("mirror", str(error)) from None
            self._cause = str(error)
        if self._cause:
            warn(f"{self.url} cannot be reached ({self._cause}); records go there once it can")
        self._allowance_s = _FIRST_ALLOWANCE_S
        self._earning_since = time.monotonic()

    def _open(self) -> Objects:
        self._objects = self._objects or Objects(self.url, attempts=1)
        return self._objects

    def _check(self) -> None:
        """Only a write shows that the credentials allow one."""
        name = f".runbench-check-{secrets.token_hex(8)}"

        def write_and_remove() -> None:
            self._open().write(name, b"", _CHECK_S)
            with suppress(StoreError):  # the right to delete is not needed
                self._open().remove(name)

        if error := in_threads([write_and_remove], _CHECK_S, renewed=False):
            if not isinstance(error, StoreError) or error.refuses:
                raise BadInput(f"{self.url} refuses records: {error}" if isinstance(error, StoreError) else str(error))
            self._cause = str(error)

    def add(self, record: Record) -> None:
        """One that is safe on disk."""
        self._unsent[object_name(record)] = record

    def take_turn(self) -> None:
        """Call only while no engine runs. Uploads get a hundredth of the time, so a slow store holds nothing up."""
        started = time.monotonic()
        earned_s = _SHARE_OF_TIME * (started - self._earning_since)
        self._allowance_s = min(_LONGEST_TURN_S, self._allowance_s + earned_s)
        if self._unsent and self._allowance_s >= _SHORTEST_TURN_S:
            self._send(self._allowance_s, renewed=False)
        self._earning_since = time.monotonic()
        self._allowance_s -= self._earning_since - started

    def catch_up(self, records: Iterable[Record]) -> None:
        """Send whichever of these the store lacks, whenever they were measured. Warns if some are left."""
        latest = {object_name(record): record for record in sorted(records, key=lambda record: record.written_utc)}
        missing: list[dict[str, Record]] = []
        failure = in_threads([lambda: missing.append(self._missing(latest))], _PATIENCE_S + len(latest) / 100, False)
        if failure and not getattr(failure, "refuses", False):
            self._cause = str(failure)
        else:  # without the right to list, all are sent again
            self._unsent = missing[0] if missing else latest
            self._send(_PATIENCE_S, renewed=True)
            if not self._unsent:
                return
        left = units.plural(len(self._unsent), "record") if self._unsent else "Some records"
        warn(f"{left} may be missing from {self.url} ({self._cause}); the same command sends them")

    def _missing(self, records: dict[str, Record]) -> dict[str, Record]:
        """An object of another size, or of an attempt that was amended, is looked at: it may be torn or older."""
        sizes = self._open().sizes()
        missing = {name: record for name, record in records.items() if name not in sizes}
        in_doubt = [
            name
            for name, record in records.items()
            if name in sizes and (record.amended_utc or sizes[name] != len(record.line().encode()))
        ]
        for name, content in zip(in_doubt, self._open().fetch(in_doubt), strict=True):
            if _written_utc(content) < records[name].written_utc:
                missing[name] = records[name]
        return missing

    def _send(self, seconds: float, renewed: bool) -> None:
        deadline = time.monotonic() + seconds
        sent: list[str] = []

        def send(name: str, record: Record) -> None:
            left_s = seconds if renewed else max(1e-3, deadline - time.monotonic())
            self._open().write(name, record.line().encode(), left_s)
            sent.append(name)

        if failure := in_threads([partial(send, *each) for each in self._unsent.items()], seconds, renewed):
            self._cause = str(failure)
        for name in sent.copy():
            del self._unsent[name]


def _written_utc(content: bytes) -> str:
    try:
        return Record.model_validate_json(content).written_utc
    except ValidationError:
        return ""


def in_threads(jobs: Sequence[Callable[[], None]], seconds: float, renewed: bool) -> Exception | None:
    """The first failure, after which no job begins; nor does one once the time is up.

    If it is `renewed`, the time begins afresh with each job that ends.
    The threads are daemons, since a store that hangs must not keep runbench from ending.
    """
    waiting, endings = list(reversed(jobs)), queue.SimpleQueue[Exception | None]()

    def work() -> None:
        with suppress(IndexError):
            while True:
                job = waiting.pop()
                try:
                    job()
                except (StoreError, BadInput) as error:
                    endings.put(error)
                    return
                endings.put(None)

    deadline = time.monotonic() + seconds
    for _ in range(min(CONNECTIONS, len(jobs))):
        threading.Thread(target=work, daemon=True).start()
    try:
        for _ in jobs:
            if failure := endings.get(timeout=seconds if renewed else max(0.0, deadline - time.monotonic())):
                return failure
    except queue.Empty:
        return StoreError(TimeoutError())
    finally:
        waiting.clear()
    return None
