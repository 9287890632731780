"""Prediction, as an analysis."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from dimred_core.analyses.base import Analysis, Drawing, Outcome, Section, Task, once
from dimred_core.analyses.prediction import findings as words
from dimred_core.analyses.prediction.curve import score_by_k
from dimred_core.analyses.prediction.evidence import Prediction
from dimred_core.analyses.prediction.proxies import Proxies, find_proxies
from dimred_core.analyses.prediction.settings import PredictionChoices, PredictionSettings
from dimred_core.analyses.prediction.target import NO_ROWS, NO_TARGET, target_of
from dimred_core.data.names import Names
from dimred_core.data.preparation import Preparation
from dimred_core.data.prepare import Prepared
from dimred_core.notes import Finding, Note
from dimred_core.parameters import Settings


class Predicting(Analysis):
    """Does reducing help or hurt a model of the target?"""

    title, page = "Whether reducing helps a model", "Predict"
    declares = (PredictionChoices,)

    @property
    def settings(self) -> PredictionSettings:
        dependence, choices = self.study.kind.dependence, self.study.settings(PredictionChoices)
        by = {"group_column": dependence.unit, "time_column": dependence.time}
        return PredictionSettings.pick(choices.as_dict() | by | {"predict_with": self.method})

    @property
    def target(self) -> str | None:
        return target_of(self.study.own_table, self._preparation)

    @property
    def obstacle(self) -> str:
        if self.study.own_table.matrix:
            return NO_ROWS
        return "" if self.target else NO_TARGET

    @property
    def is_asked(self) -> bool:
        return self._preparation.target is not None

    @property
    def method(self) -> str:
        """What the model is given in place of the columns."""
        return self.study.settings(PredictionChoices).predict_with or (
            "pca" if self.study.own_table.sparse is None else "svd"
        )

    @property
    def methods(self) -> tuple[str, ...]:
        return (self.method,)

    @property
    def prepared(self) -> Prepared:
        return self.study.prepared(self.method)

    @property
    def quoted_columns(self) -> tuple[str, ...]:
        return (self.scores.target,) if self.scores.classes else ()

    @property
    @once
    def scores(self) -> Prediction:
        question = (*self._data, self.method, self._method_settings)
        return self.run(score_by_k, *question, text="Testing models on held-out rows")

    def proxies(self, attribute: str, k: int | None = None) -> "ProxyCheck":
        """Whether k coordinates give away a column that they were made without.

        By default k is what suffices for the target or, with no target, the method's own.
        """
        if k is None and not self.obstacle:
            k = self.scores.enough_k or self.scores.best_k
        k = k or getattr(self.study.method_settings(self.method), "k", None) or 2
        attribute = Names(self.study.own_table.by_name).one(attribute)
        question = (*self._data, attribute, k, self.method, self._method_settings)
        task = Task(find_proxies, question, "Looking for proxies", methods=self.methods)
        return ProxyCheck(self.study.runner(task))

    def sections(self) -> Iterator[Section]:
        # A column that gives the target away empties what is said of it elsewhere too.
        weight, sentence = (
            87 if self.scores.giveaways else 72,
            words.prediction_sentence(self.scores),
        )
        return (replace(one, weight=weight, sentence=sentence) for one in super().sections())

    def limits(self) -> Iterator[str]:
        yield (
            f"How well {self.scores.target} will be predicted in future. The scores come from "
            "held-out rows of this same table, with one untuned kind of model."
        )

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Prediction", self.scores.settings.describe()

    @property
    def _preparation(self) -> Preparation:
        return self.study.settings(Preparation)

    @property
    def _data(self) -> tuple[Any, ...]:
        return self.study.own_table, self._preparation, self.settings

    @property
    def _method_settings(self) -> Settings | None:
        # PCA is scored at a whole range of k, so its slider elsewhere changes nothing here.
        return None if self.method == "pca" else self.study.method_settings(self.method)

    def _findings(self) -> Iterator[Finding]:
        yield from words.prediction_findings(self.scores)

    def _notes(self) -> Iterator[Note]:
        yield from self.scores.notes
        yield from self.study.kind.not_weighted("Prediction")

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Prediction", words.score_table(self.scores)
        if (weights := self.scores.coefficients) and not self.prepared.text:
            yield "Model weights", weights.table

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.prediction import figures

        scores = self.scores
        yield lambda: figures.score_by_k_chart(scores)
        if scores.coefficients:
            yield lambda: figures.coefficient_chart(scores)
        if scores.discarded:
            yield lambda: figures.discarded_chart(scores)

    def _summary(self) -> dict[str, Any]:
        return self.scores.summary()


class ProxyCheck(Outcome):
    """Whether coordinates give away a protected column."""

    title = "Whether a protected column can be recovered"

    def __init__(self, proxies: Proxies) -> None:
        super().__init__()
        self.proxies, self.recovered = proxies, proxies.recovered

    def _findings(self) -> Iterator[Finding]:
        yield words.proxy_finding(self.proxies)

    def _notes(self) -> Iterator[Note]:
        yield from self.proxies.notes

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        shares = pd.Series(dict(self.proxies.through), name="share", dtype=float)
        yield "Proxies", shares.rename_axis("column").to_frame()

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.prediction.figures import proxy_chart

        if self.recovered and self.proxies.through:
            yield lambda: proxy_chart(self.proxies)

    def _summary(self) -> dict[str, Any]:
        found = self.proxies
        return {
            "attribute": found.attribute,
            "k": found.k,
            "metric": found.metric,
            "score": found.by_k[found.k],
            "all_columns": found.all_columns,
            "recovered": found.recovered,
        }
