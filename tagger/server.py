"""Assembles the pages, the routes and the worker into one Streamlit app."""

import sys
import threading
import tomllib
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from tagger.api.http.guard import Guard
from tagger.api.public.taxonomies import prepare_trees
from tagger.api.routes import allow_any_id, http_api, http_routes
from tagger.resources import STREAMLIT_CONFIG
from tagger.services.accounts.accounts import new_setup_token
from tagger.services.home import Home
from tagger.settings import Settings
from tagger.ui.navigation import draw_app, show_failure
from tagger.worker.supervisor import checked_for_work, supervised_worker


def app_parts(settings: Settings, *, open_browser: bool = False) -> dict[str, Any]:
    """Gives the arguments of st.App, which app.py must call itself for Streamlit to find it."""
    home = checked_for_work(Home(settings))
    api = http_api(home)

    def pages() -> None:
        draw_app(home)

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        link = f"http://127.0.0.1:{st.get_option('server.port')}"
        print(f"Tagger runs at {link} and keeps its data in {home.folder}", file=sys.stderr)
        if token := new_setup_token(home):
            link += f"/setup?token={token}"
            print(f"Create the admin account with this one-time link: {link}", file=sys.stderr)
        if open_browser:
            # In a thread, because a terminal browser does not return.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        threading.Thread(target=prepare_trees, args=[home], daemon=True).start()
        with supervised_worker(home):
            yield

    return {
        "script_path": pages,
        "routes": http_routes(api),
        "middleware": [Middleware(Guard, home=home), Middleware(allow_any_id, api=api)],
        "lifespan": lifespan,
        "on_script_error": show_failure,
    }


def serve(settings: Settings, port: int | None, *, open_browser: bool) -> None:
    """Runs the app. Without a port, it takes the first free one from 8501."""
    config = _dotted(tomllib.loads(STREAMLIT_CONFIG.read_text(encoding="utf-8")))
    if port is not None:
        config["server.port"] = port
    st.App(**app_parts(settings, open_browser=open_browser)).run(config=config)


def _dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= (
            _dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat
