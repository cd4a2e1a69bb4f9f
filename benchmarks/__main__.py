"""Run the benchmarks: `python -m benchmarks [TOPIC...]`. Exits 1 if a figure misses its aim."""

import logging
import os
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.measure import Result

TOPICS = sorted(
    path.stem for path in Path(__file__).parent.glob("*.py") if "\ndef run(" in path.read_text()
)
RESULT_TOPICS = {
    "dccn",
    "trees",
    "daily_job",
    "day_plans",
    "day_sites",
    "learners",
    "plans",
    "tr38901",
    "verification",
}
"""These measure what is achieved, and not how fast. They run only when they are named."""


def _line(result: Result) -> str:
    bounds = {"at least": result.at_least, "at most": result.at_most}
    aim = ", ".join(f"{side} {bound:,g}" for side, bound in bounds.items() if bound is not None)
    verdict = f"  ({aim}: {'met' if result.met else 'MISSED'})" if aim else ""
    value = f"{result.value:,.0f}" if abs(result.value) >= 1000 else f"{result.value:.3g}"
    return f"  {result.name}: {value} {result.unit}{verdict}"


def main(topics: list[str]) -> int:
    if not set(topics) <= set(TOPICS):
        print(f"the topics are {', '.join(TOPICS)}", file=sys.stderr)
        return 2
    if len(topics) != 1:
        # A process each, so that no topic inherits another's memory or imports.
        command = [sys.executable, "-m", "benchmarks"]
        chosen = topics or [topic for topic in TOPICS if topic not in RESULT_TOPICS]
        return max(subprocess.call([*command, topic]) for topic in chosen)
    print(topics[0], flush=True)
    # The peers and we get one thread each. This must come before numpy is imported.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    logging.getLogger("greenctl").setLevel(logging.ERROR)
    missed, started = False, time.perf_counter()
    for result in import_module(f"benchmarks.{topics[0]}").run():
        print(_line(result), flush=True)
        missed |= not result.met
    print(f"  (the topic took {time.perf_counter() - started:.0f} s)")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
