"""The programs that are measured: model.py CASE GATE [SECONDS]. With SECONDS it only times itself."""

import os
import statistics
import sys
import time
from collections.abc import Callable

import cotenant_requests
import torch
import torchvision


def vit() -> Callable[[int], object]:
    model = torchvision.models.vit_b_16().half().eval()
    images = torch.randn(32, 3, 224, 224, dtype=torch.half)
    return lambda size: model(images)


def server() -> Callable[[int], object]:
    """A request is eight images."""
    model = torchvision.models.resnet18().half().eval()
    images = torch.randn(64, 3, 224, 224, dtype=torch.half)
    return lambda size: model(images[: 8 * size])


def bandwidth() -> Callable[[int], object]:
    """One token through 8 GiB of weights, as in an LLM's decoding, launched as a CUDA graph."""
    layers = [torch.nn.Linear(8192, 8192, bias=False, dtype=torch.half) for _ in range(64)]
    model = torch.nn.Sequential(*layers)
    token = torch.randn(1, 8192, dtype=torch.half)
    model(token)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(token)
    return lambda size: (graph.replay(), model, token)


def main() -> None:
    # All runs import at once, and then wait for their turn on the GPU.
    case, gate = sys.argv[1:3]
    open(f"{gate}.{os.getpid()}.imported", "w").close()
    while not os.path.exists(gate):
        time.sleep(0.05)
    with torch.no_grad():
        with torch.device("cuda"):
            serve = {"vit": vit, "server": server, "bandwidth": bandwidth}[case]()
        for size in list(range(1, 9)) * 2:
            serve(size)
        torch.cuda.synchronize()

        latencies = []
        end = time.monotonic() + (float(sys.argv[3]) if len(sys.argv) > 3 else float("inf"))
        for size in cotenant_requests.batches():
            begin = time.monotonic()
            serve(size)
            torch.cuda.synchronize()
            latencies.append(time.monotonic() - begin)
            if begin > end:
                print(statistics.median(latencies) * 1e6)
                break


main()
