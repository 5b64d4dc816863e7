import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest

from curvefit_app.batch import pool
from curvefit_app.batch.pool import cores, in_processes
from curvefit_app.batch.run import run_batch
from curvefit_app.errors import CurvefitError
from curvefit_app.progress import Cancelled, watching
from tests.support.batch import method, method_file, rows_of, standards
from tests.support.batch_workers import doubled_unless_13, process_ids, stopped_in_a_finaliser
from tests.support.locks import files_under

ROWS = 30_000
linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's signals and /proc")


def lots(count, size):
    return [range(start, start + size) for start in range(0, count, size)]


def test_every_core_works():
    count = 10 * cores()
    found = in_processes(process_ids, range(count), lots(count, 1))
    assert len({process for _, process in found} - {os.getpid()}) == cores()


def test_a_task_that_kills_its_worker_costs_no_other():
    found = sorted(in_processes(doubled_unless_13, range(80), lots(80, 4)))
    assert found == [(i, None if i == 13 else 2 * i) for i in range(80)]
    assert not multiprocessing.active_children()


FORKED = """
from curvefit_app.blas import always_one_thread
always_one_thread()
from curvefit_app.batch import pool
from tests.support.batch_workers import doubled_unless_13
assert pool.can_fork()
chunks = [range(start, start + 4) for start in range(0, 80, 4)]
print(sorted(pool.in_processes(doubled_unless_13, range(80), chunks, forks=True)))
"""


@linux
def test_a_task_that_kills_a_forked_worker_costs_no_other():
    found = subprocess.check_output([sys.executable, "-c", FORKED], text=True, timeout=60)
    assert found.strip() == str([(i, None if i == 13 else 2 * i) for i in range(80)])


class KillsOnArrival:
    def __reduce__(self):
        return os._exit, (1,)


def test_workers_that_cannot_start_are_not_tried_for_ever():
    with pytest.raises(CurvefitError):
        list(in_processes(KillsOnArrival(), range(1000), lots(1000, 1)))


def test_a_dead_worker_is_noticed_though_its_pipes_stay_open(monkeypatch):
    """As on Windows, where the parent holds them for a worker that never came to take them."""
    real, held = pool._SPAWN.Process, []

    def holding_its_pipes(args, **options):
        held.extend(os.dup(end.fileno()) for end in args[1:] if sys.platform != "win32")
        return real(args=args, **options)

    monkeypatch.setattr(pool._SPAWN, "Process", holding_its_pipes)
    more_than_a_pipe_holds = [bytes(10**6)] * 2
    with pytest.raises(CurvefitError, match="could not start"):
        list(in_processes(KillsOnArrival(), more_than_a_pipe_holds, lots(2, 1)))
    for descriptor in held:
        os.close(descriptor)


def test_the_files_of_a_killed_worker_are_fitted_by_another(tmp_path):
    files = [tmp_path / f"{i}.csv" for i in range(40)]
    for path in files:
        standards(path)
    killed = []

    def kill_one(done):
        if done and not killed:
            killed.append(multiprocessing.active_children()[0])
            killed[0].kill()

    with watching(kill_one):
        summary = run_batch(method(), files, tmp_path)
    assert killed
    assert [(row["File"], row["Status"]) for row in rows_of(summary)] == [
        (path.name, "ok") for path in files
    ]


@pytest.mark.parametrize("when", [0.1, 1])
def test_cancelling_leaves_the_earlier_results_and_no_worker(tmp_path, when):
    files, out = [tmp_path / f"{i}.csv" for i in range(20)], tmp_path / "out"
    for path in files:
        standards(path)
    run_batch(method("json", x_range=(2.0, None)), files[:2], out)
    before = files_under(out)

    def cancel(done):
        if done >= when:
            raise Cancelled

    with pytest.raises(Cancelled), watching(cancel):
        run_batch(method("json"), files, out)
    assert not multiprocessing.active_children()
    assert files_under(out) == before


def is_writing_in(folder, parent):
    """Whether one of the process's children has a scratch file open, with something in it."""
    with suppress(OSError), open(f"/proc/{parent}/task/{parent}/children") as children:  # noqa: PTH123
        for child in children.read().split():
            for link in os.scandir(f"/proc/{child}/fd"):
                if os.path.realpath(link).startswith(f"{folder}/curvefit-") and link.stat().st_size:
                    return True
    return False


@linux
@pytest.mark.parametrize(
    ("name", "send", "status"),
    [
        ("SIGINT", "killpg", 130),
        ("SIGTERM", "kill", 143),
        ("SIGKILL", "kill", -9),
        ("SIGKILL", "killpg", -9),
    ],
)
def test_a_signal_in_mid_write_leaves_nothing_in_the_folder(tmp_path, name, send, status):
    data, out = tmp_path / "data", tmp_path.resolve() / "out"
    data.mkdir()
    points = np.random.default_rng(0).integers(1, 1000, (ROWS, 2)).tolist()
    for i in range(4):
        (data / f"{i}.csv").write_text("conc,abs\n" + "".join(f"{x},{y}\n" for x, y in points))
    words = "batch", method_file(tmp_path, "fitted-csv", "workbook"), data, "--out", out
    with subprocess.Popen(
        [sys.executable, "-m", "curvefit_app", *words],
        stderr=subprocess.PIPE,
        start_new_session=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        # A shell starts its background jobs, perhaps these tests, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as batch:
        while not is_writing_in(tmp_path.resolve(), batch.pid):
            assert batch.poll() is None
            time.sleep(0.002)
        getattr(os, send)(batch.pid, getattr(signal, name))
        errors = batch.communicate(timeout=60)[1]  # it ends when the workers have gone too
    assert batch.returncode == status
    assert b"Traceback" not in errors
    assert not list(out.iterdir())
    assert name == "SIGKILL" or not list(tmp_path.glob("curvefit-*"))


def test_a_stop_that_lands_in_a_finaliser_prints_nothing(capfd):
    assert [*in_processes(stopped_in_a_finaliser, ["a"], [range(1)])] == [(0, "a")]
    assert not capfd.readouterr().err
