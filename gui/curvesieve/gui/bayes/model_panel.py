"""The choice of model, and what each model needs."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QMenu, QPushButton, QSpinBox, QWidget

from curvesieve.core.analysis.bayes_case import default_priors
from curvesieve.core.bayes.setup import MODELS
from curvesieve.core.bayes.spline import MAX_KNOTS, MIN_KNOTS
from curvesieve.core.project.bayes_edits import curves_of, with_model
from curvesieve.gui.bayes.priors_dialog import PriorsDialog
from curvesieve.gui.bayes.session import Session
from curvesieve.gui.candidates.formula_field import FormulaField
from curvesieve.gui.controls import Choice, Message, button, caption, column, configured, row, tip
from curvesieve.gui.jobs import Job

_MOST_CANDIDATES = 200


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.job, self.problem = session, Job(self), Message()
        self.model = Choice("Model", [(title, name) for name, title in MODELS.items()])
        self.formula = FormulaField("Formula", "such as a*exp(-b/T)")
        self.candidate = Choice(
            "Take from", hint="Names that are no columns are fitted; if there are none, the numbers are."
        )
        self.curves, self._menu = QPushButton(), QMenu(self)
        self.curves.setMenu(self._menu)
        self.curves.setToolTip(tip("Further responses to fit together, so that rules can compare them"))
        knots = [("Chosen from the data", 0), *((str(k), k) for k in range(MIN_KNOTS, MAX_KNOTS + 1))]
        self.knots = Choice("Knots", knots, "More knots let the curve bend more often.")
        self.classes = QLineEdit(placeholderText="such as PE < 440")
        self.classes.setToolTip(
            tip("The rows of class 1. Leave it empty if the response has only two values.")
        )
        self.upsample = QCheckBox("Upsample the smaller class")
        self.standardised = QCheckBox("Scale-free priors and rules")
        hint = "Default priors and rule terms apply to standardised data, so units do not matter."
        self.standardised.setToolTip(tip(hint))
        self.priors = button("Priors…", self._ask_priors, "What you believe of each parameter beforehand")
        self.seed = configured(QSpinBox(maximum=999_999, prefix="Seed "), keyboardTracking=False)
        self.seed.setToolTip(tip("The same seed gives the same result."))
        self.form = form = QFormLayout(verticalSpacing=4)
        self._own_rows: dict[str, dict[str, QWidget]] = {
            "formula": {"Formula": self.formula, "Take from": self.candidate},
            "spline": {"Curves": self.curves, "Knots": self.knots},
            "logistic": {"Class 1 is": self.classes, "": self.upsample},
        }
        form.addRow(self.model)
        for widgets in self._own_rows.values():
            for text, widget in widgets.items():
                form.addRow(text, widget)
        self.setLayout(column(form, self.standardised, row(self.priors, self.seed), self.problem))

        document, edit = session.document, session.edit
        self.model.chosen.connect(
            lambda model: document.edit("Choose the model", with_model(document.project, model))
        )
        self.formula.textEdited.connect(
            lambda text: edit("Edit the formula", None, self.formula, formula=text)
        )
        self.candidate.chosen.connect(
            lambda text: text and edit("Choose the formula", formula=text, priors=())
        )
        self.knots.chosen.connect(lambda knots: edit("Set the knots", knots=knots))
        self.classes.textEdited.connect(
            lambda text: edit("Set the class", None, self.classes, class_condition=text)
        )
        self.upsample.clicked.connect(lambda on: edit("Set upsampling", upsample=on))
        self.standardised.clicked.connect(lambda on: edit("Set the scaling", standardised=on))
        self.seed.valueChanged.connect(lambda seed: edit("Set the seed", None, self.seed, seed=seed))
        self._menu.aboutToShow.connect(self._list_curves)
        self.job.failed.connect(self.problem.say)
        document.project_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, setup = self.session.document.project, self.session.setup
        self.job.cancel()
        self.problem.say("")
        self.model.pick(setup.model)
        for model, widgets in self._own_rows.items():
            for widget in widgets.values():
                self.form.setRowVisible(widget, model == setup.model)
        for field, text in ((self.formula, setup.formula), (self.classes, setup.class_condition)):
            if field.text() != text:
                field.setText(text)
                field.setCursorPosition(0)
        self.formula.offer([column.identifier for column in project.data.table.columns])
        usable = [
            c
            for c in project.response.candidates[:_MOST_CANDIDATES]
            if not (c.is_prediction or c.import_error)
        ]
        self.candidate.offer([("A candidate…", ""), *((c.name, c.text) for c in usable)], setup.formula)
        self.curves.setText(caption(", ".join(curves_of(project)))[:28])
        self.knots.pick(setup.knots)
        self.upsample.setChecked(setup.upsample)
        self.standardised.setChecked(setup.standardised)
        self.priors.setText(f"Priors ({len(setup.priors)} edited)…" if setup.priors else "Priors…")
        with QSignalBlocker(self.seed):
            self.seed.setValue(min(setup.seed, self.seed.maximum()))

    def _list_curves(self) -> None:
        project = self.session.document.project
        chosen = curves_of(project)
        self._menu.clear()
        for each in project.data.table.columns:
            if each.kind == "number" and each.identifier not in project.response.inputs:
                entry = configured(self._menu.addAction(caption(each.label)), checkable=True)
                entry.setChecked(each.identifier in chosen)
                entry.setEnabled(each.identifier != chosen[0])
                entry.triggered.connect(lambda on, name=each.identifier: self._choose_curve(name, on))

    def _choose_curve(self, name: str, wanted: bool) -> None:
        others = tuple(curve for curve in self.session.setup.curves if curve != name)
        self.session.edit("Choose the curves", curves=(*others, name) if wanted else others, discover="")

    def _ask_priors(self) -> None:
        project, session = self.session.document.project, self.session
        self.job.start(
            lambda progress: default_priors(project, progress),
            lambda defaults: PriorsDialog(
                self,
                defaults,
                session.setup.priors,
                lambda priors: session.edit("Edit priors", priors=priors),
            ).open(),
        )
