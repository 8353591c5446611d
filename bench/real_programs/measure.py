"""Records three PyTorch programs on an H100, and runs copies of each: measure.py COTENANT FOLDER

FOLDER gets the recordings and, for each mix, NAME.yaml to simulate and NAME.json as it was measured.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
COTENANT = str(Path(sys.argv[1]).resolve())
FOLDER = Path(sys.argv[2]).resolve()
WORK = Path(tempfile.mkdtemp())
SIZES = {"vit": [1], "server": [1, 4, 8], "bandwidth": [1]}
MIXES = [(case, copies, mode) for mode in ("time-slicing", "mps") for case in SIZES for copies in (2, 4)]
STARTED: dict[str, tuple["subprocess.Popen[bytes]", int]] = {}


def program(case: str, name: str) -> list[str]:
    return [sys.executable, str(HERE / "model.py"), case, str(WORK / name)]


def start(name: str, command: list[str], programs: int = 1) -> None:
    environment = {**os.environ, "PYTHONPATH": str(HERE.parent.parent / "examples"), "OMP_NUM_THREADS": "1"}
    with open(FOLDER / f"{name}.json", "w") as result:
        STARTED[name] = subprocess.Popen(command, stdout=result, env=environment), programs


def scenario(case: str, copies: int, mode: str, work: dict[str, object]) -> str:
    tenant: dict[str, object] = {"name": case, "replicas": copies}
    if case == "server":
        tenant["arrivals"] = {"poisson": "250/s"}
        tenant["batching"] = {"max_size": 8, "max_delay": "2ms", **work}
    else:
        tenant.update(work)
    document = {"version": 1, "gpu": "h100", "sharing": mode, "duration": "2s", "warmup": "200ms"}
    return json.dumps({**document, "tenants": [tenant]}, indent=2) + "\n"


def workload(case: str, size: int) -> dict[str, str]:
    solo = json.loads((FOLDER / f"record-{case}-{size}.json").read_text())["solo_latency_us"]
    return {"trace": f"{case}-{size}.json.gz", "solo_latency": f"{solo:.0f}us"}


def print_recording_cost(case: str) -> None:
    plain = float((FOLDER / f"plain-{case}.json").read_text())
    recorded = json.loads((FOLDER / f"record-{case}-1.json").read_text())
    before, during = recorded["solo_latency_us"], recorded["recorded_latency_us"]
    print(f"{case}: {plain:.0f} us without cotenant, {before:.0f} us before the recording, ", end="")
    print(f"{during:.0f} us during it ({during / before - 1:+.0%}, target 5%)")


def main() -> None:
    for case, sizes in SIZES.items():
        start(f"plain-{case}", [*program(case, f"plain-{case}"), "1"])
        for size in sizes:
            name = f"record-{case}-{size}"
            options = ["--delay", "1s", "--duration", "400ms", "--batch", str(size), "--then", "wait"]
            out = str(FOLDER / f"{case}-{size}.json.gz")
            start(name, [COTENANT, "record", "--json", "--out", out, *options, "--", *program(case, name)])
    for case, copies, mode in MIXES:
        name = f"{case}-{copies}-{mode}"
        document = json.loads(scenario(case, copies, mode, {}))
        document["tenants"][0]["command"] = program(case, name)
        (WORK / f"{name}.yaml").write_text(json.dumps(document))
        start(name, [COTENANT, "run", "--json", "--no-trace", str(WORK / f"{name}.yaml")], copies)

    while any(
        process.poll() is None and len(list(WORK.glob(f"{name}.*.imported"))) < programs
        for name, (process, programs) in STARTED.items()
    ):
        time.sleep(0.2)
    for name, (process, _) in STARTED.items():
        began = time.monotonic()
        (WORK / name).touch()
        print(f"{name}: exit {process.wait()} after {time.monotonic() - began:.1f} s", flush=True)

    for case, copies, mode in MIXES:
        work: dict[str, object] = {"workload": workload(case, 1)}
        if case == "server":
            work = {"sizes": [{"size": size, "workload": workload(case, size)} for size in SIZES[case]]}
        (FOLDER / f"{case}-{copies}-{mode}.yaml").write_text(scenario(case, copies, mode, work))
    for case in SIZES:
        print_recording_cost(case)


main()
