"""The limit on BLAS's threads: who sets it, and that it never outlasts the work."""

import itertools
import signal
import sys
import threading

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

from sfa_tk.core.runtime import threads
from sfa_tk.core.runtime.threads import share, single_threaded

BLAS = ThreadpoolController().select(user_api="blas")
needs_a_limit = pytest.mark.skipif(not BLAS.lib_controllers, reason="this BLAS takes no limit")


def assert_unharmed():
    assert {library.num_threads for library in BLAS.lib_controllers} == {2}
    with single_threaded() as spare:
        assert spare == 2


@needs_a_limit
def test_an_interrupt_at_any_call_or_return_restores_blas():
    def interrupt(frame, event, argument):
        # These are the places where Python looks for signals: a function's start, a call's end.
        starts = event == "call" and frame.f_lasti < 12
        if (starts or event == "c_return") and next(events) == chosen:
            raise KeyboardInterrupt

    tracebacks = []  # They keep every object alive, as an interactive session does.
    with threadpool_limits(2):
        assert_unharmed()
        for chosen in itertools.count():  # noqa: B007
            events = itertools.count()
            try:
                sys.setprofile(interrupt)
                with single_threaded():
                    pass
                sys.setprofile(None)
                break
            except KeyboardInterrupt as error:
                tracebacks.append(error)
            assert_unharmed()
    assert len(tracebacks) > 20


@needs_a_limit
@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_a_signal_during_the_last_product_restores_blas():
    matrix, tracebacks = np.ones((300, 300)), []
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with threadpool_limits(2):
        for delay in np.geomspace(1e-6, 3e-3, 60):
            with pytest.raises(KeyboardInterrupt) as caught:
                # Python drops an interrupt that hits a finaliser, so the timer repeats.
                signal.setitimer(signal.ITIMER_REAL, delay, 1.0)
                while True:
                    with single_threaded():
                        matrix @ matrix
            signal.setitimer(signal.ITIMER_REAL, 0)
            tracebacks.append(caught)
            assert_unharmed()
    signal.signal(signal.SIGALRM, usual)


class LimitPerThread(threading.local):
    """Stands in for MKL."""

    user_api, prefix, filepath, num_threads = "blas", "libmkl_rt", "libmkl_rt.so", 3

    def set_num_threads(self, count):
        self.num_threads = count

    def info(self, **_):
        return {key: getattr(self, key) for key in ("user_api", "prefix", "num_threads")}


def use(monkeypatch, *libraries):
    controller = ThreadpoolController()
    controller.lib_controllers = list(libraries)
    monkeypatch.setattr(threads, "_blas", lambda: controller)


def test_each_worker_sets_a_limit_that_is_per_thread(monkeypatch):
    library = LimitPerThread()
    use(monkeypatch, library)
    assert share(lambda items: library.num_threads, range(100)) == [1, 1, 1]
    assert library.num_threads == 3


def test_a_blas_that_takes_no_limit_gets_all_the_work_in_one_call(monkeypatch):
    use(monkeypatch)
    assert share(list, range(100)) == [list(range(100))]
