from dimred_core.analyses.maps.guide import GUIDE, guide_for
from dimred_core.methods.registry import NAMES, find_method


def test_some_question_leads_to_every_method_with_valid_settings():
    assert {advice.method for advice in GUIDE} == set(NAMES)
    for advice in GUIDE:
        find_method(advice.method).settings(**advice.settings)


def test_advice_fits_the_input():
    assert {advice.method for advice in guide_for("dissimilarity")} == {"mds"}
    assert "svd" in {advice.method for advice in guide_for("sparse")}
