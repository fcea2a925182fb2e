"""How the web app's files are served. tests/web has what they do in a browser."""

import base64
import gzip
import json
import re

import pytest

from harness import NAME, wait_for
from harness.server import free_port

ANONYMOUS = {"Authorization": None, "Accept-Encoding": "gzip, br"}


def fetch(server, path, **headers):
    return server.request("GET", path, headers=ANONYMOUS | headers)


def assets(server):
    return re.findall(r'"(/assets/.+?)"', fetch(server, "/").raw.decode())


def test_hashed_assets_are_immutable_and_compressed_and_the_rest_is_not_cached(server):
    assert assets(server)
    for path in assets(server):
        packed, plain = fetch(server, path), fetch(server, path, **{"Accept-Encoding": "gzip;q=0"})
        assert packed.headers["Cache-Control"] == "public, max-age=31536000, immutable"
        assert "Accept-Encoding" in packed.headers["Vary"]
        assert (packed.headers["Content-Encoding"], plain.headers["Content-Encoding"]) == ("gzip", None)
        assert gzip.decompress(packed.raw) == plain.raw
    assert sum(len(fetch(server, path).raw) for path in assets(server)) < 100_000
    for path in ("/", "/L3RtcA/session/ses_1", "/opencode-web-servers.js", "/manifest.webmanifest", "/session"):
        reply = server.request("GET", path)
        assert (reply.status, reply.headers["Cache-Control"]) == (200, "no-store")
    assert fetch(server, "/manifest.webmanifest").json["name"] == NAME


def test_only_the_apps_own_files_need_no_password_and_the_guard_holds_for_them(server):
    policy = fetch(server, "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and policy.count("*") == 1
    paths = ("/session", "/assets/../session", "/assets/old-12345678.js")
    assert [fetch(server, path).status for path in paths] == [401, 404, 404]
    assert fetch(server, "/", Host="elsewhere.test").status == 403
    assert fetch(server, "/opencode-web-servers.js", **{"Sec-Fetch-Site": "cross-site"}).status == 403
    for body in ({}, {"ticket": ""}, {"ticket": "a guess"}, b"not JSON"):
        assert server.request("POST", "/global/sign-in", body, headers=ANONYMOUS).status == 401


@pytest.mark.parametrize(
    "variable, value, header, expected",
    [
        ("CACHE", "0", "Cache-Control", "no-store"),
        ("CACHE_MAX_AGE", "60", "Cache-Control", "public, max-age=60, immutable"),
        ("COMPRESSION", "0", "Content-Encoding", None),
    ],
)
def test_variables_change_the_delivery(agent, serve, variable, value, header, expected):
    server = serve(agent, env={f"OPENCODE_UI_ASSET_{variable}": value})
    assert fetch(server, assets(server)[0]).headers[header] == expected


def test_web_with_no_open_only_prints_a_link(agent):
    process = agent.start("web", "--no-open", "--port", free_port(), env={"PATH": "/nowhere"})
    wait_for(lambda: re.search(r"http://127.0.0.1:\d+/#ticket=\w+\n", process.out))
    process.terminate()
    assert "cannot open a browser" not in process.finish().err


@pytest.mark.overlay
def test_servers_are_seeded_from_both_variables_in_both_shapes_without_passwords(agent, serve):
    inner = [{"type": "http", "displayName": "b" * 80, "http": {"url": "https://b.test", "password": "secret"}}]
    env = {
        "OPENCODE_WEB_SERVERS_JSON": json.dumps([{"name": '"</script>', "url": "http://a.test:1"}]),
        "OPENCODE_WEB_SERVERS_JSON_B64": base64.encodebytes(json.dumps(inner).encode()).decode(),
    }
    script = fetch(serve(agent, env=env), "/opencode-web-servers.js").raw.decode()
    assert json.loads(script.split(" = ", 1)[1].rstrip(";\n")) == [
        {"url": "http://a.test:1", "name": '"</script>'},
        {"url": "https://b.test", "name": "b" * 80},
    ]


@pytest.mark.overlay
@pytest.mark.parametrize(
    "variable, value",
    [
        ("OPENCODE_WEB_SERVERS_JSON", "[{"),
        ("OPENCODE_WEB_SERVERS_JSON", '{"url": "http://a.test"}'),
        ("OPENCODE_WEB_SERVERS_JSON", '[{"url": "javascript:1"}]'),
        ("OPENCODE_WEB_SERVERS_JSON", '[{"url": "http://me:secret@a.test"}]'),
        ("OPENCODE_WEB_SERVERS_JSON_B64", "not base64!"),
        ("OPENCODE_UI_ASSET_CACHE_MAX_AGE", "a year"),
    ],
)
def test_a_bad_variable_is_named_at_start_up(agent, variable, value):
    run = agent.command("web", "--no-open", "--port", free_port(), env={variable: value}, code=1)
    assert re.search(rf"{variable}\b", run.err) and "secret" not in run.err
