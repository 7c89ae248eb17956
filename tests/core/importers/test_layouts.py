import numpy as np
import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.importers.dialects import DIALECTS
from curvesieve.core.importers.reading import import_formulas, looks_like_formulas, read_formula_file
from curvesieve.core.importers.results import ImportOptions
from curvesieve.core.tables.building import table_from_columns

t = np.array([1.0, 2.0, 3.0, 4.0])
TABLE = table_from_columns({"t (°C)": t, "H2": 2 * t + [1, -1, 1, -1]})


def read(text, dialect="", **options):
    return import_formulas(text, "models.txt", TABLE, "H2", None, ImportOptions(dialect, **options))


def named(text, **options):
    return [(formula.name, formula.text) for formula in read(text, **options).formulas]


def test_a_plain_file_has_names_comments_and_definitions():
    text = """# from np.polyfit

        Model #1: 2 * t   # as typed
        T=300 (fit: a): H2(t) = a*exp(b * t)
        damping(t, 2)
        two cells\tlog(t)
        damping(x, k) = x/(1 + k*x)
    """
    assert named(text) == [
        ("Model #1", "2 * t"),
        ("T=300 (fit: a)", "H2(t) = a*exp(b * t)"),
        ("", "t/(1 + 2*t)"),
        ("two cells", "log(t)"),
    ]
    assert read(text).is_settled
    assert read(text).definitions == ("damping(x, k) = x/(1 + k*x)",)


def test_functions_that_nothing_calls_are_the_formulas():
    assert named("m1(t) = 2*t\nm2(t) = t^2") == [("m1", "2*t"), ("m2", "t^2")]
    assert named("model(t) = 2t + 1") == [("model", "2*t + 1")]


@pytest.mark.parametrize(
    "bad",
    [
        "2*(t +",
        "2t",
        "LOG(t)",
        "sqr(t)",
        "__import__('os').system('x')",
        "g(x) = g(x)",
        "=LOG(t)",
        "add(t, 1)",
        "plus(t, 1)",
    ],
)
def test_one_bad_line_changes_nothing_else(bad):
    found = read(f"-t^2 + log(t)\n{bad}\nt^0.5")
    assert [f.text for f in found.formulas if not f.error] == ["-t^2 + log(t)", "t^0.5"]
    assert [f.error[:20] for f in found.formulas if f.error] == ["models.txt, line 2: "]
    assert not found.questions


def test_a_line_from_excel_beside_one_of_ours_is_asked_about():
    assert set(read("=LOG(t)\nlog(t)").possible_dialects) == {"excel", "curvesieve"}


def test_named_values_are_filled_in():
    assert named("k = 0.5\nT = t + 273\nH2 = k*T\nln(H2) = k") == [
        ("", "H2 = (0.5)*(t + 273)"),
        ("", "ln(H2) = (0.5)"),
    ]
    with pytest.raises(InputError, match="assignments"):
        read("a = t\n" + "a = a*a\n" * 100)


def test_a_function_defined_in_two_ways_is_not_used():
    assert all(formula.error for formula in read("g(x) = x\ng(t)\ng(x) = 2*x\ng(t)").formulas)


def test_colour_codes_and_full_width_signs_are_read():
    assert named("\x1b[32mexp（２*t）\x1b[0m\0") == [("", "exp(2*t)")]


def test_unknown_functions_are_all_named_and_can_be_defined():
    text = 'Complexity,Loss,Equation\n5,1,"damping(inverse(t), 2.0)"'
    assert set(read(text).unknown_functions) == {"inverse(a)", "damping(a, b)"}
    definitions = ("inverse(x) = 1/x", "damping(x, k) = x*k")
    assert named(text, definitions=definitions) == [("Complexity 5", "1/t*2")]


@pytest.mark.parametrize(
    ("text", "dialect"),
    [('Complexity,Loss,Equation\r\n5,1.0,"max(t * 2.0, 0.5)"\r\n', "pysr"),
     ("Complexity,Loss,Equation\n5,1.0,max(t * 2.0, 0.5)", "pysr"),
     ("Run 3;;\n;;\nComplexity;Loss;Equation\n5;1,0;max(t * 2.0, 0.5)\nTotal;;", "pysr"),
     ('"Complexity,Loss,Equation"\n"5,1.0,""max(t * 2.0, 0.5)"""', "pysr"),
     ("Complexity|MSE|Equation\n5|1.0|max(t * 2.0, 0.5)", "pysr-2021"),
     (',complexity,equation,loss,sympy_format\n0,5,"max(t * 2.0, 0.5)",1.0,other', "pysr"),
     ("Hall of Fame:\n-----\nComplexity  Loss  Score  Equation\n5  1.000e+00  0.3  y = max(t * 2.0, 0.5)",
      "pysr"),
     ("Formulas generated: 12\nComplexity Error Test_Error Function\n5 1.0 3.0 max(t*2,0.5)", "turingbot"),
     ("Size:\tFitness:\tEquation:\n-----\t--------\t---------\n5\t-1.0\tH2 = max(t*2, 0.5)", "eureqa"),
     ("3.0 4.9 19.6 12.5 30.0000000013 max(t*2, 0.5)", "aifeynman"), ('"12.5 30.0 max(t*2, 0.5)",,', "aifeynman"),
     ("  | Population Average |\n 0 21.6 8.2 3 1.0 N/A max(mul(t, 2.000), 0.500) 2.06m", "gplearn"),
     ("name,formula,rmse\nmine,\"max(t*2, 0.5)\",1.0", "curvesieve")],
)  # fmt: skip
def test_each_layout_gives_the_formula_and_its_loss(text, dialect):
    found = read(text)
    (formula,) = found.formulas
    assert (found.dialect, formula.text, formula.loss_matches) == (dialect, "max(t*2, 0.5)", True)
    assert looks_like_formulas(text)


def test_an_ai_feynman_formula_may_start_with_a_number():
    text = "3 4 16 0.0 30 0\n3 4 16 1.0 29 1.25 + 1/(t + 4)\n3 4 16 2.0 1000000 2 - t"
    assert [(f.text, f.stated_loss) for f in read(text).formulas] == [
        ("0", 30),
        ("1.25 + 1/(t + 4)", 29),
        ("2 - t", None),
    ]


@pytest.mark.parametrize(
    "text",
    ["import numpy as np\na = 2.5\nunused = 3\ndef model(t):\n"
     "    T = t + 273\n    return (a *\n  np.exp(-1/T))",
     "% fitted\na = 2.5; T = t + 273;\nmodel = @(t) a .* ...\n exp(-1./T);",
     "function y = model(t)\n  y = 2.5*exp(-1./(t + 273));\nend"],
)  # fmt: skip
def test_a_piece_of_program_gives_its_result(text):
    assert named(text) == [("model", "2.5*exp(-1/(t + 273))")]


@pytest.mark.parametrize(
    "text",
    ["", "t,H2\n1,2\n3,4", "t (°C)\tH2\n750\t9,75", "1 2 3\n4 5 6",
     "1 2 3 4 5 6 7\n" * 3, "rate (1/s)\n1e-3\n2",
     "name,formula,mass\nethane,C2H6,30\nlime,Ca(OH)2,74", "model,error,t\nA,0.1,3", "when\n2024-01-02 10:00",
     "Sample\nA-1\nA-2", "Some words about the run.", "1.5E+03\n2.5E+03", "# t = time\nt;y\n1;2"],
)  # fmt: skip
def test_tables_do_not_look_like_formulas(text):
    assert not looks_like_formulas(text)


def test_no_public_table_looks_like_formulas(shared_data):
    files = [path for path in (shared_data / "tables").rglob("*") if path.is_file()]
    assert files
    assert [path.name for path in files if looks_like_formulas(path.read_bytes().decode("latin-1"))] == []


def test_limits_and_empty_files_are_refused(tmp_path):
    for text, words in [
        ("t\n" * 100_001, "limit"),
        ("\n" * 2_000_000, "limit"),
        ("# only this", "no formula"),
    ]:
        with pytest.raises(InputError, match=words):
            read(text)
    assert "limit" in read("t+" * 60_000 + "t\nt").formulas[0].error
    with pytest.raises(InputError, match="Cannot open"):
        read_formula_file(tmp_path / "absent.txt")


def test_random_bytes_are_refused(tmp_path):
    rng = np.random.default_rng(0)
    for size in rng.integers(50, 3000, 30):
        (tmp_path / "noise").write_bytes(rng.bytes(size))
        try:
            formulas = read(read_formula_file(tmp_path / "noise")).formulas
        except InputError:
            continue
        assert any(formula.error for formula in formulas)


HEADS = ["", "", "", "Complexity,Loss,Equation\n1,", "Complexity|MSE|Equation\n1|2|", "1 2 ", "y = ", "="]
SPELLINGS = r"""
t x0 X1 x_1 H2 A2 $B$1 e pi 1 2.5 0.000 1e-3 1e999 nan + - * / ^ ** .^ ( ( ) ) { } [ ] | , ; : = ' " % # _
\frac \sqrt \left| \right| \sin \log_ \\ & \begin{cases} \end{cases} \hat \text{ $ √ ² × ₁ ∞ -> @( ...
np. lambda return def log( pow( div( sqr( IF( g( and not 3x2 R²
"""
WORDS = [*SPELLINGS.split(), " ", " ", "\n", "\t", "\0", "g(x) = "]


def test_random_text_is_read_or_refused_in_every_dialect(values_of):
    rng = np.random.default_rng(0)
    outcomes = set()
    for _ in range(4000):
        text = str(rng.choice(HEADS)) + "".join(
            WORDS[i] for i in rng.integers(len(WORDS), size=rng.integers(1, 8))
        )
        looks_like_formulas(text)
        try:
            found = read(text, str(rng.choice(list(DIALECTS))) if rng.random() < 0.6 else "")
        except InputError:
            outcomes.add("refused")
            continue
        for formula in found.formulas:
            outcomes.add("error" if formula.error else "read")
            if (
                not formula.error
                and all(v.column or v.proposal for v in found.variables)
                and "=" not in formula.text
            ):
                assert values_of(formula, TABLE).shape == t.shape
    assert outcomes == {"read", "error", "refused"}
