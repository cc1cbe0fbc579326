"""Work that is too large is refused at the start, and long work can be interrupted."""

import _thread
import signal
import subprocess
import sys
import threading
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
from clusterbook.display import player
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


def test_clique_finishes_a_search_that_it_began(monkeypatch):
    monkeypatch.setattr(clique, "MOST_SUBSPACES", 20)
    monkeypatch.setattr(clique, "forecast", lambda *arguments, effort: [])
    model = cb.CLIQUE().fit(planted((1000, 12), [range(9)]))
    assert model.clusters_[0].columns == tuple(range(9))


class Sweep(BaseEstimator):
    """A method of many steps, which notes its runs."""

    runs = None

    def __init__(self, n_steps=1, seed=0):
        self.n_steps, self.seed = n_steps, seed

    def steps(self, X):
        self.runs.append(self.n_steps)
        return [Step("", np.zeros(len(X), int))] * self.n_steps


@pytest.mark.parametrize(("n_rows", "n_steps"), [(2, 300), (2000, 70)])
def test_a_demo_is_refused_from_a_few_runs(monkeypatch, n_rows, n_steps):
    monkeypatch.setattr(Sweep, "runs", [])
    with pytest.raises(ValueError, match=r"would have about .* plot"):
        cb.demo(Sweep(n_steps), noise(n_rows, 2), {"seed": range(100)})
    assert len(Sweep.runs) == 8


def test_a_demo_whose_first_runs_are_its_longest_is_not_refused(monkeypatch):
    monkeypatch.setattr(Sweep, "runs", [])
    monkeypatch.setattr(player, "MOST_FRAMES", 400)
    shown = cb.demo(Sweep(60), noise(5, 2), {"n_steps": [60, 61, 62, *[1] * 60]})
    assert [len(run) for run in shown.runs.values()] == [60, 61, 62, *[1] * 60]
    assert len(Sweep.runs) == 63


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

    def run(code, **options):
        return client.execute_interactive(code, timeout=300, **options)["content"]

    def interrupt_once_started(message):
        if message["msg_type"] == "stream":
            threading.Timer(0.05, manager.interrupt_kernel).start()

    try:
        assert run(f"{prepare}; before = {fit}")["status"] == "ok"
        endless = f"print(end='go', flush=True)\nwhile True: {fit}"
        stopped = run(endless, output_hook=interrupt_once_started, stop_on_error=False)
        assert stopped["ename"] == "KeyboardInterrupt"
        assert run(f"assert {fit} == before")["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
