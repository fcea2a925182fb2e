"""Fixtures for the web app: `app` is a signed-in tab on `server`, and visit(server) opens another.

A test also fails on an uncaught exception in the page, a breach of the content security policy, or
a request for any address but those of its servers.
"""

import contextlib
import json

import pytest

from harness.browser import Browser
from harness.server import token
from harness.tab import Tab


@pytest.fixture(scope="session")
def browser():
    with contextlib.closing(Browser()) as running:
        yield running


@pytest.fixture
def profile(browser, serve):
    context = browser.profile(permissions=["clipboard-read", "clipboard-write"], reduced_motion="reduce")
    yield context
    record = browser.record(context)
    context.close()
    assert record["faults"] == []
    assert [url for url in record["requests"] if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))] == []


@pytest.fixture
def visit(profile):
    def open_tab(server, path="/", signed_in=True):
        if signed_in:
            known = json.dumps([{"url": server.url, "token": token(server.password)}])
            profile.add_init_script(f"if (location.origin === '{server.url}') localStorage.servers ??= '{known}'")
        return Tab(profile, server.url + path)

    return open_tab


@pytest.fixture
def app(visit, server):
    return visit(server).ready()
