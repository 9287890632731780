"""Start a project from whatever the user brings: a table, a sample or a saved project."""

from pathlib import Path

from dimred_core.data.samples import find_sample
from dimred_core.errors import DimredError
from dimred_core.project.archive import open_project
from dimred_core.project.project import Project, Source


def project_from_sample(name: str) -> Project:
    name = find_sample(name).name
    return Project(name, source=Source(name))


def project_from_upload(name: str, content: bytes) -> Project:
    if name.lower().endswith(".dimred"):
        return open_project(content)
    return Project(name, source=Source(name, content))


def project_at(file: str) -> Project:
    """For a path that was given on the command line. A browser never supplies one."""
    if file.startswith("sample:"):
        return project_from_sample(file.removeprefix("sample:"))
    if not Path(file).is_file():
        raise DimredError(f"There is no file at {file}.")
    return project_from_upload(Path(file).name, Path(file).read_bytes())
