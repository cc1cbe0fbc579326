"""Each kind of hard input, across every estimator, measure and metric."""

import datetime
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from catalogue import (
    CLASSES,
    DEFAULTS,
    EXTERNAL,
    INTERNAL,
    MODELS,
    ON_DASK,
    WITH_METRIC,
    each,
    each_metric,
    each_model,
    follows_row_order,
    groups,
    in_unit,
    is_kind,
    reads_tables,
    rows_for,
    unit_free,
    with_known,
)
from helpers import same_partition
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError

import clusterbook as cb
from clusterbook.display.step_frames import view_of
from clusterbook.engine import swaps
from clusterbook.engine.threads import using_threads

pytestmark = pytest.mark.filterwarnings(
    "error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)

X, TRUTH = groups()
# Name: the data in another origin or unit, and that unit.
MOVES = {
    "timestamps": (lambda X: X + 1.7e9, 1),
    "far below zero": (lambda X: X - 1e15, 1),
    "huge integers": (lambda X: X.astype(np.int64) + 2**60, 1),
    "float32": (lambda X: (X + 1e6).astype(np.float32), 1),
    "small": (lambda X: X * 1e-4, 1e-4),
    "huge": (lambda X: X * 1e160, 1e160),
    "tiny": (lambda X: X * 1e-170, 1e-170),
}


def labels_of(model, X):
    return clone(model).fit(X).labels_


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


CONTAINERS = {
    "int8": lambda X: X.astype(np.int8),
    "uint8": lambda X: X.astype(np.uint8),
    "float16": lambda X: X.astype(np.float16),
    "big-endian": lambda X: X.astype(">f8"),
    "Fortran": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "object": lambda X: X.astype(object),
    "nothing masked": np.ma.masked_invalid,
    "lists": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "Polars": lambda X: pl.DataFrame(X, orient="row"),
}


def test_the_catalogue_finds_the_public_names():
    assert {cb.KMeans, cb.Cobweb, cb.STING} < set(CLASSES)
    assert {cb.purity, cb.pair_counts} < set(EXTERNAL) and cb.silhouette in INTERNAL


# One column; more than a panel of rows; wider than a vector; several blocks.
@pytest.mark.parametrize("shape", [(45, 1), (90, 2), (150, 9), (2200, 3)], ids=str)
@each_model
def test_origin_and_unit(model, shape):
    X, _ = groups(*shape)
    fitted = clone(model).fit(X)
    for name in MOVES if len(X) < 1000 else ["timestamps", "tiny"]:
        move, unit = MOVES[name]
        moved = in_unit(model, unit).fit(move(X))
        assert same_partition(moved.labels_, fitted.labels_), name
        if hasattr(model, "predict"):
            assert same_partition(moved.predict(move(X)), fitted.predict(X)), name


@each("measure", INTERNAL)
@pytest.mark.parametrize("shape", [(45, 1), (90, 9), (1100, 2)], ids=str)
def test_origin_and_unit_in_a_measure(measure, shape):
    X, labels = groups(*shape)
    for name, (move, _) in MOVES.items():
        assert measure(move(X), labels) == pytest.approx(measure(X, labels)), name


def test_the_silhouette_of_six_timestamps():
    T = 1.7e9 + np.c_[[0, 1, 2, 10, 11, 12]]
    assert cb.silhouette(T, [0, 0, 0, 1, 1, 1]) == pytest.approx(0.8657, abs=5e-5)


@each(
    "metric", ["manhattan", "chebyshev", "minkowski", "cosine", "gower", "precomputed"]
)
@each("use", [*WITH_METRIC, cb.silhouette])
def test_origin_and_unit_under_any_metric(use, metric):
    X, truth = groups(70, 6)
    settings = {"p": 3} if metric == "minkowski" else {}
    matrix = cb.pairwise_distances(
        X, metric=metric.replace("precomputed", "euclidean"), **settings
    )
    X = matrix if metric == "precomputed" else X

    def answer(X, unit):
        if use is cb.silhouette:
            return use(X, truth, metric=metric, metric_params=settings)
        eps = np.quantile(matrix, 0.2) * (1 if metric in ("cosine", "gower") else unit)
        model = with_known(use, metric=metric, metric_params=settings, eps=eps)
        return model.fit_predict(X)

    expected = answer(X, 1)
    for name, (move, unit) in MOVES.items():
        if unit != 1 or metric not in ("cosine", "precomputed"):  # these have an origin
            assert answer(move(X), unit) == pytest.approx(expected), name


@each_metric
def test_medoids_without_a_stored_matrix(monkeypatch, metric):
    X, settings = rows_for(metric, 330)
    model = cb.KMedoids(3, metric=metric, metric_params=settings, random_state=0)
    expected = labels_of(model, X)
    monkeypatch.setattr(swaps, "MOST_STORED_ROWS", 0)
    assert same_partition(labels_of(model, X), expected)
    assert same_partition(labels_of(model, X[::-1])[::-1], expected)


def test_medoids_just_past_the_stored_matrix():
    X, truth = groups(swaps.MOST_STORED_ROWS + 1)
    model = cb.KMedoids(3, random_state=0)
    medoids = X[clone(model).fit(X).medoid_indices_]
    for name in ("huge integers", "tiny"):
        moved = clone(model).fit(MOVES[name][0](X[::-1]))
        assert same_partition(moved.labels_[::-1], truth), name
        assert (X[::-1][moved.medoid_indices_] == medoids).all(), name


def chunked(X):
    return da.from_array(X, chunks=(len(X) // 2 + 1, 1), asarray=False)


@each("model", ON_DASK)
def test_origin_unit_order_and_type_on_dask(model):
    expected = labels_of(model, X)
    kinds = {name: CONTAINERS[name] for name in ("uint8", "read-only", "object")}
    for name, move in (
        {name: move for name, (move, _) in MOVES.items()} | kinds
    ).items():
        data = chunked(move(X[::-1]))
        fitted = clone(model).fit(data)
        for labels in da.compute(fitted.labels_, fitted.predict(data)):
            assert same_partition(labels[::-1], expected), name


@each("model", ON_DASK)
def test_bad_input_on_dask(model):
    masked = np.ma.masked_array(X, np.isnan(spoilt(np.nan)))
    for cells in [*map(spoilt, [np.nan, np.inf, None, "n/a"]), masked]:
        with pytest.raises(ValueError, match=r"Chunk 0 .* row 17, column 1"):
            clone(model).fit(chunked(cells))
    if not unit_free(model):
        with pytest.raises(
            ValueError, match=r"Chunk 1 of X has -1.7e\+308 in column 1"
        ):
            clone(model).fit(chunked(spoilt(-1.7e308)[::-1]))
    if not is_kind(model, "GridClustering"):
        with pytest.raises(ValueError, match=r"91.*90"):
            with_known(model, n_clusters=91, n_components=91).fit(chunked(X))


def test_converged_means_converged_on_dask():
    X = np.c_[[*range(200), 1e5]]
    model = cb.KMeans(3, init=[[0], [1], [1e5]]).fit(chunked(X))
    labels = model.labels_.compute()
    means = [X[labels == cluster].mean() for cluster in range(3)]
    assert model.cluster_centers_[:, 0] == pytest.approx(means)


@each("model", [m for m in MODELS if unit_free(m)])
@pytest.mark.parametrize("units", [(1e160, 1e-170), (1e-300, 1e300), (1, 1e-200)])
def test_each_column_may_have_any_unit(model, units):
    assert same_partition(labels_of(model, X * units), labels_of(model, X))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("shape", [(60, 2), (400, 3), (300, 10)], ids=str)
def test_a_cut_among_tied_single_links_keeps_to_any_unit(shape, metric):
    X = np.random.default_rng(0).integers(0, 8 if shape[1] < 4 else 2, shape)
    model = cb.AgglomerativeClustering(linkage="single", metric=metric)
    trees = [clone(model).fit(X * unit).dendrogram_ for unit in (1, 0.1, 1e-170, 7e9)]
    for k in (2, 5, 17, 30):
        first, *others = (tree.cut(n_clusters=k) for tree in trees)
        assert all((first == other).all() for other in others)


@pytest.mark.parametrize("dtype, origin", [("f8", 0), ("f4", 0), ("f8", 1.7e9)])
def test_tenths_are_within_a_tenth_however_they_are_stored(dtype, origin):
    X = (origin + np.arange(10)[:, None] / 10).astype(dtype)
    single = cb.AgglomerativeClustering(None, 0.1, "single").fit(X)
    assert not single.labels_.any() and not single.dendrogram_.cut(height=0.1).any()
    assert not cb.HDBSCAN(2, 1).fit(X).dendrogram_.cut(height=0.1).any()
    assert not cb.DBSCAN(0.1, 2).fit_predict(X).any()
    assert single.dendrogram_.cut(height=0.0999).max() == 9


@pytest.mark.parametrize("unit", [1e-320, 1e-200, 1e200, 1e305])
def test_the_unit_of_the_weights(unit):
    weights, model = 1.0 + np.arange(len(X)) % 4, cb.KMeans(3, random_state=0)
    plain = clone(model).fit(X, sample_weight=weights)
    scaled = clone(model).fit(X, sample_weight=weights * unit)
    assert scaled.cluster_centers_ == pytest.approx(plain.cluster_centers_)
    assert scaled.inertia_ == pytest.approx(plain.inertia_ * unit, rel=1e-3, abs=0)
    assert scaled.score(X, sample_weight=weights * unit) == -scaled.inertia_


@pytest.mark.parametrize("n_columns", [1, 2, 5])
def test_huge_integers_are_drawn_apart(n_columns):
    X = groups(n_columns=n_columns)[0].astype(np.int64)
    drawn, plain = view_of(X + 2**60).points, view_of(X).points
    assert drawn - drawn[0] == pytest.approx(plain - plain[0])


@each("model", [m for m in MODELS if "n_clusters" in m.get_params()])
@pytest.mark.parametrize("n_columns", [1, 2, 5])
def test_a_far_outlier_takes_one_cluster_and_leaves_the_groups(model, n_columns):
    X, truth = groups(n_columns=n_columns)
    X = np.vstack([X, np.full(n_columns, 1e6)])
    found = labels_of(with_known(model, n_clusters=4), X)
    assert same_partition(found[:-1], truth)


@each_model
@pytest.mark.parametrize("shape", [(90, 2), (2200, 9)], ids=str)
def test_row_order_and_threads(model, shape):
    X, _ = groups(*shape)
    order = np.arange(len(X))
    if not follows_row_order(model):
        np.random.default_rng(0).shuffle(order)
    with using_threads(1):
        labels = labels_of(model, X)
    with using_threads(2):
        assert same_partition(labels_of(model, X[order]), labels[order])


@each("measure", [*INTERNAL, *EXTERNAL])
def test_row_order_and_threads_in_a_measure(measure):
    X, labels = groups(2200)
    first = X if measure in INTERNAL else X[:, 0] // 20
    with using_threads(1):
        expected = measure(first, labels)
    with using_threads(2):
        found = measure(first[::-1], labels[::-1])
    per_row = isinstance(found, np.ndarray)
    assert (found[::-1] if per_row else found) == pytest.approx(expected)


@each_model
@pytest.mark.parametrize("rows", [[[1.0]] * 3 + [[5.0]] * 3, [[2.0, 7.0]] * 70])
def test_equal_rows_stay_together_and_a_shortfall_is_told(model, rows):
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always", ConvergenceWarning)
        labels = labels_of(model, rows)
    distinct = len(np.unique(rows, axis=0))
    assert len(np.unique(np.column_stack([rows, labels]), axis=0)) == distinct
    assert set(labels) - {-1} == set(range(labels.max() + 1))
    if {"n_clusters", "n_components"} & set(model.get_params()):
        texts = [str(warning.message) for warning in told]
        assert any("3" in text and f"{distinct} distinct" in text for text in texts)


@each_model
def test_any_container_gives_the_same_and_is_left_alone(model):
    expected = labels_of(model, X)
    for name, contain in CONTAINERS.items():
        given = contain(X.copy())
        assert (labels_of(model, given) == expected).all(), name
        assert (np.asarray(given, float) == X).all(), name
    if not reads_tables(model):  # there, truth values are categories
        assert (labels_of(model, X > 50) == labels_of(model, 1.0 * (X > 50))).all()


@each("measure", INTERNAL)
def test_any_container_in_a_measure(measure):
    for name, contain in CONTAINERS.items():
        given = contain(X.copy())
        assert measure(given, TRUTH) == pytest.approx(measure(X, TRUTH)), name
        assert (np.asarray(given, float) == X).all(), name


def spoilt(value):
    cells = X.astype(object if value is None or isinstance(value, str) else float)
    cells[17, 1] = value
    return cells


def users_of_rows():
    """Everything public that takes a table of numbers, as a function of it."""
    for model in DEFAULTS:
        name = type(model).__name__
        if not reads_tables(model):
            yield pytest.param(lambda X, m=model: labels_of(m, X), id=name)
            if hasattr(model, "predict"):
                yield pytest.param(
                    lambda new, m=model: clone(m).fit(X).predict(new),
                    id=f"{name}.predict",
                )
    for measure in INTERNAL:
        yield pytest.param(lambda X, m=measure: m(X, TRUTH), id=measure.__name__)
    yield pytest.param(lambda X: cb.stability(X, TRUTH), id="stability")
    for function in (cb.choose_k, cb.pairwise_distances, cb.k_distances):
        yield pytest.param(function, id=function.__name__)


@pytest.mark.parametrize("use", list(users_of_rows()))
def test_a_bad_cell_is_named(use):
    masked = np.ma.masked_array(X, np.isnan(spoilt(np.nan)))
    for cells in [*map(spoilt, [np.nan, np.inf, -np.inf, None, "n/a"]), masked]:
        with pytest.raises(ValueError, match="row 17, column 1"):
            use(cells)
    with pytest.raises(ValueError, match="no rows"):
        use(X[:0])


@each("use", [*INTERNAL, *(m for m in DEFAULTS if not unit_free(m))])
def test_a_value_that_dwarfs_the_rest_is_named(use):
    with pytest.raises(ValueError, match=r"e\+308 at row 17, column 1"):
        (use if use in INTERNAL else clone(use).fit)(spoilt(-1.7e308), TRUTH)


@each_metric
def test_infinity_is_named_under_any_metric(metric):
    X, settings = rows_for(metric)
    X[17, 1] = np.inf
    with pytest.raises(ValueError, match=r"row 17, column 1"):
        cb.pairwise_distances(X, metric=metric, **settings)


@each(
    "model", [m for m in DEFAULTS if {"n_clusters", "n_components"} & {*m.get_params()}]
)
def test_more_clusters_than_rows(model):
    with pytest.raises(ValueError, match=r"91.*90"):
        with_known(model, n_clusters=91, n_components=91).fit(X)


@each("model", [m for m in DEFAULTS if hasattr(m, "predict")])
def test_a_fit_that_stops_half_way_leaves_no_mixture_of_two_fits(model):
    model, check = clone(model).fit(X), type(model)._check_columns

    def interrupted(X, fitting):
        check(model, X, fitting)
        raise KeyboardInterrupt

    model._check_columns = interrupted
    with pytest.raises(KeyboardInterrupt):
        model.fit(X + 1e9)
    del model._check_columns
    with pytest.raises(NotFittedError):
        model.predict(X)


@each("model", WITH_METRIC)
def test_swapped_latitude_and_longitude_are_refused(model):
    with pytest.raises(ValueError, match="latitude"):
        with_known(model, metric="haversine").fit(X / 100 + [121, 31])


@each(
    "model",
    [m for m in MODELS if hasattr(m, "distance_threshold") or is_kind(m, "HDBSCAN")],
)
def test_a_deep_tree_is_built_cut_and_pickled(model):
    fitted = clone(model).fit(1.2 ** np.c_[:1500])
    tree = pickle.loads(pickle.dumps(fitted)).dendrogram_
    assert tree.cut(n_clusters=700).max() == 699


@each_metric
@each("model", WITH_METRIC)
def test_a_metric_gives_the_clusters_of_its_matrix_in_any_order(model, metric):
    X, settings = rows_for(metric)
    matrix = cb.pairwise_distances(X, metric=metric, **settings)
    model = with_known(model, eps=np.quantile(matrix, 0.15))
    direct = with_known(model, metric=metric, metric_params=settings)
    labels = labels_of(direct, X)
    assert same_partition(labels_of(direct, X[::-1])[::-1], labels)
    if metric not in ("hamming", "jaccard"):  # full of ties, which it settles otherwise
        given = with_known(model, metric="precomputed")
        assert same_partition(labels_of(given, matrix), labels)


@each("model", WITH_METRIC)
@pytest.mark.parametrize("n_rows", [60, 200, 2200])
@pytest.mark.parametrize("no_route", [None, 1e6, 1e30])
def test_row_order_and_unit_of_a_matrix_full_of_ties(model, n_rows, no_route):
    random = np.random.default_rng(n_rows)
    X = random.integers(0, np.array([4, 5, 6, 3]) * n_rows**0.25 / 2.7, (n_rows, 4))
    matrix = cb.pairwise_distances(X, metric="manhattan")
    if no_route:
        matrix[np.not_equal.outer(X[:, 0] > 1, X[:, 0] > 1)] = no_route

    def labels(rows, unit=1):
        settings = {"n_clusters": 7, "eps": 1.5 * unit, "metric": "precomputed"}
        found = labels_of(with_known(model, **settings), matrix[rows][:, rows] * unit)
        return found[np.argsort(rows)]

    expected = labels(np.arange(n_rows))
    for unit in (1, 0.37, 1e-170):
        assert same_partition(labels(random.permutation(n_rows), unit), expected)


@each("model", [*WITH_METRIC, cb.silhouette, cb.k_distances])
def test_a_matrix_that_is_no_distance_is_refused(model):
    def use(matrix):
        if model is cb.silhouette:
            return model(matrix, TRUTH, metric="precomputed")
        if model is cb.k_distances:
            return model(matrix, metric="precomputed")
        return with_known(model, metric="precomputed").fit(matrix)

    good = cb.pairwise_distances(X)
    for rule, matrix in {
        "diagonal": 1 / (1 + good),
        "symmetric": good + np.triu(good),
        "negative": -good,
        "NaN": np.where(good == good.max(), np.nan, good),
        "square": good[:, :-1],
    }.items():
        with pytest.raises(ValueError, match=rule):
            use(matrix)


@each("measure", INTERNAL)
def test_noise_and_label_names_in_an_internal_measure(measure):
    expected = measure(X, TRUTH)
    for far in (500, 1e140):
        noisy = measure(np.vstack([X, [[far, 0], [0, -far]]]), [*TRUTH, -1, -1])
        kept = noisy[:-2] if np.ndim(noisy) else noisy
        assert kept == pytest.approx(expected)
    names = [[("a", 1), "b", 2.5][label] for label in TRUTH]
    assert measure(X, names) == pytest.approx(expected)
    with pytest.raises(ValueError, match="row 89"):
        measure(X, [*names[:-1], None])


@each("measure", EXTERNAL)
def test_label_names_in_an_external_measure(measure):
    clusters = [0, 0, 1, 1, 2, 2]
    names = [[2**60, 2**60 + 1, 2.5][cluster] for cluster in clusters]
    assert measure(names, clusters) == measure(clusters, clusters)
    with pytest.raises(ValueError, match="row 5"):
        measure(clusters, [*names[:-1], None])


def test_centres_that_differ_only_by_rounding_are_equal():
    assert cb.davies_bouldin(np.c_[[0.1, 0.2, 0, 0.3]], [0, 0, 1, 1]) == np.inf


def test_dates_of_any_year():
    days = [datetime.date(1, 1, 1), None, datetime.date(9999, 12, 31)]
    table = pd.DataFrame({"until": days, "x": [0, 1, 0]})
    assert cb.pairwise_distances(table, metric="gower")[0].tolist() == [0, 1, 0.5]


@each_model
def test_fits_from_several_threads_and_a_pickle_agree(model):
    X, _ = groups(300)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda _: clone(model).fit(X), range(3))
    assert all((other.labels_ == first.labels_).all() for other in others)
    back = pickle.loads(pickle.dumps(first))
    assert (back.labels_ == first.labels_).all()
    if hasattr(model, "predict") and not is_kind(model, "Cobweb"):
        assert (back.predict(X) == first.labels_).all()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_fits_the_same():
    script = """
import os, signal
from catalogue import DEFAULTS, groups
from clusterbook.engine.threads import using_threads
X, _ = groups(9000, 2)
with using_threads(2):
    before = [model.fit_predict(X) for model in DEFAULTS]
    if not os.fork():
        signal.alarm(200)
        same = [(m.fit_predict(X) == old).all() for m, old in zip(DEFAULTS, before)]
        os._exit(0 if all(same) else 1)
assert os.wait()[1] == 0
"""
    paths = os.pathsep.join(sys.path)
    subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": paths},
        check=True,
    )


def test_it_works_where_no_cache_can_be_written(tmp_path):
    copy, wall = tmp_path / "clusterbook", tmp_path / "wall"
    shutil.copytree(
        Path(cb.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    # A file in a folder's place stops even root.
    for place in [wall, *(folder / "__pycache__" for folder in copy.glob("*/"))]:
        place.touch()
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(wall))
    script = f"""
import clusterbook as cb
assert cb.__file__.startswith({str(copy)!r})
assert cb.calinski_harabasz([[0], [2], [6], [8]], [0, 0, 1, 1]) == 18
"""
    command = [sys.executable, "-c", script]
    subprocess.run(command, cwd=tmp_path, env=os.environ | homes, check=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a cap on file sizes")
def test_it_works_when_the_caches_disk_is_full(tmp_path):
    script = """
import resource
import clusterbook as cb
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
assert cb.GridClustering(3, 1).fit_predict([[0], [1], [9]]).tolist() == [0, 0, 1]
"""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-B", "-c", script]
    subprocess.run(command, env=settings, check=True, capture_output=True)
