"""The line on top that says which formula to trust."""

from curvesieve.gui.cards import Notice
from curvesieve.gui.controls import Message, row
from curvesieve.gui.document import Document


class Banner(Notice):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.sentence = Message("")
        font = self.sentence.font()
        font.setPointSizeF(font.pointSizeF() * 1.12)
        self.sentence.setFont(font)
        self.setLayout(row(self.sentence, margin=7))
        document.analysis_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        analysis = self.document.analysis
        recommendation = analysis.recommendation if analysis else None
        if self.document.problem:
            text, tone = self.document.problem, "fault"
        elif analysis is None or recommendation is None:
            text, tone = "Working…", "muted"
        elif not analysis.candidates:
            text, tone = (
                "Check the response and the inputs on the left. Then type, import or search for formulas.",
                "muted",
            )
        else:
            text, tone = recommendation.sentence, "good" if recommendation.names else "warning"
        self.sentence.say(text)
        self.set_tone(tone)
