from types import SimpleNamespace

from streamlit.testing.v1 import AppTest


def test_boxes_can_name_only_the_first_of_many_components():
    def page(analysis):
        from pages._ui import controls

        controls.name_boxes(analysis, ["Component 1", "Component 2"])

    analysis = SimpleNamespace(name_kind="pca", names=[""] * 25)
    app = AppTest.from_function(page, args=(analysis,), default_timeout=60).run()
    assert not app.exception
    assert [box.placeholder for box in app.text_input] == ["Component 1", "Component 2"]
