"""Sharing work between threads, in a process that may fork."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeVar, overload
from weakref import WeakSet, WeakValueDictionary

Value = TypeVar("Value")
_LOCKS: "WeakSet[Lock]" = WeakSet()


class Lock:
    """A reentrant lock that is free in a forked child, which lacks the thread that held it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _LOCKS.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        try:  # noqa: SIM105 (`suppress` would take longer than the lock itself)
            self._lock.release()
        except RuntimeError:
            pass  # It is free already if this very thread has forked since.


def _free_locks() -> None:
    for lock in _LOCKS:
        lock._lock = threading.RLock()


def after_fork(reset: Callable[[], None]) -> None:
    """Run a function in every forked child, on systems that fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


after_fork(_free_locks)


_BUILDS: "WeakValueDictionary[Hashable, Lock]" = WeakValueDictionary()
_BUILDS_LOCK = Lock()


@contextmanager
def _building(owner: object, name: str) -> Iterator[None]:
    """Wait for any other thread that builds the same value of the same object."""
    with _BUILDS_LOCK:
        lock = _BUILDS.setdefault((id(owner), name), Lock())
    with lock:
        yield


class own_property(Generic[Value]):
    """As `functools.cached_property`, with no lock: for a value that may as well be built twice.

    In Python 3.11 that one has a single lock for all objects of a class, which a fork leaves held.
    """

    def __init__(self, build: Callable[[Any], Value]) -> None:
        self._build, self.__doc__ = build, build.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type) -> Value: ...

    def __get__(self, instance: object, owner: type) -> Value | Self:
        if instance is None:
            return self
        return self._value(instance, self._build.__name__)

    def _value(self, instance: object, name: str) -> Value:
        values: dict[str, Value] = vars(instance)
        if name not in values:
            values[name] = self._build(instance)
        return values[name]


class cached_property(own_property[Value]):
    """A property that is built once, however many threads ask."""

    def _value(self, instance: object, name: str) -> Value:
        with _building(instance, name):
            return super()._value(instance, name)


class Memo(Generic[Value]):
    """The values that were last used, by key.

    Threads that ask for one key wait for one build of it, and nobody else waits.
    """

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._values: dict[str, Value] = {}

    def find(self, key: str) -> Value | None:
        """The value, if it is there."""
        with self._lock:
            value = self._values.pop(key, None)
            if value is not None:
                self._values[key] = value
            return value

    def get(self, key: str, build: Callable[[], Value]) -> Value:
        """The value, which is built if it is not there."""
        if (value := self.find(key)) is not None:
            return value
        with _building(self, key):
            if (value := self.find(key)) is None:
                value = build()
                self.put(key, value)
            return value

    def put(self, key: str, value: Value) -> None:
        """Hold a value, in the place of the one that has been unused for longest."""
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]

    def discard(self, key: str) -> None:
        """Forget a value."""
        with self._lock:
            self._values.pop(key, None)

    def held(self) -> dict[str, Value]:
        """Every value, by key."""
        with self._lock:
            return dict(self._values)
