"""What has become of each question of a batch. Only summaries are held, never reports."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from citewell.api.batch_folder import ReportFolder
from citewell.control.budget import NO_MONEY, lacked_money
from citewell.errors import CitewellError
from citewell.evidence.report import FINISHED, Report, Status
from citewell.readers.questions_list import Question
from citewell.render.summary import Entry, answer_of

_CUT_SHORT = "The budget cut it short. A larger --budget finishes it."


class Results:
    """A question that is repeated has one run, and an entry for each place where it stands."""

    def __init__(self, questions: Sequence[Question], folder: ReportFolder) -> None:
        self._questions, self._folder = questions, folder
        self.entries = [Entry(question=q.text, id=q.id, status="queued") for q in questions]
        self.errors: dict[str, CitewellError] = {}
        self.places: dict[str, list[int]] = defaultdict(list)
        for place, question in enumerate(questions):
            self.places[question.text].append(place)

    def entry(self, question: str) -> Entry:
        return self.entries[self.places[question][0]]

    def add_report(self, question: str, report: Report) -> None:
        """Blocking, as it saves the report's file."""
        note = _CUT_SHORT if lacked_money(report) else " ".join(report.gaps[:1])
        self._set(question, report.status, note, report.id, answer_of(report))
        first, *repeats = self.places[question]
        self.entries[first] = replace(self.entries[first], metrics=report.metrics)
        for place in repeats:
            note = f"Repeats {self._questions[first].place}."
            self.entries[place] = replace(self.entries[place], note=note)
        try:
            for place in self.places[question]:
                file = self._folder.save(self._questions[place], report)
                self.entries[place] = replace(self.entries[place], file=file)
        except CitewellError as error:
            self.add_failure(question, error, report.id)

    def add_failure(self, question: str, error: CitewellError, run_id: str = "") -> None:
        if NO_MONEY in str(error):
            self._set(question, "queued", "", run_id)
        else:
            self._set(question, "failed", str(error), run_id)
            self.errors[question] = error

    def leave_the_rest(self, note: str) -> None:
        self.entries = [
            replace(entry, status="interrupted", note=note) if entry.status == "queued" else entry
            for entry in self.entries
        ]

    def is_final(self, place: int) -> bool:
        entry = self.entry(self._questions[place].text)
        return entry.status != "queued" and entry.note != _CUT_SHORT

    @property
    def has_reports(self) -> bool:
        return any(entry.status in FINISHED for entry in self.entries)

    @property
    def exit_status(self) -> int:
        """1 if some question has no answer, unless only a limit kept it from being asked."""
        if not self.has_reports:
            return max((error.exit_status for error in self.errors.values()), default=1)
        return int(any(entry.status in ("failed", "no_evidence") for entry in self.entries))

    def _set(self, question: str, status: Status, note: str, run_id: str, answer: str = "") -> None:
        for place in self.places[question]:
            self.entries[place] = Entry(
                question=question,
                id=self._questions[place].id,
                status=status,
                note=note,
                run_id=run_id,
                answer=answer,
            )
