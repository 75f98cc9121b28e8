"""Reports each test to agentloop as it runs, and fails one that hangs.

pytest finds this through the entry point beside it, so a command that replaces
PYTHONPATH loses the plugin without an error.
"""

import json
import os
import signal
import threading

import pytest

REPORTS = os.environ.get("AGENTLOOP_REPORTS", "")
TEST_TIMEOUT = float(os.environ.get("AGENTLOOP_TEST_TIMEOUT", "0"))


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    if "AGENTLOOP_REPORTS" in (getattr(config.option, "xmlpath", None) or ""):
        config.option.xmlpath = None
    # An xdist worker, or a pytest that a test starts, is not the run to report.
    if REPORTS and not os.environ.get("AGENTLOOP_REPORTING"):
        os.environ["AGENTLOOP_REPORTING"] = "yes"
        config.option.maxfail = 0
        # The default prints every function whole, which crowds the error out of the feedback.
        if getattr(config.option, "tbstyle", None) == "auto":
            config.option.tbstyle = "short"
        config.option.continue_on_collection_errors = True
        config.pluginmanager.register(Reporter(str(config.rootdir)))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call():
    if not TEST_TIMEOUT or threading.current_thread() is not threading.main_thread():
        yield
        return

    def expire(_signal, _frame):
        pytest.fail("the test hangs: it ran for longer than test_timeout")

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, TEST_TIMEOUT)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


class Reporter:
    def __init__(self, root):
        self.root = root
        self.reports = {}
        self.out = open(os.path.join(REPORTS, "pytest-%d" % os.getpid()), "a", buffering=1)

    def emit(self, kind, **fields):
        self.out.write(json.dumps(dict(agentloop=kind, **fields)) + "\n")

    def describe(self, nodeid, location=(None, None, "")):
        file, _, name = nodeid.partition("::")
        path = os.path.join(self.root, file)
        fields = {"suite": path, "name": name or file}
        # A doctest's file is source, which a fix must be free to change.
        if not location[2].startswith("[doctest]"):
            fields["file"] = path
            if location[0] == file and location[1] is not None:
                fields["line"] = location[1] + 1
        return fields

    def pytest_collectreport(self, report):
        if report.failed:
            self.emit("broken", output=report.longreprtext, **self.describe(report.nodeid))

    def pytest_runtest_logstart(self, nodeid, location):
        self.emit("running", **self.describe(nodeid, location))

    def pytest_runtest_logreport(self, report):
        self.reports.setdefault(report.nodeid, []).append(report)

    def pytest_runtest_logfinish(self, nodeid, location):
        reports = self.reports.pop(nodeid, [])
        failures = [report for report in reports if report.failed]
        if any(type(report.longrepr).__name__ == "FixtureLookupErrorRepr" for report in failures):
            self.emit("broken", output=failures[0].longreprtext, **self.describe(nodeid))
        if failures:
            kind = "failed"
        elif any(report.when == "call" and report.passed for report in reports):
            kind = "passed"
        else:
            kind = "skipped"
        output = "\n".join(report.longreprtext + "\n" + report.capstdout for report in failures)
        if len(output) > 8000:
            output = output[:4000] + output[-4000:]
        self.emit(kind, output=output, **self.describe(nodeid, location))

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus in (0, 1) and not (session.shouldstop or session.shouldfail):
            self.emit("finished")

    def pytest_unconfigure(self):
        self.out.close()
        os.environ.pop("AGENTLOOP_REPORTING", None)
