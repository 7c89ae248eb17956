import numpy as np
import pytest

from tests.naive.verdicts import evidence_of, verdict_of

pytestmark = pytest.mark.validation

H2, CO2 = 1, 2
CO2_2 = "logm(-0.060511474*t^2+44.81684*t)+2.0503674"


@pytest.fixture(params=[("train",), ("train", "test")], ids="+".join)
def judged(request, shared_data):
    def rows(name):
        return np.loadtxt(
            shared_data / "gasification" / f"{name}.csv", delimiter=",", skiprows=1, encoding="utf-8"
        )

    table, train = np.vstack([rows(name) for name in request.param]).T.copy(), rows("train").T

    def verdict(column, text=None, **ranges):
        quartic = " + ".join(
            f"{k!r}*t^{4 - i}" for i, k in enumerate(np.polyfit(train[0], train[column], 4).tolist())
        )
        return verdict_of(
            text or quartic, evidence_of({"t": table[0]}, table[column], units=("°C", "%"), **ranges)
        )

    return verdict


@pytest.mark.parametrize(
    ("column", "text"),
    [(H2, "8.9065269419/cos(cos(exp(sin(t+1))-2))"), (CO2, "logm10(t*exp(sin(t+0.6718609)))^2")],
)
def test_the_first_models_are_rejected_for_oscillation(judged, column, text):
    verdict = judged(column, text)
    assert verdict.status == "rejected"
    assert [finding.kind for finding in verdict.findings] == ["oscillation"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("logm2(7.744805*abs(logm2(t)-9.837645)^(-1.5165994))+0.0054770974*t", 915.011),
        ("6.5368786+logm2(abs(logm2(t)-9.864973)^(-2.1570945))", 932.508),
    ],
)
def test_the_models_that_entropy_prefers_have_poles(judged, text, place):
    verdict = judged(H2, text)
    (pole,) = verdict.findings
    assert (verdict.status, pole.kind, pole.safe_range) == ("rejected", "pole", ("t", 750, 900))
    assert pole.at == {"t": pytest.approx(place, abs=5e-4)}
    assert pole.message == f"Unbounded at t = {place:.2f} °C, between your measurements at 900 and 1000"


@pytest.mark.parametrize(("column", "text"), [(H2, None), (CO2, None), (CO2, CO2_2)])
def test_the_quartics_and_the_second_co2_model_are_accepted(judged, column, text):
    verdict = judged(column, text)
    assert (verdict.status, verdict.findings) == ("accepted", ())


def test_the_second_co2_model_plunges_just_outside_the_data(judged):
    verdict = judged(CO2, CO2_2, t=(700, 1100))
    (spike,) = verdict.findings
    assert (verdict.status, spike.kind, spike.safe_range) == ("rejected", "spike", ("t", 750, 1100))
    assert spike.at["t"] == pytest.approx(740.634, abs=1e-3)
