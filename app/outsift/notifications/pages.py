from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id
from outsift.notifications import service, watching
from outsift.notifications.models import Event
from outsift.storage.db import reading, writing
from outsift.web.templating import redirect, render

router = APIRouter(prefix="/notifications", dependencies=ADMIN)

_DELIVERIES_SHOWN = 10


class _Ticked(service.NewWebhook):
    """A form with no box ticked sends no events, which must not mean all of them."""

    events: list[Event] = Field(min_length=1)


@router.get("")
def notifications_page(request: Request) -> Response:
    """Only an address's host is shown: a chat tool's path is its password."""
    with reading() as db:
        listed = [
            (webhook, urlsplit(webhook.url).hostname, service.deliveries(db, webhook.id, _DELIVERIES_SHOWN))
            for webhook in service.webhooks(db)
        ]
        return render(request, "notifications/webhooks.html", webhooks=listed)


@router.post("")
def add_webhook(request: Request, new: Annotated[_Ticked, Form()]) -> Response:
    with writing() as db:
        webhook = watching.add_webhook(db, new, str(request.base_url))
    return render(request, "notifications/secret.html", secret=webhook.secret)


@router.post("/{webhook_id}/test")
def send_test(request: Request, webhook_id: Id) -> Response:
    with writing() as db:
        service.send_test(db, webhook_id)
    return redirect(request, "/notifications")


@router.post("/{webhook_id}/remove")
def remove_webhook(request: Request, webhook_id: Id) -> Response:
    with writing() as db:
        service.remove(db, webhook_id)
    return redirect(request, "/notifications")
