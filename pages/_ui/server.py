"""The web server around the pages: who may connect, what the browser may fetch, and start-up."""

import asyncio
import gc
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from dimred_core.analyses.maps.figures import passing_map
from dimred_core.methods.registry import all_methods
from dimred_core.project.autosave import remove_expired
from dimred_core.workers.pool import Pool
from dimred_core.workers.warming import Warming

VISITOR_COOKIE = "dimred_visitor"
_A_YEAR = 365 * 86_400
_ONLY_THIS_SERVER = (
    "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"
)

POOL = Pool(most=int(os.environ.get("DIMRED_WORKERS", "4")))


@cache
def warming() -> Warming:
    return Warming(POOL)


def plotly_address() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"{'/' if base else ''}{base}/dimred/plotly.min.js"


def routes() -> list[Route]:
    def plotly_script(request: Request) -> Response:
        return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))

    return [Route(plotly_address(), plotly_script)]


def middleware() -> list[Middleware]:
    # Streamlit checks the Host of its socket only; this checks every request.
    hosts = st.get_option("server.allowedHosts") or ["localhost", "127.0.0.1"]
    return [
        Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False),
        Middleware(BaseHTTPMiddleware, dispatch=_mark_visitor),
    ]


async def _mark_visitor(request: Request, call_next: RequestResponseEndpoint) -> Response:
    """Give each browser the secret that its saved work is kept under."""
    response = await call_next(request)
    if "text/html" in request.headers.get("accept", ""):
        response.headers["Content-Security-Policy"] = _ONLY_THIS_SERVER
        response.set_cookie(
            VISITOR_COOKIE,
            request.cookies.get(VISITOR_COOKIE) or secrets.token_urlsafe(32),
            max_age=_A_YEAR,
            httponly=True,
            samesite="lax",
            secure=request.url.scheme == "https",
        )
    return response


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    warming()
    _warm_pages()
    sweeper = asyncio.create_task(_sweep_hourly())
    yield
    sweeper.cancel()
    warming().close()
    POOL.close()


def _warm_pages() -> None:
    """Import what the pages will, and spare the collector a tenth of a second on it each time."""
    all_methods()
    passing_map(np.eye(2), "tsne").json  # noqa: B018
    gc.freeze()


async def _sweep_hourly() -> None:
    while True:
        await asyncio.to_thread(remove_expired)
        await asyncio.sleep(3_600)
