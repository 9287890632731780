"""What was done, in words: rows counted, and choices made."""

from dimred_core.data.prepare import Prepared
from dimred_core.notes import counted
from dimred_core.parameters import Settings
from dimred_core.project.recipe import Recipe


def row_count(prepared: Prepared) -> str:
    read, used = len(prepared.table.frame), len(prepared.rows)
    return (
        f"{prepared.table.name}: {counted(read, 'row')} read, {used:,} used, "
        f"{read - used:,} set aside · {counted(len(prepared.columns), 'column')}"
    )


def describe_settings(settings: Settings, *, changed_only: bool = False) -> str:
    values = settings.changed() if changed_only else settings.as_dict()
    return ", ".join(
        f"{name} {'; '.join(value) if isinstance(value, tuple) else value}"
        for name, value in values.items()
        if value not in (None, ())
    )


def describe_choices(recipe: Recipe) -> str:
    """The choices behind a pinned chart, which may since have changed."""
    parts = [f"{recipe.preparation.scaling} scaling"]
    parts += [f"missing cells by {recipe.preparation.missing}"] * bool(recipe.preparation.missing)
    for method in recipe.methods:
        if changed := describe_settings(recipe.method_settings(method), changed_only=True):
            parts.append(f"{method} with {changed}")
    return "; ".join(parts)
