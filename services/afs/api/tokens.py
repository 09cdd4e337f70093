"""Who may call the service. Each token belongs to one tenant."""

import hmac
import secrets

from filelock import FileLock

from afs.errors import UnauthenticatedError
from afs.settings import Secrets, Settings
from afs_models.errors import InvalidInputError
from afs_models.files import write_whole
from afs_models.packs.manifest import checked_name

DEFAULT_TENANT = "default"
SHORTEST = 16


def local_token(settings: Settings) -> str | None:
    return settings.token_file.read_text().strip() if settings.token_file.exists() else None


class Tenants:
    """Those of `AFS_TENANTS` and `AFS_TOKEN`; failing both, one whose token is in the token file."""

    def __init__(self, settings: Settings) -> None:
        given = Secrets()
        stated = given.tenants | ({DEFAULT_TENANT: given.token} if given.token else {})
        tokens = {name: token.get_secret_value() for name, token in stated.items()}
        self._tokens = tokens or {DEFAULT_TENANT: self._from_file(settings)}
        for name, token in self._tokens.items():
            checked_name(name, "a tenant's name")
            if len(token) < SHORTEST or list(self._tokens.values()).count(token) > 1:
                raise InvalidInputError(
                    f"tenant {name} needs a token of its own, of {SHORTEST} characters or more"
                )

    @staticmethod
    def _from_file(settings: Settings) -> str:
        settings.token_file.parent.mkdir(parents=True, exist_ok=True)
        if not settings.token_file.exists():
            with FileLock(f"{settings.token_file}.lock"):
                if not settings.token_file.exists():
                    write_whole(settings.token_file, f"{secrets.token_urlsafe(32)}\n".encode(), mode=0o600)
        return local_token(settings) or ""

    def first_token(self) -> str:
        return next(iter(self._tokens.values()))

    def identify(self, authorization: str) -> str:
        for name, token in self._tokens.items():
            if hmac.compare_digest(authorization.encode(), f"Bearer {token}".encode()):
                return name
        raise UnauthenticatedError("the token is missing or wrong; set AFS_TOKEN")
