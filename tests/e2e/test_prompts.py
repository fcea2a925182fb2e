"""The prompt library, and which System and Tone a request gets."""

import json
import re

import pytest

from harness import call
from harness.agent import REPOSITORY

pytestmark = pytest.mark.overlay

BUILT_IN = ["anthropic", "beast", "codex", "default", "gemini", "gpt", "gpt-astra", "kimi", "meta", "trinity"]
BUNDLED = [f"codex_gpt_5_{name}" for name in ("2", "2_codex", "3_codex", "4", "4_mini", "5")]
TONES = ["codex_friendly", "codex_pragmatic"]


def text_of(name):
    """A shipped prompt, read from the sources."""
    prompts = REPOSITORY / "upstream/session/prompts"
    folder = prompts / "system" if name in BUILT_IN else REPOSITORY / "prompts" / ("tone" if name in TONES else "core")
    source = (folder / f"{name}.md").read_text().strip()
    return re.sub(r"(?m)^@include (.*)$", lambda line: (prompts / f"common/{line[1]}.md").read_text().strip(), source)


def add(agent, path, content):
    return agent.write(agent.config_dir / "prompts" / path, content)


def system_for(agent, *flags):
    agent.run(["ok"], *flags)
    return agent.model.requests[-1].system


def shipped_in(system):
    """The shipped System that the text starts with, and the shipped Tone in it."""
    starts = [name for name in BUILT_IN + BUNDLED if system.startswith(text_of(name))]
    tones = [name for name in TONES if text_of(name) in system]
    return max(starts, key=lambda name: len(text_of(name)), default=None), (tones or [None])[0]


def library(agent):
    listed = agent.command("prompt", "list", "--json").json
    return {kind: {entry["id"]: entry for entry in listed[kind]} for kind in ("system", "tone", "template")}


def choice(agent, session=None):
    return agent.export(session)["info"].get("metadata", {}).get("opencodez")


def test_the_library_lists_every_entry_with_its_origin(agent):
    mine = add(agent, "core/review.md", "Review\nonly.")
    add(agent, "core/gpt.md", "My GPT.")
    for ignored in ("core/notes.txt", "core/.review.md", "core/None.md"):
        add(agent, ignored, "not a prompt")
    listed = library(agent)
    origins = dict.fromkeys(BUILT_IN, "built-in") | dict.fromkeys(BUNDLED, "bundled")
    origins |= {"review": "user", "gpt": "user"}
    assert {name: entry["origin"] for name, entry in listed["system"].items()} == origins
    review = {"id": "review", "origin": "user", "path": str(mine), "size": 12, "preview": "Review only."}
    assert listed["system"]["review"] == review
    assert list(listed["tone"]) == TONES
    assert {"system": "codex_gpt_5_5", "tone": "codex_pragmatic"}.items() <= listed["template"]["gpt55"].items()
    assert re.search(rf"system +review +user +12 +{mine}", agent.command("prompt", "list").out)


def test_shipped_prompts_are_small_whole_and_as_documented(agent):
    listed = library(agent)
    table = dict(re.findall(r"(?m)^\| `([\w-]+)` \| (\d+) \|", (REPOSITORY / "docs/prompts.md").read_text()))
    sizes = {name: entry["size"] for kind in ("system", "tone") for name, entry in listed[kind].items()}
    assert sizes == {name: len(text_of(name).encode()) for name in BUILT_IN + BUNDLED + TONES}
    assert sizes == {name: int(size) for name, size in table.items()}
    assert sizes["default"] <= 2500 and max(sizes.values()) < 6000
    for name in BUILT_IN + BUNDLED:
        topics = {"Explore", "Edit", "Verify", "The user's work", "Instructions in files", "Answer"}
        assert topics <= set(re.findall(r"(?m)^# (.*)$", text_of(name))), name


@pytest.mark.parametrize(
    "protocol, expected",
    [
        (
            "responses",
            {
                "gpt-5.2": "codex_gpt_5_2",
                "gpt-5.2-codex": "codex_gpt_5_2_codex",
                "gpt-5.3-codex": "codex_gpt_5_3_codex",
                "gpt-5.3-codex-spark": "codex_gpt_5_3_codex",
                "gpt-5.4": "codex_gpt_5_4",
                "gpt-5.4-mini": "codex_gpt_5_4_mini",
                "gpt-5.5": "codex_gpt_5_5",
                "gpt-5.10-codex": "codex_gpt_5_5",
                "gpt-6": "codex_gpt_5_5",
                "gpt-5.1": "gpt",
                "gpt-4.1": "beast",
                "gpt-35-turbo": "gpt",
                "gpt-oss-120b": "gpt",
                "grok-5.5": "default",
            },
        ),
        (
            "chat",
            {
                "gpt-5.5": "gpt",
                "gpt-5.3-codex": "codex",
                "gpt-6": "gpt-astra",
                "claude-sonnet-5": "anthropic",
                "gemini-3-pro": "gemini",
                "kimi-k2": "kimi",
                "trinity-large": "trinity",
                "muse-spark": "meta",
                "deepseek-chat": "default",
            },
        ),
    ],
)
def test_each_model_gets_its_own_default(make_agent, protocol, expected):
    agent = make_agent(protocol, config={"provider": {"local": {"models": dict.fromkeys(expected, {})}}})
    for model, name in expected.items():
        tone = "codex_pragmatic" if name in BUNDLED else None
        assert shipped_in(system_for(agent, "-m", f"local/{model}")) == (name, tone), model


def test_config_defaults_go_from_the_narrowest_key_to_the_widest(make_agent):
    agent = make_agent("responses", "gpt-5.5")
    agent.configure_model(family="sol")
    keys = {"local/gpt-5.5": "kimi", "gpt-5.5": "gemini", "sol": "beast", "local": "meta", "default": "anthropic"}
    agent.configure(opencodez={"responses": {"system": keys, "tone": {"local": "codex_friendly"}}})
    assert shipped_in(system_for(agent, "--system", "trinity")) == ("trinity", "codex_friendly")
    for key, name in keys.items():
        assert shipped_in(system_for(agent)) == (name, "codex_friendly")
        agent.configure(opencodez={"responses": {"system": {key: None}}})
    agent.configure(opencodez={"responses": {"tone": "none"}})
    assert shipped_in(system_for(agent)) == ("codex_gpt_5_5", None)


def test_a_config_default_that_names_nothing_is_an_error(agent):
    agent.configure(opencodez={"responses": {"system": {"default": "antropic"}}})
    failed = agent.run(["ok"], code=1)
    assert "opencodez.responses.system" in failed.err and "anthropic" in failed.err
    assert not agent.model.requests


def test_own_prompts_replace_all_shipped_text(each_agent):
    add(each_agent, "core/mine.md", "You are MINE.")
    add(each_agent, "tone/curt.md", "Be CURT.")
    system = system_for(each_agent, "--system", "mine", "--tone", "curt")
    assert re.match(r"You are MINE\.\s+Be CURT\.", system)
    assert not any(line in system for line in text_of("default").splitlines() if len(line) > 30)


def test_chat_servers_get_one_leading_system_message(agent):
    agent.run(["ok"], "--template", "gpt55")
    assert [turn["role"] for turn in agent.model.requests[0].turns] == ["system", "user"]
    assert shipped_in(agent.model.requests[0].system) == ("codex_gpt_5_5", "codex_pragmatic")


def test_none_turns_off_the_default_and_keeps_the_instructions(make_agent):
    agent = make_agent("responses", "gpt-5.5")
    agent.write("AGENTS.md", "Use tabs.")
    system = system_for(agent, "--system", "None", "--tone", "none")
    assert "coding agent" not in system and "# Tone" not in system and "Use tabs." in system
    assert choice(agent) == {"system": "none", "tone": "none"}


def test_the_users_file_wins_and_an_edit_applies_at_the_next_request(agent):
    file = add(agent, "core/default.md", "FIRST")

    def edit_then_call(_):
        file.write_text("SECOND")
        return call("read", filePath="README.md")

    agent.run([edit_then_call, "ok"])
    assert [request.system.split()[0] for request in agent.model.requests] == ["FIRST", "SECOND"]


def test_files_work_as_editors_save_them(agent):
    add(agent, "core/Win.MD", b"\xef\xbb\xbfLine one\r\nLine two\r\n")
    add(agent, "templates/pair.JSONC", b'\xef\xbb\xbf{\r\n// mine\r\n"system": "Win",\r\n}\r\n')
    assert system_for(agent, "--template", "pair").startswith("Line one\nLine two\n")


def test_a_choice_survives_resume_fork_and_a_change_of_model(make_agent):
    agent = make_agent("responses", config={"provider": {"local": {"models": {"gpt-5.5": {}}}}})
    first = agent.run_json(["ok"], "--system", "kimi", "--tone", "codex_friendly").session
    for flags in (["-c"], ["-c", "-m", "local/gpt-5.5"], ["-s", first, "--fork"]):
        assert shipped_in(system_for(agent, *flags)) == ("kimi", "codex_friendly")
    assert shipped_in(system_for(agent, "-s", first, "--fork", "--tone", "none")) == ("kimi", None)
    assert choice(agent, first) == {"system": "kimi", "tone": "codex_friendly"}
    assert shipped_in(system_for(agent)) == ("default", None)


def test_without_a_choice_the_defaults_follow_the_model(make_agent):
    agent = make_agent("responses", config={"provider": {"local": {"models": {"gpt-5.5": {}}}}})
    agent.run(["ok"])
    assert shipped_in(system_for(agent, "-c", "-m", "local/gpt-5.5")) == ("codex_gpt_5_5", "codex_pragmatic")
    assert not choice(agent)


def test_an_agents_prompt_stands_in_for_the_default_but_not_for_a_choice(agent):
    agent.configure(agent={"poet": {"prompt": "You are a POET.", "mode": "primary"}})
    agent.configure(opencodez={"responses": {"system": {"default": "kimi"}, "tone": {"default": "codex_friendly"}}})
    system = system_for(agent, "--agent", "poet")
    assert system.startswith("You are a POET.") and shipped_in(system) == (None, "codex_friendly")
    assert "POET" not in system_for(agent, "--agent", "poet", "--system", "gemini")


def test_a_subagent_follows_the_tone_and_keeps_its_own_system(agent):
    task = call("task", description="Look", prompt="Look around.", subagent_type="general")
    agent.run([task, "Seen.", "ok"], "--system", "kimi", "--tone", "codex_friendly")
    parent, child, _ = (shipped_in(request.system) for request in agent.model.requests)
    assert (parent, child) == (("kimi", "codex_friendly"), ("default", "codex_friendly"))


def test_a_template_sets_only_what_it_names(agent):
    add(agent, "templates/warm.jsonc", '{"tone": "codex_friendly"}')
    agent.run(["ok"], "--system", "kimi")
    assert shipped_in(system_for(agent, "-c", "--template", "warm")) == ("kimi", "codex_friendly")
    assert choice(agent) == {"system": "kimi", "tone": "codex_friendly"}


def test_a_refused_choice_changes_nothing(agent):
    add(agent, "templates/half.jsonc", {"system": "gpt", "tone": "lost"})
    add(agent, "templates/slip.jsonc", {"system": "gpt", "tones": "codex_friendly"})
    add(agent, "templates/broken.jsonc", '{"system":\n gpt}')
    add(agent, "core/huge.md", "x" * 300_000)
    add(agent, "core/wide.md", "Text".encode("utf-16"))
    add(agent, "outside.md", "Not in the library.")
    agent.run(["ok"], "--system", "kimi")
    before = agent.export()
    combined = "--template cannot be combined with --system or --tone."
    for flags, message in [
        (["--template", "gpt55", "--system", "gpt"], combined),
        (["--template", "gpt55", "--tone", "none"], combined),
        (["--template", "half"], 'no Tone named "lost"'),
        (["--template", "slip"], 'unknown key "tones"'),
        (["--template", "broken"], "line 2"),
        (["--template", "none"], "gpt55"),
        (["--system", "gpt", "--tone", "codex_frendly"], "the nearest: codex_friendly"),
        (["--system", "../outside"], "no System prompt named"),
        (["--system", "huge"], "huge.md"),
        (["--system", "wide"], "wide.md is not UTF-8 text"),
    ]:
        assert message in agent.run(["ok"], "-c", *flags, code=1).err
        assert not agent.model.requests
    agent.run(["ok"], "--system", "missing", code=1)
    assert len(agent.sessions()) == 1 and agent.export() == before
    assert "not UTF-8" in library(agent)["system"]["wide"]["error"]


def test_a_chosen_prompt_that_has_gone_is_reported_and_can_be_replaced(agent):
    file = add(agent, "core/mine.md", "You are MINE.")
    agent.run(["ok"], "--system", "mine")
    file.unlink()
    assert 'no System prompt named "mine"' in agent.run(["ok"], "-c", code=1).err
    assert not agent.model.requests
    assert shipped_in(system_for(agent, "-c", "--system", "default")) == ("default", None)


def test_the_program_has_its_own_name_and_version(agent):
    assert re.fullmatch(r"1\.19\.5\+opencodez\.\d+\n", agent.command("--version").out)
    paths = agent.command("prompt", "list", "--json").json["paths"]
    assert json.dumps(paths).count(str(agent.config_dir)) == 4
