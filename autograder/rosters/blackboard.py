"""Blackboard's Grade Center file. A heading is like `Week 1 [Total Pts: 100 Score] |123`."""

import html
import re

from autograder.formats.csv_tables import Table
from autograder.results import Notice
from autograder.rosters.columns import normalize_heading_suffixes, select_grade_column
from autograder.rosters.models import (
    Roster,
    RosterRow,
    UploadRow,
    is_excused_cell,
    normalize_student_id,
    parse_number,
)
from l2s.errors import InputError

LAYOUTS = (("Username", "Last Name"),)
ID_HEADINGS = ("Username",)

_ASSIGNMENT_HEADING = re.compile(
    r"(?P<title>.*?)\s*\[Total Pts: (?P<points>[^\]]*)\] *\|[0-9]+", re.IGNORECASE
)
_CALCULATED_TITLE = re.compile(r"(?:Weighted )?Total|Overall Grade", re.IGNORECASE)
_COMMENT_HEADINGS = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
_FEEDBACK_PREFIX = "Feedback from l2s grade"  # what follows it is replaced by the next upload


def parse_roster(table: Table, column: str | None) -> Roster:
    table = normalize_heading_suffixes(table, _ASSIGNMENT_HEADING)
    records = [record for record in table.records if record.get_cell("Username")]
    matches = {
        index: match
        for index, heading in enumerate(table.header)
        if (match := _ASSIGNMENT_HEADING.fullmatch(heading))
        and not _CALCULATED_TITLE.fullmatch(match["title"])
    }
    titles = {index: match["title"] for index, match in matches.items()}
    index, was_guessed = select_grade_column(table, titles, records, column)
    max_points, _, display = matches[index]["points"].partition(" ")
    if display.lower().startswith(("percentage", "letter", "complete")):
        raise InputError(f"“{table.header[index]}” does not show points. Set it to show Score.")
    rows = [
        RosterRow(
            record.get_cell("Username"),
            f"{record.get_cell('First Name')} {record.get_cell('Last Name')}".strip(),
            record,
            term_id=normalize_student_id(record.get_cell("Username")),
            aliases=(record.get_cell("Student ID"),),
            is_excused=is_excused_cell(record.cells[index]),
        )
        for record in records
    ]
    return Roster("blackboard", table, rows, index, was_guessed, parse_number(max_points))


def build_upload_table(
    roster: Roster, upload_rows: list[UploadRow]
) -> tuple[list[list[str]], list[Notice]]:
    """Return the usernames, one assignment and its comment columns, if there is feedback."""
    table = [["Username", roster.column_heading]]
    table += [[_get_username(upload_row), upload_row.grade_cell] for upload_row in upload_rows]
    if not any(upload_row.feedback_text for upload_row in upload_rows):
        return table, []
    comment_columns = slice(roster.column_index + 1, roster.column_index + 5)
    has_comments = [heading.lower() for heading in roster.table.header[comment_columns]] == [
        heading.lower() for heading in _COMMENT_HEADINGS
    ]
    # Notes are sent only if they were exported, since empty ones might replace the staff's.
    table[0] += _COMMENT_HEADINGS if has_comments else _COMMENT_HEADINGS[2:]
    for cells, upload_row in zip(table[1:], upload_rows, strict=True):
        feedback, feedback_format = "", ""
        if has_comments:
            *notes, feedback, feedback_format = upload_row.row.record.raw_cells[comment_columns]
            cells += notes
        cells += [
            _append_feedback(feedback, upload_row.feedback_text),
            feedback_format if feedback and feedback_format else "SMART_TEXT",
        ]
    text = (
        "The upload sets each student's Feedback to Learner. To keep feedback that staff typed in "
        "Blackboard, export the one column with its comments, and give that as --roster."
    )
    return table, [] if has_comments else [Notice(text)]


def _get_username(upload_row: UploadRow) -> str:
    """Return the roster's username, with the leading zeros that a spreadsheet may have dropped."""
    username, download_id = upload_row.row.id, upload_row.member.id
    is_same = normalize_student_id(download_id) == normalize_student_id(username)
    if is_same and download_id.isdigit():
        return max(download_id, username.partition(".")[0], key=len)
    return username


def _append_feedback(existing_feedback: str, text: str) -> str:
    """Return the staff's part of `existing_feedback`, then `text` as one line of ASCII HTML."""
    staff_feedback = existing_feedback.partition(_FEEDBACK_PREFIX)[0]
    separator = "<br>" if staff_feedback and not staff_feedback.endswith("<br>") else ""
    lines = [_FEEDBACK_PREFIX, *html.escape(text).splitlines()]
    markup = "<br>".join(lines).encode("ascii", "xmlcharrefreplace").decode()
    return staff_feedback + separator + markup
