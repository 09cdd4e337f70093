"""Throwaway certificates, made with OpenSSL."""

from tests.support.programs import output

NEW = [
    "openssl",
    "req",
    "-x509",
    "-newkey",
    "ec",
    "-pkeyopt",
    "ec_paramgen_curve:P-256",
    "-nodes",
    "-days",
    "2",
]


def issue(folder, *extensions, curve="P-256"):
    """A root in ca.pem, and a certificate from it in leaf.pem with its key in leaf.key."""
    output(*NEW, "-subj", "/O=AFS tests/CN=root", "-keyout", "ca.key", "-out", "ca.pem", cwd=folder)
    added = [f for e in ("basicConstraints=critical,CA:FALSE", *extensions) for f in ("-addext", e)]
    signer = ["-CA", "ca.pem", "-CAkey", "ca.key"]
    output(
        *(word.replace("P-256", curve) for word in NEW),
        *signer,
        *added,
        "-subj",
        "/O=AFS tests/CN=localhost",
        "-keyout",
        "leaf.key",
        "-out",
        "leaf.pem",
        cwd=folder,
    )
    return folder / "leaf.pem", folder / "leaf.key"


def signing_chain(folder):
    return issue(folder, "keyUsage=critical,digitalSignature", "extendedKeyUsage=emailProtection")
