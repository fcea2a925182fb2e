"""What the tests and the benchmark share. conftest.py says how to use it."""

from .agent import NAME, PREFIX, PROGRAM, PROTOCOLS, Agent, Run, wait_for
from .model import FakeModel, call
from .request import Request

__all__ = ["NAME", "PREFIX", "PROGRAM", "PROTOCOLS", "Agent", "FakeModel", "Request", "Run", "call", "wait_for"]
