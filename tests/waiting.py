"""Waiting for what another thread or process does."""

import time


def eventually(check):
    deadline = time.monotonic() + 120
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.05)
