"""Reading, saving and trusting config over the API."""

GLOBAL = """{
  // Mine.
  "username": "old", /* for now */
  "provider": {"p": {"options": {"apiKey": "{env:KEY}", "headers": {"X-Team": "SECRET-header"}}}},
}
"""
SERVER = {"type": "remote", "url": "https://theirs.test", "headers": {"X-Team": "SECRET-header"}, "enabled": False}


def test_saving_all_that_was_shown_keeps_comments_and_placeholders(agent, serve):
    agent.config_file.write_text(GLOBAL)
    server = serve(agent, env={"KEY": "SECRET-key"})
    events = server.events("/global/event")
    assert b"SECRET" not in server.request("GET", "/config").raw
    saved = server.patch("/global/config", server.get("/global/config") | {"username": "new"})
    assert "SECRET" not in str(saved)
    assert agent.config_file.read_text() == GLOBAL.replace("old", "new")
    assert server.get("/config")["username"] == "new"
    events.next("global.disposed")


def test_the_project_file_gets_only_what_changed(agent, server):
    saved = server.patch("/config", server.get("/config") | {"max_steps": 5})
    assert saved["max_steps"] == 5
    assert agent.read("opencode.json") == '{\n  "max_steps": 5\n}\n'


def test_a_bad_setting_is_refused(agent, server):
    for body in ({"max_steps": "many"}, {"max_step": 1}, [], None):
        server.patch("/config", body, status=400)
    assert not (agent.project / "opencode.json").exists()


def test_saving_does_not_write_through_an_untrusted_link(agent, serve):
    outside = agent.write(agent.home / "other.json", "{}")
    (agent.project / "opencode.json").symlink_to(outside)
    serve(agent).patch("/config", {"username": "x"}, status=400)
    assert outside.read_text() == "{}"


def test_consent_covers_only_what_was_shown(agent, serve):
    agent.write("opencode.json", {"mcp": {"m": SERVER}})
    server = serve(agent)
    standing = server.get("/trust")
    assert not standing["trusted"] and "SECRET" not in str(standing)
    assert [(item["key"], item["value"]["url"]) for item in standing["held"]] == [("mcp.m", SERVER["url"])]
    assert "mcp.m" in server.get("/config/warnings")[0]
    server.post("/trust", {"digest": "of something else"}, status=409)
    assert "mcp" not in server.get("/config")
    server.post("/trust", {"digest": standing["digest"]})
    assert "mcp" in server.get("/config") and server.get("/config/warnings") == []
    server.delete("/trust")
    assert "mcp" not in server.get("/config")


def test_a_running_server_picks_up_edits(agent, server):
    assert "command" not in server.get("/config")
    agent.write(".opencode/commands/greet.md", "Hello")
    assert "greet" in server.get("/config")["command"]
    agent.write("opencode.json", '{"permission": ')
    assert "opencode.json" in str(server.get("/config", status=400))
    agent.write("opencode.json", {"shell": "/bin/sh"})
    assert "shell" not in server.get("/config")
    agent.command("trust", "--yes")
    assert server.get("/config")["shell"] == "/bin/sh"
