import os
import subprocess
import sys
import threading

import pytest

from digitree.core.concurrency import threads


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "core_count", lambda: 2)


def test_a_helper_shares_the_work(two_cores):
    both = threading.Barrier(2, timeout=120)
    for _ in range(40):
        done = []
        threads.for_each_part(2, 1, lambda part, done=done: (both.wait(), done.append(part.start)))
        assert sorted(done) == [0, 1]


def test_a_batch_finishes_while_every_helper_is_busy(two_cores):
    done = []

    def nested(_):
        threads.for_each_part(3, 1, done.append)

    threads.for_each_part(8, 1, nested)
    assert len(done) == 24


def test_an_error_reaches_the_caller_and_the_next_batch_works(two_cores):
    with pytest.raises(ZeroDivisionError):
        threads.for_each_part(10, 1, lambda part: 1 / (part.start - 5))
    done = []
    threads.for_each_part(10, 3, lambda part: done.extend(range(10)[part]))
    assert sorted(done) == list(range(10))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_does_not_wait_for_its_parents_helpers():
    code = """
import os, signal, time
from digitree.core.concurrency import threads
threads.core_count = lambda: 2
threads.for_each_part(4, 1, id)
time.sleep(0.1)
if not os.fork():
    signal.alarm(100)
    threads.for_each_part(4, 1, id)
    os._exit(0)
print(os.wait()[1])
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout.strip() == b"0"
