"""`serve`: starting and stopping, the guard, and the limits."""

import contextlib
import http.client
import json
import signal
import socket
import stat

import pytest

from harness import NAME, PREFIX, in_background, wait_for
from harness.server import token

HEALTH = "/global/health"
NO_LOGIN = {"Authorization": None}
ENTRANCES = [("GET", HEALTH), ("GET", "/event"), ("GET", "/global/event"), ("POST", "/session"), ("GET", "/nothing")]


def statuses(server, headers):
    return {server.request(method, path, headers=headers).status for method, path in ENTRANCES}


def first_line(server, request):
    with socket.create_connection((server.host, server.port), timeout=20) as connection:
        connection.sendall(request)
        return connection.makefile("rb").readline()


def test_it_announces_itself_on_loopback(server):
    assert server.process.out == f"opencode server listening on http://127.0.0.1:{server.port}\n"
    version = server.agent.command("--version").out.strip()
    assert server.get(HEALTH) == {"healthy": True, "version": version}


def test_the_document_lists_routes_and_streams(server):
    document = server.get("/doc")
    assert document["info"]["title"] == NAME
    assert {HEALTH, "/event", "/global/event"} <= set(document["paths"])
    for path, operations in document["paths"].items():
        for operation in operations.values():
            assert operation["summary"]
            assert sum(each["in"] == "path" for each in operation["parameters"]) == path.count("{")


def test_unknown_routes_and_bad_bodies_get_json_errors(server):
    assert server.get("/nothing", status=404)["name"] == "NotFoundError"
    assert "not JSON" in server.post("/session", b"{broken", status=400)["data"]["message"]
    assert "missing" in server.get("/event", directory=server.agent.root / "missing", status=400)["message"]


def test_head_has_no_body_and_keeps_the_connection_usable(server):
    connection = server.send("HEAD", HEALTH)
    assert connection.getresponse().read() == b""
    connection.request("GET", HEALTH)
    assert connection.getresponse().status == 401


@pytest.mark.parametrize(
    "words, complaint",
    [(["--port", "70000"], "port"), (["--port", "x"], "port"), (["--cors", "*"], "not an origin")],
)
def test_bad_flags_are_named(agent, words, complaint):
    assert complaint in agent.command("serve", *words, code=1).err


def test_a_taken_port_is_an_error_unless_any_will_do(serve, agent):
    first = serve(agent, "--port", 0)
    assert "in use" in agent.command("serve", "--port", first.port, code=1).err
    assert serve(agent, "--port", 0).port != first.port


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_streams_and_exits_cleanly(serve, agent, number):
    server = serve(agent)
    stream = server.send("GET", "/event").getresponse()
    server.process.send_signal(number)
    server.process.finish()
    assert b"server.connected" in stream.read()


def test_without_the_password_nothing_is_served(server):
    assert statuses(server, NO_LOGIN) == {401}
    for login in (f"Basic {token('wrong')}", f"Basic {token(server.password, 'other')}", "Basic", "Basic !"):
        assert statuses(server, {"Authorization": login}) == {401}
    refused = server.request("GET", HEALTH, headers=NO_LOGIN)
    assert refused.raw == b"" and refused.headers["WWW-Authenticate"].startswith("Basic")


def test_the_login_may_come_in_the_query(serve, agent):
    server = serve(agent, password="p>>>é?", env={"OPENCODE_SERVER_USERNAME": "ann"})
    login = token("p>>>é?", "ann")
    assert "+" in login
    assert server.get(HEALTH, headers=NO_LOGIN, auth_token=login)["healthy"]
    assert server.get(f"{HEALTH}?auth_token={login}", headers=NO_LOGIN)["healthy"]
    server.get(HEALTH, headers=NO_LOGIN, auth_token=token("p>>>é?"), status=401)


@pytest.mark.parametrize("unset", [None, ""])
def test_a_password_is_generated_kept_private_and_reused(serve, agent, unset):
    first = serve(agent, "--print-logs", "--log-level", "DEBUG", password=unset)
    file = agent.state_dir / "server/password"
    assert len(first.password) >= 32 and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert statuses(first, NO_LOGIN) == statuses(first, {"Authorization": f"Basic {token('')}"}) == {401}
    assert first.get(HEALTH, auth_token=token(first.password))["healthy"]
    first.close()
    assert str(file) in first.process.err
    for secret in (first.password, token(first.password)):
        assert secret not in first.process.out + first.process.err
    assert serve(agent, password=None).password == first.password


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Origin": "https://evil.example", "Content-Type": "application/x-www-form-urlencoded"},
        {"Origin": "https://evil.example", "Upgrade": "websocket", "Connection": "Upgrade"},
        {"Host": "evil.example"},
        {"Host": "evil.example:4096", "Origin": "http://evil.example:4096"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_foreign_pages_are_refused_even_with_the_password(server, headers):
    assert statuses(server, headers) == {403}
    preflight = server.request("OPTIONS", "/session", headers=headers)
    assert preflight.status == 403 and "Access-Control-Allow-Origin" not in preflight.headers
    assert not list(server.agent.data_dir.glob("*.db"))


def test_our_own_and_listed_origins_are_let_in(serve, agent):
    agent.configure(server={"cors": ["https://app.example/"], "hostnames": ["box.example"]})
    server = serve(agent, "--cors", "http://localhost:3000")
    for origin in (server.url, "https://app.example", "http://localhost:3000"):
        asked = NO_LOGIN | {"Origin": origin, "Access-Control-Request-Headers": "authorization"}
        preflight = server.request("OPTIONS", "/session", headers=asked)
        assert preflight.status == 204 and preflight.headers["Access-Control-Allow-Headers"] == "authorization"
        reply = server.request("GET", HEALTH, headers={"Origin": origin})
        assert reply.status == 200 and reply.headers["Access-Control-Allow-Origin"] == origin
        server.get(HEALTH, headers=NO_LOGIN | {"Origin": origin}, status=401)
    assert server.get(HEALTH, headers={"Host": "box.example", "Origin": "https://box.example"})["healthy"]


def test_a_project_opens_the_server_only_once_trusted(serve, agent):
    agent.write("opencode.json", {"server": {"hostname": "localhost", "cors": ["https://app.example"]}})
    wary, trusting = serve(agent), serve(agent, env={f"{PREFIX}TRUST": "1"})
    assert (wary.host, trusting.host) == ("127.0.0.1", "localhost")
    wary.get(HEALTH, headers={"Origin": "https://app.example"}, status=403)
    trusting.get(HEALTH, headers={"Origin": "https://app.example"})


def test_oversized_and_malformed_requests_are_refused_at_once(server):
    head = b"POST /session HTTP/1.1\r\nHost: localhost\r\n"
    assert b" 413 " in first_line(server, head + b"Content-Length: 100000000\r\n\r\n")
    assert b" 400 " in first_line(server, head + b"X-Long: " + b"x" * 66_000)
    assert b" 400 " in first_line(server, b"nonsense\r\n\r\n")
    assert b" 403 " in first_line(server, b"GET /global/health HTTP/1.0\r\n\r\n")
    assert server.get(HEALTH)["healthy"]


def test_streams_open_with_a_greeting(server):
    assert server.events().seen[0]["type"] == "server.connected"
    assert server.events("/global/event").seen[0]["payload"]["type"] == "server.connected"


def test_a_stream_reaches_a_proxy_that_speaks_http_1_0(server):
    head = f"GET /event?auth_token={token(server.password)} HTTP/1.0\r\nHost: localhost\r\nConnection: keep-alive"
    with socket.create_connection((server.host, server.port), timeout=20) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        reply = http.client.HTTPResponse(connection)
        reply.begin()
        assert reply.readline().startswith(b"data: ")


def test_a_stream_carries_its_own_directory_and_the_global_one_all(server):
    other = server.agent.write(server.agent.root / "other é/file", "").parent
    here, there, everywhere = server.events(), server.events(directory=other), server.events("/global/event")
    elsewhere, own = server.session(directory=other), server.session()
    assert here.next("session.created")["info"]["id"] == own
    assert there.next("session.created")["info"]["id"] == elsewhere
    everywhere.next("session.created", lambda event: event["info"]["id"] == own)
    created = [frame for frame in everywhere.seen if frame["payload"]["type"] == "session.created"]
    assert [frame["directory"] for frame in created] == [str(other), str(server.agent.project)]
    assert created[1]["project"] == created[1]["payload"]["properties"]["info"]["projectID"]


def test_a_client_that_stops_reading_is_dropped_and_slows_nobody(server):
    asleep, awake = server.send("GET", "/event"), server.events()
    stream, session = asleep.getresponse(), server.session()
    for number in range(32):
        server.patch(f"/session/{session}", {"metadata": {"number": number, "filler": "x" * 2**20}})
        awake.next("session.updated", lambda event: event["info"].get("metadata", {}).get("number") == number)
    assert sum(map(len, iter(lambda: stream.fp.read1(2**20), b""))) < 16 * 2**20


def test_a_turn_outlives_its_client_and_a_returning_one_catches_up(serve, agent):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([{"shell": "echo hi", "stall": "head"}, "Finished."])
    server = serve(agent)
    session, before = server.session(), server.events()
    prompt = server.send("POST", f"/session/{session}/message", {"parts": [{"type": "text", "text": "Go."}]})
    assert agent.model.stalled.wait(20)
    prompt.close()
    agent.model.release()
    before.next("permission.asked")
    before.close()
    after = server.events()
    (pending,) = server.get("/permission")
    server.post(f"/permission/{pending['id']}/reply", {"reply": "once"})
    after.next("session.idle")
    assert "Finished." in [part.get("text") for part in server.get(f"/session/{session}/message")[-1]["parts"]]


def test_stopping_answers_and_records_a_running_turn(server, serve):
    server.model.play([{"text": "Half an answer", "stall": 2}])
    session, events = server.session(), server.events()
    prompt = in_background(server.prompt, session)
    events.next("message.part.delta")
    server.process.terminate()
    assert prompt.result(20)["info"]["error"]["name"] == "MessageAbortedError"
    events.next("session.idle")
    server.process.finish()
    stored = serve(server.agent).get(f"/session/{session}/message")[-1]
    assert "Half an answer" in [part.get("text") for part in stored["parts"]]


def is_closed(connection):
    try:
        return connection.recv(1, socket.MSG_DONTWAIT) == b""
    except BlockingIOError:
        return False
    except ConnectionError:
        return True


def test_connections_without_a_login_are_limited_and_the_others_stay(server):
    events = server.events()
    with contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection((server.host, server.port))) for _ in range(140)]
        wait_for(lambda: sum(map(is_closed, idle)) == 12)
        assert is_closed(idle[0]) and not is_closed(idle[-1])
    session = server.session()
    assert events.next("session.created")["info"]["id"] == session


def test_a_refused_connection_does_not_disturb_the_next(server):
    for _ in range(200):
        assert b" 400 " in first_line(server, b"GET / HTTP/1.1\r\nX-Long: " + b"x" * 66_000)
        assert b" 401 " in first_line(server, b"GET /session HTTP/1.1\r\nHost: localhost\r\n\r\n")


def test_bodies_sent_without_a_login_share_one_limit(server):
    head = b"POST /session HTTP/1.1\r\nHost: localhost\r\nContent-Length: 60000000\r\n\r\n"
    with contextlib.ExitStack() as stack:
        senders = [stack.enter_context(socket.create_connection((server.host, server.port))) for _ in range(3)]
        for sender in senders:
            sender.sendall(head + b" " * 50_000_000)
        wait_for(lambda: sum(map(is_closed, senders)) == 1)
        assert server.get(HEALTH)["healthy"]


def test_the_list_of_agents_masks_a_key_in_their_options(agent, server):
    agent.configure(agent={"build": {"options": {"apiKey": "sk-written", "effort": "low"}}})
    assert server.get("/agent")[0]["options"] == {"apiKey": "********", "effort": "low"}


def test_a_patch_that_would_write_a_mask_is_not_served(agent, serve):
    agent.env["ACME_API_KEY"] = "a-long-SECRET-in-use"
    agent.write("keys.sh", "key=a-long-SECRET-in-use\n")
    reply = serve(agent).request("GET", "/vcs/diff/raw")
    assert reply.status == 400 and b"keys.sh" in reply.raw and b"SECRET" not in reply.raw


def test_diffs_and_history_mask_keys_old_and_new(agent, serve):
    def config(age):
        options = {"apiKey": f"sk-{age}-SECRET", "headers": {"X-Team": f"{age}-SECRET"}, "label": age}
        written = json.dumps({"provider": {"p": {"options": options}}}, indent=2)
        return f'// "apiKey": "sk-{age}-spare-SECRET"\n{written}\n'

    agent.env |= {"ACME_API_KEY": "a-long-SECRET-in-use", "NEW": config("new")}
    agent.configure(permission="allow")
    agent.write("sub/opencode.jsonc", config("old"))
    agent.commit()
    server = serve(agent)
    session = server.session()
    agent.model.play([{"shell": "cat > sub/opencode.jsonc <<< $NEW; echo old=$ACME_API_KEY > keys.sh"}])
    turn = server.prompt(session, "Change the keys.")["info"]["parentID"]
    replies = [
        server.get(f"/session/{session}/diff"),
        server.get("/git/file", path="sub/opencode.jsonc", ref="HEAD"),
        server.get("/git/symbol", name="old"),
        server.get("/file/content", path="keys.sh"),
        server.get("/vcs/diff", mode="git"),
        server.post("/review/patches", {"paths": ["sub/opencode.jsonc"]}),
        server.post(f"/session/{session}/revert", {"messageID": turn}),
    ]
    assert "SECRET" not in str(server.get("/git/symbol", name="old", ref="HEAD"))
    for reply in map(str, replies):
        assert "old" in reply and "********" in reply and "SECRET" not in reply


def test_the_file_routes_mask_keys_written_in_a_projects_config(agent, server):
    options = {"apiKey": "sk-written", "headers": {"X-Team": "team-secret", "X-Other": "{env:HOME}"}}
    agent.write("opencode.json", {"provider": {"p": {"name": "Mine", "options": options}}})
    shown = server.get("/file/content", path="opencode.json")["content"]
    found = str(server.get("/find", pattern="sk-written|team-secret"))
    assert "Mine" in shown and "{env:HOME}" in shown and "********" in found
    assert not any(secret in shown + found for secret in ("sk-written", "team-secret"))
