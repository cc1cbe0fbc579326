"""Plots and demos, as seen from Python."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import cluster
from sklearn.base import BaseEstimator

import clusterbook as cb
from clusterbook.core.language import using_language
from clusterbook.core.step import Cells, Ellipses, Objective, Step, Tree
from clusterbook.display.plots import draw, scatter
from clusterbook.display.scene import Dots, Frame, Panel, positions, settled
from clusterbook.display.step_frames import step_frame, step_frames
from clusterbook.display.tree_panels import tree_panel
from publish.stills import stills

POINTS = cb.datasets.blobs(30).points


@pytest.fixture(autouse=True)
def no_open_figures():
    yield
    plt.close("all")


class Nearest(BaseEstimator):
    """One step for each centre: a method that the package has never heard of."""

    def __init__(self, n_clusters=2, init="random"):
        self.n_clusters, self.init = n_clusters, init

    def steps(self, X):
        X = np.asarray(X)
        if self.n_clusters > len(X):
            raise ValueError("Too many clusters.")
        centres = X[: self.n_clusters] if isinstance(self.init, str) else self.init
        for k in range(1, self.n_clusters + 1):
            labels = ((X[:, None] - centres[:k]) ** 2).sum(axis=2).argmin(axis=1)
            yield Step(f"{k} of {len(X)}", labels, centres=centres[:k])


def dots_drawn(ax):
    return sum(len(dots.get_offsets()) for dots in ax.collections)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1.7e9, 1), (0, 1e-120)])
def test_every_field_is_drawn_at_any_width_and_scale(width, shift, scale):
    X = shift + scale * np.random.default_rng(0).normal(size=(4, width))
    step = Step(
        "汉字 $x^$",
        labels=np.array([0, 9, -1, 1]),
        hollow=np.array([True, False, False, False]),
        focus=np.array([1]),
        centres=X[:2],
        edges=X.reshape(2, 2, width),
        ellipses=Ellipses(X[:1], scale**2 * np.eye(width)[None], np.array([0])),
        cells=Cells(X[:2], X[:2] + scale, np.array([0, 1.0]), np.array([-1, 0])),
        tree=Tree(
            np.array([2, 2, -1]), np.zeros(3, int), np.r_[0, 0, 1.0], ["$", "$^$"]
        ),
        objective=Objective("J", 1),
    )
    shown = cb.explore(lambda: step_frames([step, step], X))
    data, tree, objective = shown.frames[1].panels
    kinds = {type(mark).__name__ for mark in data.marks}
    assert {"Dots", "Lines", "Ovals"} <= kinds and ("Shapes" in kinds) == (width < 3)
    assert len(set(data.x_ticks.values())) == len(data.x_ticks) > 0
    assert data.x_range[1] - data.x_range[0] < 20 * scale
    assert ("Principal" in data.x_label) == (width > 2)
    assert (list(tree.x_ticks.values()), objective.title) == (["$", "$^$"], "J = 1")
    assert all(still["picture"]["width"] > 100 for still in stills(shown))


@pytest.mark.parametrize("dpi", [70, 100])
def test_no_cluster_vanishes_from_a_large_plot(dpi):
    k = 7  # one of each shape
    points, classes = cb.datasets.blobs(70_000, k)
    ax = scatter(points, classes)
    ax.figure.set_dpi(dpi)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[::-1, :, :3]
    middles = [points[classes == cluster].mean(axis=0) for cluster in range(k)]
    x, y = ax.transData.transform(middles).astype(int).T
    assert (pixels[y, x].min(axis=1) < 180).all()


@pytest.mark.parametrize("width", [5, 5000])
def test_a_projection_keeps_the_distances_of_flat_data(width):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(width, 2)))[0]
    placed = positions(step_frame(Step(""), POINTS @ turn.T).panels[0].marks[0])
    assert np.allclose(*(np.linalg.norm(x - x[0], axis=1) for x in (placed, POINTS)))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_column_names_label_the_axes(frame):
    ax = scatter(frame({"age": [1, 2], "spend": [3, 4]}), ["new", "old"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("age", "spend")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["new", "old"]


def test_words_are_shown_by_cluster_sizes():
    [panel] = step_frame(Step("", np.array([0, 0, 1])), [["a"], ["a"], ["b"]]).panels
    assert panel.marks[0].paths[:, :, 1].max(axis=1).tolist() == [2, 1]


def test_a_deep_tree_is_drawn_by_its_top():
    n = 5000
    merges = np.arange(n, 2 * n - 1)
    parents = np.r_[n, merges, merges[1:], -1]
    tree = Tree(parents, np.zeros(2 * n - 1, int), np.r_[np.zeros(n), 1:n])
    ticks = [label.get_text() for label in draw(tree_panel(tree)).get_xticklabels()]
    sizes = [int(tick.strip("()").replace(",", "")) for tick in ticks]
    assert len(sizes) == 36 and sum(sizes) == n


def test_plot_leaves_an_unfitted_estimator_alone_and_draws_a_fitted_one_as_it_is():
    estimator = cluster.KMeans(3, random_state=0)
    assert dots_drawn(cb.plot(estimator, POINTS)) == 30 + 3
    assert not hasattr(estimator, "labels_")
    ax = cb.plot(estimator.fit(POINTS), np.tile(POINTS, (200, 1)) + 100)
    assert dots_drawn(ax) == 6000 + 3 and ax.get_xlim()[0] < 1  # the centres stayed
    with pytest.raises(ValueError, match="fitted on 30 rows but X has 5"):
        cb.plot(cluster.DBSCAN().fit(POINTS), POINTS[:5])


@pytest.mark.parametrize("n_rows", [5, 30])
@pytest.mark.parametrize(
    "model",
    [
        cb.AgglomerativeClustering(linkage="average", metric="precomputed"),
        cb.DivisiveClustering(metric="precomputed"),
        cb.KMedoids(2, metric="precomputed"),
        cb.DBSCAN(1, 2, metric="precomputed"),
        cb.HDBSCAN(2, metric="precomputed"),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_demo_of_a_distance_matrix_plays_every_step(model, n_rows):
    matrix = cb.pairwise_distances(np.random.default_rng(0).normal(size=(n_rows, 2)))
    captions = [frame.caption for frame in cb.demo(model, matrix).frames]
    assert captions == [step.caption for step in model.steps(matrix)]


def test_a_demo_opens_on_the_estimators_own_settings():
    starts = {"mine": {"init": POINTS[5:]}, "usual": {"init": "random"}}
    with using_language("zh"):
        shown = cb.demo(
            Nearest(3), cb.datasets.shapes(20), {"n_clusters": [2, 4], "start": starts}
        )
    slider = shown.controls["n_clusters"]
    assert (type(slider).__name__, slider.description) == ("SelectionSlider", "簇数 k")
    assert len(shown.runs) == 6 * 3 * 2
    assert (len(shown.frames), shown.controls["start"].label) == (3, "usual")
    [only] = cb.demo(Nearest(3), POINTS, result_only=True).frames
    assert only.caption == "3 of 30"


def test_clicks_place_centres_and_add_points(monkeypatch):
    shown = cb.demo(Nearest(), POINTS[:2], {"init": ["random", "first"]})
    sent, runs = [], []
    monkeypatch.setattr(shown.player, "send", sent.append)
    monkeypatch.setattr(
        "clusterbook.display.demos.record", lambda new: str(runs.extend(new))
    )

    def click(action):
        shown.player._handle_custom_msg({"action": action, "at": [0.5, 0.5]}, [])

    click("centre")
    old, new = shown.frames[0].panels[0], runs[-1][0].panels[0]
    assert np.allclose(positions(new.marks[-1]), POINTS[:2].mean(axis=0))
    assert np.allclose(new.x_range + new.y_range, old.x_range + old.y_range)
    click("centre")
    click("centre")
    assert sent[-1]["problem"] == "Too many clusters."
    click("point")
    assert runs[-1][-1].caption == "2 of 3"
    shown.controls["init"].index = 1  # the point stays, and the centres go
    assert np.array_equal(positions(runs[-1][-1].panels[0].marks[-1]), POINTS[:2])
    click("reset")
    assert shown.player.edited == "" and set(sent[-1]["tools"]) == {"point", "centre"}


class Endless(BaseEstimator):
    def steps(self, X):
        return itertools.repeat(Step(""))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cb.demo(Nearest(), np.zeros((10**6, 2))), "at most 2,000 rows"),
        (lambda: cb.demo(Endless(), POINTS), "at most 100,000 steps"),
        (lambda: cb.demo(Nearest(), POINTS, {"k": [2]}), "parameters are init, n_c"),
        (lambda: cb.demo(Nearest(), POINTS, {"n_clusters": 3}), "must be a list"),
        (lambda: cb.demo(cluster.DBSCAN(), POINTS), "has no steps"),
        (lambda: cb.explore(print, {"a": range(40), "b": range(40)}), "1,600"),
        (lambda: cb.explore(lambda: itertools.repeat(Frame("", []))), "20,000 frames"),
        (lambda: cb.explore(list), "no frames"),
        (lambda: draw(Panel([Dots(POINTS, [0, 1])])), "30 items but 2 values"),
    ],
)
def test_refusals(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_equal_axes_have_the_panels_shape():
    [frame] = settled([Frame("", [Panel([Dots(POINTS)], equal=True, ratio=2)])])
    [panel] = frame.panels
    assert np.ptp(panel.x_range) / np.ptp(panel.y_range) == pytest.approx(2)
