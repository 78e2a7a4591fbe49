"""Searches that would take minutes or more, unless they are stopped."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from sentorder import best_order, best_order_batch, confidence, select

RNG = np.random.default_rng(0)
HARD = {name: RNG.normal(size=(150, 150)) for name in ("precedence", "adjacency")}
SMALL = {name: term[:16, :16] for name, term in HARD.items()}
GRAPH = RNG.normal(size=500), RNG.normal(size=(500, 500))
# Strong cycles of three, which the bound of `exact` goes round and round.
CYCLES = RNG.random((300, 300)) + 9 * np.kron(np.eye(100), 1 - np.eye(3))


def forever(search):
    while True:
        search()


SEARCHES = {
    "best_order": lambda: best_order(**HARD),
    "inside a kernel": lambda: forever(lambda: best_order(precedence=SMALL["precedence"])),
    "confidence": lambda: forever(lambda: confidence(**SMALL)),
    "batch": lambda: best_order_batch([HARD] * 12),
    "exact": lambda: forever(lambda: select(np.zeros(300), CYCLES, 25)),
    "ilp": lambda: forever(lambda: select(np.zeros(60), CYCLES[:60, :60], 12, "ilp")),
    "color_coding": lambda: select(*GRAPH, 12, "color_coding"),
}


@pytest.fixture(scope="module", autouse=True)
def compiled():
    for _ in range(3):  # a round may spend all its time on compiling
        best_order_batch([HARD, SMALL], time_limit=0.5)
        best_order(precedence=SMALL["precedence"]), confidence(**SMALL)
        for decoder in ("exact", "color_coding"):
            select(np.zeros(300), CYCLES, 9, decoder, time_limit=0.2)


@pytest.mark.parametrize("name", SEARCHES)
def test_ctrl_c_raises_keyboard_interrupt(name):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    first, again = (
        threading.Timer(wait, os.kill, (os.getpid(), signal.SIGINT)) for wait in (0.7, 60)
    )
    try:
        with pytest.raises(KeyboardInterrupt):
            first.start(), again.start()
            SEARCHES[name]()
        assert again.is_alive(), "the first Ctrl-C was ignored"
    finally:
        again.cancel()
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize("decoder", ["color_coding", "ilp"])
def test_a_time_limit_cuts_even_one_long_step_short(decoder):
    result = select(*GRAPH, 12, decoder, time_limit=0.05)
    assert result.timed_out and not result.optimal and len(set(result.order)) == 12
    assert result.history == () if decoder == "color_coding" else result.gap > 0


def test_kernels_run_where_no_cache_can_be_written():
    program = "from sentorder.decoding.selection.color_coding import mix, np; mix(np.uint64(1))"
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    assert subprocess.run([sys.executable, "-c", program], env=os.environ | nowhere).returncode == 0
