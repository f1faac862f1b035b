"""A pytest plugin with the options of `make test` and CI: retries, and a suite that is run in two parts."""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    add = parser.getgroup("Beatwell's own tests").addoption
    add("--realtime-retries", type=int, default=0, help="Retry a failed test that has the realtime mark.")
    add("--note-passed", type=Path, metavar="FILE", help="List the tests that pass in this file.")
    add("--leave-out", type=Path, metavar="FILE", help="Do not run the tests that this file lists.")
    add("--no-skips", action="store_true", help="Fail the run if a test is skipped.")


def pytest_collection_modifyitems(config, items):
    if config.option.leave_out:
        listed = set(config.option.leave_out.read_text("utf-8").splitlines())
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in listed])
        items[:] = [item for item in items if item.nodeid not in listed]
    for item in items:
        if config.option.realtime_retries and item.get_closest_marker("realtime"):
            item.add_marker(pytest.mark.flaky(reruns=config.option.realtime_retries))


def pytest_sessionfinish(session):
    config = session.config
    if hasattr(config, "workerinput"):  # xdist's controller has the reports of all workers
        return
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if config.option.note_passed:
        passed = "".join(f"{report.nodeid}\n" for report in reporter.stats.get("passed", ()))
        config.option.note_passed.write_text(passed, "utf-8")
    if config.option.no_skips and (reporter.stats.get("skipped") or reporter.stats.get("xfailed")):
        reporter.write_line("\nA test was skipped, and --no-skips makes that a failure.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
