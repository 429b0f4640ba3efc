from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel

from outsift.accounts import credentials, service
from outsift.accounts.access import ADMIN, Admin, SignedIn
from outsift.accounts.models import Purpose, Role
from outsift.base.fields import Id, Name
from outsift.storage.db import reading, writing

router = APIRouter()


class NewUser(BaseModel, extra="forbid"):
    name: Name
    role: Role = Role.ANNOTATOR


class UserChange(BaseModel, extra="forbid"):
    active: bool | None = None
    role: Role | None = None


class UserOut(BaseModel, from_attributes=True):
    id: int
    name: str
    role: Role
    active: bool


class UserList(BaseModel):
    users: list[UserOut]


class Link(BaseModel):
    invite_url: str


class CreatedUser(Link):
    id: int
    token: str


class NewToken(BaseModel, extra="forbid"):
    label: Name


class CreatedToken(BaseModel):
    token: str


class TokenOut(BaseModel, from_attributes=True):
    id: int
    user_id: int
    label: str
    created_at: datetime


class TokenList(BaseModel):
    tokens: list[TokenOut]


@router.post("/users", dependencies=ADMIN)
def add_user(request: Request, new: NewUser) -> CreatedUser:
    """Add a person. The token and the link are shown this once."""
    with writing() as db:
        user = service.add_user(db, new.name, new.role)
        token = credentials.issue(db, user, Purpose.TOKEN, "Made with the account")
        link = credentials.link_url(str(request.base_url), service.new_link(db, user.id))
    return CreatedUser(id=user.id, token=token, invite_url=link)


@router.get("/users", dependencies=ADMIN)
def list_users() -> UserList:
    with reading() as db:
        return UserList.model_validate({"users": service.people(db)})


@router.patch("/users/{user_id}")
def change_user(admin: Admin, user_id: Id, change: UserChange) -> UserOut:
    """Deactivating a person ends their sign-ins, tokens and links at once."""
    with writing() as db:
        return UserOut.model_validate(service.change_user(db, admin, user_id, active=change.active, role=change.role))


@router.post("/users/{user_id}/link", dependencies=ADMIN)
def new_link(request: Request, user_id: Id) -> Link:
    """A one-time link that invites the person or resets their password. It replaces any earlier one."""
    with writing() as db:
        return Link(invite_url=credentials.link_url(str(request.base_url), service.new_link(db, user_id)))


@router.get("/tokens")
def list_tokens(user: SignedIn) -> TokenList:
    with reading() as db:
        return TokenList.model_validate({"tokens": [token for token, _ in service.tokens(db, user)]})


@router.post("/tokens")
def add_token(user: SignedIn, new: NewToken) -> CreatedToken:
    with writing() as db:
        return CreatedToken(token=credentials.issue(db, user, Purpose.TOKEN, new.label))


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(user: SignedIn, token_id: Id) -> None:
    with writing() as db:
        service.revoke_token(db, user, token_id)
