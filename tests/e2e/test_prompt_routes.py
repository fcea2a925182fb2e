"""The routes through which clients read the prompt library and choose from it."""

import pytest

pytestmark = pytest.mark.overlay


def ids(selection):
    return selection["system"].get("id"), selection["tone"].get("id")


def test_a_prompt_is_read_by_name_and_no_other_file_is(agent, server):
    agent.write(agent.config_dir / "prompts/tone/very brief.md", "Be brief.\n")
    agent.write(agent.config_dir / "prompts/outside.md", "Not in the library.")
    assert "very brief" in [entry["id"] for entry in server.get("/opencodez/prompts")["tone"]]
    assert server.get("/opencodez/prompts/tone/very%20brief")["text"] == "Be brief."
    server.get("/opencodez/prompts/tone/..%2Foutside", status=404)
    server.get("/opencodez/prompts/colour/red", status=404)


def test_a_draft_follows_its_model_agent_and_metadata(make_agent, serve):
    config = {"provider": {"local": {"models": {"gpt-5.4": {}}}}, "agent": {"poet": {"prompt": "Rhyme."}}}
    server = serve(make_agent("responses", config=config))
    draft = "/opencodez/draft/prompts"
    assert ids(server.post(draft, {})) == ("default", "none")
    assert ids(server.post(draft, {"model": "local/gpt-5.4"})) == ("codex_gpt_5_4", "codex_pragmatic")
    own = {"id": "poet", "manual": False, "origin": "agent", "size": 6}
    assert server.post(draft, {"agent": "poet"})["system"] == own

    metadata = {"opencodez": server.post("/opencodez/prompts/check", {"template": "gpt55"})}
    chosen = server.post(draft, {"agent": "poet", "metadata": metadata})
    assert ids(chosen) == ("codex_gpt_5_5", "codex_pragmatic") and chosen["system"]["manual"]
    assert ids(server.get(f"/opencodez/session/{server.session(metadata=metadata)}/prompts")) == ids(chosen)


def test_selecting_changes_only_its_own_keys_and_tells_every_client(server):
    others = {"theirs": {"kept": 1}, "opencodez": {"pruning": {"enabled": False}}}
    session = server.session(metadata=others)
    route, events = f"/opencodez/session/{session}/prompts", server.events()
    assert ids(server.patch(route, {"template": "gpt55"})) == ("codex_gpt_5_5", "codex_pragmatic")
    assert events.next("session.updated")["info"]["metadata"]["opencodez"]["system"] == "codex_gpt_5_5"
    assert ids(server.patch(route, {"tone": "none"})) == ("codex_gpt_5_5", "none")
    server.prompt(session)
    assert "# What done means" in server.model.requests[0].system

    server.patch(route, {"system": "gpt", "tone": "lost"}, status=404)
    for wish in ({"system": 1}, {"pruning": None}, []):
        server.patch(route, wish, status=400)
    assert ids(server.get(route)) == ("codex_gpt_5_5", "none")
    assert ids(server.patch(route, {"system": None, "tone": None})) == ("default", "none")
    assert server.get(f"/session/{session}")["metadata"] == others
    server.patch("/opencodez/session/ses_none/prompts", {"tone": "none"}, status=404)


def test_a_choice_that_has_gone_is_shown_with_the_reason(server):
    session = server.session(metadata={"opencodez": {"system": "lost"}})
    selection = server.get(f"/opencodez/session/{session}/prompts")
    assert selection["system"] == {"id": "lost", "manual": True} and '"lost"' in selection["error"]
