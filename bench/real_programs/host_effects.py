"""What sharing a GPU, and waiting between requests, do to a PyTorch program's own host time.

Needs a GPU, PyTorch and torchvision. The simulator's two host effects come from these figures.
"""

import multiprocessing
import statistics
import time
from multiprocessing.synchronize import Barrier
from typing import Callable

PHASE_SECONDS = 0.7


def spin(seconds: float) -> None:
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        pass


# A title, what the neighbour does, and how the program waits before each request.
PHASES: list[tuple[str, str, Callable[[], None]]] = [
    ("alone", "nothing", lambda: None),
    ("beside a copy of itself", "infer", lambda: None),
    ("beside a process that uses only a CPU", "spin", lambda: None),
    ("after sleeping 2 ms", "nothing", lambda: time.sleep(0.002)),
    ("after sleeping 15 ms", "nothing", lambda: time.sleep(0.015)),
    ("after spinning 15 ms", "nothing", lambda: spin(0.015)),
]


def play(is_neighbour: bool, barrier: Barrier) -> None:
    import torch
    import torchvision

    torch.set_grad_enabled(False)
    model = torchvision.models.resnet50().cuda().half().eval().to(memory_format=torch.channels_last)
    image = torch.randn(1, 3, 224, 224, device="cuda").half().to(memory_format=torch.channels_last)

    def host_times(wait: Callable[[], None]) -> list[float]:
        times = []
        end = time.perf_counter() + PHASE_SECONDS
        while time.perf_counter() < end:
            wait()
            begin = time.perf_counter()
            model(image)
            times.append(time.perf_counter() - begin)
            torch.cuda.synchronize()
        return times

    for _ in range(30):
        model(image)
    for title, neighbour, wait in PHASES:
        barrier.wait()
        if not is_neighbour:
            print(f"{title:40} {statistics.median(host_times(wait)) * 1e6:6.0f} us on the host", flush=True)
        elif neighbour == "infer":
            host_times(wait)
        elif neighbour == "spin":
            spin(PHASE_SECONDS)


if __name__ == "__main__":
    shared_barrier = multiprocessing.Barrier(2, timeout=120)
    pair = [multiprocessing.Process(target=play, args=(role, shared_barrier)) for role in (False, True)]
    for process in pair:
        process.start()
    for process in pair:
        process.join()
    raise SystemExit(any(process.exitcode for process in pair))
