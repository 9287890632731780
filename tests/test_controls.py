import pandas as pd
from streamlit.testing.v1 import AppTest

from pages._ui import state


def test_boxes_can_name_only_the_first_of_many_components(monkeypatch):
    def page(signatures):
        from pages._ui import controls

        controls.name_boxes("pca", signatures, ["Component 1", "Component 2"])

    monkeypatch.setattr(state, "names", lambda kind, signatures: [""] * signatures.shape[1])
    app = AppTest.from_function(page, args=(pd.DataFrame([range(25)]),), default_timeout=60).run()
    assert not app.exception
    assert [box.placeholder for box in app.text_input] == ["Component 1", "Component 2"]
