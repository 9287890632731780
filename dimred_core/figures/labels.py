"""Groups' names, drawn on a map. A host that knows its own size picks among layouts (theme.js)."""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimred_core.figures.label_layout import GroupMark, Label, LabelLayout, lay_out_labels
from dimred_core.figures.style import MUTED, plain

# Of the size asked for: down to a phone's, and up to a map that has been zoomed.
_NARROW_SCALES, _SCALES = (0.42, 0.55), (0.7, 0.85, 1.0, 1.4, 2.2)


@dataclass(frozen=True, eq=False)
class Naming:
    """Groups to be named on a map of one panel."""

    numbers: np.ndarray  # each row's group
    marks: tuple[GroupMark, ...]
    room: tuple[int, int]  # the plot's width and height in pixels, as far as they are known
    faint: Collection[int] = ()  # the numbers of groups that have no row in a selection

    def layouts(self, points: np.ndarray) -> dict[float, LabelLayout]:
        """By their scale. That at 1 is for the room itself."""
        width, height = self.room
        layouts: dict[float, LabelLayout] = {}
        # A narrow screen has no width to spare beside the points.
        for scales, aspect in ((_NARROW_SCALES, 1.0), (_SCALES, width / height)):
            widths = tuple(width * scale for scale in scales)
            found = lay_out_labels(points, self.numbers, self.marks, aspect, widths)
            layouts |= zip(scales, found, strict=True)
        return layouts


def add_labels(layout: dict[str, Any], points: np.ndarray, naming: Naming) -> None:
    """To a figure's layout. Each annotation is named by its group's number."""
    layouts = naming.layouts(points)
    own = layouts[1]
    layout["xaxis"]["range"], layout["yaxis"]["range"] = own.x_range, own.y_range
    layout["annotations"] += (_annotation(label, naming.faint) for label in own.labels)
    layout["meta"]["labels"] = [
        {
            "scale": one.width / (one.x_range[1] - one.x_range[0]),
            "ranges": [one.x_range, one.y_range],
            "annotations": [_annotation(label, naming.faint) for label in one.labels],
        }
        for one in layouts.values()
    ]


def _annotation(label: Label, faint: Collection[int]) -> dict[str, Any]:
    mark, words = label.mark, "<br>".join(map(plain, label.lines))
    text = f'<span style="color:{mark.color}">{mark.sign}</span> '
    text += words if mark.is_firm else f"<i>{words}</i>"
    if label.remark:
        text += f'<br><span style="font-size:88%">{plain(label.remark)}</span>'
    in_full = "<br>".join(map(plain, textwrap.wrap(f"{mark.title} ({mark.remark})", 32)))
    (x, y), place = label.center, {"showarrow": label.needs_leader}
    leader = {"ax": x, "ay": y, "axref": "x", "ayref": "y", "arrowcolor": MUTED, "arrowwidth": 0.7}
    x, y = label.anchor if label.needs_leader else label.center
    return {
        "name": str(mark.number),
        "text": text,
        **({} if label.remark and "…" not in words else {"hovertext": in_full}),
        "x": x,
        "y": y,
        "xanchor": "center",
        "yanchor": "middle",
        "font": {"size": label.font_size, "color": "#1B2430"},
        "bgcolor": "rgba(255,255,255,0.86)",
        "bordercolor": mark.color,
        "borderwidth": 1.4 if mark.is_firm else 0.6,
        "borderpad": 2,
        **({"opacity": 0.5} if mark.number in faint else {}),
        **place,
        **(leader | {"arrowhead": 0} if label.needs_leader else {}),
    }
