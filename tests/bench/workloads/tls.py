"""A turn of 20 steps over HTTPS, with a root that NODE_EXTRA_CA_CERTS adds to the system's."""

import contextlib
import ssl
import subprocess
from pathlib import Path
from statistics import median

from ..contender import OURS
from ..figures import gaps_ms

AGENTS = ["codex", "pi", OURS]
BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def make_certificates(folder):
    signed = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1"]
    for name, more in (("ca", []), ("server", [*signed, "-addext", "basicConstraints=CA:FALSE"])):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        line = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-days", "2", "-out", f"{name}.pem", *more]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)


def secure(agent):
    """Moves the model to HTTPS. Gives a list that gains an item at each connection."""
    make_certificates(agent.root)
    context, connections = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    context.load_cert_chain(agent.root / "server.pem", agent.root / "server.key")

    def serve(connection, address, plain=agent.model.finish_request):
        connections.append(address)
        with contextlib.suppress(OSError), context.wrap_socket(connection, server_side=True) as secured:
            plain(secured, address)

    agent.model.finish_request = serve
    for file in (agent.config_file, agent.home / ".codex/config.toml", agent.home / ".pi/agent/models.json"):
        if file.exists():
            file.write_text(file.read_text().replace("http://", "https://"))
    agent.env |= dict.fromkeys(("NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"), str(agent.root / "ca.pem"))
    return connections


def first_request_ms(agent):
    starts = [(agent.turn(["Hello."]).started, agent.model.requests[0].arrived) for _ in range(3)]
    return median(1000 * (arrived - started) for started, arrived in starts[1:])


def measure(agent):
    figures = {"over HTTP ms": first_request_ms(agent)}
    connections = secure(agent)
    figures["first request ms"] = first_request_ms(agent)
    connections.clear()
    run = agent.turn([*({"shell": f"echo {number}"} for number in range(20)), "Done."])
    step = median(gaps_ms(agent.model.requests))
    figures |= {"ms a step": step, "connections": len(connections), "peak MB": run.peak_mb}
    # As Nix, conda and many companies set it: a copy of all the system's roots, and their own.
    roots = Path(BUNDLE).read_text() + (agent.root / "ca.pem").read_text()
    bundle = str(agent.write(agent.root / "bundle.pem", roots))
    agent.env |= dict.fromkeys(("SSL_CERT_FILE", "CODEX_CA_CERTIFICATE"), bundle)
    return figures | {"with a bundle ms": first_request_ms(agent)}
