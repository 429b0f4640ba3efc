"""Prometheus metrics, and the log of requests."""

import logging
import os
import time
from collections.abc import Iterator

import structlog
from fastapi import APIRouter, Response
from prometheus_client import CollectorRegistry, Histogram, disable_created_metrics, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from outsift.accounts.access import ADMIN
from outsift.sessions.models import Session, Status
from outsift.storage.db import reading
from outsift.storage.jobs import Queue, live_workers, workflows

log = structlog.get_logger(__name__)
router = APIRouter(dependencies=ADMIN)

_SLOW_SECONDS = 1
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}

disable_created_metrics()  # type: ignore[no-untyped-call]
_requests = Histogram(
    "outsift_request_seconds",
    "Time taken to reply, by the web processes of this `outsift serve`.",
    ["method", "route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
    registry=None,
)


class Observe:
    """Times every request, and logs it without its query, which may hold what someone searched for."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self.app(scope, receive, send_and_note)
        finally:
            _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # Labels come from a fixed set, so that no one can fill memory by inventing addresses or methods.
    route = getattr(scope.get("route"), "path", "other")
    if scope["path"].startswith(f"{scope.get('root_path', '')}/api/v1/") and route != "other":
        route = f"/api/v1{route}"
    _requests.labels(scope["method"] if scope["method"] in _METHODS else "other", route, status).observe(seconds)

    level = logging.INFO if status >= 400 or seconds >= _SLOW_SECONDS else logging.DEBUG
    if log.isEnabledFor(level):
        user = scope.get("state", {}).get("user")
        log.log(
            level,
            "request",
            method=scope["method"],
            path=scope["path"],
            status=status,
            seconds=round(seconds, 3),
            user=user and user.id,
            address=(scope.get("client") or [None])[0],
        )


class _Installation(Collector):
    """Read from the database at each scrape, so every machine reports the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = workflows().c
        with reading() as db:
            sessions = db.scalars(select(Session)).all()
            workers = live_workers(db)
            query = select(jobs.queue_name, jobs.status, func.count()).group_by(jobs.queue_name, jobs.status)
            queued = {(queue, status): count for queue, status, count in db.execute(query)}

        yield GaugeMetricFamily("outsift_workers", "Workers with a recent heartbeat.", workers)
        yield GaugeMetricFamily("outsift_answers", "Answers in all sessions.", sum(each.answers for each in sessions))
        open_questions = sum(each.open_questions for each in sessions)
        yield GaugeMetricFamily("outsift_open_questions", "Questions that are short of votes.", open_questions)

        by_status = GaugeMetricFamily("outsift_sessions", "Sessions.", labels=["status"])
        for status in Status:
            by_status.add_metric([status], sum(each.status is status for each in sessions))
        yield by_status

        by_state = GaugeMetricFamily("outsift_jobs", "Unfinished jobs.", labels=["queue", "state"])
        for queue in Queue:
            by_state.add_metric([queue, "waiting"], queued.get((queue, "ENQUEUED"), 0))
            by_state.add_metric([queue, "running"], queued.get((queue, "PENDING"), 0))
        yield by_state


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics() -> Response:
    """Metrics in Prometheus's text format."""
    registry = CollectorRegistry()
    registry.register(_Installation())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
    return Response(generate_latest(registry), media_type="text/plain; version=0.0.4")
