"""What CLIQUE shares with the other grid methods is tested in test_grid.py."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import clusterbook as cb
from clusterbook.methods.clique import cover


def planted(seed, n, k):
    """Three groups, each a fifth of the rows and tight in k of 20 columns."""
    random = np.random.default_rng(seed)
    X, groups, homes = random.uniform(0, 100, (n, 20)), np.arange(n) % 5, []
    for group in range(3):
        homes.append(tuple(sorted(random.choice(20, k, replace=False).tolist())))
        centre = random.uniform(15, 85, k)
        X[np.ix_(groups == group, homes[-1])] = random.normal(centre, 3, (n // 5, k))
    return X, groups, homes


@pytest.mark.parametrize("seed", range(10, 14))
@pytest.mark.parametrize(("n", "k"), [(1000, 3), (20_000, 3), (3000, 2), (3000, 5)])
def test_defaults_recover_planted_clusters(seed, n, k):
    X, groups, homes = planted(seed, n, k)
    model = cb.CLIQUE().fit(X)
    assert sorted(cluster.columns for cluster in model.clusters_) == sorted(homes)
    for cluster, members in zip(model.clusters_, model.memberships(X).T, strict=True):
        truth = groups == homes.index(cluster.columns)
        assert cluster.size == members.sum()
        assert members[truth].mean() > 0.7 and truth[members].mean() > 0.7


@pytest.mark.parametrize("draw", ["uniform", "normal", "exponential"])
def test_independent_columns_have_no_clusters(draw):
    X = getattr(np.random.default_rng(0), draw)(size=(4000, 15))
    model = cb.CLIQUE().fit(X)
    assert model.clusters_ == [] and model.memberships(X).shape == (4000, 0)


@pytest.mark.parametrize("seed", range(4))
def test_the_unpruned_search_equals_counting_in_every_subspace(seed):
    cells = np.random.default_rng(seed).binomial(3, 0.4, size=(400, 6))
    expected = {}
    for k in range(1, 7):
        for subspace in combinations(range(6), k):
            units, counts = np.unique(cells[:, subspace], axis=0, return_counts=True)
            if counts.max() >= 14:
                expected[subspace] = units[counts >= 14].tolist()
    found = cb.CLIQUE(4, 14, prune=False).fit(cells).dense_units_
    assert {key: units.tolist() for key, units in found.items()} == expected


def test_units_join_at_faces_and_not_at_corners():
    full = np.random.default_rng(0).random((12, 12)) < 0.45
    full[0, 0] = full[-1, -1] = True
    model = cb.CLIQUE(12, 1).fit(np.argwhere(full))
    assert len(model.clusters_) == ndimage.label(full)[1] > 3


def test_a_row_may_be_in_two_clusters():
    random = np.random.default_rng(0)
    X = random.uniform(0, 100, (3000, 8))
    X[:900, :2], X[600:1500, 4:6] = random.normal(55, 1, (2, 900, 2))
    assert cb.CLIQUE().fit(X).memberships(X)[600:900].all(axis=1).mean() > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_a_cover_is_exact_and_has_no_spare_box(seed):
    cells = np.argwhere(np.random.default_rng(seed).random((5, 4, 4)) < 0.7)
    boxes = [set(product(*box)) for box in cover(cells)]
    assert set().union(*boxes) == set(map(tuple, cells.tolist()))
    for box in boxes:
        assert box - set().union(*(other for other in boxes if other is not box))


def test_descriptions_use_the_tables_names_and_units():
    table = pd.DataFrame({"time": 1.7e9 + np.array([0, 1, 9, 10]), "kg": [0, 0, 1, 1]})
    assert [str(cluster) for cluster in cb.CLIQUE(4, 2).fit(table).clusters_] == [
        "(1700000000 ≤ time < 1700000002.5 and 0 ≤ kg < 0.25)",
        "(1700000007.5 ≤ time ≤ 1700000010 and 0.75 ≤ kg ≤ 1)",
    ]


def test_constant_columns_join_no_subspace():
    X, _, homes = planted(0, 2000, 3)
    model = cb.CLIQUE().fit(np.hstack([X, np.ones((2000, 30))]))
    assert sorted(cluster.columns for cluster in model.clusters_) == sorted(homes)


def test_too_many_subspaces_are_refused_with_a_way_out():
    X = np.repeat(np.arange(100.0)[:, None], 50, axis=1)
    with pytest.raises(ValueError, match="Set max_dimensions=2"):
        cb.CLIQUE().fit(X)
    assert max(map(len, cb.CLIQUE(max_dimensions=2).fit(X).dense_units_)) == 2
