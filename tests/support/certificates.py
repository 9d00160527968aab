import ssl
import subprocess

SELF_SIGNED = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=private "
    "-addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"
)


def private_tls(folder):
    """Return a server's context for 127.0.0.1. Its certificate is the file `cert` in the folder."""
    subprocess.run(SELF_SIGNED.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "cert", folder / "key")
    return tls
