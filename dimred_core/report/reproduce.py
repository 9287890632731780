"""The command, and the Python lines, that give a result again."""

import shlex
from typing import Any

from dimred_core.methods.result import Result
from dimred_core.parameters import flag
from dimred_core.project.project import Project


def command_line(project: Project, result: Result, seeds: int = 1) -> str:
    file = _file(project)
    words = ["dimred", "run", f"./{file}" if file[:1] == "-" else file, "--method", result.method]
    options = _options(project, result) | ({"seeds": seeds} if seeds > 1 else {})
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
            continue
        for item in map(str, value if isinstance(value, tuple) else [value]):
            words += [f"{flag(name)}={item}"] if item[:1] == "-" else [flag(name), item]
    return shlex.join([*words, "--out", "results"])


def python_lines(project: Project, result: Result) -> str:
    options = "".join(f", {name}={value!r}" for name, value in _options(project, result).items())
    return (
        "import dimred_core as dr\n\n"
        f"result = dr.fit({_file(project)!r}, {result.method!r}{options})\n"
        "print(result.coordinates)"
    )


def _file(project: Project) -> str:
    is_sample = project.source is not None and project.source.content is None
    return f"sample:{project.data_name}" if is_sample else project.data_name


def _options(project: Project, result: Result) -> dict[str, Any]:
    preparation = result.preparation.changed()
    if project.recipe.preparation.missing is None:  # It was the method's own default.
        preparation.pop("missing", None)
    return project.recipe.reading.changed() | preparation | result.requested.changed()
