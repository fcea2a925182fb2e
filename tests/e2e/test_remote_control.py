"""The routes by which OpenCode's clients steer a TUI, reload a directory and write to the log."""

from harness import in_background, wait_for


def test_orders_reach_only_the_tuis_of_their_directory(server):
    other = server.agent.write("other/a.txt", "").parent
    here, there = server.events(), server.events(directory=other)
    session = server.session()
    server.post("/tui/append-prompt", {"text": "hello"})
    server.post("/tui/show-toast", {"message": "Saved", "variant": "success"})
    server.post("/tui/publish", {"type": "tui.session.select", "properties": {"sessionID": session}})
    server.post("/tui/submit-prompt", directory=other)
    assert here.next("tui.prompt.append") == {"text": "hello"}
    assert here.next("tui.toast.show") == {"message": "Saved", "variant": "success", "duration": 5000}
    assert here.next("tui.session.select") == {"sessionID": session}
    assert there.next("tui.command.execute") == {"command": "prompt.submit"}
    assert there.of("tui.prompt.append") == []


def test_a_command_may_be_named_by_its_keybind(server):
    events = server.events()
    names = {"session_new": "session.new", "messages_half_page_up": "session.half.page.up", "a.b_c": "a.b_c"}
    for name, command in names.items():
        server.post("/tui/execute-command", {"command": name})
        assert events.next("tui.command.execute") == {"command": command}


def test_a_malformed_order_is_refused(server):
    server.post("/tui/append-prompt", {"text": 1}, status=400)
    server.post("/tui/execute-command", status=400)
    server.post("/tui/show-toast", {"message": "x", "variant": "loud"}, status=400)
    server.post("/tui/publish", {"type": "session.deleted", "properties": {}}, status=400)
    server.post("/tui/select-session", {"sessionID": "ses_missing"}, status=404)


def test_the_control_queue_keeps_orders_between_polls(server):
    polls = [in_background(server.get, "/tui/control/next") for _ in range(2)]
    wait_for(lambda: any(poll.done() for poll in polls))  # the newer poll ends the older
    server.post("/tui/append-prompt", {"text": "one"})
    server.post("/tui/append-prompt", {"text": "two"})
    assert {"path": "/tui/append-prompt", "body": {"text": "one"}} in [poll.result() for poll in polls]
    assert server.get("/tui/control/next")["body"] == {"text": "two"}
    events = server.events()
    server.post("/tui/control/response", {"ok": True})
    assert events.next("tui.control.response") == {"body": {"ok": True}}


def test_disposing_is_announced_and_spares_a_running_turn(server):
    server.model.play([{"text": "Still here.", "stall": "head"}])
    events = server.events()
    turn = in_background(server.prompt, server.session())
    wait_for(lambda: server.model.requests)
    assert server.post("/instance/dispose") is server.post("/global/dispose") is True
    assert events.next("server.instance.disposed") == {"directory": str(server.agent.project)}
    events.next("global.disposed")
    server.model.release()
    assert turn.result()["info"]["finish"] == "stop"


def test_a_client_writes_one_line_to_the_log(agent, serve):
    server = serve(agent, "--print-logs")
    server.post("/log", {"service": "editor", "level": "warn", "message": "a\nb"})
    server.post("/log", {"service": "editor", "level": "loud", "message": "c"}, status=400)
    assert '"message":"a\\nb"' in server.process.err


def test_the_second_generation_lists_restate_the_first(server):
    for what, key, value in [("agent", "id", "build"), ("command", "name", "init"), ("model", "id", "fake")]:
        reply = server.get(f"/api/{what}")
        assert reply["location"] == server.get("/api/location")
        assert value in [row[key] for row in reply["data"]]
    providers = server.request("GET", "/api/provider").raw
    assert b'"local"' in providers and b"test-key" not in providers
