"""Short hashes of plain data."""

from __future__ import annotations

import hashlib
import json


def digest(data: object) -> str:
    """Stored ids rest on this, so it must give the same 16 digits in every version."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
