"""Each write of a turn that edits files finds no room, in `run` and on a server; nothing may be lost."""

from harness.sweeps import sweep_run, sweep_server

from ..contender import OURS, Contender

AGENTS = [OURS]


def measure(_):
    figures = {}
    for name, sweep in (("run", sweep_run), ("server", sweep_server)):
        for lasting in (True, False):
            with Contender(OURS) as agent:
                figures[f"{name}, {'full' if lasting else 'once'}: rounds"] = sweep(agent, lasting)
    return figures
