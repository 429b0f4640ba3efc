"""Every setting and limit, read from OUTSIFT_* variables."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_WITH_COMMAS = BeforeValidator(
    lambda given: [part.strip() for part in given.split(",") if part.strip()] if isinstance(given, str) else given
)
Names = Annotated[tuple[str, ...], NoDecode, _WITH_COMMAS]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OUTSIFT_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("outsift-data")
    database_url: str | None = Field(default=None, pattern=r"^postgres(ql)?(\+psycopg)?://")
    base_url: str | None = Field(default=None, pattern=r"^https?://[^/?#]+(/[^?#]*)?$")
    trusted_proxies: str = "127.0.0.1,::1"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    worker_jobs: int = Field(default=2, ge=1)
    worker_timeout_seconds: float = Field(default=20, ge=4)
    frozen_seconds: float = Field(default=120, ge=2)
    cache_megabytes: int = Field(default=1024, ge=0)

    hold_seconds: float = Field(default=600, gt=0)
    link_days: float = Field(default=7, gt=0)
    sign_in_days: float = Field(default=30, gt=0)
    password_sign_in: bool = True

    oidc_issuer: str | None = Field(
        default=None, pattern=r"^(https://[^/?#]+|http://(127\.0\.0\.1|localhost)(:\d+)?)(/|$)"
    )
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_name: str = "your organisation"
    oidc_scopes: str = "openid email profile"
    oidc_domains: Names = ()
    oidc_groups: Names = ()
    oidc_admin_groups: Names = ()
    oidc_groups_claim: str = "groups"

    webhook_private_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, _WITH_COMMAS] = ()

    max_upload_megabytes: int = Field(default=2048, ge=1)
    max_rows: int = Field(default=5_000_000, gt=0, lt=2**31)
    max_columns: int = Field(default=2000, gt=0, le=16_000)
    max_unpacked_megabytes: int = Field(default=4096, gt=0)
    max_documents: int = Field(default=500_000, gt=0)

    embedding: str = "static"

    @model_validator(mode="after")
    def _check_provider(self) -> Self:
        given = (self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret)
        if any(given) and not all(given):
            raise ValueError("Set all of OUTSIFT_OIDC_ISSUER, OUTSIFT_OIDC_CLIENT_ID and OUTSIFT_OIDC_CLIENT_SECRET")
        if self.oidc_issuer and not (self.oidc_domains or self.oidc_groups or self.oidc_admin_groups):
            raise ValueError("Say who may sign in through the provider, in OUTSIFT_OIDC_DOMAINS or OUTSIFT_OIDC_GROUPS")
        return self

    def address(self, otherwise: str) -> str:
        """What links that leave the app start with."""
        return (self.base_url or otherwise).rstrip("/")

    @property
    def root_path(self) -> str:
        """The sub-path that a reverse proxy serves the app under, or an empty string."""
        return urlsplit(self.base_url or "").path.rstrip("/")


@cache
def settings() -> Settings:
    return Settings()
