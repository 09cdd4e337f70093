"""What a certificate and its key must be to sign Content Credentials."""

from contextlib import suppress
from datetime import UTC, datetime

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from afs_models.errors import ModelError

# What C2PA takes as a signer's purpose: e-mail, documents, or its own claims (Microsoft's number, and its own).
PURPOSES = {"1.3.6.1.5.5.7.3.4", "1.3.6.1.5.5.7.3.36", "1.3.6.1.4.1.311.76.59.1.9", "1.3.6.1.4.1.62558.2.1"}


def signing_key(chain: bytes, key: bytes) -> bytes:
    """The key as PKCS #8, which alone C2PA's library reads. That library never says what is wrong."""
    try:
        leaf = x509.load_pem_x509_certificates(chain)[0]
        private = serialization.load_pem_private_key(key, None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ModelError("cannot sign: the certificate and its key must be PEM, with no password") from None
    needs = {
        "a P-256 key": isinstance(private, ec.EllipticCurvePrivateKey) and private.curve.name == "secp256r1",
        "the key that belongs to it": private.public_key() == leaf.public_key(),
        "the key usage digitalSignature": _signs(leaf),
        "the extended key usage emailProtection": bool(_purposes(leaf) & PURPOSES),
        "to be valid today": leaf.not_valid_before_utc <= datetime.now(UTC) <= leaf.not_valid_after_utc,
        "an issuer other than itself": leaf.issuer != leaf.subject,
    }
    if lacking := [need for need, met in needs.items() if not met]:
        raise ModelError(f"cannot sign Content Credentials: the certificate needs {'; '.join(lacking)}")
    return private.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def _signs(leaf: x509.Certificate) -> bool:
    with suppress(x509.ExtensionNotFound):
        return leaf.extensions.get_extension_for_class(x509.KeyUsage).value.digital_signature
    return False


def _purposes(leaf: x509.Certificate) -> set[str]:
    with suppress(x509.ExtensionNotFound):
        usages = leaf.extensions.get_extension_for_class(x509.ExtendedKeyUsage).value
        return {usage.dotted_string for usage in usages}
    return set()
