"""Ctrl-C and time limits, on searches that would otherwise take minutes or more."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from sentorder import best_order, best_order_batch, confidence, select

RNG = np.random.default_rng(0)
HARD_TERMS = {name: RNG.normal(size=(150, 150)) for name in ("precedence", "adjacency")}
SMALL_TERMS = {name: term[:16, :16] for name, term in HARD_TERMS.items()}
GRAPH = RNG.normal(size=500), RNG.normal(size=(500, 500))
# Heavy 3-cycles. The walks that bound `exact` keep circling them, so its bound is weak.
CYCLES = RNG.random((300, 300)) + 9 * np.kron(np.eye(100), 1 - np.eye(3))


def repeat_forever(search):
    while True:
        search()


SEARCHES = {
    "best_order": lambda: best_order(**HARD_TERMS),
    "inside a kernel": lambda: repeat_forever(
        lambda: best_order(precedence=SMALL_TERMS["precedence"])
    ),
    "confidence": lambda: repeat_forever(lambda: confidence(**SMALL_TERMS)),
    "batch": lambda: best_order_batch([HARD_TERMS] * 12),
    "exact": lambda: repeat_forever(lambda: select(np.zeros(300), CYCLES, 25)),
    "ilp": lambda: repeat_forever(lambda: select(np.zeros(60), CYCLES[:60, :60], 12, "ilp")),
    "color_coding": lambda: select(*GRAPH, 12, "color_coding"),
}


@pytest.fixture(scope="module", autouse=True)
def compile_kernels():
    for _ in range(3):  # a round may spend all its time on compiling
        best_order_batch([HARD_TERMS, SMALL_TERMS], time_limit=0.5)
        best_order(precedence=SMALL_TERMS["precedence"])
        confidence(**SMALL_TERMS)
        for decoder in ("exact", "color_coding"):
            select(np.zeros(300), CYCLES, 9, decoder, time_limit=0.2)


@pytest.mark.parametrize("name", SEARCHES)
def test_ctrl_c_raises_keyboard_interrupt(name):
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    first_ctrl_c = threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT))
    backup_ctrl_c = threading.Timer(60, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            first_ctrl_c.start()
            backup_ctrl_c.start()
            SEARCHES[name]()
        assert backup_ctrl_c.is_alive(), "the first Ctrl-C was ignored"
    finally:
        backup_ctrl_c.cancel()
        signal.signal(signal.SIGINT, previous_handler)


@pytest.mark.parametrize("decoder", ["color_coding", "ilp"])
def test_time_limit_interrupts_a_single_long_solver_call(decoder):
    result = select(*GRAPH, 12, decoder, time_limit=0.05)
    assert result.timed_out and not result.optimal
    assert len(set(result.order)) == 12
    if decoder == "color_coding":
        assert result.history == ()
    else:
        assert result.gap > 0


def test_kernels_run_where_no_cache_can_be_written():
    program = (
        "from sentorder.decoding.selection.color_coding import np, splitmix64\n"
        "splitmix64(np.uint64(1))"
    )
    no_cache = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    process = subprocess.run([sys.executable, "-c", program], env=os.environ | no_cache)
    assert process.returncode == 0
