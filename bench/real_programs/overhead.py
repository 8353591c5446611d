"""What cotenant adds to the latency of an eager PyTorch model: overhead.py COTENANT [REPEATS [FILE]]

Each repeat starts the same program once for each way of running it, one after another and in a rotating
order, so that a drift of the machine falls on all alike. FILE gets every median as JSON. The exit code is
1 if the target is missed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent.parent / "examples"
COTENANT = str(Path(sys.argv[1]).resolve())
REPEATS = int(sys.argv[2]) if len(sys.argv) > 2 else 10
CASES = ["vit", "server"]
WAYS = ["plain", "tenant"]
SECONDS = 1.0
TARGET = 0.03


class Trial:
    """One start of a program. It imports at once, and then waits for its turn on the GPU."""

    def __init__(self, folder: Path, case: str, way: str, repeat: int) -> None:
        self.case, self.way = case, way
        self.gate = folder / f"{case}-{way}-{repeat}"
        command = [sys.executable, str(HERE / "model.py"), case, str(self.gate)]
        if way == "plain":
            command.append(str(SECONDS))
        else:
            tenant = {"name": case, "command": {"arguments": command, "start_timeout": "30min"}}
            scenario = self.gate.with_suffix(".yaml")
            scenario.write_text(json.dumps({"version": 1, "duration": f"{SECONDS}s", "tenants": [tenant]}))
            # The latencies are those of the first part, so one repeat is enough to show the second.
            options = ["--no-trace"] if repeat > 0 else []
            command = [COTENANT, "run", "--json", "--no-what-if", *options, str(scenario)]
        environment = {**os.environ, "PYTHONPATH": str(EXAMPLES), "OMP_NUM_THREADS": "1"}
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, env=environment)

    def is_importing(self) -> bool:
        imported = any(self.gate.parent.glob(f"{self.gate.name}.*.imported"))
        return self.process.poll() is None and not imported

    def medians(self) -> dict[str, float]:
        self.gate.touch()
        output = self.process.communicate()[0]
        if self.process.returncode != 0:
            sys.exit(f"{self.gate.name} exited with code {self.process.returncode}")
        result = json.loads(output)
        if self.way == "plain":
            return {"plain": result}
        traced = result["parts"]["traced"]
        own = {"tenant": result["tenants"][0]["latency_us"]["p50"]}
        return {**own, "traced": traced["tenants"][0]["p50_us"]} if traced else own


def measure(folder: Path) -> dict[str, dict[str, list[float]]]:
    trials = [
        Trial(folder, case, WAYS[(place + repeat) % len(WAYS)], repeat)
        for repeat in range(REPEATS)
        for case in CASES
        for place in range(len(WAYS))
    ]
    medians: dict[str, dict[str, list[float]]] = {case: {} for case in CASES}
    try:
        while any(trial.is_importing() for trial in trials):
            time.sleep(0.2)
        for trial in trials:
            for way, median in trial.medians().items():
                medians[trial.case].setdefault(way, []).append(round(median, 1))
                print(f"{trial.case} {way}: {median:.0f} us", file=sys.stderr, flush=True)
    finally:
        for trial in trials:
            trial.process.terminate()
    return medians


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        medians = measure(Path(folder))
    if len(sys.argv) > 3:
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        card = subprocess.check_output(query, text=True).splitlines()[0]
        document = {"card": card, "seconds": SECONDS, "median_us": medians}
        Path(sys.argv[3]).write_text(json.dumps(document) + "\n")
    missed = False
    for case, ways in medians.items():
        plain, tenant, traced = (statistics.median(ways[way]) for way in ("plain", "tenant", "traced"))
        missed |= abs(tenant / plain - 1) > TARGET
        print(
            f"{case}: {plain:.0f} us without cotenant "
            f"({min(ways['plain']):.0f} to {max(ways['plain']):.0f}), "
            f"{tenant:.0f} us as a tenant ({tenant / plain - 1:+.1%}, target {TARGET:.0%}), "
            f"{traced:.0f} us in the traced part ({traced / plain - 1:+.0%})"
        )
    return int(missed)


sys.exit(main())
