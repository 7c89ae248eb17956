"""Every feature through Python, the command line and the window, as one size after another grows tenfold.

Run it on a screen, or under `xvfb-run -a`. Arguments choose among `SIZES`, and among the interfaces.
"""

import subprocess
import sys
import time
from dataclasses import dataclass, replace

from curvesieve import core
from curvesieve.core.bayes.setup import BayesRule
from curvesieve.core.project.bayes_edits import with_bayes
from curvesieve.core.project.data_edits import with_cells, with_computed, with_excluded
from tests.benchmarks.scoring import CLI
from tests.benchmarks.stalls import Stalls
from tests.benchmarks.timing import show
from tests.benchmarks.workloads import regression_formulas, write_reactor_log
from tests.gui.user import scripted_user

INTERFACES = "python", "command", "window"
FORM = "a - b*exp(-(t - 750)/c)"


@dataclass(frozen=True)
class Size:
    rows: int = 30
    formulas: int = 10
    inputs: int = 1
    points: int = 35_001
    columns: int = 0
    """Further ones, which no formula uses."""
    operations: int = 0
    """Further ones in each formula, as nested polynomials."""


SIZES = {
    "small": Size(),
    "rows": Size(rows=100_000),
    "rows10": Size(rows=1_000_000),
    "formulas": Size(formulas=9_900),
    "formulas10": Size(formulas=99_000),
    "inputs": Size(rows=2_000, inputs=10),
    "inputs10": Size(rows=2_000, inputs=100),
    "points": Size(points=350_001),
    "points10": Size(points=3_500_001),
    "columns": Size(rows=2_000, columns=200),
    "columns10": Size(rows=2_000, columns=2_000),
    "operations": Size(operations=120),
    "operations10": Size(operations=1_200),
}


class Case:
    """The files of one size."""

    def __init__(self, size, folder):
        self.size, self.folder = size, folder
        self.data, self.listing, self.saved = (
            folder / "log.csv",
            folder / "formulas.txt",
            folder / "log.sieve",
        )
        self.x = ["t", *(f"u{i}" for i in range(1, size.inputs))]
        terms = "".join(f" + ln({name})/{i}" for i, name in enumerate(self.x[1:], 1))
        nested = "(1 + t/2000*" * 10 + "1" + ")" * 10
        terms += "".join(f" + {k + 1}e-9*{nested}" for k in range(size.operations // 30))
        bodies = ["14 - 6*exp(-(t - 750)/120)", *regression_formulas(size.formulas - 1, seed=8)]
        self.formulas = [body + terms for body in bodies]
        write_reactor_log(self.data, size.rows, size.inputs, size.columns)
        self.listing.write_text("\n".join(self.formulas))

    def target(self, suffix):
        path = self.folder / f"out{suffix}"
        path.unlink(missing_ok=True)
        return path


def in_python(case):
    data, options = (case.data, "y"), {"x": case.x, "points": case.size.points}
    few = case.formulas[:10]
    yield "read the table", lambda: core.read_table(case.data)
    scored = []
    yield "score", lambda: scored.append(core.score(*data, case.formulas, **options))
    yield "save", lambda: core.save_project(scored[0].project, case.saved)
    yield "open and score", lambda: core.analyse(core.open_project(case.saved)[0])
    yield "a rule", lambda: core.score(*data, case.formulas, rules="increasing in t", **options)
    yield "recurrence of ten", lambda: core.score(*data, few, recurrence=True, **options)
    yield "cross-validation of ten", lambda: core.score(*data, few, cross_validate=True, **options)
    yield "fit", lambda: core.fit(*data, FORM, **options)
    yield "library", lambda: core.fit(*data, library=True, **options)
    yield "search of 2 s", lambda: core.find_formulas(*data, **options)
    yield "Bayesian fit", lambda: core.bayes_fit(*data, rules="increasing in t", **options)


def by_command(case):
    def command(*words, program=CLI):
        return lambda: subprocess.run([program, *map(str, words)], check=True, capture_output=True)

    columns = case.data, "--y", "y", *(f"--x={name}" for name in case.x)
    data = *columns, "--points", case.size.points
    every, few = ("--formulas", case.listing), [f"--formula={text}" for text in case.formulas[:10]]
    yield "read the table", command("table", case.data)
    yield "score", command("score", *data, *every, "--json", "--save", case.saved)
    yield "open and score", command("run", case.saved)
    yield "a rule", command("score", *data, *every, "--rule", "increasing in t")
    yield "recurrence of ten", command("score", *data, *few, "--recurrence")
    yield "cross-validation of ten", command("score", *data, *few, "--cross-validate")
    yield "fit", command("fit", *data, "-f", FORM)
    yield "library", command("fit", *data, "--library")
    yield "search of 2 s", command("search", *data)
    yield "Bayesian fit", command("bayes", *columns, "--rule", "increasing in t")
    chosen = case.saved, "--candidate", "f1"
    yield "extremes", command("use", *chosen)
    yield "predictions", command("use", *chosen, "--predict", case.data, "--to", case.target(".csv"))
    yield "export the table", command("export", case.saved, "--to", case.target(".csv"))
    yield "export code", command("export", *chosen, "--to", case.target(".c"))
    window = CLI.with_name("curvesieve")
    yield "export a plot", command(case.saved, "--export", case.target(".png"), program=window)
    yield "report", command(case.saved, "--export", case.target(".pdf"), program=window)


def in_window(case, user):
    def edit(name, make):
        """An edit, which is then taken back untimed."""
        before = user.document.project
        yield name, make
        user.document.edit("", before)
        user.wait()

    def to_file(name, start, path):
        start()
        user.wait()
        yield name, lambda: user.give_file(path)

    window, size = user.window, case.size
    yield "read the table", lambda: window.open_file(case.data)
    bench, document = user.bench, user.document
    project = document.project.activating("y")
    project = replace(project, settings=replace(project.settings, points=size.points))
    document.edit("", project.with_response(replace(project.response, inputs=tuple(case.x))))
    user.wait()
    yield "score", lambda: bench.formulas.open(case.listing)
    assert len(document.analysis.candidates) == size.formulas
    yield from to_file("save", window.saving.save_as, case.folder / f"{time.time_ns()}.sieve")
    yield "open and score", lambda: window.open_file(window.saving.path)
    bench, document = user.bench, user.document
    response, data = document.project.response, document.project.data
    for name in ("Residuals", "Predicted", "Trade-off", "Recurrence", "Contour", "Data", "Curves"):
        yield f"tab {name}", lambda name=name: bench.show_plot(name)
    bench.show_plot("Data")
    yield "select all cells", bench.plots.grid.view.selectAll
    bench.show_plot("Curves")
    yield "select a row", lambda: document.look(selected=(1,))
    yield from edit("a keystroke", lambda: user.type(bench.bar.field, "t", enter=False))
    yield "sort", lambda: bench.table.sortByColumn(2, bench.table.horizontalHeader().sortIndicatorOrder())
    yield "filter the table", lambda: bench.search.setText("exp")
    bench.search.clear()
    yield "select all", bench.table.selectAll
    yield from edit("hide all", bench.table._toggle)
    bench.table.selectAll()
    yield "remove all", bench.table.remove.trigger
    yield "undo", document.undo
    document.look(selected=(1,))
    rule = replace(response, rules=("increasing in t",))
    yield from edit("a rule", lambda: document.edit_response("", rule))
    yield from edit("a range", lambda: bench.ranges._set("t", low=700.0))
    yield from to_file("export the table", window.exports.table, case.target(".csv"))
    yield from to_file("report", window.exports.report, case.target(".pdf"))
    yield "export a plot", window.exports.copy_plot
    for name, start in ("export code", window.exports.code), ("extremes", bench.details.use.click):
        yield name, start
        user.dialog.reject()

    document.edit_response("", replace(response, candidates=response.candidates[:10]))
    user.wait()
    yield from edit("recurrence of ten", lambda: document.edit_settings("", recurrence=True))
    yield from edit("cross-validation of ten", lambda: document.edit_settings("", cross_validation=True))
    yield from edit("exclude a row", lambda: document.edit_data("", with_excluded(data, [3], True)))
    yield from edit("edit a cell", lambda: document.edit_data("", with_cells(data, "y", 3, "12")))
    yield from edit("filter rows", lambda: bench.rows._set("", row_filter='batch = "A"'))
    yield from edit("computed column", lambda: document.edit_data("", with_computed(data, "T = t + 273")))
    yield "colour by a column", lambda: document.look(colour_by="batch")
    yield from edit("reload", bench.sources.reload)
    yield from to_file("export the data", window.exports.data, case.target(".csv"))
    user.type(bench.bar.field, FORM, enter=False)
    yield "fit", bench.bar.remedy.click
    yield from edit("library", bench.finder.try_library)
    yield from edit("search of 2 s", bench.finder.search)
    document.edit(
        "",
        with_bayes(document.project, document.project.response.bayes.with_rule(BayesRule("increasing in t"))),
    )
    yield "Bayesian fit", lambda: document.look(bayes=True)
    assert bench.bayes.session.result
    window.close_project()
    user.press("Don't save")


def measure(steps, user=None):
    """Seconds for each step; in the window until all is drawn, with the longest pause in milliseconds."""
    found = {}
    for name, step in steps:
        if user:
            user.window.activateWindow()  # An idle program takes its time to collect garbage.
            user.wait()
        with Stalls() as stalls:
            step()
            if user:
                user.wait()
        found[name] = f"{stalls.seconds:.2f}" + (f" ({1000 * stalls.longest:.0f})" if user else "")
    return found


def main(user, folder):
    sizes = [name for name in SIZES if name in sys.argv] or list(SIZES)
    interfaces = [name for name in INTERFACES if name in sys.argv] or INTERFACES
    ways = {
        "python": lambda case: measure(in_python(case)),
        "command": lambda case: measure(by_command(case)),
        "window": lambda case: measure(in_window(case, user), user),
    }
    for interface in interfaces:
        ways[interface](Case(Size(inputs=2), folder))  # It loads the kernels.
        columns = [ways[interface](Case(SIZES[name], folder)) for name in sizes]
        show(interface, *sizes)
        show(*["---"] * (len(sizes) + 1))
        for feature in columns[0]:
            show(feature, *(column[feature] for column in columns))
        print()


if __name__ == "__main__":
    with scripted_user() as (user, scratch):
        main(user, scratch)
