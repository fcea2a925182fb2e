"""Providers that refuse, stall or ask for patience."""

import re
import signal

import pytest

from harness import wait_for


def refusal(status, message="Busy.", headers=None, **fields):
    return {"status": status, "body": {"error": {"message": message} | fields}, "headers": headers or {}}


SOON = {"retry-after-ms": "1"}
PING = b'event: ping\ndata: {"type":"ping"}\n\n'


@pytest.mark.parametrize("stall, option", [
    ({"stall": "head"}, "headerTimeout"),
    ({"stall": 0}, "chunkTimeout"),
    ({"stall": 3}, "chunkTimeout"),
    ({"stall": 3, "comments": 0.02}, "chunkTimeout"),
    ({"events": [PING] * 3000, "pace": 0.02}, "chunkTimeout"),
    ({"stall": 3}, "timeout"),
], ids=["no headers", "no event", "midway", "comments", "pings", "whole request"])
def test_a_stall_times_out_and_is_retried(agent, stall, option):
    agent.configure_provider(**{option: 200})
    run = agent.run([{"text": "Stuck " * 20} | stall] + ["Through."] * 2)
    assert run.out.endswith("Through.\n")
    assert "timed out" in run.err and option in run.err and "retry 1" in run.err


def test_a_slow_reply_that_keeps_coming_outlasts_the_limit(agent):
    agent.configure_provider(chunkTimeout=1000, maxRetries=0)
    assert agent.run([{"text": "x" * 60, "chunk": 1, "pace": 0.025}]).out == "x" * 60 + "\n"


def test_a_finished_reply_does_not_wait_for_the_server_to_close(agent):
    assert agent.run([{"text": "Done.", "stall": 5}]).out == "Done.\n"
    assert len(agent.model.requests) == 1


@pytest.mark.parametrize("step", [{"stall": "head"}, refusal(429, headers={"retry-after": "240"})])
def test_a_stall_or_a_wait_can_be_interrupted(agent, step):
    agent.model.play([step])
    process = agent.start("run", "Go.")
    wait_for(lambda: agent.model.stalled.is_set() or "retry 1" in process.err)
    process.send_signal(signal.SIGINT)
    assert process.finish(code=None).code != 0
    assert len(agent.model.requests) == 1


def test_overload_is_retried_with_its_reason_shown(each_agent):
    run = each_agent.run([refusal(429, "Slow down.", SOON), refusal(529, "Overloaded.", SOON), "Through."])
    assert run.out == "Through.\n"
    assert re.search(r"Slow down.*retry 1.*Overloaded.*retry 2", run.err, re.DOTALL)


def test_a_rate_limit_inside_a_stream_is_retried(each_agent):
    error = {"type": "error", "error": {"code": "rate_limit_exceeded", "message": "Try again in 1ms."}}
    assert each_agent.run([{"events": [error]}, "Through."]).out == "Through.\n"


def test_the_servers_hint_is_waited_out(agent):
    agent.run([refusal(429, headers={"retry-after": "0.7"}), "Through."])
    first, second = agent.model.requests
    assert second.arrived >= first.answered + 0.7


def test_retries_are_limited_in_number(agent):
    assert "Busy." in agent.run([refusal(503, headers=SOON)] * 20, code=1).err
    assert len(agent.model.requests) == 9
    agent.configure_provider(maxRetries=1)
    agent.run([refusal(503, headers=SOON)] * 20, code=1)
    assert len(agent.model.requests) == 2


@pytest.mark.parametrize("step, said", [
    (refusal(429, headers={"retry-after": "3600"}), "wait of 1 h"),
    (refusal(429, "Top up your account.", code="insufficient_quota"), "Top up your account."),
    (refusal(401, "That key is wrong."), "That key is wrong."),
    ({"status": 200, "body": "<html>Sign in to the network</html>"}, "baseURL"),
    ({"status": 308, "headers": {"location": "/v2"}}, "baseURL"),
])
def test_what_waiting_cannot_mend_stops_at_once(agent, step, said):
    assert said in agent.run([step], code=1).err
    assert len(agent.model.requests) == 1
