"""The literal loop's cheaper forms. The loop is chaotic, so each is checked on single rounds."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hetl import TLWC
from hetl._backend import Backend
from hetl._softmax import Softmax, one_hot
from hetl.paired.levels import bridge_levels
from hetl.paired.tlwc import pair_space, products
from hetl.paired.tlwc.algorithm import algorithm_1
from hetl.paired.tlwc.feature_space import FeatureSpace
from hetl.paired.tlwc.head import Labelled, LinearHead
from hetl.paired.tlwc.maps import Maps, MapStep
from hetl.paired.tlwc.pair_levels import STRIP, AllPairs, LivingPairs, _inverse
from hetl.paired.tlwc.pair_space import PairSpace
from hetl.paired.tlwc.rounds import PRINTED, printed_rounds
from tests.paired.planted import two_views

N_PAIRS = 24


def problem(widths=(40, 30), n_classes=3):
    task = two_views(N_PAIRS, widths, noise=2.0)
    levels = bridge_levels(task.bridge, rescale=False)
    Z_target = levels.target_encoder.stacked(task.X_test[:12])
    labels = [one_hot(y % n_classes, n_classes) for y in (task.y_test[:12], task.bridge.y_source)]
    return levels, Labelled(Z_target, *labels)


@pytest.fixture
def forms_used(monkeypatch):
    """The form of each pair loss that is computed."""
    used = []
    for kind in (AllPairs, LivingPairs):

        def noting(level, pair_loss=kind.pair_loss):
            used.append(type(level))
            return pair_loss(level)

        monkeypatch.setattr(kind, "pair_loss", noting)
    return used


@pytest.fixture(params=[(AllPairs, 0), (AllPairs, 1), (LivingPairs, 1)], ids=["uncut", "cut", "living"])
def form(request, monkeypatch):
    """Use one form whatever the number of living pairs, with or without dropping the others."""
    kind, cut_from = request.param
    monkeypatch.setattr(pair_space, "LIVING_FORM_FROM", int(kind is LivingPairs))
    monkeypatch.setattr(pair_space, "CUT_AGAIN_FROM", cut_from)
    return kind


# A tiny eta lets the target loss's part of the gradient show beside the pair loss's.
@pytest.mark.parametrize(("beta", "eta"), [(0.0, 1.0), (0.05, 1.0), (0.05, 1e-4)])
@pytest.mark.parametrize(("widths", "n_classes"), [((40, 30), 3), ((100, 10), 2)])
def test_a_round_equals_the_same_round_of_algorithm_1(form, forms_used, widths, n_classes, beta, eta):
    levels, data = problem(widths, n_classes)
    steps = replace(PRINTED, beta=beta, eta=eta)
    eps, theta = algorithm_1(levels, data, replace(steps, n_rounds=4))
    next_eps, next_theta = algorithm_1(levels, data, replace(steps, n_rounds=5))
    assert 0 < np.count_nonzero(eps) < N_PAIRS
    assert np.abs(next_eps - eps).max() > 0.1

    head = LinearHead(Softmax(theta), 0.0)
    outcome = printed_rounds(Maps(levels, Backend()), head, data, eps**2, replace(steps, n_rounds=1))
    assert set(forms_used) == {form}
    assert_allclose(np.sqrt(outcome.weights), next_eps, atol=1e-7)
    assert_allclose(outcome.head.model.theta, next_theta, atol=1e-9)


def test_a_round_with_sparse_factors_equals_the_same_round_of_algorithm_1(form, monkeypatch):
    monkeypatch.setattr(products, "SPARSE_COST", 0)
    levels, data = problem((30, 30))
    steps = replace(PRINTED, beta=0.05, eta=1e-4)
    eps, theta = algorithm_1(levels, data, replace(steps, n_rounds=4))
    next_eps, next_theta = algorithm_1(levels, data, replace(steps, n_rounds=5))
    maps = Maps(levels, Backend())
    space = PairSpace(maps, data, 0.7, MapStep([], 0.05, 0.0))
    assert isinstance(space.levels[0].SX, products.SparseProduct)
    assert space.source_grams[0].factors is not None

    head = LinearHead(Softmax(theta), 0.0)
    outcome = printed_rounds(maps, head, data, eps**2, replace(steps, n_rounds=1))
    assert_allclose(np.sqrt(outcome.weights), next_eps, atol=1e-7)
    assert_allclose(outcome.head.model.theta, next_theta, atol=1e-9)


@pytest.mark.parametrize(("widths", "tolerance"), [((40, 30), 1e-7), ((400, 30), 5e-3)], ids=["64", "32"])
def test_weights_of_any_size_get_the_losses_and_the_gradient_of_the_general_form(form, widths, tolerance):
    levels, data = problem(widths)
    maps = Maps(levels, Backend())
    rng = np.random.default_rng(0)
    eps = np.concatenate([[0, 0, 1e-25, 1e-12, 1e-6, 1e-3, 1], rng.uniform(size=N_PAIRS - 7)])
    theta = 0.01 * rng.normal(size=(maps.shape[1] + 1, 3))
    head = LinearHead(Softmax(theta), 0.0)

    results = []
    for kind in (PairSpace, FeatureSpace):
        space = kind(maps, data, 0.7, MapStep([], 0.0, 0.0))
        space.reweigh(eps)
        results.append(space.weight_gradient(head, alpha=0.01, eta=1.0))
    (losses, gradient), (expected_losses, expected_gradient) = results
    assert vars(losses) == pytest.approx(vars(expected_losses), rel=tolerance)
    # A gradient is proportional to its weight, and decides whether a tiny weight grows again.
    assert not gradient[:2].any()
    per_weight = expected_gradient[2:] / eps[2:]
    assert_allclose(gradient[2:] / eps[2:], per_weight, atol=tolerance * np.abs(per_weight).max())


@pytest.mark.parametrize("n", [1, STRIP, 2 * STRIP + 5])
def test_the_inverse_is_filled_in_across_strips(n):
    rows = np.random.default_rng(0).normal(size=(n, n))
    system = rows @ rows.T + np.eye(n)
    assert_allclose(_inverse(system.copy(), reg=1.0), np.linalg.inv(system), atol=1e-12)


def fit_printed(task, pair_weights=None, **settings):
    model = TLWC("printed", beta=0.05, **settings)
    return model.fit(task.X, task.y, bridge=task.bridge, pair_weights=pair_weights)


def test_a_fit_changes_form_as_the_weights_die_and_equals_the_general_form(forms_used, monkeypatch):
    task = two_views(N_PAIRS, (40, 30), noise=2.0)
    start = np.repeat([0.0, 1.0], [6, N_PAIRS - 6])
    fast = fit_printed(task, start, n_rounds=8, n_weight_steps=8)
    assert forms_used[0] is AllPairs
    assert forms_used[-1] is LivingPairs

    monkeypatch.setattr(PairSpace, "suits", lambda *_: False)
    general = fit_printed(task, start, n_rounds=8, n_weight_steps=8)
    for name, values in general.history_.items():
        assert_allclose(fast.history_[name], values, rtol=1e-6, atol=1e-6)
    source_rows = [model.embed(task.X, bridge=task.bridge)[0] for model in (fast, general)]
    assert_allclose(*source_rows, atol=1e-5)


def test_the_loop_goes_on_when_every_weight_is_zero():
    task = two_views(N_PAIRS, (40, 30))
    model = fit_printed(task, np.zeros(N_PAIRS), n_rounds=3)
    assert not model.pair_weights_.any()
    assert np.isfinite(model.predict_proba(task.X_test)).all()


def test_a_penalty_that_is_lost_in_rounding_is_named():
    task = two_views(N_PAIRS, (400, 30), noise=0.0)
    with pytest.raises(ValueError, match="too small for the scale of the pairs"):
        fit_printed(task, n_rounds=3, reg=1e-12)
