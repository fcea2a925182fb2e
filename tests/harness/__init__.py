"""What the tests and the benchmark share. conftest.py says how to use it."""

from .agent import NAME, PREFIX, PROGRAM, PROTOCOLS, Agent, Run, wait_for
from .model import FakeModel, call
from .request import Request
from .server import Server, in_background

__all__ = [
    "NAME", "PREFIX", "PROGRAM", "PROTOCOLS", "Agent", "FakeModel", "Request", "Run", "Server",
    "call", "in_background", "wait_for",
]
