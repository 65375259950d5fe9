"""Measures what `mcplatch proxy` adds to a stdio round trip, and its memory over a long session."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

REQUEST = b'{"id":%d,"jsonrpc":"2.0","method":"tools/call","params":{"name":"height","arguments":{"port":"Oban"}}}\n'
# It parses nothing, so that the direct round trip is short and steady.
SERVER = """
import os, sys
for line in sys.stdin.buffer:
    os.write(1, line[:line.index(b",")] + b',"jsonrpc":"2.0","result":{"content":[{"type":"text","text":"The tide is at 4.1 m."}]}}\\n')
"""
BLOCK = 500


class Connection:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output, self.count = process.pid, process.stdin.fileno(), process.stdout, 0

    def round_trip(self) -> float:
        """In microseconds."""
        self.count += 1
        request = REQUEST % self.count
        start = time.perf_counter_ns()
        os.write(self.input, request)
        answer = self.output.readline()
        elapsed = time.perf_counter_ns() - start
        if not answer.startswith(b'{"id":%d,' % self.count):
            sys.exit(f"unexpected answer: {answer!r}")
        return elapsed / 1000

    def resident_kib(self) -> int:
        status = Path(f"/proc/{self.pid}/status")
        if status.exists():
            return int(status.read_text().split("VmRSS:")[1].split()[0])
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)]))


@contextmanager
def connect(wrapper: list[str], folder: str) -> Iterator[Connection]:
    """With none of the user's policies or state."""
    command, variables = [*wrapper, sys.executable, "-c", SERVER], {"HOME": folder, "MCPLATCH_STATE": folder}
    with subprocess.Popen(command, cwd=folder, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Connection(process)


def measure_latency(direct: Connection, proxied: Connection, round_trips: int) -> None:
    times: dict[Connection, list[float]] = {direct: [], proxied: []}
    # In turns, so that both meet the same load. The first block warms up.
    for _ in range(1 + max(1, round_trips // BLOCK)):
        for connection, own in times.items():
            own.extend(connection.round_trip() for _ in range(BLOCK))
    medians = []
    for name, own in zip(("direct", "proxied"), times.values(), strict=True):
        medians.append(statistics.median(own[BLOCK:]))
        slow = statistics.quantiles(own[BLOCK:], n=100)[-1]
        print(f"{name:8} median {medians[-1]:.0f} µs, 99th percentile {slow:.0f} µs, of {len(own) - BLOCK:,}")
    print(f"added    median {medians[1] - medians[0]:.0f} µs")


def measure_memory(proxied: Connection, messages: int, log: Path) -> None:
    for _ in range(10):
        for _ in range(messages // 20):
            proxied.round_trip()
        print(f"{2 * proxied.count:>9,} messages: {proxied.resident_kib():,} KiB resident", flush=True)
        os.truncate(log, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of mcplatch")
    parser.add_argument("--round-trips", type=int, default=20_000, help="for the latency")
    parser.add_argument("--messages", type=int, default=1_000_000, help="for the memory")
    arguments = parser.parse_args()
    wrapper = [str(arguments.binary.resolve()), "proxy", "--"]
    with tempfile.TemporaryDirectory() as folder:
        with connect([], folder) as direct, connect(wrapper, folder) as proxied:
            measure_latency(direct, proxied, arguments.round_trips)
        with connect(wrapper, folder) as proxied:
            measure_memory(proxied, arguments.messages, Path(folder, "events.jsonl"))


if __name__ == "__main__":
    main()
