"""In CI a skip fails the run unless its reason is on this list, since a test that skips has checked nothing."""

import re

import pytest

EXPECTED = (
    r"julia(pp|mp)\b.*: (juliacall is not installed|its Julia project is not set up)",
    r"cuquantum-python.* is not installed|cupauliprop(:bindings)?: no usable NVIDIA GPU",
    r"\.\./shared/reference/\S+ is absent",
    r"needs the right to mount",
    r"minio is not installed",
)


def unexpected_skips(config):
    skipped = config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    reasons = {report.nodeid: report.longrepr[2] for report in skipped}
    return {test: reason for test, reason in reasons.items() if not re.search("|".join(EXPECTED), reason)}


def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true", help=__doc__)


def pytest_sessionfinish(session):
    if session.config.getoption("--strict-skips") and unexpected_skips(session.config):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--strict-skips"):
        for test, reason in unexpected_skips(config).items():
            terminalreporter.write_line(f"UNEXPECTED SKIP {test}: {reason}", red=True)
