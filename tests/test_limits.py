"""Work that is too large is refused at the start, and long work can be interrupted."""

import _thread
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from catalogue import DEFAULTS, each, groups
from jupyter_client.manager import start_new_kernel
from scipy.cluster.hierarchy import linkage as scipy_linkage
from sklearn.base import BaseEstimator, clone

import clusterbook as cb
from clusterbook.core import memory
from clusterbook.core.step import Step
from clusterbook.display import demos
from clusterbook.engine import chain, threads
from clusterbook.methods import clique


def noise(n_rows, n_columns):
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A job that a shell started in the background ignores the signal."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def small_machine(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**8)


@pytest.mark.parametrize("linkage", ["average", "complete"])
def test_linkage_is_refused_before_it_starts(small_machine, monkeypatch, linkage):
    monkeypatch.delattr(chain, "_follow")
    with pytest.raises(MemoryError, match="linkage='ward'"):
        cb.AgglomerativeClustering(linkage=linkage).fit(noise(4500, 2))


@pytest.mark.parametrize(
    "X",
    [noise(2000, 32), np.sqrt(np.arange(2000) + 0.5 ** np.arange(2000))[1:, None]],
    ids=["many merged clusters", "one long chain"],
)
def test_linkage_keeps_within_the_memory_that_it_checked(X):
    model = cb.AgglomerativeClustering(linkage="average")
    model.fit(X[:9])  # compiling takes memory too
    tracemalloc.start()
    heights = model.fit(X).dendrogram_.heights
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * len(X) ** 2 + 6 * X.nbytes
    assert heights == pytest.approx(scipy_linkage(X, "average")[:, 2])


def planted(shape, homes):
    X = noise(*shape)
    for seed, home in enumerate(homes):
        X[np.ix_(np.random.default_rng(seed).random(len(X)) < 0.3, home)] = 2
    return X


def one_factor(shape, strength):
    return noise(*shape) + strength * np.random.default_rng(1).normal(
        size=(shape[0], 1)
    )


@pytest.mark.parametrize(
    ("make", "safe"),
    [
        (lambda: noise(50, 142), 1),
        (lambda: planted((3000, 17), [range(17)]), 5),
        (lambda: planted((3000, 100), [range(3, 23)]), 4),
        (lambda: planted((3000, 60), np.arange(60).reshape(4, 15)), 4),
        (lambda: planted((30_000, 24), [range(20)]), 4),
        (lambda: one_factor((200_000, 60), 0.7), 2),
    ],
    ids=["wide", "all", "some", "several", "many rows", "seen only in all the rows"],
)
def test_clique_is_refused_before_it_searches(monkeypatch, make, safe):
    X = make()
    with monkeypatch.context() as patch:
        patch.delattr(clique, "search")
        with pytest.raises(ValueError, match=f"max_dimensions={safe}"):
            cb.CLIQUE().fit(X)
    monkeypatch.setattr(clique, "search", lambda *settings: [])
    assert cb.CLIQUE(max_dimensions=safe).fit(X).clusters_ == []


@pytest.mark.parametrize(
    "X",
    [planted((1500, 30), [range(9), range(6, 14)]), one_factor((3000, 20), 1.2)],
    ids=["clusters", "a common factor"],
)
def test_cliques_forecast_is_near_the_real_search(monkeypatch, X):
    tried = list(cb.CLIQUE().steps(X))[-2].working.iloc[:, 0].max()
    monkeypatch.setattr(clique, "MOST_SUBSPACES", 2 * tried)
    assert cb.CLIQUE().fit(X).clusters_
    monkeypatch.setattr(clique, "MOST_SUBSPACES", tried // 2)
    with pytest.raises(ValueError, match="would search about"):
        cb.CLIQUE().fit(X)


def test_clique_allows_for_a_forecast_that_is_too_low(monkeypatch):
    X = planted((1000, 12), [range(9)])  # 126 subspaces of four columns
    monkeypatch.setattr(clique, "forecast", lambda *arguments, effort: [])
    monkeypatch.setattr(clique, "MOST_SUBSPACES", 26)
    assert cb.CLIQUE().fit(X).clusters_[0].columns == tuple(range(9))
    monkeypatch.setattr(clique, "MOST_SUBSPACES", 25)
    with pytest.raises(ValueError, match="at least 125 subspaces of 4 columns"):
        cb.CLIQUE().fit(X)


def test_clique_foresees_a_cluster_that_barely_beats_chance(monkeypatch):
    random = np.random.default_rng(0)
    X = random.uniform(0, 1, (1000, 40))
    X[:27] = random.normal(0.55, 0.005, (27, 40))
    monkeypatch.delattr(clique, "search")
    with pytest.raises(ValueError, match="would search about"):
        cb.CLIQUE().fit(X)


class Sweep(BaseEstimator):
    """A method whose steps are captioned with their numbers."""

    def __init__(self, n_steps=1):
        self.n_steps = n_steps

    def steps(self, X):
        return (Step(str(n), np.zeros(len(X), int)) for n in range(self.n_steps))


def captions(shown):
    return [[frame.caption for frame in run] for run in shown.runs.values()]


def thinned(n_steps, stride):
    note = f" (One step in {stride} is shown.)" * (stride > 1)
    return [f"{n}{note}" for n in range(0, n_steps - 1, stride)] + [str(n_steps - 1)]


@pytest.mark.parametrize(
    ("n_steps", "stride"),
    [(10, 1), (11, 3), (12, 3), (28, 3), (29, 9), (82, 9), (83, 27)],
)
def test_a_long_run_is_thinned_evenly(monkeypatch, n_steps, stride):
    monkeypatch.setattr(demos, "MOST_STEPS", 10)
    assert captions(cb.demo(Sweep(n_steps), noise(5, 2))) == [thinned(n_steps, stride)]


@pytest.mark.parametrize(
    ("limit", "most", "strides"),
    [
        ("MOST_FRAMES", 145, [1, 1, 1]),
        ("MOST_FRAMES", 144, [1, 1, 3]),
        ("MOST_FRAMES", 40, [1, 3, 9]),
        ("MOST_POSITIONS", 145 * 50, [1, 1, 1]),
        ("MOST_POSITIONS", 144 * 50, [1, 1, 3]),
    ],
)
def test_a_full_demo_thins_its_longest_runs(monkeypatch, limit, most, strides):
    monkeypatch.setattr(demos, limit, most)
    shown = cb.demo(Sweep(5), noise(50, 2), {"n_steps": [5, 40, 100]})
    assert captions(shown) == list(map(thinned, [5, 40, 100], strides))


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is read only on Linux")
def test_the_memory_limit_heeds_a_cap_on_the_process():
    script = """
import resource
from clusterbook.core.memory import memory_limit
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
assert memory_limit() == 750_000_000
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_interrupt_leaves_the_waiting_blocks_undone():
    done, interrupted = [], threading.Event()

    def work(block):
        done.append(block)
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            _thread.interrupt_main()
        interrupted.wait()
        noise(100, 100)

    with threads.using_threads(2):
        with pytest.raises(KeyboardInterrupt):
            threads.map_blocks(work, range(100_000))
        assert len(done) < 100_000
        assert threads.map_blocks(abs, [-1, -2, -3]) == [1, 2, 3]


@each("model", DEFAULTS)
def test_an_interrupted_estimator_fits_again(model):
    X, endless = groups()[0], groups(3000, 3)[0]
    expected, model = clone(model).fit_predict(X), clone(model)
    model.fit(endless)  # compile first
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.01, _thread.interrupt_main).start()
        for _ in range(200):
            model.fit(endless)
    assert (model.fit_predict(X) == expected).all()


def test_jupyters_interrupt_leaves_the_kernel_usable():
    manager, client = start_new_kernel()
    fit = "cb.KMeans(50, random_state=0).fit(X).inertia_"
    prepare = "import clusterbook as cb; X = cb.datasets.uniform(50_000).points"

    def run(code):
        return client.execute_interactive(code, timeout=300)["content"]

    try:
        assert run(f"{prepare}; before = {fit}")["status"] == "ok"
        endless = f"print(end='go', flush=True)\nwhile True: {fit}"
        client.execute(endless, stop_on_error=False)
        while client.get_iopub_msg(timeout=300)["msg_type"] != "stream":
            pass
        time.sleep(0.05)  # until it is inside a fit
        manager.interrupt_kernel()
        stopped = client.get_shell_msg(timeout=300)["content"]
        assert stopped["ename"] == "KeyboardInterrupt"
        assert run(f"assert {fit} == before")["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
