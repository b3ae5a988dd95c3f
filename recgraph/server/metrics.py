"""The server's figures, for Prometheus."""

import time
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from .live.service import Service
from .workers import Workers

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics(Collector):
    """No label holds anything that a request said."""

    def __init__(self, service: Service, workers: Workers) -> None:
        self._service, self._workers, self._registry = service, workers, CollectorRegistry()
        requests = Histogram(
            "recgraph_request_seconds",
            "Requests, and how long they took.",
            ("route", "status"),
            registry=self._registry,
            buckets=_BUCKETS,
        )
        self._series = cache(requests.labels)
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def record(self, route: str, status: int, seconds: float) -> None:
        """Count a request."""
        self._series(route, status).observe(seconds)

    def text(self) -> bytes:
        """Everything, in the text format."""
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        present, writer = self._service.present, self._service.writer
        view = present.views.main
        gauges = {
            "age_seconds": ("The age of the graph.", time.time() - view.stamp.confirmed),
            "refresh_seconds": ("How long the last refresh took.", self._service.refresher.seconds),
            "troubles": ("How many kinds of background work are failing.", len(present.troubles)),
            "waiting_answers": ("Answers that are waiting or under way.", self._workers.waiting),
            "waiting_writes": ("Writes that wait for a commit.", writer.waiting),
            "graph_users": ("Users in the graph.", len(view.log.users)),
            "graph_items": ("Items in the graph.", len(view.log.items)),
            "graph_events": ("Events in the graph.", len(view.log.events)),
        }
        for name, (about, value) in gauges.items():
            yield GaugeMetricFamily(f"recgraph_{name}", about, value)
        yield CounterMetricFamily("recgraph_commits", "Commits.", writer.commits)
        yield CounterMetricFamily("recgraph_events", "Events committed.", writer.events)
