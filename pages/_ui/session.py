"""What belongs to one connection, whichever project is open."""

import secrets
from typing import Any

import streamlit as st

from pages._ui.server import VISITOR_COOKIE


def visitor() -> str:
    """This browser's secret. Without cookies it lasts as long as the connection."""
    cookie = st.context.cookies.get(VISITOR_COOKIE)
    usable = isinstance(cookie, str) and len(cookie) >= 32
    return str(st.session_state.setdefault("visitor", cookie if usable else secrets.token_hex(32)))


def scratch() -> dict[str, Any]:
    return st.session_state.setdefault("scratch", {})
