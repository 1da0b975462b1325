"""What an operator can set, through the environment."""

import os
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import AliasChoices, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _token(name: str) -> SecretStr | None:
    token: SecretStr | None = Field(None, validation_alias=AliasChoices(f"meguri_{name}", name))
    return token


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="MEGURI_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("meguri"))
    language: Literal["ja", "en"] = "en"
    timezone: ZoneInfo = ZoneInfo("UTC")
    encoder: str = DEFAULT_ENCODER  # a hub id, a folder or "none"

    slack_bot_token: SecretStr | None = _token("slack_bot_token")
    slack_app_token: SecretStr | None = _token("slack_app_token")
    discord_token: SecretStr | None = _token("discord_token")
    # Unset, each SDK dials its own service.
    slack_api_url: str | None = None
    discord_api_url: str | None = None
    discord_gateway_url: str | None = None

    channels: Annotated[frozenset[str], NoDecode] = frozenset()
    discord_servers: Annotated[frozenset[str], NoDecode] = frozenset()  # unset: those of the app's owner
    requests_per_minute: int = Field(default=60, ge=1)
    queue_size: int = Field(default=2000, ge=1)
    auto_train: bool = True
    retention_days: int = Field(default=730, ge=1)
    health_host: str = "127.0.0.1"
    health_port: int = Field(default=8737, ge=0, le=65535)

    @field_validator("home")
    @classmethod
    def _expand(cls, home: Path) -> Path:
        return Path(os.path.expanduser(home))  # noqa: PTH111  (Path's own raises for an unknown user)

    @field_validator("channels", "discord_servers", mode="before")
    @classmethod
    def _split(cls, ids: object) -> object:
        return ids.replace(",", " ").split() if isinstance(ids, str) else ids
