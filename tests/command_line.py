"""Runs a `runbench` command inside the tests' process, which has already paid for the imports."""

import io
import signal
import subprocess
import sys
import warnings
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from unittest import mock

from runbench.cli import main
from runbench.supervision.signals import STOP_SIGNALS

HIDDEN_BY_PYTHON = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def run_in_this_process(arguments):
    """Return what `subprocess.run` would, and put back the signal handlers and warning filters that `main` sets."""
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
    stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", errors="backslashreplace", write_through=True)
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(sys, "argv", ["runbench", *arguments]))
        stack.enter_context(redirect_stdout(stdout))
        stack.enter_context(redirect_stderr(stderr))
        for number in STOP_SIGNALS:
            stack.callback(signal.signal, number, signal.getsignal(number))
        stack.enter_context(warnings.catch_warnings())
        warnings.resetwarnings()
        for category in HIDDEN_BY_PYTHON:
            warnings.simplefilter("ignore", category)
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    printed = [stream.buffer.getvalue().decode() for stream in (stdout, stderr)]
    return subprocess.CompletedProcess(arguments, status, *printed)
