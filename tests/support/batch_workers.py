"""Work for the tests of the pool, in a module that a worker loads quickly."""

import os
import signal
import time


def process_ids(lot):
    time.sleep(0.05)
    return [os.getpid() for _ in lot]


def doubled_unless_13(lot):
    return [os._exit(1) if number == 13 else 2 * number for number in lot]


def stopped_in_a_finaliser(tasks):
    class Finalised:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    Finalised()
    return list(tasks)
