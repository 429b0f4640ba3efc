"""What an admin sends to make or change a link, from a page or the API."""

from typing import Annotated

from pydantic import BaseModel, Field, HttpUrl

from outsift.base.fields import BlankIsNone, Name


class Terms(BaseModel, extra="forbid"):
    days: float = Field(default=7, gt=0, le=365)
    """From now, how long people can join."""
    places: int = Field(default=40, ge=1, le=1000)
    """The most people who can join in all."""
    share: int = Field(default=30, ge=5, le=1000)
    """The answers that each gives, check questions included."""
    pass_mark: int = Field(default=70, ge=0, le=100)
    """The least accuracy on check questions, in percent. At 0, none are asked."""
    completion_code: Annotated[Name | None, BlankIsNone] = None
    """Left out, it stays as it was, or a random one is made."""
    completion_url: Annotated[HttpUrl | None, BlankIsNone] = None
    """Where to send someone who has finished."""
