"""`serve --stdio`: the API as JSON lines."""

import json
import subprocess

from harness import wait_for


def line(id, method, path, **more):
    return json.dumps({"id": id, "method": method, "path": path} | more) + "\n"


def lines(text):
    return [json.loads(each) for each in text.split("\n")[:-1]]


def talk(agent, text):
    return lines(agent.command("serve", "--stdio", input=text).out)


def prompt(session):
    return line("turn", "POST", f"/session/{session}/message", body={"parts": [{"type": "text", "text": "Go."}]})


def test_each_line_gets_its_answer_whatever_came_before(agent):
    text = "\ufeff" + line(1, "GET", "/nothing") + '{broken\n\r\n{"id": 2}\n' + line("a", "GET", "/global/health")[:-1]
    answers = talk(agent, text)
    assert [(each["id"], each["status"]) for each in answers] == [(1, 404), (None, 400), (2, 400), ("a", 200)]
    assert answers[-1]["body"]["healthy"]


def test_an_overlong_line_is_skipped(agent):
    answers = talk(agent, "x" * (65 << 20) + "\n" + line(1, "GET", "/global/health"))
    assert [each["status"] for each in answers] == [413, 200]


def test_a_host_may_write_everything_before_it_reads(agent):
    process = agent.start("serve", "--stdio", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdin.write("".join(line(number, "GET", "/global/health") for number in range(5000)).encode())
    process.stdin.close()
    assert [each["id"] for each in lines(process.stdout.read().decode())] == list(range(5000))
    process.finish()


def test_a_turn_streams_its_events_and_finishes_after_the_input_ends(agent):
    agent.model.play(["Hello."])
    process = agent.start("serve", "--stdio", stdin=subprocess.PIPE, bufsize=0)
    process.stdin.write((line("all", "GET", "/global/event") + line("new", "POST", "/session", body={})).encode())
    (created,) = wait_for(lambda: [each for each in lines(process.out) if each["id"] == "new"])
    process.stdin.write(prompt(created["body"]["id"]).encode())
    process.stdin.close()
    output = lines(process.finish().out)
    events = [each["event"]["payload"] for each in output if "event" in each]
    assert events[0]["type"] == "server.connected"
    assert "".join(event["properties"].get("delta", "") for event in events) == "Hello."
    assert [each["status"] for each in output if each["id"] == "turn"] == [200]


def test_an_ask_that_nobody_can_answer_does_not_hang(agent):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([{"shell": "touch made"}])
    (created,) = talk(agent, line(1, "POST", "/session", body={}))
    (answer,) = talk(agent, prompt(created["body"]["id"]))
    assert answer["body"]["info"]["error"]["name"] == "MessageAbortedError"
    assert not (agent.project / "made").exists()
