"""Fixtures
hub       a scripted GitHub (harness/trackers.py)
cockpit   a Cockpit (harness/cockpit.py) of `agent` at `hub`; not yet started
shop      the repository of its project "shop", which is the agent's own
"""

import contextlib

import pytest

from harness.cockpit import Cockpit
from harness.trackers import GitHub


@pytest.fixture
def hub(tmp_path):
    with contextlib.closing(GitHub(tmp_path / "hub")) as site:
        yield site


@pytest.fixture
def cockpit(agent, hub):
    with contextlib.closing(Cockpit(agent, hub)) as made:
        yield made


@pytest.fixture
def shop(cockpit):
    return cockpit.add("shop")
