import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from orangecontrib.separation import simulate_showers


def test_one_seed_gives_the_start_of_the_same_events():
    small, large = simulate_showers(100, 1), simulate_showers(40_000, 1)
    assert small.X.shape == (100, 12)
    assert np.array_equal(small.X, large.X[:100])
    assert np.array_equal(small.metas, large.metas[:100])
    assert not np.array_equal(small.X, simulate_showers(100, 2).X)
    assert np.isfinite(large.X).all()
    assert "Simulated" in small.name
    assert len(simulate_showers(0, 1)) == 0


def test_hadrons_grow_with_zenith_angle_and_gammas_shrink():
    data = simulate_showers(20_000, 0)
    length, high = data.get_column("length"), data.get_column("zenith") > 30
    gamma, hadron = (
        np.median(length[high & (y == data.Y)]) / np.median(length[~high & (y == data.Y)])
        for y in (0, 1)
    )
    assert 0.9 < gamma < 1 and hadron > 1.1
    assert abs(roc_auc_score(data.Y, data.get_column("zenith")) - 0.5) < 0.02


def test_binning_by_zenith_angle_helps_a_weak_model():
    data = simulate_showers(12_000, 0)
    X, test = scale(data.X), np.arange(len(data)) % 2 == 0

    def auc(bins):
        scores = np.empty(len(data))
        for rows in (bins == number for number in np.unique(bins)):
            model = LogisticRegression().fit(X[rows & ~test], data.Y[rows & ~test])
            scores[rows] = model.decision_function(X[rows])
        return roc_auc_score(data.Y[test], scores[test])

    assert auc(data.get_column("zenith") // 13) > auc(np.zeros(len(data))) + 0.02
