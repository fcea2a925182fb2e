"""A scripted remote MCP server that is its own authorization server."""

import base64
import hashlib
import json
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from harness import call, wait_for
from harness.loopback import BaseHandler, Loopback


class Handler(BaseHandler):
    def reply(self, status, body=None, headers=None):
        self.send_head(status, {"Content-Type": "application/json"} | (headers or {}))
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def do_DELETE(self):
        self.server.log.append("DELETE")
        self.reply(200)

    def do_GET(self):
        remote, address = self.server, urlsplit(self.path)
        if address.path == "/.well-known/oauth-protected-resource/mcp":
            self.reply(200, {"resource": remote.url, "authorization_servers": [remote.origin]})
        elif address.path == "/.well-known/oauth-authorization-server":
            names = ("authorization", "token", "registration")
            self.reply(200, {f"{name}_endpoint": f"{remote.origin}/{name}" for name in names})
        elif address.path == "/authorization":
            remote.asked = dict(parse_qsl(address.query))
            back = f"{remote.asked['redirect_uri']}?{urlencode({'code': 'the code', 'state': remote.asked['state']})}"
            self.reply(302, headers={"Location": back})
        else:
            self.reply(405)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/registration":
            self.reply(201, {"client_id": "registered"})
        elif self.path == "/token":
            self.grant(dict(parse_qsl(body)))
        elif self.headers["Authorization"] != f"Bearer access-{self.server.generation}":
            self.reply(401, headers={"WWW-Authenticate": 'Bearer realm="a, b", scope="read"'})
        else:
            self.serve(json.loads(body))

    def grant(self, form):
        remote = self.server
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proven = base64.urlsafe_b64encode(digest).decode().rstrip("=") == remote.asked.get("code_challenge")
        if not proven and form.get("refresh_token") != remote.refresh:
            return self.reply(400, {"error": "invalid_grant"})
        remote.generation += 1
        remote.refresh = f"refresh-{remote.generation}"
        self.reply(200, {"access_token": f"access-{remote.generation}", "refresh_token": remote.refresh})

    def serve(self, message):
        remote, method = self.server, message["method"]
        if method != "initialize" and self.headers["Mcp-Session-Id"] != remote.session:
            return self.reply(404)
        remote.log.append(method)
        results = {
            "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "ping"}]},
            "tools/call": {"content": [], "structuredContent": {"pong": 1}},
        }
        if "id" not in message:
            return self.reply(202)
        answer = {"jsonrpc": "2.0", "id": message["id"], "result": results[method]}
        self.reply(200, answer, {"Mcp-Session-Id": remote.session})


@pytest.fixture
def remote(agent):
    with Loopback(Handler) as remote:
        remote.url = f"{remote.origin}/mcp"
        remote.generation, remote.refresh, remote.session, remote.asked, remote.log = 0, "none", "one", {}, []
        remote.start()
        agent.configure(mcp={"r": {"type": "remote", "url": remote.url}}, experimental={"mcp_wait": 30000})
        agent.env["BROWSER"] = str(Path(__file__).with_name("mcp") / "browser")
        yield remote
        remote.shutdown()


def status(agent):
    return agent.command("mcp", "list", "--json").json["r"]["status"]


def test_a_login_is_stored_privately_renewed_and_forgotten(agent, remote):
    assert "mcp auth r" in agent.run(["ok"]).err
    agent.command("mcp", "auth")
    assert (remote.asked["scope"], remote.asked["resource"]) == ("read", remote.url)
    file = agent.data_dir / "mcp-auth.json"
    assert file.stat().st_mode & 0o777 == 0o600
    remote.generation += 1
    assert agent.tool("r_ping")["output"] == '{"pong":1}' and "refresh-3" in file.read_text()
    agent.command("mcp", "logout")
    assert status(agent) == "needs_auth" and "refresh" not in file.read_text()


def test_a_revoked_login_needs_a_new_one(agent, remote):
    agent.command("mcp", "auth", "r")
    remote.generation, remote.refresh = 9, "none"
    assert status(agent) == "needs_auth"


def test_a_token_stays_with_its_address(agent, remote):
    agent.command("mcp", "auth", "r")
    agent.configure(mcp={"r": {"url": f"{remote.origin}/other"}})
    assert status(agent) == "needs_auth"


def test_the_panel_logs_in(agent, remote, serve):
    server = serve(agent)
    assert "poll" in server.post("/ui/command/mcp", {"arguments": "login r"})["panel"]
    wait_for(lambda: server.get("/mcp")["r"]["status"] == "connected")


def test_an_address_from_another_login_is_refused(agent, remote, serve):
    server = serve(agent)
    start = server.post("/mcp/r/auth")
    remote.asked = dict(parse_qsl(urlsplit(start["authorizationUrl"]).query))
    back = f"{remote.asked['redirect_uri']}?code=c&state="
    server.post("/mcp/r/auth/callback", {"code": back + "other"}, status=400)
    assert server.post("/mcp/r/auth/callback", {"code": back + start["oauthState"]}) == {"status": "connected"}


def test_a_forgotten_session_is_opened_again_and_closed_at_the_end(agent, remote):
    agent.configure(mcp={"r": {"headers": {"Authorization": "Bearer access-0"}}})

    def forget(_):
        remote.session = "two"
        return call("r_ping")

    assert agent.run_json([forget]).tools[0]["status"] == "completed"
    assert remote.log[3:6] == ["initialize", "notifications/initialized", "tools/call"]
    wait_for(lambda: "DELETE" in remote.log)
