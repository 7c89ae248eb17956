"""Praks et al., Axioms 2022, 11, 463, read as docs/methods.md explains."""

from dataclasses import replace

import pytest

from curvesieve.core import analyse, examples, score

pytestmark = pytest.mark.validation

# Test MSE, test PCC, ApEn and SampEn.
REFERENCE = {
    "H2 1": (0.289731736, 0.972765518, 0.0442416114, 0.0197720279),
    "H2 2": (0.08143851, 0.989470395, 0.00147887482, 0.000281192346),
    "H2 3": (0.362862372, 0.952248777, 0.0015184897, 0.000304919285),
    "CO2 1": (0.348147809, 0.917097362, 0.025188294, 0.0235252432),
    "CO2 2": (0.198549593, 0.951904, -5.71898e-06, 0),
}


def published(shared_data, gas, **options):
    models = {
        c.name: c.text
        for c in examples.gasification().activating(gas).response.candidates
        if c.name in REFERENCE
    }
    folder = shared_data / "gasification"
    return score(folder / "train.csv", gas, models, test=folder / "test.csv", **options)


@pytest.mark.parametrize("name", REFERENCE)
def test_reference_values_from_the_public_files_and_from_the_example(shared_data, name):
    gas = name.split()[0]
    for analysis in (published(shared_data, gas), analyse(examples.gasification().activating(gas))):
        row = analysis[name]
        found = row.test.mse, row.test.pcc, row.entropy.apen, row.entropy.sampen
        assert found == pytest.approx(REFERENCE[name], rel=1e-6, abs=1e-9)


def test_published_order(shared_data):
    assert list(published(shared_data, "H2").ranks.values()) == [3, 1, 1]
    assert list(published(shared_data, "CO2").ranks.values()) == [2, 1]


def test_the_stated_step_gives_entropies_ten_times_smaller(shared_data):
    entropy = published(shared_data, "H2", step=0.001)["H2 1"].entropy
    assert (entropy.apen, entropy.sampen) == pytest.approx((0.00428238409, 0.00195949235), rel=1e-6)


def test_only_the_quartic_is_recommended_for_hydrogen():
    analysis = analyse(examples.gasification())
    assert [row.status for row in analysis.candidates] == ["rejected"] * 3 + ["accepted"]
    assert analysis.recommendation.names == ("H2 quartic",)
    assert analysis["H2 quartic"].test.mse == pytest.approx(0.30443, abs=1e-5)
    assert analyse(replace(analysis.project, active=1))["CO2 quartic"].test.mse == pytest.approx(
        0.036935, abs=1e-6
    )


def test_logistic_map_example():
    rows = analyse(examples.logistic_map()).candidates
    apen = [0.000446213, 0.00101618, 0.00206159, 0.00414188, 0.00832669]
    sampen = [0.000358175, 0.000873266, 0.00176326, 0.00352716, 0.0070633]
    assert [row.entropy.apen for row in rows] == pytest.approx(apen, rel=1e-5)
    assert [row.entropy.sampen for row in rows] == pytest.approx(sampen, rel=1e-5)
    assert {row.train.mse for row in rows} == {0}
