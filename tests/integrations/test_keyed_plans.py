"""Azure, and the coding plans that take a plain key."""

import pytest

from harness import call
from harness.plans import stored


def test_the_azure_login_takes_the_resource_name(agent, serve):
    assert "resource name" in agent.command("auth", "login", "azure", input="a.example/\nkey-1\n", code=1).err
    agent.command("auth", "login", "azure", input="my-models\nkey-1\n")
    assert stored(agent)["azure"] == {"type": "api", "key": "key-1", "metadata": {"resourceName": "my-models"}}
    agent.configure(provider={"azure": {"models": {"coder": {}}}})
    model = serve(agent).get("/provider", provider="azure")["all"][0]["models"]["coder"]
    assert model["api"]["url"] == "https://my-models.openai.azure.com/openai/v1"


def test_the_panel_takes_azures_resource_and_key(server):
    arguments = "azure"
    for answer in ("my-models", "key-1"):
        [action] = server.post("/ui/command/signin", {"arguments": arguments})["panel"]["actions"]
        arguments = f"{action['arguments']} {answer}"
    assert action["input"]["masked"]
    server.post("/ui/command/signin", {"arguments": arguments})
    assert stored(server.agent)["azure"]["metadata"] == {"resourceName": "my-models"}


@pytest.mark.parametrize(("options", "path"), [
    ({}, "/v1/responses"),
    ({"useCompletionUrls": True, "apiVersion": "preview"}, "/v1/chat/completions?api-version=preview"),
    ({"useDeploymentBasedUrls": True, "apiVersion": "2024-10-21"},
     "/deployments/prod/chat/completions?api-version=2024-10-21")])
def test_azure_is_called_by_deployment_with_its_own_header(agent, options, path):
    options = options | {"baseURL": f"{agent.model.origin}/openai"}
    agent.configure(provider={"azure": {"options": options, "models": {"coder": {"id": "prod"}}}})
    agent.run(["ok"], "-m", "azure/coder", env={"AZURE_API_KEY": "key-1"})
    request = agent.model.requests[0]
    assert (request.path, request.body["model"]) == (f"/openai{path}", "prod")
    assert request.headers["api-key"] == "key-1" and "authorization" not in request.headers
    assert not set(options) & set(request.body)


@pytest.mark.parametrize("plan", ["kimi-code-plan-global", "zai-coding-plan"])
def test_a_coding_plan_works_with_its_stored_key(agent, plan):
    agent.command("auth", "login", plan, input="plan-key\n")
    agent.configure(model=None, provider={"local": None, plan: {"options": {"baseURL": agent.model.url}}})
    agent.run([{"reasoning": "Hmm.", "calls": [call("glob", pattern="*")]}, "ok"])
    request = agent.model.requests[1]
    assert request.headers["authorization"] == "Bearer plan-key"
    assert request.turns[-2]["reasoning_content"] == "Hmm." and agent.export()["info"]["cost"] == 0


def test_glms_thinking_switch_is_a_variant(agent):
    glm = {"reasoning_options": [{"type": "toggle"}]}
    agent.configure(provider={"zai-coding-plan": {"options": {"baseURL": agent.model.url}, "models": {"glm": glm}}})
    agent.run(["ok"], "-m", "zai-coding-plan/glm", "--variant", "off")
    assert agent.model.requests[0].body["thinking"] == {"type": "disabled"}
