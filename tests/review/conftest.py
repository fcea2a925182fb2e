"""The tests of the web app's part use the fixtures of tests/web."""

from web.conftest import app, browser, profile, visit  # noqa: F401
