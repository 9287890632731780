"""The texts, as an analysis. It takes the place of the components, which have no count here."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import pandas as pd

from dimred_core.analyses.base import Drawing, Section, once
from dimred_core.analyses.fitted import MethodAnalysis
from dimred_core.analyses.groups.markers import distinct_names, ranked_markers
from dimred_core.data.features import Features, features_behind
from dimred_core.data.privacy import FEWEST_ROWS
from dimred_core.data.text.preparer import TextPreparer
from dimred_core.data.text.preparing import EMPTY, NO_SHARED_WORD
from dimred_core.notes import Finding, counted, listing

NO_COMMON_WORD = f"No word is in as many as {FEWEST_ROWS} different texts."
NOT_FOR_TEXT = (
    "are not offered for text: its dimensions mean nothing one by one, and their number is chosen "
    "and not found. The groups on the map are its topics."
)
_COMMONEST = 14
_AN_END, _WORDS_AN_END = 0.15, 4  # the share of the texts, and the words that name it


class Texts(MethodAnalysis):
    """Which texts are compared, how, and what is the widest contrast among them?"""

    title, page = "How the texts are compared", "Data"
    methods = ("pca",)

    @property
    def obstacle(self) -> str:
        return "" if self.prepared.text else "No column of text is the input. Name one with text."

    @property
    def is_asked(self) -> bool:
        return not self.obstacle

    @property
    def counts(self) -> dict[str, int]:
        set_aside, preparer = self.prepared.set_aside, self._preparer
        return {
            "used": len(self.prepared.rows),
            "empty": set_aside.get(EMPTY, 0),
            "no_shared_word": set_aside.get(NO_SHARED_WORD, 0),
            "repeated": preparer.repeats,
            "cut": preparer.cut,
        }

    @property
    def finding(self) -> Finding:
        """It needs no fit."""
        counts, preparer = self.counts, self._preparer
        details = {
            "empty": "{} had no text and {} set aside.",
            "no_shared_word": "{} had no word that other texts share, and {} set aside.",
            "repeated": "{} had the same text as an earlier row, and {} kept.",
            "cut": "{} had a very long text, which {} read only as far as {}.",
        }
        sentences = (
            text.format(counted(n, "row"), "was" if n == 1 or key == "cut" else "were", limit)
            for key, text in details.items()
            for n, limit in [(counts[key], preparer.encoder.limit)]
            if n
        )
        texts = counted(counts["used"], "text")
        text = f"{texts} in “{preparer.column}” are compared by {preparer.encoder.description}."
        return Finding("texts", text, " ".join(sentences), "nothing")

    @property
    def commonest_words(self) -> pd.Series:
        """The share of the texts that have each."""
        shares = self._words.commonest(np.arange(len(self.prepared.rows)), _COMMONEST).mean()
        return shares.sort_values(ascending=False, kind="stable")

    @property
    @once
    def ends(self) -> pd.DataFrame:
        """For each component, the words that mark the texts at its two ends."""
        features, points = self._words, self.result.points

        def words(places: np.ndarray) -> str:
            best = ranked_markers(features, places >= np.quantile(places, 1 - _AN_END))
            names = distinct_names([features.names[at] for at in best], features.noun)
            return ", ".join(names[:_WORDS_AN_END])

        lines = [(words(-places), words(places)) for places in points.T]
        index = pd.Index(self.coordinates.columns, name="Component")
        return pd.DataFrame(lines, index, ["Low end", "High end"])

    def sections(self) -> Iterator[Section]:
        first, *rest = self.findings
        yield Section(self.name, self.title, self.page, first, None, tuple(rest), weight=0)

    def limits(self) -> Iterator[str]:
        if self.prepared.preparation.text_model:
            yield "That a reader would group the texts as the sentence model does."
        else:
            yield (
                "What the texts mean. They are compared by their words, so synonyms count as "
                "different, and “not good” counts as “good”."
            )

    def record(self) -> Iterator[tuple[str, str]]:
        yield "Text", str(self.finding)

    @property
    def _preparer(self) -> TextPreparer:
        self.require()
        return cast(TextPreparer, self.prepared.preparer)

    @property
    def _words(self) -> Features:
        self.require()
        return cast(Features, features_behind(self.prepared))

    def _findings(self) -> Iterator[Finding]:
        yield self.finding
        if all(first := self.ends.iloc[0].tolist()):
            sides = listing(f"those with “{words}”" for words in first)
            text = f"The widest contrast among the texts is between {sides}."
            yield Finding("widest-contrast", text, "It is their first component.", "nothing")

    def _charts(self) -> Iterator[Drawing]:
        from dimred_core.analyses.texts.figures import commonest_chart

        yield lambda: commonest_chart(self.commonest_words)

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "Words at each component's ends", self.ends

    def _summary(self) -> dict[str, Any]:
        about = {"column": self._preparer.column, "model": self.prepared.preparation.text_model}
        return super()._summary() | {"text": about | self.counts}
