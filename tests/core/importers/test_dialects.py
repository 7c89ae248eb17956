import numpy as np
import pytest
from numpy import cos, exp, log, log10, pi, sin, sqrt

from curvesieve.core.errors import InputError
from curvesieve.core.formulas.latex import to_latex
from curvesieve.core.formulas.printer import to_text
from curvesieve.core.formulas.tree import Call, walk
from curvesieve.core.importers.dialects import DIALECTS
from curvesieve.core.importers.operators import SEVERAL
from curvesieve.core.importers.reading import import_formulas, looks_like_formulas
from curvesieve.core.importers.results import ImportedFormula, ImportOptions
from curvesieve.core.tables.building import table_from_columns
from tests.naive.formulas import random_tree

x = np.array([0.0005, 0.5, 1.5, 2.5, 3.0])
z = np.array([-2.0, -0.5, 0.25, 2.0, 4.0])
TABLE = table_from_columns({"x": x, "z": z, "Shear rate (1/s)": 2 * x, "alpha": x + 1, "P": x * z})


def read(text, dialect="", table=TABLE, **options):
    return import_formulas(text, "pasted", table, "P", None, ImportOptions(dialect, **options))


# fmt: off
MEANINGS = [
    ("pysr", "(-2.0 ^ round(x)) - -0.5", (-2.0) ** np.round(x) + 0.5),
    ("pysr", "cond(z, x) + relu(z) + square(z) + cube(z)", (z > 0) * (x + z) + z**2 + z**3),
    ("pysr", "logical_or(z, neg(x)) + greater(x, z) * inv(x)", (z > 0) + (x > z) / x),
    ("pysr", "pow(z, 3) + div(z, x) + atanh_clip(z)", z**3 + z / x + np.arctanh((z + 1) % 2 - 1)),
    ("pysr-2021", "pow(z, 3) + log_abs(z) + sqrt_abs(z)", abs(z) ** 3 + log(abs(z) + 1e-8) + sqrt(abs(z))),
    ("pysr-2020", "plus(pow(z, 2), sqrtm(z))", np.sign(z) * z**2 + sqrt(abs(z))),
    ("pysr", "plus(pow(z, 2), 0)", np.sign(z) * z**2),
    ("gplearn", "add(div(z, x), div(z, sub(z, z)))", np.where(x > 0.001, z / x, 1) + 1),
    ("gplearn", "mul(log(x), sqrt(z))", np.where(x > 0.001, log(x), 0) * sqrt(abs(z))),
    ("gplearn", "add(inv(x), Shear rate (1/s))", np.where(x > 0.001, 1 / x, 0) + 2 * x),
    ("operon", "((-0.319) * (z / (sqrt(1 + x ^ 2))))", -0.319 * z / sqrt(1 + x**2)),
    ("heuristiclab", "-x^2 + POW(z, 2.6) + LOG('Shear rate') + x^2.5", 2 * x**2 + z**3 + log(2 * x)),
    ("heuristiclab", "IF(GT(z, 0), SQR(z), {CUBEROOT(z)})", np.where(z > 0, z**2, np.cbrt(z))),
    ("heuristiclab", "AQ(x, z) + MEAN(x, z, 1) + ROOT(x, 2.2)",
     x / sqrt(1 + z * z) + (x + z + 1) / 3 + x**0.5),
    ("eureqa", "P = gauss(z) + logistic(z)*step(z)", exp(-z * z) + (z > 0) / (1 + exp(-z))),
    ("eureqa", "log(P) = 0.5*z", exp(0.5 * z)),
    ("bingo", "(2.5)(x) + (log(z))(sqrt(z)) - (|z|)^(x)", 2.5 * x + log(abs(z)) * sqrt(abs(z)) - abs(z) ** x),
    ("aifeynman", "(x+1)**(-1) + pi/2 + E*Abs(z)", 1 / (x + 1) + pi / 2 + np.e * abs(z)),
    ("python", "-x**2 + 2**z**2 + np.log(x) + math.log(x, 10)", -x**2 + 2**z**2 + log(x) + log10(x)),
    ("python", "z % 1.5 + z // 1.5 * 2 + np.round(x) * np.pi", z % 1.5 + z // 1.5 * 2 + np.round(x) * pi),
    ("python", "np.where((z > 0) & (x < 3), df['Shear rate'], df.z)", np.where((z > 0) & (x < 3), 2 * x, z)),
    ("python", "np.arctan2(x - 1, z) + np.clip(z, 0, 1)", np.arctan2(x - 1, z) + np.clip(z, 0, 1)),
    ("matlab", "f = @(x, z) -x.^2 + 2.^z.^2 + 1./x;  % fit", -x**2 + (2**z) ** 2 + 1 / x),
    ("matlab", "nthroot(z, 3) + sind(z) + rem(z, 1.5) + (z ~= 2)",
     np.cbrt(z) + sin(z * pi / 180) + np.fmod(z, 1.5) + (z != 2)),
    ("matlab", "-1 < z < 1", 1.0 * ((z > -1) < 1)),
    ("julia", "2x^3 + 2^3x + 1/2x - 2(x + 1)z", 2 * x**3 + 2 ** (3 * x) + 1 / (2 * x) - 2 * (x + 1) * z),
    ("julia", "x -> 2f0 .* exp.(z) .+ log(2, x) + z % 1.5 + 2e3",
     2 * exp(z) + np.log2(x) + np.fmod(z, 1.5) + 2e3),
    ("excel", "=EXP(-x^2) + 2^z^2 + LOG(x) + LN(x)", exp(x**2) + (2**z) ** 2 + log10(x) + log(x)),
    ("excel", "=0-x^2 + LOG(x,2) + PI()*5% + [@[Shear rate]]", -x**2 + np.log2(x) + pi * 0.05 + 2 * x),
    ("excel", "=IF(AND(z>0,x<>3),SUM(x,z,1),INT(z))", np.where((z > 0) & (x != 3), x + z + 1, np.floor(z))),
    ("excel", "=1,5*POTENZ(x;2,5)+MAX(z;0,5)", 1.5 * x**2.5 + np.maximum(z, 0.5)),
    ("excel", "=ROUND(x,0)+ATAN2(z,x)", np.floor(x + 0.5) + np.arctan2(x, z)),
    ("vba", "Sqr(x) + Log(x) - z^2", sqrt(x) + log(x) - z**2),
    ("trendline", "y = 2E-09x4 - 1E-05x3 + x2 - 3.4281x - 5.9",
     2e-9 * x**4 - 1e-5 * x**3 + x**2 - 3.4281 * x - 5.9),
    ("trendline", "y = 2,5e-0,03x\nR² = 0,98", 2.5 * exp(-0.03 * x)),
    ("trendline", "y = 2E+03e3E-02x", 2e3 * exp(0.03 * x)),
    ("trendline", "y = 3x-1.2", 3 * x**-1.2),
    ("trendline", "y = -2ln(x) + 1", 1 - 2 * log(x)),
    ("latex", r"$y = \frac{2x}{1 + z^2} - \frac12 \sqrt[3]{z}$", 2 * x / (1 + z**2) - np.cbrt(z) / 2),
    ("latex", r"P = 1.5 \times 10^{-3} e^{-xz} + \alpha \left| z \right|",
     1.5e-3 * exp(-x * z) + (x + 1) * abs(z)),
    ("latex", r"\sin^2 2x \cos z + \log_{10} x + \log_3(x) + \tan^{-1} z",
     sin(2 * x) ** 2 * cos(z) + log10(x) + log(x) / log(3) + np.arctan(z)),
    ("latex", r"\ln P = \max{\left(x, z\right)} 0{,}5", exp(np.maximum(x, z) / 2)),
    ("latex", "\\begin{equation}\n\\hat{y}(x) = 2\\pi x\n + \\mathrm{Shear\\ rate}.\n\\end{equation}",
     2 * pi * x + 2 * x),
    ("latex-log10", r"\log x", log10(x)),
    ("text", "3,2x² − 4√x + 2 ln x × |z|", 3.2 * x**2 - 4 * sqrt(x) + 2 * log(x) * abs(z)),
    ("text", "P = 2.5×10⁻³ x(1 − x)[z + 1]", 2.5e-3 * x * (1 - x) * (z + 1)),
]
# fmt: on


@pytest.mark.parametrize(("dialect", "text", "expected"), MEANINGS, ids=[row[1] for row in MEANINGS])
def test_each_dialect_keeps_its_own_meaning(values_of, dialect, text, expected):
    found = read(text, dialect)
    assert not found.questions
    (formula,) = found.formulas
    np.testing.assert_allclose(values_of(formula, TABLE), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "dialect"),
    [("2*log(x) - x^2", "curvesieve"), ("2×x² − 1", "curvesieve"), ("=2*x", "curvesieve"),
     ("np.exp(-x**2)", "python"), ("lambda x: x**2", "python"), ("@(x) x.^2", "matlab"), ("x.^2", "matlab"),
     ("exp.(2x)", "julia"), ("=LOG(x)", "excel"), ("=MAX(0,1*x)", "excel"), ("=EXP(0,1*x)", "excel-comma"),
     ("y = 0.0002x2 + 0.0379x + 36.316", "trendline"), ("y = 2.5e0.03x", "trendline"),
     ("y = 3x-1.2\nR² = 0.9", "trendline"), (r"\frac{x}{2}", "latex"), (r"\log{\left(x \right)}", "latex"),
     ("add(x, div(z, x))", "gplearn"), ("plus(x, mult(z, 2.0))", "pysr-2020"), ("square(x) + 1", "pysr"),
     ("sqr(x) + sqrt(x)", "heuristiclab"), ("3x² + 2x", "text"), ("y = 3x + 2z", "text")],
)  # fmt: skip
def test_the_dialect_is_told_without_asking(text, dialect):
    found = read(text)
    assert found.dialect == dialect
    assert not found.questions
    assert not found.formulas[0].error
    assert looks_like_formulas(text)


@pytest.mark.parametrize(
    ("text", "dialects"),
    [("=-x^2", {"curvesieve", "excel"}), ("=LOG(2,5*x)", {"excel", "excel-comma"}),
     ("LOG(x)", {"excel", "heuristiclab"}), ("sqr(x)", {"heuristiclab", "vba"}),
     ("2.^z.^2", {"matlab", "julia"}),
     ("y = 3x-1.2", {"trendline", "text"}), (r"2\log x", {"latex", "latex-log10"}),
     ("inv(x)", {"pysr", "gplearn"}),
     ("sqr(x) + sqrt(x)^1.5", {"heuristiclab", "curvesieve"}),
     ("Complexity|MSE|Equation\n3|1e99|pow(z, 2.0)", {"pysr-2020", "pysr-2021"})],
)  # fmt: skip
def test_the_dialect_is_asked_for_where_values_differ(text, dialects):
    found = read(text)
    assert set(found.possible_dialects) == dialects
    assert all(f"--dialect {name}" in found.questions[0].options for name in dialects)
    assert not found.is_settled


def test_no_question_where_the_data_make_the_readings_equal():
    assert not read("Complexity|MSE|Equation\n3|1e99|pow(x, 2.5)").questions


def test_a_stated_loss_settles_the_dialect():
    loss = np.mean((np.sign(z) * z**2 - x * z) ** 2)
    found = read(f"Complexity|MSE|Equation\n3|{loss}|pow(z, 2.0)")
    assert (found.dialect, found.is_settled) == ("pysr-2020", True)


@pytest.mark.parametrize(
    ("dialect", "text", "words"),
    [("matlab", "2^-x^2", "brackets"), ("text", "1/2x", "divisor"), ("text", "e^2x", "exponent"),
     ("latex", r"\int x", "Unknown command"), ("latex", r"\frac{x}{", "missing"),
     ("excel", "=SUM(A1:A3)", "range"),
     ("pysr", "f = #1; g = #2", "template"), ("pysr", "plog(x)", "Unknown function 'plog'"),
     ("python", "z = 2*x", "is for 'z'"), ("python", "1 if x else 2", "where("),
     ("pysr", "x + P", "response"),
     ("trendline", "y = 2x1 + 3x2", "trendline"), ("text", "1,234x", "point"),
     ("", "g(x + 1)", "Unknown function 'g'"), ("latex", r"2 g(x)", "Unknown function 'g'")],
)  # fmt: skip
def test_what_cannot_be_translated_exactly_is_refused(dialect, text, words):
    table = f'Equation,Name\n"{text}",a' if "#" in text else text
    assert words in read(table, dialect).formulas[0].error


def test_an_unknown_dialect_lists_the_known():
    with pytest.raises(InputError, match="gplearn"):
        read("x", "fortran")
    assert read("x", "AI-Feynman").dialect == "aifeynman"


def test_every_meaning_in_the_tables_can_be_built():
    for dialect in DIALECTS.values():
        for name, count in dialect.functions:
            if name.isidentifier():
                separator = ";" if dialect.name == "excel-comma" else ","
                text = f"{name}({separator.join('xzx'[: 3 if count == SEVERAL else count])})"
                assert not read(text, dialect.name).formulas[0].error, (dialect.name, text)


def test_a_column_called_e_does_not_capture_the_constant(values_of):
    table = table_from_columns({"e": x, "P": z})
    np.testing.assert_allclose(values_of(read("np.e*e", table=table).formulas[0], table), np.e * x)


def test_our_latex_reads_back_with_the_same_values(values_of):
    rng = np.random.default_rng(1)
    for _ in range(300):
        tree = random_tree(rng, 3)
        # Typeset numbers are products with a power of ten, whose last bit a step would magnify.
        if "e-" not in to_text(tree) or not any(
            isinstance(n, Call) and n.function.isalpha() for n in walk(tree)
        ):
            expected = values_of(ImportedFormula("", to_text(tree)), TABLE)
            (formula,) = read(f"P = ({to_latex(tree)})", "latex").formulas
            np.testing.assert_allclose(values_of(formula, TABLE), expected, 1e-7, err_msg=to_latex(tree))
