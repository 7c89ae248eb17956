from itertools import count

from ziamath.nodes.mrow import Mrow

from curvesieve.core.figures.typesetting import typeset
from curvesieve.core.formulas.parser import parse


def test_the_work_of_typesetting_does_not_double_with_each_bracket(monkeypatch):
    rows, set_up = count(), Mrow._setup

    def counted(row, **options):
        assert next(rows) < 5000
        set_up(row, **options)

    monkeypatch.setattr(Mrow, "_setup", counted)
    horner = "1 + x*(" * 20 + "2" + ")" * 20
    assert b"<svg" in typeset("y", parse(horner), "black", 1e9)[0]
    assert next(rows) > 20
