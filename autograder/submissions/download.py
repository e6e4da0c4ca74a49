"""Opening a zip, a directory or one notebook: recognising its platform, and grouping its files."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from autograder.results import Notice
from autograder.submissions import blackboard, brightspace, canvas, directories, moodle
from autograder.submissions.candidate_selection import parse_submission
from autograder.submissions.files import File, describe_disk_file, list_directory_files, open_zip
from autograder.submissions.ignore_patterns import is_backup, is_ignored_path
from autograder.submissions.limits import raise_if_resource_error
from autograder.submissions.models import Submission, Upload, sanitize_id
from l2s.assignment import MANIFEST_NAME
from l2s.errors import InputError

NO_PLATFORM = "folders"  # stored in gradebooks

_SINGLE_SUBMISSION_PATHS = ("l2s/__init__.py", MANIFEST_NAME)  # a bundle; a zip of `l2s submit`
_STAFF_SUFFIXES = (".csv", ".md", ".xls", ".xlsx")


class Download(list[Submission]):
    """The submissions of a class, with notices about files that belong to no submitter."""

    def __init__(self, submissions: Iterable[Submission], notices: Iterable[Notice] = ()) -> None:
        super().__init__(submissions)
        self.notices = list(notices)


@contextmanager
def open_download(path: Path, roster_ids: Collection[str] = ()) -> Iterator[Download]:
    """Yield the submissions at `path`. Their files can be read until the block ends.

    `roster_ids` decides between the readings of an ambiguous Canvas file name.
    """
    if not path.exists():
        raise InputError(f"There is no file or directory {path}.")
    with ExitStack() as stack:
        try:
            if path.is_dir():
                download = _read_directory(path, stack, roster_ids)
            elif path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
                download = _group_files_by_student(_list_zip(path, stack), path.stem, roster_ids)
            else:
                file = describe_disk_file(path, path.name)
                download = _group_as_single_submission([file], path.stem)
        except (OSError, MemoryError) as error:
            raise_if_resource_error(error, f"reading {path}")
            raise InputError(f"{path} can't be read: {error}.") from error
        if not download:
            raise InputError(f"{path} holds no notebook, and no student's directory or archive.")
        yield download


def read_single_submission(directory: Path) -> Submission:
    """Return everything in `directory` as one student's submission."""
    return _group_as_single_submission(list(list_directory_files(directory)), directory.name)[0]


def _read_directory(directory: Path, stack: ExitStack, roster_ids: Collection[str]) -> Download:
    """Return the submissions in `directory`, or in its only zip if that is from a platform."""
    files = list(list_directory_files(directory))
    download = _group_files_by_student(files, directory.resolve().name, roster_ids)
    archives = list(directory.glob("*.zip"))
    if not (len(download) == len(archives) == 1 and download[0].platform == NO_PLATFORM):
        return download
    try:
        inner = _group_files_by_student(_list_zip(archives[0], stack), archives[0].stem, roster_ids)
    except InputError:  # it is one student's archive, and they get the notice
        return download
    return inner if inner and inner[0].platform != NO_PLATFORM else download


def _list_zip(path: Path, stack: ExitStack) -> list[File]:
    try:
        stream = stack.enter_context(path.open("rb", buffering=0))  # as `map_in_workers` requires
        return stack.enter_context(open_zip(stream))
    except (InputError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
        raise InputError(f"{path} can't be read: {error}.") from error


def _group_files_by_student(
    files: list[File], default_name: str, roster_ids: Collection[str] = ()
) -> Download:
    """Return the submissions in `files`. If all are one student's, `default_name` names them."""
    files = [
        file for file in files if file.path.strip("/") and not is_ignored_path(_get_root(file))
    ]
    if download := _detect_platform(files, roster_ids):
        return download
    if any(file.path in _SINGLE_SUBMISSION_PATHS for file in files):
        return _group_as_single_submission(files, default_name)
    download = _build_download(NO_PLATFORM, directories.parse_uploads(files, default_name), files)
    inner_files = [
        upload.file for submission in download for upload in submission.uploads if upload.file.path
    ]

    # One directory for each section's download.
    if (merged := _detect_platform(inner_files, roster_ids)) and len(merged) > len(download):
        return Download(merged, download.notices + merged.notices)

    roots = {_get_root(file) for file in files if "/" in file.path}
    if len(download) == 1 and roots == {f"{download[0].name}/"}:
        unwrapped = _group_files_by_student(inner_files, download[0].name, roster_ids)
        if _is_class(unwrapped):
            notice = Notice(f"{download[0].name} was taken for the class, and not for one student.")
            return Download(unwrapped, [notice, *download.notices, *unwrapped.notices])
    return download


def _group_as_single_submission(files: list[File], name: str) -> Download:
    uploads = tuple(Upload(name, name, file) for file in files)
    return Download([Submission(sanitize_id(name), name, NO_PLATFORM, uploads)])


def _detect_platform(files: list[File], roster_ids: Collection[str]) -> Download | None:
    """Return the download of the platform whose naming fits most of `files`, if there is one."""
    parsers: dict[str, Callable[[list[File]], dict[File, Upload]]] = {
        "moodle": moodle.parse_uploads,
        "blackboard": blackboard.parse_uploads,
        "brightspace": brightspace.parse_uploads,
        "canvas": partial(canvas.parse_uploads, roster_ids=roster_ids),
    }
    for platform, parse_uploads in parsers.items():
        if not (uploads := parse_uploads(files)):
            continue
        matched_roots = {_get_root(file) for file in uploads}
        unmatched_files = [
            file
            for file in files
            if _get_root(file) not in matched_roots and not is_ignored_path(_get_root(file))
            if (platform, file.path) != ("brightspace", brightspace.INDEX_NAME)
        ]
        extra_uploads = directories.parse_uploads(unmatched_files, "unnamed")
        extra_ids = {upload.submitter_id for upload in extra_uploads.values()}
        if len(matched_roots) >= len(extra_ids):
            download = _build_download(
                platform, uploads | extra_uploads, [*uploads, *unmatched_files]
            )
            for id in sorted(extra_ids - {upload.submitter_id for upload in uploads.values()}):
                text = f"{id} is not named as {platform.title()} names submissions."
                download.notices.append(Notice(f"{text} It was graded under that name.", True))
            return download
    return None


def _is_class(download: Download) -> bool:
    """Return whether `download` holds several students, and not one student's weeks or drafts."""
    if len(download) > 10 or any(submission.platform != NO_PLATFORM for submission in download):
        return True
    notebook_counts = Counter(
        name for submission in download for name in parse_submission(submission).notebooks
    )
    # Two top-level notebooks may be one student's draft and final version.
    has_top_level_notebook = any(
        upload.file.path == f"{submission.name}.ipynb"
        for submission in download
        for upload in submission.uploads
    )
    return max(notebook_counts.values(), default=0) >= (3 if has_top_level_notebook else 2)


def _build_download(platform: str, uploads: dict[File, Upload], files: list[File]) -> Download:
    uploads_by_id = defaultdict(list)
    for file, upload in uploads.items():
        name = upload.submitter_name
        if file.has_legacy_name and not name.isascii() and name in file.path:
            raise InputError(
                f"The zip stores the name {name!a} in an undeclared legacy encoding. "
                "Unzip it on the computer that made it, and grade that directory."
            )
        uploads_by_id[upload.submitter_id].append(upload)
    download, used_ids = Download([]), set()
    for raw_id in sorted(uploads_by_id, key=lambda raw_id: (sanitize_id(raw_id) != raw_id, raw_id)):
        id, suffix = sanitize_id(raw_id), 1
        while id.casefold() in used_ids:  # some file systems ignore case
            suffix += 1
            id = f"{sanitize_id(raw_id)}-{suffix}"
        used_ids.add(id.casefold())
        own_uploads = tuple(uploads_by_id[raw_id])
        download.append(Submission(id, own_uploads[0].submitter_name or id, platform, own_uploads))
    download.sort(key=lambda submission: submission.id)
    for file in files:
        if file not in uploads and not is_backup(file.path):
            text = f"{file.path} is in no student's submission, and was not graded."
            download.notices.append(Notice(text, not file.path.lower().endswith(_STAFF_SUFFIXES)))
    return download


def _get_root(file: File) -> str:
    """Return the first component of the file's path, with a slash if it is a directory."""
    return "".join(file.path.partition("/")[:2])
