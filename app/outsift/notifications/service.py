"""Webhooks, and the queueing of messages to them."""

import base64
import secrets
import uuid
from collections.abc import Sequence

import orjson
from pydantic import BaseModel, Field, HttpUrl
from sqlalchemy import delete, select

from outsift.base.settings import settings
from outsift.notifications.models import Announcement, Delivery, Event, Webhook
from outsift.scans.models import Scan
from outsift.sessions.models import Session
from outsift.storage.db import Db, find, now

DELIVERIES_KEPT = 100

# Chat tools would take these in a name for a mention or a link.
_HARMLESS = str.maketrans("<>@[]", "‹›＠［］")


class NewWebhook(BaseModel, extra="forbid"):
    url: HttpUrl
    events: list[Event] = Field(default=list(Event), min_length=1)


def webhooks(db: Db) -> Sequence[Webhook]:
    return db.scalars(select(Webhook).order_by(Webhook.id)).all()


def add(db: Db, new: NewWebhook, base_url: str) -> Webhook:
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = Webhook(url=str(new.url), secret=secret, events=list(dict.fromkeys(new.events)), base_url=base_url)
    db.add(webhook)
    db.flush()
    return webhook


def remove(db: Db, webhook_id: int) -> None:
    db.delete(find(db, Webhook, webhook_id))
    if not webhooks(db):
        db.execute(delete(Announcement))


def deliveries(db: Db, webhook_id: int, limit: int = DELIVERIES_KEPT) -> Sequence[Delivery]:
    """The latest first."""
    return db.scalars(select(Delivery).filter_by(webhook_id=webhook_id).order_by(Delivery.id.desc()).limit(limit)).all()


def tell(db: Db, event: Event, about: Session | Scan, text: str, path: str) -> None:
    """Queue a message, which is sent if this transaction commits. `text` must hold nothing from a row."""
    sort = "scan" if isinstance(about, Scan) else "session"
    for webhook in db.scalars(select(Webhook).order_by(Webhook.id).with_for_update(read=True, key_share=True)).all():
        if event in webhook.events:
            url = settings().address(webhook.base_url) + path
            data = {f"{sort}_id": about.id, "name": about.name, "url": url}
            _queue(db, webhook, f"{sort}.{event}", f"{about.name.translate(_HARMLESS)}: {text} {url}", data)


def send_test(db: Db, webhook_id: int) -> Delivery:
    return _queue(db, find(db, Webhook, webhook_id), "test", "This is a test message from Outsift.", {})


def _queue(db: Db, webhook: Webhook, type: str, text: str, data: dict[str, object]) -> Delivery:
    body = orjson.dumps({"type": type, "timestamp": now(), "text": text, "data": data}).decode()
    delivery = Delivery(webhook_id=webhook.id, message_id=f"msg_{uuid.uuid4().hex}", type=type, body=body)
    db.add(delivery)
    db.flush()
    kept = select(Delivery.id).filter_by(webhook_id=webhook.id).order_by(Delivery.id.desc()).limit(DELIVERIES_KEPT)
    ended = delete(Delivery).filter_by(webhook_id=webhook.id, next_attempt_at=None)
    db.execute(ended.where(Delivery.id.not_in(kept)), execution_options={"synchronize_session": False})
    return delivery
