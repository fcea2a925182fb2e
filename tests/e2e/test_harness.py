"""The harness itself: its model keeps to the script, and faults out of sight fail a test."""

import json
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from harness import Agent, call

PATHS = {"chat": "chat/completions", "anthropic": "messages", "responses": "responses"}
PATHS["gemini"] = "models/fake:streamGenerateContent?alt=sse"


def ask(agent, **body):
    data = json.dumps({"tools": [{"name": "read"}]} | body).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return opener.open(f"{agent.model.url}/{PATHS[agent.protocol]}", data, timeout=20)


def test_a_step_reaches_the_wire(each_agent):
    step = {"text": "hello", "calls": [call("read", filePath="a")], "usage": {"cache_read": 777}, "finish": "length"}
    each_agent.model.play([step])
    stream = ask(each_agent).read().decode()
    finish = {"chat": "length", "anthropic": "max_tokens", "responses": "max_output_tokens", "gemini": "MAX_TOKENS"}
    for expected in ("hello", "filePath", ": 777", finish[each_agent.protocol]):
        assert expected in stream
    assert each_agent.model.requests[0].path == f"/v1/{PATHS[each_agent.protocol]}"


def test_a_stalled_reply_goes_on_when_released(agent):
    agent.model.play([{"text": "late", "stall": 0, "comments": 0.01}])
    reply = ask(agent)
    assert reply.readline().startswith(b":")
    agent.model.release()
    assert b"late" in reply.read()


def test_a_result_without_its_call_is_refused(agent):
    with pytest.raises(urllib.error.HTTPError, match="400"):
        ask(agent, messages=[{"role": "tool", "tool_call_id": "x", "content": ""}])
    assert agent.model.refusals.pop() == "tool calls and results do not pair up"


@pytest.mark.parametrize("script", ["kill -ABRT $$", "echo 'a.c:1:2: runtime error: overflow' >&2"])
def test_a_crash_fails_whatever_status_was_expected(script):
    shell = Agent(program=Path("/bin/sh"), git=False)
    with pytest.raises(AssertionError, match="crashed"):
        shell.command("-c", script, code=None)
    with pytest.raises(AssertionError, match="crashed"):
        shell.close()
