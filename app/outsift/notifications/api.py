from datetime import datetime

from fastapi import APIRouter, Request
from pydantic import BaseModel

from outsift.accounts.access import ADMIN
from outsift.base.fields import Id
from outsift.notifications import service, watching
from outsift.notifications.models import Event, Webhook
from outsift.storage.db import find, reading, writing

router = APIRouter(prefix="/webhooks", dependencies=ADMIN)


class WebhookOut(BaseModel, from_attributes=True):
    id: int
    url: str
    events: list[Event]
    created_at: datetime


class CreatedWebhook(WebhookOut):
    secret: str


class WebhookList(BaseModel):
    webhooks: list[WebhookOut]


class DeliveryOut(BaseModel, from_attributes=True):
    message_id: str
    type: str
    created_at: datetime
    attempts: int
    delivered: bool
    outcome: str | None
    next_attempt_at: datetime | None


class DeliveryList(BaseModel):
    deliveries: list[DeliveryOut]


@router.post("")
def add_webhook(request: Request, new: service.NewWebhook) -> CreatedWebhook:
    """The secret is shown this once."""
    with writing() as db:
        return CreatedWebhook.model_validate(watching.add_webhook(db, new, str(request.base_url)))


@router.get("")
def list_webhooks() -> WebhookList:
    with reading() as db:
        return WebhookList.model_validate({"webhooks": service.webhooks(db)})


@router.delete("/{webhook_id}", status_code=204)
def remove_webhook(webhook_id: Id) -> None:
    with writing() as db:
        service.remove(db, webhook_id)


@router.post("/{webhook_id}/test")
def send_test(webhook_id: Id) -> DeliveryOut:
    with writing() as db:
        return DeliveryOut.model_validate(service.send_test(db, webhook_id))


@router.get("/{webhook_id}/deliveries")
def list_deliveries(webhook_id: Id) -> DeliveryList:
    """The latest first."""
    with reading() as db:
        find(db, Webhook, webhook_id)
        return DeliveryList.model_validate({"deliveries": service.deliveries(db, webhook_id)})
