import threading

import pytest

from citewell.inference.workload import Workload


def test_a_small_call_passes_a_large_one_that_is_waiting():
    workload, released, done = Workload(1), threading.Event(), []
    calls = [
        *workload.submit([released.wait], tokens=0),
        *workload.submit([lambda: done.append("large")] * 2, tokens=1_000_000),
        *workload.submit([lambda: done.append("small")], tokens=1),
    ]
    released.set()
    for call in calls:
        call.result()
    assert done == ["small", "large", "large"]


def test_a_failure_reaches_only_its_own_caller():
    failed, fine = Workload(1).submit([lambda: 1 / 0, lambda: 2], tokens=1)
    with pytest.raises(ZeroDivisionError):
        failed.result()
    assert fine.result() == 2
