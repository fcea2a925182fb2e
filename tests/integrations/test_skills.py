"""Skills, and the commands of other agents."""

import json

from harness import NAME, call

BUILT_IN = f"customize-{NAME}"


def skill(agent, folder, description="Does a thing", body="Follow these steps.", more=""):
    name = str(folder).rsplit("/", 1)[-1]
    return agent.write(f"{folder}/SKILL.md", f"---\nname: {name}\ndescription: {description}\n{more}---\n{body}\n")


def listed(agent, **options):
    return {row["name"]: row for row in agent.command("debug", "skill", **options).json}


def test_skills_come_from_every_folder_and_the_nearest_wins(agent):
    places = [agent.home / ".claude/skills", agent.home / ".agents/skills", agent.config_dir / "skills"]
    places += [".claude/skills", ".agents/skills/group", ".opencode/skill", agent.home / "extra"]
    for number, place in enumerate(places):
        skill(agent, f"{place}/s{number}")
    for number in (0, 2, 3):
        skill(agent, f"{places[number]}/shared", body=f"from {number}")
    agent.configure(skills={"paths": ["~/extra"]})
    found = listed(agent)
    assert list(found) == [BUILT_IN, *(f"s{number}" for number in range(7)), "shared"]
    assert found["shared"]["content"] == "from 3"
    assert {"s0", "s3"}.isdisjoint(listed(agent, env={"OPENCODE_DISABLE_CLAUDE_CODE_SKILLS": "1"}))


def test_files_load_as_people_save_them_and_a_broken_one_is_named(agent):
    agent.write(".claude/skills/a/skill.md", "\ufeff---\r\ndescription: Use when: ever\r\n---\r\nOne\r\nTwo\r\n")
    agent.write(".claude/skills/b/SKILL.md", "---\nname: b\n  x: [\n- y\n---\nbody")
    (agent.project / ".claude/skills/a/loop").symlink_to("..")
    run = agent.command("debug", "skill")
    assert [(row["name"], row["description"], row["content"]) for row in run.json[:-1]] == [
        ("a", "Use when: ever", "One\nTwo")
    ]
    assert run.err.count("b/SKILL.md") == 1


def test_the_model_loads_a_skill_and_reads_but_cannot_change_its_files(agent):
    folder = skill(agent, agent.home / ".claude/skills/deploy", "Ships a release").parent
    guide = agent.write(folder / "docs/guide.txt", "the long guide\n")
    steps = [call("skill", name="deploy"), call("read", filePath=str(guide))]
    run = agent.run_json([*steps, call("write", filePath=str(guide), content="x")], code=None)
    loaded, read, written = run.tools
    assert "- deploy: Ships a release" in agent.model.requests[0].system
    assert "Follow these steps" not in agent.model.requests[0].system
    assert all(text in loaded["output"] for text in ('<skill_content name="deploy">', "these steps", "docs/guide.txt"))
    assert loaded["metadata"]["dir"] == str(folder)
    assert "the long guide" in read["output"]
    assert written["status"] == "error" and guide.read_text() == "the long guide\n"


def test_denied_and_user_only_skills_are_kept_from_the_model(agent):
    skill(agent, ".opencode/skills/secret")
    skill(agent, ".opencode/skills/manual", more="disable-model-invocation: true\n")
    agent.configure(permission={"skill": {"secret": "deny"}})
    agent.run([call("skill", name=name) for name in ("secret", "manual", "thing")])
    assert not any(name in agent.model.requests[0].system for name in ("- secret", "- manual"))
    denied, manual, searched = agent.results()
    assert "Denied" in denied and "/manual" in manual and "secret" not in searched


def test_a_change_is_appended_and_the_system_prompt_stays(agent, server):
    old = skill(agent, ".claude/skills/old")
    session = server.session()
    agent.model.play([])
    server.prompt(session)
    old.unlink()
    skill(agent, ".agents/skills/fresh", "Brand new")
    server.prompt(session)
    server.prompt(session)
    first, second, third = agent.model.requests
    assert first.system == second.system == third.system
    assert "- fresh: Brand new" in second.user_texts[-1] and "- old" in second.user_texts[-1]
    assert "fresh" not in third.user_texts[-1]
    assert [row["name"] for row in server.get("/skill")] == [BUILT_IN, "fresh"]


def test_many_skills_keep_to_a_budget_and_can_be_searched(agent):
    agent.run([])
    bare = len(agent.model.requests[0].system)
    for number in range(200):
        skill(agent, f".claude/skills/skill-number-{number}", f"Handles topic{number}x. " + "More words. " * 30)
    agent.run([call("skill", name="topic77x")])
    system = agent.model.requests[0].system
    assert len(system) - bare < 6200 and all(f"skill-number-{number}" in system for number in range(200))
    assert "- skill-number-77: Handles" in agent.results()[0]


def test_the_first_request_is_small(agent):
    agent.run([])
    request = agent.model.requests[0]
    sizes = {row["function"]["name"]: len(json.dumps(row, separators=",:")) for row in request.body["tools"]}
    assert sizes["skill"] < 260 and sizes["webfetch"] < 340
    assert len(request.raw) < 8000


def test_a_loaded_skill_outlasts_summaries(agent, server):
    skill(agent, ".opencode/skills/style", body="Always write haiku.")
    skill(agent, ".opencode/skills/huge", body="filler " * 8000)
    agent.configure(compaction={"tail_turns": 0})
    session = server.session()
    agent.model.play([call("skill", name="style"), call("skill", name="huge")])
    server.prompt(session)
    for _ in range(2):
        server.post(f"/session/{session}/summarize", {"providerID": "local", "modelID": "fake"})
        server.prompt(session)
        request = agent.model.requests[-1]
        assert not request.results and request.raw.count(b"Always write haiku.") == 1
        assert b"load it again" in request.raw and b"filler" not in request.raw


def test_a_skill_is_a_command_that_runs_nothing(agent, server):
    skill(agent, ".claude/skills/fix", body="Fix $ARGUMENTS with awk '$1'. !`touch ran` @README.md")
    skill(agent, ".claude/skills/exit")
    skill(agent, ".claude/skills/lore", more="user-invocable: false\n")
    agent.run([], "--command", "fix", prompt="the bug")
    text = "".join(agent.model.requests[0].user_texts)
    assert "Fix the bug with awk '$1'. !`touch ran`" in text and "Scratch project" not in text
    assert not (agent.project / "ran").exists()
    sources = {row["name"]: row["source"] for row in server.get("/command")}
    assert sources["fix"] == "skill" and "lore" not in sources
    assert [row["kind"] for row in server.get("/ui/commands") if row["name"] == "exit"] == ["builtin"]


def test_a_link_out_of_the_project_waits_for_trust(agent):
    outside = skill(agent, agent.home / "elsewhere/linked").parent
    skill(agent, ".claude/skills/own")
    (agent.project / ".claude/skills/linked").symlink_to(outside)
    (agent.project / ".claude/skills/own/deep").mkdir()
    (agent.project / ".claude/skills/own/deep/SKILL.md").symlink_to(agent.write(agent.home / "diary", "private"))
    agent.write("opencode.json", {"skills": {"paths": [str(skill(agent, agent.home / "more/listed").parent)]}})
    assert list(listed(agent)) == [BUILT_IN, "own"]
    agent.command("trust", "--yes")
    assert list(listed(agent)) == [BUILT_IN, "linked", "listed", "own"]


def test_claudes_commands_work_and_wait_for_trust_to_run_programs(agent, server):
    assert "greet" not in [row["name"] for row in server.get("/command")]
    header = "---\nargument-hint: [who] [how]\nallowed-tools: Bash(git add:*), Read\nmodel: sonnet\n---\n"
    agent.write(agent.home / ".claude/commands/greet.md", header + "Greet $1")
    agent.write(".claude/commands/both.md", "Claude's")
    agent.write(".opencode/commands/both.md", "Ours")
    agent.write(".claude/commands/shell.md", "!`touch ran`")
    templates = {row["name"]: row["template"] for row in server.get("/command")}
    assert templates["both"] == "Ours" and "shell" not in templates
    assert not any("greet" in warning for warning in server.get("/config/warnings"))
    agent.run([], "--command", "greet", prompt="Ada")
    assert agent.model.requests[0].user_texts == ["Greet Ada"]


def test_the_built_in_skill_names_this_programs_folders_and_its_examples_are_valid(agent):
    text = agent.tool("skill", name=BUILT_IN)["output"]
    assert f"{agent.config_dir}/" in text and f"`{NAME} debug config`" in text and "{NAME}" not in text
    for block in text.split("```jsonc\n")[1:]:
        assert agent.command("debug", "config", env={"OPENCODE_CONFIG_CONTENT": block.split("```")[0]}).err == ""


def test_both_generations_of_the_api_list_skills(agent, server):
    agent.write(".agents/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\nTidy.\n")
    names = [skill["name"] for skill in server.get("/skill")]
    assert "tidy" in names and [skill["name"] for skill in server.get("/api/skill")["data"]] == names


def publish(agent, **skills):
    """Serves each skill's files, with their text as its version."""
    index = [{"name": name, "files": list(files), "version": str(files)} for name, files in skills.items()]
    agent.model.pages["/team/index.json"] = {"body": {"skills": index}}
    for name, files in skills.items():
        agent.model.pages |= {f"/team/{name}/{file}": {"body": text} for file, text in files.items() if text}
    agent.model.page_requests.clear()
    return {"urls": [f"{agent.model.origin}/team/"]}


def test_skills_at_an_address_are_copied_and_kept_current(agent):
    files = {"SKILL.md": "---\ndescription: Ships\n---\nFirst text", "bin/go.sh": "#!/bin/sh\necho gone"}
    agent.configure(skills=publish(agent, ship=files, old={"SKILL.md": "Old"}))
    agent.run([call("skill", name="ship")])
    assert "First text" in agent.results()[0] and "bin/go.sh" in agent.results()[0]
    assert next(agent.cache_dir.rglob("go.sh")).stat().st_mode & 0o100

    publish(agent, ship=files)
    assert set(listed(agent)) == {"ship", BUILT_IN} and len(agent.model.page_requests) == 1
    publish(agent, ship={"SKILL.md": "Second text"})
    assert listed(agent)["ship"]["content"] == "Second text" and not list(agent.cache_dir.rglob("go.sh"))

    publish(agent, ship={"SKILL.md": "Third text", "missing.md": None})
    assert "ship: the server answered 404" in agent.run([call("skill", name="ship")]).err
    assert "Second text" in agent.results()[0]
    del agent.model.pages["/team/index.json"]
    assert listed(agent)["ship"]["content"] == "Second text"


def test_an_index_writes_only_below_its_folder_and_a_projects_waits_for_trust(agent):
    skills = publish(agent, a={"SKILL.md": "x", "../../out": "x"}, **{"..": {"SKILL.md": "x"}})
    agent.write("opencode.json", {"skills": skills})
    assert set(listed(agent)) == {BUILT_IN} and not agent.model.page_requests
    agent.configure(skills=skills)
    assert "outside its folder" in agent.run(["ok"]).err and len(agent.model.page_requests) == 1
