"""The command, and the Python lines, that give an outcome again. Both come from the recipe."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.maps.settings import MapChoices
from dimred_core.parameters import flag
from dimred_core.project.options import RUN_DEFAULTS, options_of, sections_of
from dimred_core.project.recipe import Additions

if TYPE_CHECKING:
    from dimred_core.study import Study

_BARE = re.compile(r"[\w./:=+-]+", re.ASCII)
_ACTIVE_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!%]')


def reproduction(study: "Study", name: str | None, file: str | None) -> tuple[str, str]:
    """Of one analysis, or of the whole review. `file` is None for data that was in memory."""
    asked = getattr(study, name) if name else None
    used = [
        x for x in study.analyses if not x.obstacle and (x.is_asked or x.is_added or x is asked)
    ]
    always = ("pca", "efa", study.map.method, study.prediction.method)
    methods = [*always, *(method for one in used for method in one.methods)]
    options = options_of(study.recipe, sections_of(study.declared().values()), methods)
    if isinstance(asked, MethodAnalysis):
        words = ["run", "--method", asked.method, *_flags(_for_one_method(asked, used))]
    elif asked is None or asked.is_included:
        words = ["review", *_flags(options)]
    else:
        words = ["review", *_flags(options | {"also": (*options.get("also", ()), name)})]
    path = file or "FILE"
    words.insert(1, f"./{path}" if path.startswith("-") else path)
    keywords = "".join(f", {key}={value!r}" for key, value in options.items())
    python = (
        "import dimred_core as dr\n\n"
        f"study = dr.Study({'data' if file is None else repr(file)}{keywords})\n"
        f"print(study.{name or 'review'})"
    )
    return " ".join(map(quoted, ["dimred", *words, "--out", "results"])), python


def quoted(word: str) -> str:
    """Double quotes mean the same to bash, cmd and PowerShell, if nothing in them is live."""
    if _BARE.fullmatch(word):
        return word
    if not _ACTIVE_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    if os.name != "nt":
        return shlex.quote(word)
    escaped = subprocess.list2cmdline([word])
    return escaped if escaped.startswith('"') else f'"{escaped}"'


def _for_one_method(analysis: MethodAnalysis, used: list[Any]) -> dict[str, Any]:
    """The recipe in the terms of `dimred run`, whose defaults are not a study's."""
    study, method = analysis.study, analysis.method
    sections = set(sections_of(study.declared().values())) - {MapChoices, Additions}
    others = [x for one in used if one.is_asked for x in one.methods if x != method]
    ordered = [cls for cls in sections_of(study.declared().values()) if cls in sections]
    options = options_of(study.recipe, ordered, others if study.prediction.is_asked else ())
    options |= study.method_settings(method).changed()
    options.pop("predict_with", None)
    if study.prediction.is_asked and study.prediction.method != method:
        options["predict_with"] = study.prediction.method
    if analysis is study.map:
        needed = {"seeds": 1 if study.groups.obstacle else study.map.choices.seeds}
        needed["all_rows"] = not study.map.is_first_look
        options |= {name: x for name, x in needed.items() if x != RUN_DEFAULTS[name]}
    return options


def _flags(options: Mapping[str, Any]) -> list[str]:
    words = []
    for name, value in options.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
            continue
        for item in map(str, value if isinstance(value, tuple) else [value]):
            words += [f"{flag(name)}={item}"] if item.startswith("-") else [flag(name), item]
    return words
