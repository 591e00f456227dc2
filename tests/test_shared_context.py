"""Process-wide settings are held while any thread needs them, and restored afterwards."""

import gc
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from entitag._util.cores import one_blas_thread
from entitag._util.garbage import no_garbage_collection


def blas_is_parallel():
    return any(pool["num_threads"] > 1 for pool in threadpool_info() if pool["user_api"] == "blas")


@pytest.mark.parametrize(
    ("hold", "is_on"), [(no_garbage_collection, gc.isenabled), (one_blas_thread, blas_is_parallel)]
)
def test_the_last_user_restores_the_setting_even_if_it_came_second(hold, is_on):
    with threadpool_limits(2, "blas"):
        first, second = hold(), hold()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert not is_on()
        second.__exit__(None, None, None)
        assert is_on()


def test_racing_threads_leave_garbage_collection_on():
    @no_garbage_collection()
    def is_on():
        return gc.isenabled()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert not any(pool.map(lambda _: any(is_on() for _ in range(2000)), range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert gc.isenabled()


def test_garbage_collection_that_the_user_turned_off_stays_off():
    gc.disable()
    try:
        with no_garbage_collection():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()
