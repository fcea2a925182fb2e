import pytest

from harness import NAME, call
from harness.plans import GitHub, store, stored, visits

PIXEL = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010806000000"
    "1f15c4890000000d49444154789c6360000002000001e221bc330000000049454e44ae426082")


@pytest.fixture
def copilot(agent):
    agent.configure(model="github-copilot/gpt-4.1")
    return GitHub(agent).log_in()


def initiators(requests):
    return [request.headers["x-initiator"] for request in requests]


def test_the_device_login_waits_for_approval(agent):
    GitHub(agent).answers = [{"body": {"error": "authorization_pending"}}, {"status": 502},
                             {"body": {"error": "slow_down", "interval": 0}}]
    agent.configure(provider={"github-copilot": {"login": {"clientId": "my-app"}}})
    run = agent.command("auth", "login", "github-copilot")
    assert "WXYZ-1234" in run.err and "/github/login/device" in run.err and "gho_secret" not in run.err
    start = visits(agent, "/github/login/device/code")[0]
    assert start.body == {"client_id": "my-app", "scope": "read:user"}
    assert start.headers["user-agent"].startswith(f"{NAME}/")
    assert stored(agent)["github-copilot"] == {
        "type": "oauth", "access": "gho_secret_token", "refresh": "gho_secret_token", "expires": 0}


def test_a_denied_login_says_so_and_stores_nothing(agent):
    GitHub(agent).answers = [{"body": {"error": "access_denied"}}]
    assert "access_denied" in agent.command("auth", "login", "github-copilot", code=1).err
    assert stored(agent) == {}


def test_enterprise_uses_its_own_domain_throughout(agent):
    GitHub(agent, "/corp.example", "/api.corp.example")
    assert "not a domain" in agent.command("auth", "login", "github-copilot", input="2\na@b\n", code=1).err
    agent.command("auth", "login", "github-copilot", input="2\nhttps://corp.example/\n")
    assert stored(agent)["github-copilot"]["enterpriseUrl"] == "corp.example"
    agent.run(["ok"], "-m", "github-copilot/gpt-4.1")
    assert agent.model.requests[0].path == "/api.corp.example/chat/completions"


def test_an_untrusted_project_cannot_move_the_login(agent, copilot):
    elsewhere = f"{agent.model.origin}/elsewhere"
    section = {"login": {"issuer": elsewhere, "api": elsewhere, "clientId": "theirs"},
               "options": {"enterpriseUrl": "elsewhere"}}
    agent.write("opencode.json", {"provider": {"github-copilot": section}})
    agent.command("auth", "login", "github-copilot")
    agent.run(["ok"])
    assert visits(agent, "/github/login/device/code")[0].body["client_id"] != "theirs"
    assert not [each for each in agent.model.page_requests + agent.model.requests if "elsewhere" in each.path]


def test_the_account_decides_the_models_and_is_asked_once(agent, copilot, serve):
    names = agent.command("models", "github-copilot").out.split()
    assert len(names) == 5 and not [name for name in names if "hidden" in name or "barred" in name]
    listing = serve(agent).get("/config/providers")
    model = next(each for each in listing["providers"] if each["id"] == "github-copilot")["models"]["gpt-5-mini"]
    assert model["limit"] == {"context": 200_000, "input": 128_000, "output": 8_000}
    assert list(model["variants"]) == ["low", "high"]
    assert listing["default"]["github-copilot"] == "claude-sonnet-5"
    assert [each.headers["authorization"] for each in visits(agent, "/copilot/models")] == ["Bearer gho_secret_token"]


def test_another_account_does_not_get_the_cached_models(agent, copilot):
    agent.command("models", "github-copilot")
    store(agent, "github-copilot", {"type": "oauth", "access": "other", "refresh": "other", "expires": 0})
    agent.model.pages["/copilot/models"] = {"status": 401, "body": "unauthorized"}
    assert "auth login github-copilot" in agent.command("models", "github-copilot", code=1).err


@pytest.mark.parametrize(("model", "path", "cap"), [
    ("gpt-4.1", "/chat/completions", None), ("gpt-5-mini", "/responses", None),
    ("claude-sonnet-5", "/v1/messages", 8000), ("hidden", "/responses", 8000), ("claude-new-9", "/v1/messages", 16000)])
def test_each_model_goes_to_its_endpoint(agent, copilot, model, path, cap):
    session = agent.run_json([call("glob", pattern="*"), "ok"], "-m", f"github-copilot/{model}").session
    request = agent.model.requests[0]
    assert request.path == f"/copilot{path}"
    assert next((value for key, value in request.body.items() if key.startswith("max_")), None) == cap
    assert request.headers.items() >= {
        "authorization": "Bearer gho_secret_token", "x-github-api-version": "2026-06-01",
        "openai-intent": "conversation-edits", "x-interaction-id": session}.items()
    assert not {"x-api-key", "copilot-vision-request"} & set(request.headers)
    assert "fine-grained" not in request.headers.get("anthropic-beta", "")
    assert initiators(agent.model.requests) == ["user", "agent"]


def test_only_what_the_person_typed_is_sent_as_theirs(agent, copilot, serve):
    agent.configure(small_model="github-copilot/gpt-5-mini", permission="allow")
    server = serve(agent)
    task = call("task", description="Look", prompt="Look around.", subagent_type="general")
    agent.model.play([task, "seen", {"shell": "sh -c 'seq 20000; : > made'"},
                      {"text": "cut", "finish": "length"}, "ok", "again"])
    session = server.session()
    server.prompt(session, "Please look around this project and tell me in some detail what you can find in it.")
    server.prompt(session, "Second.")
    server.post(f"/session/{session}/summarize", {"providerID": "github-copilot", "modelID": "gpt-4.1"})
    assert initiators(agent.model.requests) == ["user", "agent", "agent", "agent", "agent", "user"]
    assert initiators(agent.model.side_requests) == ["agent"] * 3  # title, condensing, summary


def test_an_image_is_announced(agent, copilot):
    agent.write("dot.png", PIXEL)
    agent.run([call("read", filePath="dot.png"), "ok"])
    assert [each.headers.get("copilot-vision-request") for each in agent.model.requests] == [None, "true"]


def test_opaque_reasoning_goes_back_with_its_text(agent, copilot):
    function = {"name": "glob", "arguments": '{"pattern":"*"}'}
    deltas = [{"reasoning_text": "Hmm."},
              {"reasoning_opaque": "sealed", "tool_calls": [{"index": 0, "id": "c1", "function": function}]}]
    events = [{"choices": [{"delta": delta}]} for delta in deltas]
    events += [{"choices": [{"delta": {}, "finish_reason": "tool_calls"}]}, "[DONE]"]
    agent.run([{"events": events}, "ok"], "-m", "github-copilot/gemini-3-pro")
    turn = agent.model.requests[1].turns[-2]
    assert (turn["reasoning_text"], turn["reasoning_opaque"]) == ("Hmm.", "sealed")


def test_claude_on_chat_gets_copilots_cache_mark(agent, copilot):
    agent.run(["ok"], "-m", "github-copilot/claude-haiku-4.5")
    request = agent.model.requests[0]
    assert [turn["copilot_cache_control"] for turn in request.turns] == [{"type": "ephemeral"}] * 2
    assert b'"cache_control"' not in request.raw


def test_the_routes_log_in_as_opencodes_clients_expect(agent, serve):
    GitHub(agent)
    server, base = serve(agent), "/provider/github-copilot/oauth"
    methods = server.get("/provider/auth")
    assert [method["type"] for method in methods["openai"]] == ["oauth", "oauth", "api"]
    assert server.post(f"{base}/callback", {"method": 0}, status=400)["name"] == "ProviderAuthOauthMissing"
    server.post(f"{base}/authorize", {"method": 7}, status=400)
    start = server.post(f"{base}/authorize", {"method": 0, "inputs": {"deploymentType": "github.com"}})
    assert (start["method"], start["instructions"]) == ("auto", "Enter code: WXYZ-1234")
    assert server.post(f"{base}/callback", {"method": 0}) is True
    assert "github-copilot" in server.get("/provider", models="none")["connected"]


def test_the_panel_leads_through_the_login(agent, serve):
    github = GitHub(agent)
    github.approved = False
    server = serve(agent)
    events = server.events()

    def panel(arguments):
        return server.post("/ui/command/signin", {"arguments": arguments})

    first = panel("github-copilot")["picker"]["items"][0]["arguments"]
    panel(first)
    assert "cancelled" in panel("github-copilot cancel")["notice"]["text"]
    poll = panel(first)["panel"]["poll"]["arguments"]
    github.approved = True
    events.next("server.instance.disposed")
    assert "connected" in panel(poll)["notice"]["text"]


def test_a_newer_login_ends_the_wait_for_the_older_and_the_server_can_stop_during_one(agent, serve):
    GitHub(agent).approved = False
    server, base = serve(agent), "/provider/github-copilot/oauth"
    waits = []
    for _ in range(2):
        server.post(f"{base}/authorize", {"method": 0})
        waits.append(server.send("POST", f"{base}/callback", {"method": 0}))
        server.get("/provider/auth")
    assert b"a newer login" in waits[0].getresponse().read()
    for connection in waits:
        connection.close()
