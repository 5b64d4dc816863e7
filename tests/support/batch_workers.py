"""Work for the tests of the pool, in a module that a worker loads quickly."""

import os
import time


def process_ids(lot):
    time.sleep(0.05)
    return [os.getpid() for _ in lot]


def doubled_unless_13(lot):
    return [os._exit(1) if number == 13 else 2 * number for number in lot]
