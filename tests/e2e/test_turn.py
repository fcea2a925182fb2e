"""One turn of `run`, from prompt to stored session. The pattern for other test files."""

from harness import call


def test_a_tool_result_goes_back_to_the_model(each_agent):
    each_agent.write("a.txt", "alpha\n")
    run = each_agent.run([call("read", filePath="a.txt"), "It says alpha."], prompt="What is in a.txt?")
    assert run.out == "It says alpha.\n"
    assert "What is in a.txt?" in each_agent.model.requests[0].user_texts[-1]
    assert "1: alpha" in each_agent.results()[0]


def test_json_lines_follow_the_steps(agent):
    run = agent.run_json([{"shell": "echo hi"}, "Said hi."])
    kinds = [event["type"] for event in run.events()]
    assert kinds == ["step_start", "tool_use", "step_finish", "step_start", "text", "step_finish"]
    assert run.tools[0]["metadata"]["exit"] == 0


def test_usage_is_stored_with_its_step(each_agent):
    each_agent.run([{"text": "Hello.", "usage": {"input": 5, "output": 7, "cache_read": 100}}])
    tokens = each_agent.parts("step-finish")[0]["tokens"]
    assert (tokens["input"], tokens["output"], tokens["cache"]["read"]) == (5, 7, 100)


def test_a_bad_key_fails_with_the_providers_message(agent):
    run = agent.run([{"status": 401, "body": {"error": {"message": "That key is revoked."}}}], code=1)
    assert "That key is revoked." in run.err
