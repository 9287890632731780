"""What the analyses that are about one fitted method have in common."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Analysis
from dimred_core.analyses.names import axis_signatures, names_for
from dimred_core.data.labelling import labelled
from dimred_core.data.prepare import Prepared
from dimred_core.data.steps.decisions import MOSTLY_MISSING
from dimred_core.methods.registry import find_method
from dimred_core.methods.result import Result
from dimred_core.notes import Note

_SMALL_CELLS = 400_000


class MethodAnalysis(Analysis):
    is_nested = False

    @property
    def method(self) -> str:
        return self.methods[0]

    @property
    def prepared(self) -> Prepared:
        return self.study.prepared(self.method)

    @property
    def has_result(self) -> bool:
        """False where its answer is that there is nothing to fit."""
        return True

    @property
    def result(self) -> Result:
        """The fit itself, as `dr.fit` gives it."""
        self.require()
        return self.study.fit(self.method, self.prepared)

    @property
    def coordinates(self) -> pd.DataFrame:
        """`dim1`, `dim2`, ... under the input's index."""
        return self.result.coordinates

    @property
    def signatures(self) -> pd.DataFrame:
        """What the user's names for the axes are tied to."""
        return axis_signatures(self.result)

    @property
    def names(self) -> list[str]:
        """The user's name for each axis, or ""."""
        return names_for(self.study.recipe.names, self.method, self.signatures)

    @property
    def name_kind(self) -> str:
        return self.method

    def files(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "coordinates.csv", self._by_row(self.coordinates)

    def record(self) -> Iterator[tuple[str, str]]:
        yield find_method(self.method).title, self.result.settings.describe()

    def _notes(self) -> Iterator[Note]:
        yield from self.result.notes

    def _summary(self) -> dict[str, Any]:
        return result_summary(self.result)

    def _axis_tables(self, loadings: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
        noun = find_method(self.method).axis
        yield f"{noun} loadings", loadings.rename_axis("column")
        if not self.prepared.matrix:
            scores = self.coordinates.set_axis(loadings.columns, axis=1)
            yield f"{noun} scores", self._by_row(scores)

    def _by_row(self, scores: pd.DataFrame) -> pd.DataFrame:
        prepared = self.prepared
        if has_thin_rows(prepared):
            gaps = prepared.frame[list(prepared.preparer.inputs)].isna().to_numpy()
            scores = scores.assign(mostly_missing=gaps.mean(axis=1) > MOSTLY_MISSING)
        return labelled(prepared, scores)


def has_thin_rows(prepared: Prepared) -> bool:
    """Whether any row's scores rest mostly on filled cells, so that each row gets a flag."""
    return any(note.code == "rows-mostly-missing" for note in prepared.notes)


def result_summary(result: Result) -> dict[str, Any]:
    """The keys of `result.json` that need no check."""
    preparation = result.preparation
    prepared_with = {"scaling": preparation.scaling} | preparation.changed()
    return {
        "method": result.method,
        "settings": result.settings.as_dict() | prepared_with,
        "rows": {"read": result.rows_read, "used": len(result.rows)},
        "columns": result.columns,
        "data_digest": result.data_digest,
        "versions": result.versions,
        **result.model.summary(),
    }


def is_small(prepared: Prepared) -> bool:
    """Whether a stage on numpy alone is done at once, while the workers may still be warming."""
    return prepared.values.size <= _SMALL_CELLS
