"""The worker's part: sending what is queued, signed as Standard Webhooks describes, and trying again."""

import asyncio
import socket
import time
from collections.abc import Sequence
from datetime import timedelta
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NoReturn

import httpx2
import standardwebhooks
import structlog
from sqlalchemy import select, update

from outsift.base.faults import passing_fault
from outsift.base.settings import settings
from outsift.notifications import watching
from outsift.notifications.models import Delivery, Webhook
from outsift.storage.db import now, reading, writing

log = structlog.get_logger(__name__)

PATIENCE_SECONDS = 10
RETRY_SECONDS = (5, 60, 300, 1800, 7200, 36_000)
_GLANCE_SECONDS = 2
_AT_ONCE = 20
_NAT64 = ip_network("64:ff9b::/96")


class NotAllowed(Exception):
    pass


def keep_notifying() -> NoReturn:
    while True:
        for part in (watching.announce, send_due):
            try:
                part()
            except Exception as error:
                if not passing_fault(error):  # the heartbeat reports those
                    log.exception("notifications raised an error")
        time.sleep(_GLANCE_SECONDS)


def send_due() -> None:
    if claimed := _claim():
        asyncio.run(_send_all(claimed))


def _claim() -> Sequence[tuple[Delivery, Webhook]]:
    """Putting the next attempt off keeps other workers away, and brings it round again if this one is killed."""
    due = select(Delivery, Webhook).join(Webhook).where(Delivery.next_attempt_at <= now()).order_by(Delivery.id)
    with reading() as db:
        if db.scalar(due.limit(1)) is None:
            return []
    with writing() as db:
        locked = due.limit(_AT_ONCE).with_for_update(of=Delivery, skip_locked=True)
        claimed = [(delivery, webhook) for delivery, webhook in db.execute(locked)]
        for delivery, _ in claimed:
            delivery.next_attempt_at = now() + timedelta(seconds=3 * PATIENCE_SECONDS)
    return claimed


async def _send_all(claimed: Sequence[tuple[Delivery, Webhook]]) -> None:
    await asyncio.gather(*(_attempt(delivery, webhook) for delivery, webhook in claimed))


async def _attempt(delivery: Delivery, webhook: Webhook) -> None:
    waits, delivered = RETRY_SECONDS[delivery.attempts :], False
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            status = await _post(delivery, webhook)
        delivered, outcome = 200 <= status < 300, f"HTTP {status}"
    except NotAllowed:
        waits, outcome = (), "Not sent: the address is private, and not in OUTSIFT_WEBHOOK_PRIVATE_NETWORKS"
    except TimeoutError:
        outcome = f"No reply in {PATIENCE_SECONDS} seconds"
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        outcome = f"Not reached: {str(error)[:200] or type(error).__name__}"
    again = now() + timedelta(seconds=waits[0]) if waits and not delivered else None
    log.info("webhook attempted", webhook=webhook.id, delivery=delivery.id, outcome=outcome)
    result = {"attempts": delivery.attempts + 1, "delivered": delivered, "outcome": outcome, "next_attempt_at": again}
    with writing() as db:
        db.execute(update(Delivery).filter_by(id=delivery.id).values(result))


async def _post(delivery: Delivery, webhook: Webhook) -> int:
    """Connects to the very address that was checked, so a name cannot lead elsewhere by then. Nor can a redirect."""
    url, sent_at = httpx2.URL(webhook.url), now()
    host = url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "Outsift",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": standardwebhooks.Webhook(webhook.secret).sign(delivery.message_id, sent_at, delivery.body),
    }
    failure: Exception = NotAllowed()
    trusted = httpx2.create_ssl_context()  # this reads SSL_CERT_FILE; the client is kept from the proxy variables
    async with httpx2.AsyncClient(verify=trusted, trust_env=False, timeout=httpx2.Timeout(None, connect=3)) as client:
        for address in filter(_is_allowed, dict.fromkeys(str(entry[4][0]) for entry in found)):
            pinned, tls = url.copy_with(host=address), {"sni_hostname": host}
            try:
                async with client.stream(
                    "POST", pinned, content=delivery.body, headers=headers, extensions=tls
                ) as reply:
                    return reply.status_code
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                failure = error
    raise failure


def _is_allowed(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # these forms lead to the IPv4 address that they hold
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    is_public = address.is_global and not address.is_multicast
    return is_public or any(address in network for network in settings().webhook_private_networks)
