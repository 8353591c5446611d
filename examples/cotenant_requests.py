"""Lets a program take its requests from cotenant, or report its own. Copy it beside the program.

Import it before the first use of the GPU: cotenant then waits until the program is ready.
"""

import contextlib
import os
import select
import socket
import time
from collections.abc import Generator, Iterator

_FIRST_DESCRIPTOR = 3
# Taken out of the environment, because processes started from here do not inherit the descriptors.
_CHANNELS = [
    socket.socket(fileno=_FIRST_DESCRIPTOR + index)
    for index in range(int(os.environ.pop("COTENANT_CHANNELS", "0")))
]


def _say(line: str, instance: int) -> None:
    # After a recording the program goes on, and nobody listens.
    if _CHANNELS:
        with contextlib.suppress(ConnectionError):
            _CHANNELS[instance].sendall(line.encode() + b"\n")


def _ask(line: str, instance: int) -> list[bytes]:
    _say(line, instance)
    try:
        return _CHANNELS[instance].recv(128).split() or [b"stop"]
    except ConnectionError:
        return [b"stop"]


def _loop(size: int, until: int, hold: int, instance: int) -> Generator[int, None, int]:
    """Yields one batch after another without waiting for cotenant, and returns when the last one ended."""
    ends: list[int] = []
    reported = time.monotonic_ns()
    while True:
        yield size
        end = time.monotonic_ns()
        if end < until:
            ends.append(end)
            if end < reported + hold:
                continue
        _say("\n".join(f"done {each}" for each in ends), instance)
        ends, reported = [], end
        if end >= until or _is_told_to_stop(instance):
            return end


def _is_told_to_stop(instance: int) -> bool:
    answers = select.poll()
    answers.register(_CHANNELS[instance], select.POLLIN)
    return bool(answers.poll(0))


def batches(instance: int = 0) -> Iterator[int]:
    """Yields the size of each batch when it is due: 1 without `batching`, and 1 for ever without cotenant.

    A batch ends with the loop's body, which must therefore wait for the GPU.
    """
    while not _CHANNELS:
        yield 1
    end = time.monotonic_ns()
    while (answer := _ask(f"next {end}", instance))[0] != b"stop":
        if answer[0] == b"serve":
            yield int(answer[1])
            end = time.monotonic_ns()
        else:
            end = yield from _loop(int(answer[1]), int(answer[2]), int(answer[3]), instance)


def ready() -> None:
    """For a program that makes its own load: returns when all tenants start."""
    if _CHANNELS:
        _ask("ready", 0)


@contextlib.contextmanager
def request(instance: int = 0) -> Iterator[None]:
    """Reports the `with` block as one request."""
    begin = time.monotonic_ns()
    yield
    _say(f"request {begin} {time.monotonic_ns()}", instance)


_say("hello", 0)
