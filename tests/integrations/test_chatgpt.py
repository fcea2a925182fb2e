import base64
import hashlib
import json
import re
import signal
import urllib.error
import urllib.request
from urllib.parse import parse_qsl, urlsplit

import pytest

from harness import NAME, call, wait_for
from harness.plans import ChatGPT, stored
from harness.server import in_background

REFUSED = {"status": 401, "body": {"detail": "token expired"}}


@pytest.fixture
def chatgpt(agent):
    return ChatGPT(agent)


def come_back(asked, query):
    url = asked["redirect_uri"].replace("localhost", "127.0.0.1")
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}?{query}")


def test_the_browser_login_checks_state_and_proves_the_challenge(agent, chatgpt):
    login = agent.start("auth", "login", "openai", "-m", "browser", env={"BROWSER": "true"})
    wait_for(lambda: "Approve" in login.err)
    asked = dict(parse_qsl(urlsplit(re.search(r"http\S+", login.err)[0]).query))
    assert asked["originator"] == NAME and asked["scope"] == "openid profile email offline_access"
    with pytest.raises(urllib.error.HTTPError) as refusal:
        come_back(asked, "code=other&state=wrong")
    refusal.value.close()
    come_back(asked, f"code=granted&state={asked['state']}").close()
    login.finish()
    [grant] = chatgpt.grants
    digest = hashlib.sha256(grant["code_verifier"].encode()).digest()
    assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
    assert (grant["code"], grant["redirect_uri"]) == ("granted", asked["redirect_uri"])
    assert stored(agent)["openai"].items() >= {"refresh": "refresh-1", "accountId": "acct-1"}.items()


def test_the_address_that_a_remote_browser_ended_at_can_be_pasted(agent, chatgpt, serve):
    server = serve(agent)
    asked = dict(parse_qsl(urlsplit(server.post("/provider/openai/oauth/authorize", {"method": 0})["url"]).query))
    pasted = f"{asked['redirect_uri']}?code=granted&state="
    server.post("/provider/openai/oauth/callback", {"method": 0, "code": pasted + "wrong"}, status=400)
    assert server.post("/provider/openai/oauth/callback", {"method": 0, "code": pasted + asked["state"]}) is True


def test_the_headless_login_takes_403_and_404_for_waiting(agent, chatgpt):
    polls = iter([{"status": 403}, {"status": 404}, {"body": {"authorization_code": "c", "code_verifier": "v"}}])
    code = {"device_auth_id": "d", "user_code": "AB-12", "interval": "0"}
    agent.model.pages |= {
        "/issuer/api/accounts/deviceauth/usercode": {"body": code},
        "/issuer/api/accounts/deviceauth/token": lambda _: next(polls)}
    run = agent.command("auth", "login", "openai", "--method", "headless")
    assert "AB-12" in run.err and "/issuer/codex/device" in run.err
    assert chatgpt.grants[0].items() >= {
        "code": "c", "code_verifier": "v", "redirect_uri": f"{chatgpt.issuer}/deviceauth/callback"}.items()


def test_requests_suit_the_plans_backend(agent, chatgpt):
    chatgpt.log_in()
    agent.configure(provider={"openai": {"options": {"baseURL": agent.model.url, "store": True}}})
    session = agent.run_json(["ok"], env={"OPENAI_API_KEY": "sk-unused"}).session
    request = agent.model.requests[0]
    assert request.path == "/codex/responses" and chatgpt.rounds() == [0] and not chatgpt.grants
    assert request.headers.items() >= {"chatgpt-account-id": "acct-1", "originator": NAME, "session-id": session,
                                       "x-openai-internal-codex-residency": "eu"}.items()
    assert request.body["store"] is False and request.body["instructions"]
    assert "max_output_tokens" not in request.body and agent.export()["info"]["cost"] == 0


def test_only_the_plans_models_are_listed(agent, chatgpt, serve):
    chatgpt.log_in()
    models = serve(agent).get("/provider", provider="openai")["all"][0]["models"]
    assert {"gpt-5.4", "gpt-5.4-mini", "gpt-6.1-sol"} <= set(models) and not {"gpt-4.1", "gpt-5.6"} & set(models)
    assert models["gpt-5.5"]["limit"] == {"context": 400_000, "input": 272_000, "output": 128_000}


def test_a_token_is_renewed_before_it_expires_also_in_mid_turn(agent, chatgpt):
    chatgpt.log_in(seconds_left=60).life = 60
    agent.run([call("glob", pattern="*"), "ok"], "--title", "t")
    assert chatgpt.rounds() == [1, 2] and stored(agent)["openai"]["refresh"] == "refresh-2"


def test_a_refused_token_is_renewed_once(agent, chatgpt):
    chatgpt.log_in()
    assert agent.run([call("glob", pattern="*"), REFUSED, "ok"]).out == "ok\n"
    assert chatgpt.rounds() == [0, 0, 1]
    assert "auth login openai" in agent.run([REFUSED] * 5, code=1).err
    assert chatgpt.rounds() == [1, 2]


def test_a_token_that_still_works_outlives_a_failed_renewal(agent, chatgpt):
    chatgpt.log_in(seconds_left=120)
    agent.model.pages["/issuer/oauth/token"] = {"status": 503}
    agent.run(["ok"])
    assert chatgpt.rounds() == [0]


def test_a_spent_refresh_token_asks_for_a_new_login(agent, chatgpt):
    chatgpt.log_in(seconds_left=-1).round = 5
    assert "auth login openai" in agent.run([], code=1).err
    assert not agent.model.requests and stored(agent)["openai"]["refresh"] == "refresh-0"


def test_sixteen_runs_share_one_refresh(agent, chatgpt):
    chatgpt.log_in(seconds_left=-1).open.clear()
    runs = [agent.start("run", f"Task {number}", "--format", "json") for number in range(16)]
    wait_for(lambda: chatgpt.grants and len(agent.sessions()) == 16)
    chatgpt.open.set()
    assert [run.finish().events("text")[0]["part"]["text"] for run in runs] == ["done"] * 16
    assert len(chatgpt.grants) == 1 and chatgpt.rounds() == [1] * 16


def test_a_slow_renewal_blocks_nothing_and_does_not_undo_a_logout(agent, chatgpt, serve):
    chatgpt.log_in(seconds_left=-1).open.clear()
    server = serve(agent)
    answer = in_background(server.prompt, server.session(title="t"), "Go.")
    wait_for(lambda: chatgpt.grants)
    server.delete("/auth/openai")
    chatgpt.open.set()
    answer.result(30)
    assert stored(agent) == {}


def test_an_interrupted_run_keeps_the_token_it_asked_for(agent, chatgpt):
    chatgpt.log_in(seconds_left=-1).open.clear()
    run = agent.start("run", "Go.")
    wait_for(lambda: chatgpt.grants)
    run.send_signal(signal.SIGINT)
    wait_for(lambda: agent.export()["messages"][-1]["info"].get("error"))
    chatgpt.open.set()
    run.finish(None)
    assert stored(agent)["openai"]["refresh"] == "refresh-1"


def test_a_login_from_the_environment_is_renewed_in_memory(agent, chatgpt):
    chatgpt.log_in(seconds_left=-1)
    agent.run([call("glob", pattern="*"), "ok"], env={"OPENCODE_AUTH_CONTENT": json.dumps(stored(agent))})
    assert chatgpt.rounds() == [1, 1]
