"""Brightspace's grade export. A heading is like `Week 1 Points Grade <Numeric MaxPoints:24>`."""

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

_END_HEADING = "End-of-Line Indicator"
_ITEM_HEADING = re.compile(r"(?P<title>.*?) Points Grade(?: *<(?P<details>.*)>)?", re.IGNORECASE)
_MAX_POINTS = re.compile(r"MaxPoints: *([\d.,]+)", re.IGNORECASE)

ID_HEADINGS = ("OrgDefinedId", "Username")
LAYOUTS = tuple((heading, _END_HEADING) for heading in ID_HEADINGS)


def parse_roster(table: Table, column: str | None) -> Roster:
    table = normalize_heading_suffixes(table, _ITEM_HEADING)
    records = [record for record in table.records if record.get_cell(*ID_HEADINGS).strip("#")]
    matches = {
        index: match
        for index, heading in enumerate(table.header)
        if (match := _ITEM_HEADING.fullmatch(heading))
    }
    titles = {index: match["title"] for index, match in matches.items()}
    index, was_guessed = select_grade_column(table, titles, records, column)
    rows = []
    for record in records:
        org_id, username = (record.get_cell(key).removeprefix("#") for key in ID_HEADINGS)
        email = record.get_cell("Email")
        rows.append(
            RosterRow(
                username or org_id,
                f"{record.get_cell('First Name')} {record.get_cell('Last Name')}".strip(),
                record,
                term_id=normalize_student_id(username or org_id),
                aliases=(org_id, email),
                is_excused=is_excused_cell(record.cells[index]),
            )
        )
    maximum = _MAX_POINTS.search(matches[index]["details"] or "")
    max_points = parse_number(maximum[1]) if maximum else None
    return Roster("brightspace", table, rows, index, was_guessed, max_points)


def build_upload_table(
    roster: Roster, upload_rows: list[UploadRow]
) -> tuple[list[list[str]], list[Notice]]:
    """Return the key columns as exported, one grade item and the end-of-line column."""
    keys = [heading for heading in ID_HEADINGS if roster.table.has_columns(heading)]
    table = [[*keys, roster.column_heading, _END_HEADING]]
    table += [
        [*map(upload_row.row.record.get_cell, keys), upload_row.grade_cell, "#"]
        for upload_row in upload_rows
    ]
    labels = [
        upload_row.label
        for upload_row in upload_rows
        if roster.max_points and upload_row.points > roster.max_points
    ]
    text = "Brightspace caps these grades at the maximum, unless the item has “Can Exceed” on"
    return table, [Notice(f"{text}: {'; '.join(labels)}.", needs_attention=True)] if labels else []
