import os
import threading
import time

import psutil
import pytest

from beatwell.errors import Refusal
from beatwell.project.document import read_document
from beatwell.worker import Worker, WorkerLost


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.close()


def test_one_other_process_answers_and_its_errors_come_back(worker, tmp_path):
    pid = worker.call(os.getpid)
    assert pid != os.getpid()
    assert worker.call(print, "noise on standard output", flush=True) is None
    with pytest.raises(Refusal, match="No such file"):
        worker.call(read_document, tmp_path / "gone.yaml")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        worker.call(divmod, 1, 0)
    assert worker.call(os.getpid) == pid


def test_a_crash_loses_one_call(worker):
    with pytest.raises(WorkerLost):
        worker.call(os._exit, 1)
    assert worker.call(divmod, 7, 2) == (3, 1)


def test_closing_does_not_wait_for_a_long_call(worker):
    process = psutil.Process(worker.call(os.getpid))
    threading.Timer(0.05, worker.close).start()
    with pytest.raises(WorkerLost):
        worker.call(time.sleep, 3600)
    assert not process.is_running()


def test_an_idle_process_ends():
    worker = Worker(idle_seconds=0.05)
    _, alive = psutil.wait_procs([psutil.Process(worker.call(os.getpid))], timeout=20)
    assert not alive
    assert worker.call(divmod, 7, 2) == (3, 1)
    worker.close()
