"""Start a project from whatever the user brings: a table, a sample or a saved project."""

from dataclasses import replace

from dimred_core.data.loading import Reading
from dimred_core.errors import DimredError
from dimred_core.project.archive import open_project
from dimred_core.project.project import Project
from dimred_core.project.recipe import Recipe
from dimred_core.project.source import Source, read_source, source_at


def project_from(source: Source) -> Project:
    if source.content is not None and is_project_name(source.name):
        return open_project(source.content)
    return Project(source.name, source=source)


def project_at(file: str) -> Project:
    return project_from(source_at(file))


def is_project_name(name: str) -> bool:
    return name.lower().endswith(".dimred")


def is_its_data(project: Project, source: Source) -> bool:
    try:
        return read_source(source, project.recipe[Reading]).digest == project.data_digest
    except DimredError:  # It cannot even be read in the project's way.
        return False


def with_its_data(project: Project, source: Source) -> Project:
    """A project that was saved without its data, now that the same data is here."""
    return replace(project, source=source, data_name=source.name, fitted=(), labelers=())


def on_other_data(project: Project, source: Source) -> Project:
    """The settings, names and notes. What was about the old rows stays behind, charts too."""
    write_up = replace(project.write_up, pins=())
    recipe = project.recipe.without_row_edits()
    return Project(source.name, recipe, source, write_up, roles=project.roles, view=project.view)


def on_sheet(project: Project, shown: str, wanted: str) -> Project:
    """Each sheet of a workbook has a recipe of its own, which waits while another is looked at."""
    others = {**project.other_sheets, shown: project.recipe}
    recipe = others.pop(wanted, None) or Recipe().choose(Reading, sheet=wanted)
    return replace(project, recipe=recipe, other_sheets=others)
