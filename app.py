"""Dimred's dashboard. Start it with `dimred app` or `streamlit run app.py`."""

import os
from pathlib import Path

import streamlit as st

from dimred_core.data.text.model_files import FOLDERS
from pages._ui import server, shell


def navigate() -> None:
    found = (Path(__file__).parent / "pages").glob("[0-9]*_*.py")
    scripts = sorted(found, key=lambda script: int(script.name.partition("_")[0]))
    pages = [st.Page(script, default=script is scripts[0]) for script in scripts]
    shell.run(st.navigation(pages, position="top"))


if __name__ == "__main__":  # as a plain script, which is how Streamlit's AppTest runs it
    navigate()
else:
    os.environ.setdefault(FOLDERS, "")  # Visitors reach only the folders that the host lists.
    app = st.App(
        navigate, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan
    )
