import subprocess

from conftest import ROOT


def certificate(folder):
    """A self-signed one for the loopback address, and its key."""
    pem, key = folder / "server.pem", folder / "server.key"
    request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [ROOT / ".conda/build/bin/openssl", *request.split(), "-out", pem, "-keyout", key],
        check=True,
        capture_output=True,
    )
    return pem, key
