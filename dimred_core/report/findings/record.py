"""What was done, in words: rows counted, and choices made."""

from dimred_core.data.prepare import Prepared
from dimred_core.notes import Finding, counted, listing
from dimred_core.parameters import Settings
from dimred_core.project.recipe import Recipe
from dimred_core.project.replay import Replayed


def row_count(prepared: Prepared) -> str:
    read, used = len(prepared.table.frame), len(prepared.rows)
    return (
        f"{prepared.table.name}: {counted(read, 'row')} read, {used:,} used, "
        f"{read - used:,} set aside · {counted(len(prepared.columns), 'column')}"
    )


def describe_settings(
    settings: Settings, *, changed_only: bool = False, without: tuple[str, ...] = ()
) -> str:
    values = settings.changed() if changed_only else settings.as_dict()
    return ", ".join(
        f"{name} {'; '.join(value) if isinstance(value, tuple) else value}"
        for name, value in values.items()
        if value not in (None, ()) and name not in without
    )


def describe_choices(recipe: Recipe) -> str:
    """The choices behind a pinned chart, which may since have changed."""
    parts = [f"{recipe.preparation.scaling} scaling"]
    parts += [f"missing cells by {recipe.preparation.missing}"] * bool(recipe.preparation.missing)
    for method in recipe.methods:
        if changed := describe_settings(recipe.method_settings(method), changed_only=True):
            parts.append(f"{method} with {changed}")
    return "; ".join(parts)


def replay_findings(comparisons: list[Replayed]) -> list[Finding]:
    first = comparisons[0]
    data = "matches the data" if first.same_data else "differs from the data"
    findings = [Finding("replay-data", f"This file {data} that the project was fitted to.")]
    for found in comparisons:
        if not found.differing:
            findings.append(Finding("replay-matches", f"The {found.method} result matches."))
            continue
        text = f"The {found.method} result differs in {listing(found.differing, most=20)}."
        if "coordinates" in found.differing and found.largest_move is not None:
            text += f" The largest move is {100 * found.largest_move:.2g}% of the map's reach."
        findings.append(Finding("replay-differs", text, tone="caution"))
    if first.new_versions:
        changes = (f"{name} {old} is now {new}" for name, (old, new) in first.new_versions.items())
        findings.append(
            Finding("versions-changed", f"Versions have changed: {listing(changes, most=20)}.")
        )
    return findings
