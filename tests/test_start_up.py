"""What a new process loads, compiles and survives."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import purecart as pc
from tests.helpers import needs

SAVED = Path(__file__).with_name("saved") / "v1_cart.json"
PRUNE = f"""
import purecart as pc
from pathlib import Path
print(pc.prune(pc.from_json(Path({str(SAVED)!r}).read_bytes()), alpha=1e9).n_leaves)
"""


def start(code, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code], env=os.environ | variables, **pipes)


def output(process):
    out, err = process.communicate(timeout=300)
    assert (process.returncode, err) == (0, "")
    return out


def test_a_saved_tree_predicts_one_row_and_is_exported_without_numba():
    code = f"""
import sys, purecart as pc
tree = pc.from_json(open({str(SAVED)!r}, "rb").read())
pc.predict_one(tree, dict.fromkeys(tree.schema.names))
for export in (pc.to_json, pc.to_python, pc.to_sql(dialect="sqlite"), pc.to_dot, pc.to_svg,
               pc.to_text, pc.to_dict, pc.to_records, pc.rules):
    export(tree)
print(*sys.modules)
"""
    assert {"numba", "llvmlite"}.isdisjoint(output(start(code)).split())


def test_two_processes_start_together_on_a_cold_cache_and_leave_a_warm_one(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert list(map(output, [start(PRUNE, **cache), start(PRUNE, **cache)])) == ["1\n"] * 2
    watched = f"""
from purecart.engine.compiler import on_compiling
with on_compiling(lambda: print("compiling")):
    exec({PRUNE!r})
"""
    assert output(start(watched, **cache)) == "1\n"
    assert "compiling" in output(start(watched, NUMBA_CACHE_DIR=str(tmp_path / "cold")))


def test_every_kernel_runs_from_a_warm_cache_without_the_compiler_being_set_up():
    code = "import sys, purecart.strategies; print(*sys.modules)"
    output(start(code))
    loaded = output(start(code)).split()
    assert "numba" in loaded
    assert {"numba.np.arraymath", "scipy.linalg"}.isdisjoint(loaded)


def test_it_runs_with_no_folder_to_keep_a_cache_in():
    refuse = """
import tempfile
def refuse(*args, **options):
    raise PermissionError
tempfile.TemporaryFile = refuse  # which is how numba tries a folder
"""
    check = """
from purecart.engine.compiler import dispatchers
print({each.stats.cache_path for each in dispatchers.values()})
"""
    assert output(start(refuse + PRUNE + check)) == "1\n{None}\n"


def test_a_forked_process_grows_with_threads_as_its_parent_did():
    needs(hasattr(os, "fork"), "fork")
    code = """
import multiprocessing, numpy as np, purecart as pc
X = np.random.default_rng(0).random((10_000, 5))
data, grow = pc.dataset(X, X[:, 0] > X[:, 1]), pc.cart(threads=2)
tree = grow(data)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(grow, [data] * 2) == [tree] * 2)
"""
    assert output(start(code, PYTHONWARNINGS="ignore")) == "True\n"


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("threads", "rows"), [(1, 2**21), (2, 2**21), (1, 2**20 - 1)])
def test_ctrl_c_stops_a_growth_that_would_take_hours(threads, rows):
    code = f"""
import numpy as np, threading, purecart as pc
x = np.arange({rows})
data = pc.dataset(x[:, None], x * (-1.0) ** x)  # as deep as it is long, with each leaf on the right
pc.cart(data, max_depth=1)
threading.Timer(1, print, ["growing"], {{"flush": True}}).start()
pc.cart(data, threads={threads})
"""
    process = start(code)
    try:
        assert process.stdout.readline() == "growing\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    finally:
        process.kill()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_users_criterion_never_runs_where_a_ctrl_c_could_be_lost_in_it(credit, threads):
    seen = set()

    def criterion(stats):
        seen.add(threading.current_thread())
        return pc.gini(stats)

    pc.cart(credit, criterion=criterion, threads=threads)
    assert seen
    assert threading.main_thread() not in seen


def test_importing_the_strategies_loads_every_kernel():
    code = "import purecart.strategies, purecart.engine.compiler as c; print(len(c.dispatchers))"
    engine = (Path(pc.__file__).parent / "engine").glob("*.py")
    kernels = sum(path.read_text("utf-8").count("@kernel\n") for path in engine)
    assert int(output(start(code))) == kernels


def test_while_the_command_compiles_it_says_so_and_another_process_fills_the_cache(tmp_path):
    code = """
import sys, time, pathlib, os, numba
from purecart.cli.status import compiling_ahead, status
sys.stderr, sys.stdout.isatty = sys.stdout, lambda: True
cache, give_up = pathlib.Path(os.environ["NUMBA_CACHE_DIR"]), time.monotonic() + 120
with status(), compiling_ahead():
    numba.njit(lambda: 0)()
    while not any(cache.rglob("links.*.nbc")) and time.monotonic() < give_up:
        time.sleep(0.05)
"""
    assert "compiling, which happens once" in output(start(code, NUMBA_CACHE_DIR=str(tmp_path)))
    assert any(tmp_path.rglob("links.*.nbc"))
