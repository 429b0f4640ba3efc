"""Every setting and limit, read from OUTSIFT_* variables."""

from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OUTSIFT_", env_ignore_empty=True, frozen=True)

    data_dir: Path = Path("outsift-data")
    database_url: str | None = Field(default=None, pattern=r"^postgres(ql)?(\+psycopg)?://")
    base_url: str | None = Field(default=None, pattern=r"^https?://[^/?#]+(/[^?#]*)?$")
    trusted_proxies: str = "127.0.0.1,::1"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    worker_jobs: int = Field(default=2, ge=1)
    worker_timeout_seconds: float = Field(default=20, ge=4)

    hold_seconds: float = Field(default=600, gt=0)
    link_days: float = Field(default=7, gt=0)
    sign_in_days: float = Field(default=30, gt=0)

    max_upload_megabytes: int = Field(default=2048, ge=1)
    max_rows: int = Field(default=5_000_000, gt=0, lt=2**31)
    max_columns: int = Field(default=2000, gt=0, le=16_000)
    max_unpacked_megabytes: int = Field(default=4096, gt=0)
    max_documents: int = Field(default=500_000, gt=0)

    embedding: str = "static"

    @property
    def root_path(self) -> str:
        """The sub-path that a reverse proxy serves the app under, or an empty string."""
        return urlsplit(self.base_url or "").path.rstrip("/")


@cache
def settings() -> Settings:
    return Settings()
