"""Finding models: the catalog, keys in variables, local servers, and `doctor`."""

import json
import signal
import socket

import pytest

from harness import NAME, PREFIX, wait_for

LOCAL_KINDS = {"ollama", "lmstudio", "llama.cpp"}
FETCH = {"OPENCODE_DISABLE_MODELS_FETCH": None}


@pytest.fixture
def bare(agent):
    """No provider in the config, and the catalog's address at the mock."""
    agent.configure(model=None, provider=None)
    agent.env["OPENCODE_MODELS_URL"] = agent.model.origin
    return agent


def catalog(agent, *names):
    entry = {"tool_call": True, "limit": {"context": 50_000, "output": 4000}, "cost": {"input": 1, "output": 2}}
    provider = {"name": "Acme", "env": ["ACME_API_KEY"], "npm": "@ai-sdk/openai-compatible", "api": agent.model.url}
    return {"acme": provider | {"models": {name: entry | {"id": name} for name in names}}}


def stored_catalogs(agent):
    return list(agent.cache_dir.glob("catalog-*.db"))


def asked(agent, path):
    return [request for request in agent.model.page_requests if request.path == path]


def described(agent, provider):
    """`models --verbose` as {name: model}."""
    rest, models = agent.command("models", provider, "--verbose").out, {}
    while rest.strip():
        name, rest = rest.lstrip().split("\n", 1)
        models[name], end = json.JSONDecoder().raw_decode(rest)
        rest = rest[end:]
    return models


def discover(agent, keep=None):
    """Turns discovery on, with every default address but that of `keep` out of reach."""
    agent.configure(disabled_providers=sorted(LOCAL_KINDS - {keep}))
    agent.env["OLLAMA_HOST"] = agent.model.origin
    del agent.env[PREFIX + "DISABLE_LOCAL_DISCOVERY"]


def closed_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{unused.getsockname()[1]}/v1"


def test_with_no_provider_the_error_says_how_to_get_one(bare):
    run = bare.command("run", "hello", code=1)
    assert f"{NAME} auth login" in run.err and "ANTHROPIC_API_KEY" in run.err and "run --demo" in run.err


@pytest.mark.parametrize(
    "provider, variable, header, value",
    [
        ("anthropic", "ANTHROPIC_API_KEY", "x-api-key", "the-right-key"),
        ("openai", "OPENAI_API_KEY", "authorization", "Bearer the-right-key"),
        ("google", "GEMINI_API_KEY", "x-goog-api-key", "the-right-key"),
        ("openrouter", "OPENROUTER_API_KEY", "authorization", "Bearer the-right-key"),
        ("deepseek", "DEEPSEEK_API_KEY", "authorization", "Bearer the-right-key"),
        ("moonshotai", "MOONSHOT_API_KEY", "authorization", "Bearer the-right-key"),
        ("zai", "ZHIPU_API_KEY", "authorization", "Bearer the-right-key"),
    ],
)
def test_a_key_in_a_variable_needs_no_catalog(bare, provider, variable, header, value):
    bare.configure(provider={provider: {"options": {"baseURL": bare.model.url}}})
    run = bare.run_json(["Hi."], env={variable: "the-right-key"})
    assert bare.model.requests[0].headers[header] == value
    assert run.events("step_finish")[0]["part"]["cost"] > 0
    assert not stored_catalogs(bare)


def test_a_silent_catalog_delays_neither_the_answer_nor_the_exit(bare):
    bare.model.pages["/api.json"] = {"stall": "head", "body": catalog(bare, "one")}
    env = FETCH | {"ANTHROPIC_API_KEY": "some-key", "ANTHROPIC_BASE_URL": bare.model.url}
    assert bare.run(["Hi."], env=env).out == "Hi.\n"
    assert bare.run(["Again."], env=env).out == "Again.\n"
    wait_for(bare.model.stalled.is_set)
    assert not stored_catalogs(bare)

    # The download has outlived both runs, and was started only once.
    bare.model.release()
    wait_for(lambda: stored_catalogs(bare))
    assert bare.command("models", env=FETCH | {"ACME_API_KEY": "key"}).out == "acme/one\n"
    assert len(asked(bare, "/api.json")) == 1


def test_ctrl_c_ends_the_wait_for_a_first_catalog(bare):
    bare.model.pages["/api.json"] = {"stall": "head", "body": {}}
    process = bare.start("run", "-m", "acme/one", "hello", env=FETCH)
    wait_for(bare.model.stalled.is_set)
    process.send_signal(signal.SIGINT)
    # Had the wait run its course, the error would be the download's time-out.
    assert "cannot load the model catalog" not in process.finish(code=130).err


@pytest.mark.parametrize("flags", [("-m", "acme/one"), ()])
def test_a_provider_that_only_the_catalog_knows_works_on_the_first_run(bare, flags):
    bare.model.pages["/api.json"] = {"body": catalog(bare, "one")}
    assert bare.run(["Hi."], *flags, env=FETCH | {"ACME_API_KEY": "acme-key"}).out == "Hi.\n"
    assert bare.model.requests[0].headers["authorization"] == "Bearer acme-key"


def test_a_model_described_in_the_config_leaves_the_catalog_alone(agent):
    agent.run(["Hi."], env=FETCH | {"OPENCODE_MODELS_URL": agent.model.origin})
    assert not list(agent.cache_dir.glob("catalog*")) and not agent.model.page_requests


@pytest.mark.parametrize("page", [{"status": 500}, {"body": '{"acme": {"mod'}, {"body": "[1]"}, {"body": "<html>"}])
def test_a_failed_refresh_keeps_the_old_catalog(bare, page):
    bare.env["ACME_API_KEY"] = "key"
    bare.model.pages["/api.json"] = {"body": catalog(bare, "one", "two")}
    assert bare.command("models", "--refresh").out == "acme/one\nacme/two\n"
    bare.model.pages["/api.json"] = page
    assert "cannot load the model catalog" in bare.command("models", "--refresh", code=1).err
    assert bare.command("models").out == "acme/one\nacme/two\n"
    assert list(bare.cache_dir.iterdir()) == stored_catalogs(bare)


def test_a_catalog_file_is_followed_and_a_damaged_cache_is_rebuilt(bare):
    bare.env |= {"ACME_API_KEY": "key", "OPENCODE_MODELS_PATH": str(bare.write("api.json", catalog(bare, "one")))}
    assert bare.command("models").out == "acme/one\n"
    bare.write("api.json", catalog(bare, "one", "two"))
    assert bare.command("models").out == "acme/one\nacme/two\n"
    stored_catalogs(bare)[0].write_text("not a database")
    assert bare.command("models").out == "acme/one\nacme/two\n"
    bare.write("api.json", "{ broken")
    assert "api.json" in bare.command("models", "--refresh", code=1).err
    assert "api.json" in bare.command("run", "-m", "other/model", "hello", code=1).err


def test_a_mistyped_name_gets_suggestions(agent):
    assert "local/fake" in agent.command("run", "-m", "local/faek", "hello", code=1).err
    assert "anthropic" in agent.command("models", "antropic", code=1).err
    assert "OPENAI_API_KEY" in agent.command("run", "-m", "openai/gpt-5.5", "hello", code=1).err


def serve_ollama(model):
    loaded = []

    def load(request):
        loaded.append({"name": request.body["model"], "context_length": 32768})
        return {"body": {"done": True}}

    details = {"capabilities": ["completion", "tools"], "model_info": {"qwen3.context_length": 262144}}
    model.pages["/v1/models"] = {"body": {"data": [{"id": "embedder:latest"}, {"id": "coder:latest"}]}}
    model.pages["/api/ps"] = lambda _: {"body": {"models": loaded}}
    model.pages["/api/show"] = {"body": details}
    model.pages["/api/generate"] = load


@pytest.mark.parametrize(
    "pages",
    [
        {"/props": {"default_generation_settings": {"n_ctx": 24576}}},
        {"/api/v0/models": {"data": [{"id": "fake", "state": "loaded", "max_context_length": 131072,
                                      "loaded_context_length": 24576}]}},
        {"/api/ps": {"models": [{"name": "fake", "context_length": 24576}]}},
        {"/api/ps": {"models": []}, "/api/show": {"parameters": "stop  x\nnum_ctx   24576"}},
        {"/v1/models": {"data": [{"id": "fake", "max_model_len": 24576}]}},
    ],
    ids=["llama.cpp", "lmstudio", "ollama-loaded", "ollama-modelfile", "vllm"],
)
def test_a_base_url_is_enough_to_learn_models_and_their_real_size(bare, pages):
    discover(bare)
    bare.configure(provider={"mine": {"options": {"baseURL": bare.model.url}}})
    bare.model.pages |= {path: {"body": body} for path, body in pages.items()}
    assert described(bare, "mine")["mine/fake"]["limit"]["context"] == 24576


def test_ollama_is_found_unconfigured_and_sized_by_loading_the_model(bare):
    discover(bare, keep="ollama")
    serve_ollama(bare.model)
    assert bare.command("models").out == "ollama/coder:latest\n"
    assert not asked(bare, "/api/generate")
    assert "32768 tokens" in bare.command("doctor", "-m", "ollama/coder").out
    bare.run(["Hi."])
    assert bare.model.requests[0].body["model"] == "coder:latest"


def test_another_program_at_a_default_address_is_not_chosen(bare):
    discover(bare, keep="ollama")
    assert "no provider is set up" in bare.command("run", "hello", code=1).err


def test_local_servers_are_not_asked_when_a_model_is_at_hand(agent):
    discover(agent, keep="ollama")
    agent.run(["Hi."])
    agent.configure(model=None)
    agent.run(["Hi."])
    assert not agent.model.page_requests


def test_a_window_too_small_for_the_prompt_gives_a_warning(bare):
    discover(bare)
    bare.configure(provider={"mine": {"options": {"baseURL": bare.model.url}}})
    bare.model.pages["/props"] = {"body": {"default_generation_settings": {"n_ctx": 1024}}}
    assert "1024" in bare.run(["Hi."], code=None).err.replace(",", "")


def test_with_a_local_server_configured_no_text_goes_elsewhere(bare, make_agent):
    cloud = make_agent().model
    discover(bare)
    bare.env |= {"ANTHROPIC_API_KEY": "cloud-key", "ANTHROPIC_BASE_URL": cloud.url}
    bare.configure(provider={"mine": {"options": {"baseURL": bare.model.url}}})
    assert bare.run([{"text": "Hi there.", "chunk": 1, "pace": 0.01}]).out == "Hi there.\n"
    assert "cloud-key" not in str([request.headers for request in bare.model.page_requests + bare.model.requests])

    bare.configure(provider={"mine": {"options": {"baseURL": closed_address()}}})
    assert "Is its server running?" in bare.command("run", "hello", code=1).err
    assert not cloud.requests + cloud.side_requests + cloud.page_requests


def test_doctor_passes_a_sound_set_up(each_agent):
    lines = each_agent.command("doctor").out.splitlines()
    assert {line.split()[0] for line in lines} == {"ok"}
    assert {"config", "store", "credentials", "model", "git", "shell", "provider"} <= {x.split()[1] for x in lines}
    assert "test-key" in str(each_agent.model.page_requests[-1].headers)


def test_doctor_names_what_is_wrong(agent):
    agent.model.pages["/v1/models"] = {"status": 401}
    assert "refuses the key" in agent.command("doctor", code=1).out
    agent.configure_provider(baseURL=closed_address())
    assert "failed   provider" in agent.command("doctor", code=1).out
    agent.config_file.write_text("{ broken")
    out = agent.command("doctor", code=1).out
    assert "failed   config" in out and "opencode.jsonc" in out and "ok       store" in out
