"""`l2s build`: write the bundle, the handout and the graders."""

from pathlib import Path

import click


def _split_names(values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@click.command()
@click.argument("names", nargs=-1)
@click.option("--assignment", metavar="NAME", help="Build this assignment of course.toml.")
@click.option(
    "--out",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    default="build",
    show_default=True,
    help="The directory to write.",
)
@click.option(
    "--release",
    multiple=True,
    metavar="NOTEBOOKS",
    help="Put these notebooks' reference answers in the bundle, as in 01,02.",
)
@click.option(
    "--refresh", is_flag=True, help="Instead, rewrite the generated files in the source tree."
)
def build(
    names: tuple[str, ...],
    assignment: str | None,
    output_directory: Path,
    release: tuple[str, ...],
    refresh: bool,
) -> None:
    """Build the bundle, the handout and the graders.

    It builds one assignment, the notebooks in NAMES, or by default the whole course.
    """
    if refresh and (assignment or release or output_directory != Path("build")):
        raise click.UsageError("--refresh takes NAMES only, not --assignment, --out or --release.")

    from course.release.build import build_course
    from course.release.generated_files import regenerate_files, require_current_recordings
    from course.release.plan import plan_release
    from course.settings import read_settings

    if refresh:
        for path in regenerate_files(_split_names(names)):
            click.echo(f"Wrote {path}")
        return
    plan = plan_release(read_settings(), _split_names(names), _split_names(release), assignment)
    title = plan.assignment.name if plan.assignment else "the bundle"
    click.echo(f"Building {title}: {', '.join(notebook.name for notebook in plan.notebooks)}")
    require_current_recordings(plan.notebooks)
    for notice in build_course(output_directory, plan):
        click.echo(notice)
    click.echo(f"For students:  {output_directory / 'student.zip'}, which includes handout.pdf")
    click.echo(
        "Staff only:    solved/, nbgrader/, gradescope.zip and handout-staff.pdf "
        f"in {output_directory}"
    )
