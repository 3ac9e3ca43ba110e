"""The cluster's certificates, made with openssl."""

import ssl
import subprocess

CLIENT = "operator"


def certify(folder, name, subject, *extensions, signed=True):
    signer = ["-CA", "ca.crt", "-CAkey", "ca.key"] if signed else []
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-days", "2", "-subj", f"/CN={subject}", "-keyout", f"{name}.key",
                    "-out", f"{name}.crt", *signer, *(f"-addext={each}" for each in extensions)],
                   cwd=folder, check=True, capture_output=True)


def server_context(folder):
    """Also writes ca.crt, client.crt and client.key."""
    leaf = "basicConstraints=CA:FALSE"
    certify(folder, "ca", "kubernetes", signed=False)
    certify(folder, "server", "kube-apiserver", leaf, "subjectAltName=IP:127.0.0.1,DNS:kubernetes")
    certify(folder, "client", CLIENT, leaf, "extendedKeyUsage=clientAuth")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.crt", folder / "server.key")
    context.load_verify_locations(folder / "ca.crt")
    context.verify_mode = ssl.CERT_OPTIONAL
    return context
