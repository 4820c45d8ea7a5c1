"""A pytest plugin that puts tilefft behind another project's tests, and counts what reaches it."""

import collections
import functools
import json
import multiprocessing
import pathlib
import re

import numpy as np
import pytest
import suites
from exclusions import EXCLUSIONS


def is_long_double(x):
    if isinstance(x, list | tuple):
        return any(map(is_long_double, x))
    return isinstance(x, np.ndarray | np.generic) and x.dtype.char in "gG"


class Census:
    def __init__(self, suite, report):
        self.suite, self.report = suite, report
        self.calls = collections.Counter()
        self.outcomes = collections.Counter()
        self.calls_before = 0

    def counted(self, function):
        @functools.wraps(function)
        def call(*args, **kwargs):
            if args and is_long_double(args[0]):
                pytest.skip("long double")
            self.calls[function.__name__] += 1
            return function(*args, **kwargs)

        return call

    def pytest_sessionstart(self):
        if self.suite.installs_early:
            self.suite.install(self.counted)

    def pytest_itemcollected(self, item):
        for name, exclusion in EXCLUSIONS.items():
            if exclusion.tests and re.fullmatch(exclusion.tests, item.name):
                item.add_marker(pytest.mark.xfail(reason=name, raises=AssertionError))

    def pytest_collection_finish(self):
        if not self.suite.installs_early:
            self.suite.install(self.counted)
        # A child that starts afresh would run SciPy's own engine.
        multiprocessing.set_start_method("fork", force=True)

    def pytest_runtest_logstart(self):
        self.calls_before = self.calls.total()

    def pytest_runtest_logreport(self, report):
        if report.skipped:
            reason = getattr(report, "wasxfail", None) or report.longrepr[2]
            reason = reason.removeprefix("Skipped: ")
            self.outcomes[f"excluded: {reason}" if reason in EXCLUSIONS else "skipped"] += 1
        elif report.failed:
            self.outcomes["failed"] += 1
        elif report.when == "call":
            reached = self.calls.total() > self.calls_before
            self.outcomes["passed" if reached else "never reached tilefft"] += 1

    def pytest_sessionfinish(self):
        self.report.write_text(json.dumps({"outcomes": self.outcomes, "calls": self.calls}))


def pytest_addoption(parser):
    parser.addoption("--suite", choices=suites.SUITES)
    parser.addoption("--census", type=pathlib.Path, help="the JSON file to write")


def pytest_configure(config):
    suite = suites.SUITES[config.getoption("suite")]
    config.pluginmanager.register(Census(suite, config.getoption("census")))
