import pytest

from afs_models.errors import ModelError
from afs_models.media.credentials import Credentials
from tests.support.certificates import issue, signing_chain
from tests.support.programs import output


def test_a_key_in_either_encoding_signs(tmp_path):
    certificate, key = signing_chain(tmp_path)
    output("openssl", "ec", "-in", key, "-out", sec1 := tmp_path / "sec1.key")
    assert "BEGIN EC PRIVATE" in sec1.read_text() and "BEGIN PRIVATE" in key.read_text()
    assert Credentials.read(certificate, sec1) == Credentials.read(certificate, key)


def test_all_that_is_wrong_with_a_certificate_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"P-256.*digitalSignature.*emailProtection"):
        Credentials.read(*issue(tmp_path, "extendedKeyUsage=serverAuth", curve="P-384"))
    certificate, _ = signing_chain(tmp_path)
    with pytest.raises(ModelError, match=r"needs the key that belongs to it$"):
        Credentials.read(certificate, tmp_path / "ca.key")
    with pytest.raises(ModelError, match="PEM"):
        Credentials.read(certificate, certificate)
