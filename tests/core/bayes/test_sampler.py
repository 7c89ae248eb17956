import numpy as np
import pytest
from scipy.interpolate import BSpline

from curvesieve.core.analysis.bayes_case import case_of
from curvesieve.core.bayes.claims import read_choice
from curvesieve.core.bayes.fitted import build_model
from curvesieve.core.bayes.learning import learn
from curvesieve.core.bayes.posterior import Posterior
from curvesieve.core.bayes.sampler import Effort, judge, sample
from curvesieve.core.bayes.setup import BayesRule, Prior
from curvesieve.core.progress import Cancelled, Progress
from tests.core.bayes.cases import LINE, X, assert_moments, fitted, project
from tests.naive.bayes import distance, moments, normal, proportion

KNOWN_NOISE = {"standardised": False, "priors": (Prior("sigma", "fixed", 1.0),)}


def line_density(a, b):
    return (
        sum(normal(y, a + b * x, 1) for x, y in zip(X, LINE["y"], strict=True))
        + normal(a, 0, 20)
        + normal(b, 0, 10)
    )


def test_a_line_with_known_noise_has_the_closed_form_posterior():
    design = np.column_stack([np.ones(len(X)), X])
    covariance = np.linalg.inv(design.T @ design + np.diag([1 / 400, 1 / 100]))
    means = covariance @ design.T @ LINE["y"]
    fit = fitted(**KNOWN_NOISE).fits["plain"]
    assert_moments(
        fit, dict(zip(("intercept", "x"), zip(means, np.sqrt(np.diag(covariance)), strict=True), strict=True))
    )
    assert [fit.parameters[name].map for name in ("intercept", "x")] == pytest.approx(means, abs=1e-3)
    assert fit.parameters["sigma"].sd == 0


@pytest.mark.parametrize(
    ("rule", "term"),
    [
        (BayesRule("y <= 19.5"), lambda excess: proportion(excess, 100)),
        (BayesRule("y <= 19.5", "very high"), lambda excess: proportion(excess, 1000)),
        (BayesRule("y <= 19.5", term="distance"), lambda excess: distance(excess, 10)),
    ],
)
def test_stepped_and_kinked_terms_agree_with_quadrature(rule, term):
    def density(a, b):
        return line_density(a, b) + term([a + b * x - 19.5 for x in np.linspace(0, 10, 25)])

    exact = moments(density, [np.linspace(-0.5, 3.5, 601), np.linspace(1.5, 2.3, 733)])
    assert_moments(
        fitted(rules=[rule], **KNOWN_NOISE).fits["with_rules"],
        dict(zip(("intercept", "x"), exact, strict=True)),
    )


def test_a_mode_that_obeys_is_weighed_against_a_distant_one_that_does_not():
    checks = np.linspace(0, 10, 25)

    def density(a, b):
        # `increasing` is broken at all of its 24 checks or at none; the bound always holds.
        excess = [-b] * 24 + [a + b * x - 1000 for x in checks]
        return (
            sum(normal(y, a + b * x, 1) for x, y in zip(X, falling, strict=True))
            + normal(a, 0, 20)
            + normal(b, 0, 10)
            + proportion(excess, 100)
        )

    falling = -0.596 * X
    exact = moments(density, [np.linspace(-4.5, 2, 300), np.linspace(-1, 0.05, 4200)])
    result = fitted({"x": X, "y": falling}, ["increasing", "y <= 1000"], **KNOWN_NOISE)
    assert 0.1 < np.mean(result.fits["with_rules"].parameters["x"].draws > 0) < 0.9
    assert_moments(result.fits["with_rules"], {"x": exact[1]})


def test_a_piecewise_rule_on_the_effect_only_moves_the_slope_and_not_the_level():
    rule = BayesRule("y = 50 + 1.5*x", effect_only=True)
    fits = fitted(rules=[rule]).fits
    plain, ruled = (fit.bands("y", {"x": np.array([5.0])}).mean[0] for fit in fits.values())
    assert fits["with_rules"].parameters["x"].mean < 1.7
    assert ruled == pytest.approx(plain, abs=0.05)


def test_logistic_agrees_with_quadrature():
    classes = 1.0 * (X + np.random.default_rng(1).logistic(size=len(X)) > 5)

    def density(a, b):
        own = sum(-np.logaddexp(0, -(2 * c - 1) * (a + b * x)) for x, c in zip(X, classes, strict=True))
        return own + normal(a, 0, 20) + normal(b, 0, 10)

    exact = moments(density, [np.linspace(-80, 2, 500), np.linspace(-0.5, 16, 500)])
    fit = fitted({"x": X, "y": classes}, model="logistic", standardised=False).fits["plain"]
    assert_moments(fit, dict(zip(("intercept", "x"), exact, strict=True)))


def test_a_formula_agrees_with_quadrature_under_bounded_and_skewed_priors():
    x = X[1::4]
    y = 5 * x / (3 + x) + np.random.default_rng(2).normal(0, 0.3, len(x))

    def density(a, b, sigma):
        own = sum(normal(v, a * u / (b + u), sigma) for u, v in zip(x, y, strict=True))
        return own + normal(np.log(b), np.log(3), 0.5) - np.log(b) + normal(sigma, 0, 0.5)

    exact = moments(
        density, [np.linspace(3.02, 6.98, 100), np.linspace(0.3, 10, 110), np.linspace(0.05, 1.6, 90)]
    )
    priors = (
        Prior("a", "uniform", 3, 7),
        Prior("b", "lognormal", 3, 0.5),
        Prior("sigma", "half-normal", 0.5, 0),
    )
    fit = fitted({"x": x, "y": y}, model="formula", formula="a*x/(b + x)", priors=priors).fits["plain"]
    assert_moments(fit, dict(zip(("a", "b", "sigma"), exact, strict=True)))


@pytest.mark.parametrize("seed", [0, 3, 4])
def test_a_long_bent_ridge_is_followed_to_its_end(seed):
    x = np.linspace(0.1, 2, 15)
    y = 5 * x / (3 + x) + 0.1 * np.random.default_rng(seed).normal(size=len(x))
    fit = fitted(
        {"x": x, "y": y}, model="formula", formula="a*x/(b + x)", priors=(Prior("sigma", "fixed", 0.13),)
    ).fits["plain"]
    factor, offset = (default.prior for default in fit.model.defaults[:2])

    def density(ln_ratio, ln_b):
        b = np.exp(ln_b)
        own = sum(
            normal(v, np.exp(ln_ratio) * (b + 1) * u / (b + u), 0.13) for u, v in zip(x, y, strict=True)
        )
        priors = normal(ln_ratio + np.log(b + 1), np.log(factor.first), factor.second)
        return own + priors + normal(b, offset.first, offset.second) + ln_b

    mean, deviation = moments(density, [np.linspace(-0.2, 0.5, 400), np.linspace(-1, 6, 700)])[1]
    draws = np.log(fit.parameters["b"].draws)
    assert fit.convergence.converged
    assert (draws.mean(), draws.std()) == pytest.approx((mean, deviation), abs=0.12 * deviation)


def test_a_spline_agrees_with_quadrature_over_its_step_size():
    y = np.sin(X / 2) + np.random.default_rng(3).normal(size=len(X))
    design = BSpline(np.linspace(0, 10, 10), np.eye(6), 3)(X)
    order = np.arange(1, 7)
    weights, firsts, seconds = [], [], []
    for step in np.geomspace(1e-6, 10, 400):
        prior = 100 + (5 * step) ** 2 * np.minimum.outer(order, order)
        spread = design @ prior @ design.T + np.eye(len(X))
        gain = prior @ design.T @ np.linalg.inv(spread)
        evidence = -0.5 * (np.linalg.slogdet(spread)[1] + y @ np.linalg.solve(spread, y))
        weights.append(np.exp(evidence) * step / (1 + (step / 0.1) ** 2))
        firsts.append(gain @ y)
        seconds.append(np.diag(prior - gain @ design @ prior) + firsts[-1] ** 2)
    means, squares = (np.average(values, axis=0, weights=weights) for values in (firsts, seconds))
    fit = fitted({"x": X, "y": y}, model="spline", knots=10, **KNOWN_NOISE).fits["plain"]
    assert_moments(fit, {f"c{k}": (means[k - 1], np.sqrt(squares[k - 1] - means[k - 1] ** 2)) for k in order})


def test_true_values_have_uniform_ranks_among_the_draws():
    """Simulation-based calibration, with the rule as part of the prior that the truth is drawn from."""
    random, x, ranks = np.random.default_rng(4), np.linspace(0, 1, 8), []
    priors = Prior("intercept", "normal", 0, 1), Prior("x", "normal", 0, 1), Prior("sigma", "exponential", 1)
    while len(ranks) < 80:
        a, b, sigma = *random.normal(size=2), random.exponential()
        if random.random() > (1 - np.mean(a + b * np.linspace(0, 1, 25) > 0.5)) ** 19:
            continue
        data = {"x": x, "y": a + b * x + sigma * random.normal(size=len(x))}
        case = case_of(project(data, [BayesRule("y <= 0.5", "moderate")], standardised=False, priors=priors))
        posterior = Posterior(build_model(case, Progress()), [read_choice(case.rules[0], case)], Progress())
        draws = sample(posterior, random, Effort(runs=2, points=128, effective=300, moves=60), Progress())
        ranks.append(np.mean(posterior.values(draws.points) < np.array([[a], [b], [sigma]]), axis=1))
    gaps = np.abs(np.sort(ranks, axis=0) - (np.arange(80)[:, np.newaxis] + 0.5) / 80)
    assert gaps.max() < 1.63 / np.sqrt(80)


def test_a_seed_gives_the_same_draws_on_any_number_of_cores():
    x = np.random.default_rng(5).normal(size=3000)
    case = case_of(project({"x": x, "y": 1.0 * (x + np.sin(999 * x) > 0)}, ["increasing"], model="logistic"))
    model, rules = build_model(case, Progress()), [read_choice(case.rules[0], case)]
    one, many, other = (
        sample(
            Posterior(model, rules, Progress(), threads),
            np.random.default_rng(seed),
            Effort(effective=500),
            Progress(),
        ).points
        for threads, seed in ((1, 0), (7, 0), (1, 1))
    )
    assert np.array_equal(one, many)
    assert not np.array_equal(one[:, :9], other[:, :9])


def test_chains_that_disagree_or_stick_are_not_converged():
    history = np.random.default_rng(6).normal(size=(2, 100, 128))
    assert judge(history, 4).converged
    assert not judge(history + (np.arange(128) < 32), 4).converged
    assert not judge(history[:, :1].repeat(100, axis=1), 4).converged


def test_a_run_cut_short_says_so_and_is_not_recommended():
    result = learn(case_of(project(rules=["increasing"])), effort=Effort(moves=1))
    assert result.recommended is None
    assert "not converged" in result.notes[0]


def test_progress_only_rises_and_cancelling_stops_the_fit():
    case, seen = case_of(project(rules=[BayesRule("if x > 5 then y >= 11", grammar="threshold")])), []
    learn(case, Progress(lambda fraction, _: seen.append(fraction)))
    assert seen == sorted(seen)
    assert seen[-1] == pytest.approx(1)
    progress = Progress(lambda fraction, _: fraction > 0.3 and progress.cancel())
    with pytest.raises(Cancelled):
        learn(case, progress)
