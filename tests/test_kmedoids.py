"""KMedoids: against R's pam, against the definition, and on hard inputs."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import same_partition
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from clusterbook import KMedoids, datasets, pairwise_distances
from clusterbook.core.spaces import METRICS
from clusterbook.engine import swaps
from clusterbook.engine.threads import using_threads
from clusterbook.methods import kmedoids

PAM = json.loads((Path(__file__).parent / "oracle/pam.json").read_text())["sets"]


@pytest.fixture(params=["one batch", "eager", "eager without a matrix"])
def regime(request, monkeypatch):
    if request.param != "one batch":
        monkeypatch.setattr(kmedoids, "MOST_ROWS_IN_ONE_BATCH", 0)
    if request.param == "eager without a matrix":
        monkeypatch.setattr(swaps, "MOST_STORED_ROWS", 0)


def totals_after_swaps(D, medoids):
    kept = [
        np.delete(D[medoids], m, 0).min(0, initial=np.inf) for m in range(len(medoids))
    ]
    return np.array([np.minimum(D, nearest).sum(axis=1) for nearest in kept])


def textbook_pam(D, k):
    medoids = []
    for _ in range(k):
        nearest = D[medoids].min(axis=0, initial=np.inf)
        medoids.append(np.minimum(D, nearest).sum(axis=1).argmin())
    while True:
        totals, total = totals_after_swaps(D, medoids), D[medoids].min(axis=0).sum()
        if totals.min() > total * (1 - 1e-12):
            return total
        slot, medoids[slot] = divmod(totals.argmin(), len(D))


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_check_estimator(metric):
    check_estimator(KMedoids(metric=metric), on_skip=None)


@pytest.mark.parametrize("name", PAM)
def test_equals_r(name):
    X = getattr(datasets, name)()[["x", "y"]]
    for k, expected in PAM[name]["k"].items():
        model = KMedoids(int(k)).fit(X)
        assert model.inertia_ == pytest.approx(expected["total"], rel=1e-12)
        assert same_partition(model.labels_, expected["labels"])


@pytest.mark.parametrize("seed", range(6))
def test_is_within_a_hundredth_of_textbook_pam(regime, seed):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(7, 2 + seed % 2)) * 2 * (seed % 3)
    X, k = random.normal(random.choice(centres, 400)), 1 + 2 * seed
    assert KMedoids(k).fit(X).inertia_ <= 1.01 * textbook_pam(pairwise_distances(X), k)


@pytest.mark.parametrize("metric", [*METRICS, "precomputed"])
@pytest.mark.parametrize("init", ["build", "random"])
def test_no_swap_improves_the_result(regime, metric, init):
    X = np.random.default_rng(0).integers(
        1, 9, (300, 2 if metric == "haversine" else 6)
    )
    X = X > 4 if metric == "jaccard" else X
    D = pairwise_distances(X, metric=metric.replace("precomputed", "manhattan"))
    X = D if metric == "precomputed" else X
    model = KMedoids(5, metric, init, random_state=0).fit(X)
    own = D[np.arange(300), model.medoid_indices_[model.labels_]]
    assert np.allclose(own, D[model.medoid_indices_].min(axis=0))
    assert model.inertia_ == pytest.approx(own.sum())
    assert totals_after_swaps(D, model.medoid_indices_).min() > own.sum() * (1 - 1e-9)
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.predict(X[::-3]) == model.labels_[::-3]).all()


def test_threads_do_not_matter_to_a_large_table():
    X = datasets.uniform(2500).points
    with using_threads(1):
        expected = KMedoids(6).fit(X)
    with using_threads(3):
        assert (KMedoids(6).fit(X).medoid_indices_ == expected.medoid_indices_).all()
    D = pairwise_distances(X)
    assert (
        totals_after_swaps(D, expected.medoid_indices_).min() > expected.inertia_ - 1e-6
    )
    assert len(pickle.dumps(KMedoids(6, "precomputed").fit(D))) < 100_000


@pytest.mark.parametrize("seed", range(5))
def test_order_origin_and_unit_do_not_matter_even_with_ties(regime, seed):
    random = np.random.default_rng(seed)
    X, order = random.integers(0, 7, size=(300, 2)), random.permutation(300)
    model = KMedoids(4, "manhattan")
    expected = model.fit_predict(X)
    assert same_partition(model.fit_predict(X[order]), expected[order])
    for moved in (X + 1.7e9, X * 1e160, X * 1e-170, X + 2**60, X / 10 + 3):
        assert same_partition(model.fit_predict(moved), expected)
        assert (model.predict(moved) == model.labels_).all()


def test_a_matrix_gives_the_clusters_of_its_points_in_any_order_and_unit():
    X = datasets.house_votes()
    D, expected = pairwise_distances(X, metric="hamming"), KMedoids(4, "hamming").fit(X)
    for unit in (1, 1e305, 1e-170):
        model = KMedoids(4, "precomputed").fit(D[::-1, ::-1] * unit)
        assert same_partition(model.labels_[::-1], expected.labels_)


def test_far_outliers_do_not_blur_the_rest(regime):
    X = np.vstack([datasets.blobs(90).points, [[1e17, 0], [0, -1e15]]])
    alone = KMedoids(3).fit(X[:90])
    assert KMedoids(5).fit(X).inertia_ == pytest.approx(alone.inertia_)


@pytest.mark.parametrize("init", ["build", "random", [0, 1, 2]])
def test_equal_rows_stay_together(init):
    with pytest.warns(ConvergenceWarning, match="3 clusters.*only 2"):
        model = KMedoids(3, init=init).fit([[1], [1], [1], [5], [5], [5]])
    assert same_partition(model.labels_, [0, 0, 0, 1, 1, 1])
    assert sorted(model.cluster_centers_[:, 0]) == [1, 5]


def test_starting_points_with_one_nearest_row_still_give_every_cluster():
    model = KMedoids(3, init=[[0], [50], [100]]).fit([[0], [1], [10], [11]])
    assert set(model.labels_) == {0, 1, 2}


def test_a_mixed_table_with_blanks():
    table = datasets.penguins()
    model = KMedoids(25, "gower").fit(table)
    assert (model.labels_[model.medoid_indices_] == range(25)).all()
    assert (model.predict(table) == model.labels_).all()
    assert (
        KMedoids(25, "gower").fit_predict(pl.from_pandas(table)) == model.labels_
    ).all()
    newcomer = table[:1].assign(island="Atlantis", body_mass_g=None)
    assert table.species[model.medoid_indices_[model.predict(newcomer)[0]]] == "Adelie"


def test_steps_fall_and_end_at_the_fit():
    X = pd.DataFrame(datasets.uniform(15).points, index=list("abcdefghijklmno"))
    model = KMedoids(3, init=[0, 1, 2])
    steps = list(model.steps(X))
    totals = [step.objective.value for step in steps]
    assert (np.diff(totals[:-1]) < 0).all() and totals[-1] == model.inertia_
    assert (steps[0].centres == X[:3]).all(axis=None)
    assert (steps[-1].labels == model.labels_).all()
    assert steps[1].working.min(axis=None) == pytest.approx(totals[1])


@pytest.mark.parametrize(
    "model, X, message",
    [
        (KMedoids(3), [[0], [1]], "n_clusters=3.*n_samples=2"),
        (KMedoids(2, init=[0, 0]), [[0], [1]], "2 different row numbers"),
        (KMedoids(2, init=[0, 2]), [[0], [1]], "from 0 to 1"),
        (KMedoids(2, init="best"), [[0], [1]], "init must be one of"),
        (KMedoids(2, "precomputed"), np.eye(2), "similarities"),
        (KMedoids(2), np.zeros((200_001, 1)), "at most 200,000 rows.*sample"),
    ],
)
def test_bad_input_is_named(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)


def test_the_unit_does_not_settle_ties_between_two_far_groups():
    for seed in range(40):
        X = np.random.default_rng(seed).integers(0, 10, (40, 2))
        D = np.abs(X[:, None] - X).sum(axis=2)
        D[:20, 20:] = D[20:, :20] = 1e6
        model = KMedoids(5, metric="precomputed")
        assert model.fit(D).inertia_ == pytest.approx(10 * model.fit(D / 10).inertia_)
