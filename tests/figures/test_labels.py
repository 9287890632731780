import json
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageColor

import dimred_core as dr
from dimred_core.figures.anonymous import anonymous_figure
from dimred_core.figures.label_layout import GroupMark, lay_out_labels
from dimred_core.figures.style import PALETTE, SEQUENTIAL, category_marker


def marks(count, name="A name"):
    return tuple(GroupMark(n, name, "#000", "●", "holds", True) for n in range(1, count + 1))


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 50), st.sampled_from([0, 1, 9]), st.integers(1, 30))
def test_every_group_is_marked_inside_the_frame_and_no_label_covers_another(
    seed, count, spread, words
):
    rng = np.random.default_rng(seed)
    numbers = np.r_[1 : count + 1, rng.integers(1, count + 1, 300)]
    points = spread * rng.normal(size=(count + 1, 2))[numbers] + rng.normal(size=(len(numbers), 2))
    for layout in lay_out_labels(points, numbers, marks(count, "word " * words), 1.2, (310, 740)):
        assert len(layout.labels) == count
        low, high = np.transpose([layout.x_range, layout.y_range])
        boxes = [(np.array(x.center), np.array(x.size) / 2 - 1e-9) for x in layout.labels]
        assert all((low <= at - half).all() and (at + half <= high).all() for at, half in boxes)
        for (one, one_half), (other, other_half) in combinations(boxes, 2):
            assert (np.abs(one - other) >= one_half + other_half).any()


def test_a_group_in_pieces_is_named_at_its_larger_piece_and_a_small_one_is_not_hidden():
    rng = np.random.default_rng(0)
    centers = np.repeat([[-20, 0], [20, 0], [0, 0]], [300, 200, 10], axis=0)
    points = centers + rng.normal(size=(510, 2)) * np.repeat([[3], [0.2]], [500, 10], axis=0)
    (layout,) = lay_out_labels(points, np.repeat([1, 2], [500, 10]), marks(2), 1.2, (740,))
    large, small = layout.labels
    assert large.anchor == pytest.approx((-20, 0), abs=2)
    assert (np.abs(points[500:] - small.center) > np.divide(small.size, 2)).any(axis=1).all()


def test_the_map_names_its_groups_as_text_with_their_firmness_and_can_be_made_anonymous():
    study = dr.Study("sample:wine", groups=3).named("groups", {1: "<b>$A$</b>"})
    figure = json.loads(study.map.labeled_chart().figure.to_json())
    texts = [one["text"] for one in figure["layout"]["annotations"]]
    assert "1. &lt;b&gt;&#36;A&#36;&lt;/b&gt;" in texts[0]
    assert all(g.verdict in text for g, text in zip(study.groups.judged.groups, texts, strict=True))
    colors = [one["bordercolor"] for one in figure["layout"]["annotations"]]
    assert colors == [trace["marker"]["color"] for trace in figure["data"]][-3:]
    bare = anonymous_figure(figure, names_rows=False, names_categories=False, exact=False)
    assert "&lt;b" not in json.dumps(bare)


def test_fifty_groups_look_different_and_every_colour_shows_in_both_themes():
    def luminance(color):
        levels = np.array(ImageColor.getrgb(color)) / 255
        return ((levels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05

    assert len({tuple(category_marker(at).values()) for at in range(50)}) == 50
    assert len(set(PALETTE)) == 30
    for color in (*PALETTE, *SEQUENTIAL):
        assert luminance(color) / luminance("#12171E") > 2.7
        assert luminance("#FFFFFF") / luminance(color) > 1.7
