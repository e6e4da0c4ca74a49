"""BioNLP standoff files: the text in .txt, its proteins in .a1, its triggers and events in .a2."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from l2s.errors import InputError
from l2s.events.annotations import Annotations
from l2s.events.documents import PROTEIN, Document, Event, Span, flatten_events
from l2s.fileio import read_text

IGNORED_NAMES = {"README", "LICENSE"}


def read_folder(directory: Path | str, gold: bool = True) -> list[Document]:
    """Read every document in `directory`, sorted by name. If `gold` is false, skip .a2 files."""
    directory = Path(directory)
    names = _list_document_names(directory, ".a1") | (
        _list_document_names(directory, ".a2") if gold else set()
    )
    if not names:
        raise InputError(f"{directory} holds no documents: each is a NAME.txt with a NAME.a1.")
    names |= {
        name
        for name in _list_document_names(directory, ".txt")
        if name.upper() not in IGNORED_NAMES
    }
    return [read_document(directory / f"{name}.txt", gold) for name in sorted(names)]


def read_document(path: Path | str, gold: bool = True) -> Document:
    """Read the document whose .txt file is `path`. If `gold` is false, it has no events."""
    path = Path(path)
    text = read_text(path, newline="")
    # A Windows line end counts as two characters if the text was annotated that way, and as one
    # if it was converted later. The quoted text of the spans determines which.
    failures = []
    for candidate_text in dict.fromkeys([text.replace("\r\n", "\n"), text]):
        annotations = Annotations(candidate_text)
        try:
            document = _read_a1(annotations, path.with_suffix(".a1"))
            return _read_a2(document, annotations, path.with_suffix(".a2")) if gold else document
        except InputError as error:
            failures.append((len(annotations.spans), error))
    raise max(failures, key=lambda failure: failure[0])[1]


def read_predictions(directory: Path | str, documents: Iterable[Document]) -> list[Document]:
    """Return `documents` with their events replaced by those of the .a2 files in `directory`."""
    predicted = []
    for document in documents:
        annotations = Annotations(document.text, {span.id: span for span in document.entities})
        predicted.append(_read_a2(document, annotations, Path(directory) / f"{document.name}.a2"))
    return predicted


def write_a2(document: Document, directory: Path | str) -> None:
    """Write the document's events as NAME.a2."""
    _write_text(Path(directory) / f"{document.name}.a2", format_a2(document))


def write_document(document: Document, directory: Path | str) -> None:
    """Write NAME.txt, NAME.a1 and NAME.a2."""
    entities = "".join(_format_span(span.id, span, document) for span in document.entities)
    _write_text(Path(directory) / f"{document.name}.txt", document.text)
    _write_text(Path(directory) / f"{document.name}.a1", entities)
    write_a2(document, directory)


def format_a2(document: Document) -> str:
    """Return the .a2 text of `document`: equivalent proteins, then triggers, then events."""
    events = flatten_events(document.events)
    ids: dict[Span | Event, str] = {span: span.id for span in document.entities}
    used = {span for event in events for span in (event.trigger, *event.arguments)}
    used.update(*document.equivs)
    spans = sorted(span for span in used if isinstance(span, Span) and span not in ids)
    used_ids = {span.id for span in (*document.entities, *document.other_spans)}
    free_ids = (f"T{n}" for n in count(len(document.entities) + 1) if f"T{n}" not in used_ids)
    ids.update(zip(spans, free_ids, strict=False))
    ids.update((event, f"E{number}") for number, event in enumerate(events, start=1))

    lines = [f"*\tEquiv {' '.join(ids[s] for s in sorted(equiv))}\n" for equiv in document.equivs]
    lines += [_format_span(ids[span], span, document) for span in spans]
    for event in events:
        fields = [f"{event.type}:{ids[event.trigger]}"]
        for number, theme in enumerate(event.themes, start=1):
            fields.append(f"Theme{number if number > 1 else ''}:{ids[theme]}")
        if event.cause is not None:
            fields.append(f"Cause:{ids[event.cause]}")
        lines.append(f"{ids[event]}\t{' '.join(fields)}\n")
    return "".join(lines)


def _list_document_names(directory: Path, suffix: str) -> set[str]:
    if not directory.is_dir():
        raise InputError(f"{directory} is not a directory.")
    # Archives made on macOS hold a hidden "._NAME" beside each file.
    return {path.stem for path in directory.glob(f"*{suffix}") if not path.name.startswith(".")}


def _read_a1(annotations: Annotations, path: Path) -> Document:
    annotations.read_file(path)
    given = sorted(annotations.spans.values())
    proteins = tuple(span for span in given if span.type == PROTEIN)
    others = tuple(span for span in given if span.type != PROTEIN)
    return Document(path.stem, annotations.text, proteins, other_entities=others)


def _read_a2(document: Document, annotations: Annotations, path: Path) -> Document:
    if not path.exists():
        raise InputError(f"{path} is missing. A document with no events has an empty .a2 file.")
    annotations.read_file(path)
    events = annotations.build_events()
    others = set(annotations.spans.values()) - {*document.entities, *(e.trigger for e in events)}
    return replace(
        document,
        events=events,
        equivs=annotations.build_equivs(),
        other_spans=tuple(sorted(others)),
    )


def _format_span(name: str, span: Span, document: Document) -> str:
    words = " ".join(document.get_text(span).splitlines())
    return f"{name}\t{span.type} {span.start} {span.end}\t{words}\n"


def _write_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None
