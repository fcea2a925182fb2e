"""Input at and past the limits that have no test beside their feature."""

import pytest


@pytest.mark.parametrize("count", [100, 101])
def test_mentions_past_the_limit_are_reported(agent, server, count):
    for number in range(count):
        agent.write(f"{number}.txt", f"content {number}\n")
    events = server.events()
    server.prompt(server.session(), " ".join(f"@{number}.txt" for number in range(count)), mentions=True)
    events.next("session.idle")
    assert b"content 99" in server.model.requests[0].raw and b"content 100" not in server.model.requests[0].raw
    assert ("first 100 mentions" in str(events.of("session.notice"))) == (count > 100)


def test_json_that_nests_too_deeply_is_named(agent, server):
    deep = '{"title":' + "[" * 100_000 + "]" * 100_000 + "}"
    assert "nested too deeply" in str(server.post("/session", deep.encode(), status=400))
    assert "nested too deeply" in agent.command("import", agent.write("deep.json", deep), code=1).err
    agent.run([{"name": "bash", "arguments": deep, "chunk": 50_000}])
    assert "nested too deeply" in agent.results()[0]
    agent.config_file.write_text(deep)
    assert "nested too deeply" in agent.run([], code=1).err


def test_a_folder_of_commands_that_is_too_deep_is_named(agent):
    agent.write(agent.config_dir / "commands" / ("a/" * 8) / "found.md", "Hello.")
    agent.write(agent.config_dir / "commands" / ("a/" * 9) / "lost.md", "Hello.")
    run = agent.command("debug", "config")
    assert "found" in run.out and "more than 8 folders deep" in run.err


def test_large_frontmatter_is_refused_with_the_limit(agent):
    agent.write(agent.config_dir / "commands/long.md", f"---\ndescription: {'x' * 70_000}\n---\nHello.")
    agent.write(agent.config_dir / "commands/deep.md", f"---\ndescription: {'[' * 40}{']' * 40}\n---\nHello.")
    warnings = agent.command("debug", "config").err
    assert "64 KiB" in warnings and "deep.md" in warnings


def test_long_patterns_and_queries_are_refused_with_the_limit(agent):
    assert "over 4096 bytes" in agent.tool("glob", pattern="x" * 5000)["error"]
    assert "at most 1000 bytes" in agent.command("session", "search", "x" * 1001, code=1).err
