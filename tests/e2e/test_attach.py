"""`run --attach`: finding the server and its password."""

from harness.server import PASSWORD


def attach(agent, url, *words, **options):
    return agent.run(["Hello from afar."], "--attach", url, *words, **options)


def test_a_generated_password_is_found(serve, agent):
    server = serve(agent, password=None)
    for url in (server.url, f"http://localhost:{server.port}/"):
        assert attach(agent, url).out == "Hello from afar.\n"
    assert len(server.get("/session")) == 2


def test_a_chosen_password_comes_from_the_flag_or_the_variable(server, agent):
    assert "OPENCODE_SERVER_PASSWORD" in attach(agent, server.url, code=1).err
    assert attach(agent, server.url, "--password", PASSWORD).out == "Hello from afar.\n"
    assert attach(agent, server.url, env={"OPENCODE_SERVER_PASSWORD": PASSWORD}).out == "Hello from afar.\n"


def test_the_generated_password_goes_to_no_other_server(serve, agent):
    serve(agent, password=None)
    stale_claim = agent.state_dir / f"server/127.0.0.1-{agent.model.server_address[1]}.lock"
    stale_claim.touch()
    attach(agent, agent.model.origin, code=1)
    assert agent.model.page_requests
    assert not any("authorization" in request.headers for request in agent.model.page_requests)


def test_a_server_that_dies_in_mid_turn_fails_the_run(server, agent):
    agent.model.play([{"stall": "head"}])
    client = agent.start("run", "--attach", server.url, "--password", PASSWORD, "Go.")
    assert agent.model.stalled.wait(20)
    server.process.kill_group()
    assert "error" in client.finish(code=1).err
