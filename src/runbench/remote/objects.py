"""Lists, fetches and writes the objects under one prefix. Nothing here knows what a record is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import fsspec

from runbench.errors import BadInput
from runbench.remote.urls import without_credentials
from runbench.text import without_secrets

CONNECTIONS = 32
_PATIENCE_S = 20  # for a store to connect, and to go on with an answer
# Errors that waiting will not mend. botocore's are told by name, since it is there only with s3fs.
_REFUSALS = (PermissionError, FileNotFoundError, NotADirectoryError, FileExistsError, NotImplementedError, ValueError)
_NAMES_OF_REFUSALS = ("Credential", "Profile", "Token", "ParamValidation", "ConfigParse")


class StoreError(Exception):
    """The message gives the cause, without any credential. A store that `refuses` is not merely down or slow."""

    def __init__(self, cause: Exception) -> None:
        words = " ".join(str(cause).split())[:300] or "no answer came in time"
        super().__init__(without_secrets(words))
        is_named_so = any(name in type(cause).__name__ for name in _NAMES_OF_REFUSALS)
        self.refuses = is_named_so or isinstance(cause, _REFUSALS)


@contextmanager
def _store_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each store's library has exceptions of its own
        raise StoreError(error) from None


class Objects:
    """Names are relative to the prefix. Every method raises StoreError. `attempts` is for each request to S3."""

    def __init__(self, url: str, attempts: int) -> None:
        self.url = without_secrets(url)
        is_s3 = url.startswith(("s3://", "s3a://"))
        try:
            options = _s3_options(attempts) if is_s3 else {}
            self.files, root = fsspec.url_to_fs(without_credentials(url), skip_instance_cache=True, **options)
        except ImportError as error:
            advice = "S3 needs s3fs; get it with: pip install s3fs" if is_s3 else error
            raise BadInput(f"cannot open {self.url}: {advice}") from None
        except ValueError as error:
            raise BadInput(without_secrets(str(error))) from None
        except Exception as error:  # some connect at once
            raise StoreError(error) from None
        self.root = root.rstrip("/")

    def path(self, name: str) -> str:
        return f"{self.root}/{name}".rstrip("/")

    def sizes(self, folder: str = "") -> dict[str, int | None]:
        """Of what stands directly in a folder, with None for a folder. A prefix that is one object has the name ""."""
        with _store_errors():
            self.files.invalidate_cache()
            entries = []
            with suppress(FileNotFoundError):  # a prefix is there only once it holds something
                entries = self.files.ls(self.path(folder), detail=True)
        names = [entry["name"].lstrip("/").removeprefix(self.root.lstrip("/")).strip("/") for entry in entries]
        sizes = [None if entry["type"] == "directory" else entry.get("size") or 0 for entry in entries]
        return dict(zip(names, sizes, strict=True))

    def fetch(self, names: Sequence[str]) -> list[bytes]:
        """Return the contents of these objects. Unlike `cat`, `cat_ranges` takes no name for a pattern."""
        with _store_errors():
            contents: list[bytes] = self.files.cat_ranges(list(map(self.path, names)), None, None) if names else []
            for content in contents:
                if isinstance(content, Exception):
                    raise content
        return contents

    def write(self, name: str, content: bytes, timeout_s: float) -> None:
        """A store with an asynchronous client, as S3 has, abandons the request when the time is up."""
        with _store_errors():
            if self.files.async_impl:
                self.files.pipe_file(self.path(name), content, timeout=timeout_s)
            else:
                self.files.makedirs(self.root, exist_ok=True)
                self.files.pipe_file(self.path(name), content)

    def remove(self, name: str) -> None:
        with _store_errors():
            self.files.rm_file(self.path(name))


def _s3_options(attempts: int) -> dict[str, Any]:
    """The user's own configuration of fsspec wins."""
    ours = {
        "max_pool_connections": CONNECTIONS,
        "connect_timeout": _PATIENCE_S,
        "read_timeout": _PATIENCE_S,
        "retries": {"total_max_attempts": attempts, "mode": "standard"},
        "signature_version": "s3v4",
    }
    return {"config_kwargs": ours | fsspec.config.conf.get("s3", {}).get("config_kwargs", {})}
