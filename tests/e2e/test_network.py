"""Proxies and certificates. model.test exists only as a name that the loopback proxy is asked for."""

import base64
import socket
import ssl
import subprocess

import pytest

from harness import FakeModel, call
from harness.model import Handler


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """ca.pem, and server.pem signed by it."""
    folder = tmp_path_factory.mktemp("tls")
    names = "subjectAltName=DNS:model.test,IP:127.0.0.1"
    for name, more in (("ca", []), ("server", ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", names])):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        line = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-days", "2", "-out", f"{name}.pem", *more]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)
    return folder


class Intercepting(Handler):
    """A company's proxy: it answers for every host itself, under its own root."""

    def do_CONNECT(self):
        self.server.tunnels.append((self.path, self.headers))
        self.send_head(self.server.tunnel_status, {"Content-Length": 0})
        if self.server.tunnel_status != 200:
            return
        try:
            secured = self.server.tls.wrap_socket(self.connection.dup(), server_side=True)
        except OSError:
            self.close_connection = True
            return
        with secured:
            try:
                Handler(secured, self.client_address, self.server)
            except ssl.SSLError:
                pass
        self.close_connection = True

    def do_POST(self):
        self.server.forwarded.append(self.path)
        self.path = self.path.removeprefix("http://model.test")
        super().do_POST()

    do_GET = do_POST


@pytest.fixture
def proxy(certificates):
    server = FakeModel()
    server.RequestHandlerClass = Intercepting
    server.tunnels, server.forwarded, server.tunnel_status = [], [], 200
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain(certificates / "server.pem", certificates / "server.key")
    yield server
    server.close()
    assert not server.faults


@pytest.fixture
def behind_proxy(agent, proxy):
    agent.configure_provider(baseURL="https://model.test/v1")
    agent.env["HTTPS_PROXY"] = proxy.origin.replace("//", "//me:hunter2@")
    return agent


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"])
def test_a_proxy_that_re_signs_tls_works_once_its_root_is_named(behind_proxy, proxy, certificates, variable):
    proxy.play(["Through."])
    assert behind_proxy.run([], env={variable: str(certificates / "ca.pem")}).out == "Through.\n"
    host, headers = proxy.tunnels[0]
    assert host == "model.test:443"
    assert headers["Proxy-Authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode()
    assert "test-key" not in str(headers)
    assert "proxy-authorization" not in proxy.requests[0].headers


def test_extra_roots_add_to_the_systems(behind_proxy, proxy, certificates):
    store = behind_proxy.write(behind_proxy.root / "store/ca.pem", (certificates / "ca.pem").read_text()).parent
    subprocess.run(["openssl", "rehash", store], check=True)
    unrelated = behind_proxy.root / "unrelated.pem"
    key = ["-newkey", "ed25519", "-nodes", "-keyout", behind_proxy.root / "unrelated.key"]
    subprocess.run(["openssl", "req", "-x509", *key, "-subj", "/CN=other", "-out", unrelated], check=True)
    proxy.play(["Through."])
    run = behind_proxy.run([], env={"SSL_CERT_DIR": str(store), "NODE_EXTRA_CA_CERTS": str(unrelated)})
    assert run.out == "Through.\n"


def test_an_unknown_root_fails_at_once_naming_host_and_remedy(behind_proxy, proxy):
    run = behind_proxy.run([], code=1, env={"SSL_CERT_FILE": "/no/such.pem"})
    assert all(word in run.err for word in ("model.test", "NODE_EXTRA_CA_CERTS", "/no/such.pem"))
    assert "retry" not in run.err and not proxy.requests


def test_a_certificate_for_another_host_is_refused(behind_proxy, proxy, certificates):
    behind_proxy.configure_provider(baseURL="https://other.test/v1")
    assert "other.test" in behind_proxy.run([], code=1, env={"SSL_CERT_FILE": str(certificates / "ca.pem")}).err
    assert not proxy.requests


def test_a_proxy_that_refuses_is_named_but_its_password_is_not(behind_proxy, proxy):
    proxy.tunnel_status = 407
    run = behind_proxy.run([], code=1)
    assert "407" in run.err and "HTTPS_PROXY" in run.err
    assert "hunter2" not in run.err and "retry" not in run.err


def test_plain_http_goes_through_the_proxy_but_loopback_goes_direct(agent, proxy):
    agent.env["HTTP_PROXY"] = proxy.origin
    assert agent.run(["Direct."]).out == "Direct.\n"
    assert not proxy.forwarded
    agent.configure_provider(baseURL="http://model.test/v1")
    proxy.play(["Proxied."])
    assert agent.run([]).out == "Proxied.\n"


def test_the_steps_of_a_turn_share_a_connection(agent):
    connections = []

    class Noting(Handler):
        def send_stream(self, request, step):
            if request.tools:
                connections.append(self.client_address)
            super().send_stream(request, step)

    agent.model.RequestHandlerClass = Noting
    agent.run([call("read", filePath="README.md", limit=n + 1) for n in range(6)])
    assert len(connections) == 7
    assert len(set(connections)) <= 2  # the title's request may open a second


def test_a_local_server_that_is_down_is_named(agent):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        agent.configure_provider(baseURL=f"http://{address}/v1", maxRetries=0)
        run = agent.run([], code=1)
    assert address in run.err and "running" in run.err


@pytest.mark.parametrize("what", ["catalog", "login", "mcp", pytest.param("update", marks=pytest.mark.overlay)])
def test_every_kind_of_request_takes_the_proxy_and_its_root(behind_proxy, proxy, certificates, what):
    agent, base = behind_proxy, f"https://model.test/{what}"
    agent.configure(mcp={"s": {"type": "remote", "url": base, "oauth": False}} if what == "mcp" else {})
    env = {"NODE_EXTRA_CA_CERTS": str(certificates / "ca.pem"), "OPENCODE_MODELS_URL": base}
    env |= {f"{agent.prefix}RELEASE_API": base, f"{agent.prefix}RELEASE_REPO": "owner/repo"}
    words = {"catalog": "models --refresh", "login": "auth login github-copilot", "mcp": "mcp list"}
    typed = "2\nmodel.test\n" if what == "login" else ""
    agent.command(*words.get(what, "update --check").split(), env=env, input=typed, code=None)
    assert any(request.path.startswith(f"/{what}") for request in proxy.page_requests)
