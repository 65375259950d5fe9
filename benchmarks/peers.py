"""Times mcplatch beside `git status`, agnix and mcplint-sec on generated inputs, and prints a Markdown table.

Needs git and GNU time. The peers are installed from PyPI into a virtual environment; the runs themselves are offline.
"""

import argparse
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

PEERS = ("agnix==0.59.3", "mcplint-sec==0.6.0")
COLUMNS = ("mcplatch", "git status", "agnix", "mcplint-sec")
MOST_RUNS = 30
# A command is not started again once its runs have taken this many seconds together.
ENOUGH_SECONDS = 2.0
VERBS = ("Lists", "Finds", "Creates", "Updates", "Archives", "Counts", "Exports")
NOUNS = ("invoice", "ticket", "page", "branch", "contact", "sensor", "shipment", "playlist")
REMARKS = (
    "Results are sorted by date, newest first.",
    "Pass the cursor from the last answer to get the next page.",
    "The id must be one that an earlier search returned.",
    "Use this tool when the user asks about a single record.",
    "Dates are in ISO 8601, and amounts in the account's currency.",
)


def write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2) + "\n")


def write_config(folder: Path, servers: int) -> None:
    def entry(number: int) -> object:
        return (
            {"command": "npx", "args": ["-y", f"@acme/service-{number}@1.2.3"]},
            {"command": "uvx", "args": [f"acme-service-{number}==2.0.1"], "env": {"API_TOKEN": "${API_TOKEN}"}},
            {"type": "http", "url": f"https://s{number}.acme.example/mcp"},
            {"command": "bash", "args": ["-c", f"cd tools && node service-{number}.js"]},
        )[number % 4]

    write_json(folder / ".mcp.json", {"mcpServers": {f"s{number}": entry(number) for number in range(servers)}})


def environment(root: Path) -> dict[str, str]:
    """None of the user's settings, and no telemetry."""
    return {"PATH": os.environ["PATH"], "HOME": str(root.parent), "GIT_CONFIG_NOSYSTEM": "1", "DO_NOT_TRACK": "1"}


def git(root: Path, *arguments: str) -> None:
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *settings, *arguments], cwd=root, env=environment(root), check=True)


def commit_with_branch(root: Path, servers: int) -> None:
    """Commits the folder with a config of `servers` on main, and adds one server on a branch."""
    write_config(root, servers)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "Start")
    git(root, "checkout", "-q", "-b", "change")
    write_config(root, servers + 1)
    git(root, "commit", "-q", "-a", "-m", "Add a server")


def build_files(root: Path, files: int) -> None:
    """A hundred files a folder, and a config for each 500 files."""
    for number in range(files):
        package = root / f"packages/p{number // 500}"
        folder = package / f"src/m{number // 100}"
        if number % 100 == 0:
            folder.mkdir(parents=True)
        if number % 500 == 499 and number > 500:
            write_config(package, 5)
        else:
            # Few different contents keep git's share of the set-up short.
            (folder / f"f{number}.ts").write_text(f"export const value = {number % 100};\n")
    commit_with_branch(root, 5)


def build_servers(root: Path, servers: int) -> None:
    commit_with_branch(root, servers - 1)


def build_skills(root: Path, skills: int) -> None:
    """Each is about 3 KB of prose, and the branch leaves them all unchanged."""
    dice = random.Random(0)
    for number in range(skills):
        lines = [f"{step}. {dice.choice(VERBS)} each {dice.choice(NOUNS)}. {dice.choice(REMARKS)}" for step in range(36)]
        head = f"---\nname: skill-{number}\ndescription: Works on workspace {number}.\n---\n\n# Steps\n\n"
        folder = root / f".claude/skills/skill-{number}"
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(head + "\n".join(lines) + "\n")
    commit_with_branch(root, 5)


def build_tools(root: Path, count: int) -> None:
    dice = random.Random(0)

    def tool(number: int) -> object:
        verb, noun = dice.choice(VERBS), dice.choice(NOUNS)
        properties = {
            f"{noun}_id": {"type": "string", "description": f"The id of the {noun} in workspace {number}."},
            "limit": {"type": "integer", "description": "The most results to return.", "default": 20},
        }
        return {
            "name": f"{verb.lower()}_{noun}_{number}",
            "description": " ".join([f"{verb} each {noun} of workspace {number}.", *dice.sample(REMARKS, 2)]),
            "inputSchema": {"type": "object", "properties": properties},
        }

    write_json(root / "tools.json", {"tools": [tool(number) for number in range(count)]})


@dataclass(frozen=True)
class Input:
    title: str
    size: int
    build: Callable[[Path, int], None]
    # The peers read configs, and take no saved listing.
    is_repository: bool = True

    def made_in(self, scratch: Path, size: int) -> Path:
        root = Path(tempfile.mkdtemp(dir=scratch))
        self.build(root, size)
        return root

    def scan(self, binary: Path) -> list[str]:
        return [str(binary), "scan", *(["--base", "main"] if self.is_repository else ["--tools", "tools.json"])]


SMALL = Input("Small repository, {:,} files", 50, build_files)
SKILLS = Input("{:,} unchanged skills", 5000, build_skills)
LARGE = (
    Input("{:,} files, a config for each 500", 100_000, build_files),
    Input("{:,} servers in one config", 10_000, build_servers),
    Input("{:,} tools in one listing", 20_000, build_tools, is_repository=False),
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    runs: int

    def __str__(self) -> str:
        duration = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.1f} ms"
        return f"{duration}, {self.megabytes:.0f} MB (n={self.runs})"


def timed(command: Sequence[str], root: Path, output: Path, limit: float) -> tuple[float, int]:
    """The seconds and the exit code of one run. `Popen.wait` with a time-out polls, which would blur short runs."""
    with output.open("wb") as sink:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            cwd=root,
            env=environment(root),
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        )
        signal.setitimer(signal.ITIMER_REAL, limit)
        try:
            code = process.wait()
            return time.perf_counter() - start, code
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def time_is_up(*_: object) -> None:
    raise TimeoutError


def measure(command: Sequence[str], root: Path, limit: float) -> Cost | str:
    """What a command costs, or why that is not known."""
    output, memory = root.with_suffix(".output"), root.with_suffix(".memory")
    try:
        # This run warms the caches and gives the memory. A direct child's peak would include Python's own.
        first, code = timed(["time", "-q", "-f", "%M", "-o", str(memory), *command], root, output, limit)
        if code not in (0, 1):
            return f"exit {code}"
        # agnix says this of a file that it does not read, and exits as it does for a finding.
        if b"File too large" in output.read_bytes():
            return "refuses the file"
        times = [first] if first > ENOUGH_SECONDS * 2 else []
        while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
            times.append(timed(command, root, output, limit)[0])
    except TimeoutError:
        return f"over {limit:g} s"
    return Cost(statistics.median(times), int(memory.read_text()) * 1024 / 1e6, len(times))


def install_peers(venv: Path) -> Path:
    """The folder of the peers' programs. pip fetches nothing if the pinned versions are there."""
    if not (venv / "bin/pip").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    install = [str(venv / "bin/pip"), "install", "--quiet", "--disable-pip-version-check", *PEERS]
    subprocess.run(install, stdout=sys.stderr, check=True)
    return venv / "bin"


def print_row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print_row(titles)
    print("|---" * len(titles) + "|")


def compare(binary: Path, peers: Path, scratch: Path, shrink: int, limit: float) -> None:
    others = [
        ["git", "status", "--porcelain"],
        # By default it gives up on more than 10,000 files.
        [str(peers / "agnix"), "--max-files", "0", "."],
        [str(peers / "mcplint"), "scan", "."],
    ]
    print_header("Input", *COLUMNS)
    for case, size in [(SMALL, SMALL.size), *((case, max(1, case.size // shrink)) for case in LARGE)]:
        root = case.made_in(scratch, size)
        ours = measure(case.scan(binary), root, limit)
        theirs = [measure(command, root, limit) if case.is_repository else "n/a" for command in others]
        print_row([case.title.format(size), ours, *theirs])
    print(f"\nMedian wall time of n runs, and peak resident memory. Peers: {', '.join(PEERS)}.")


def beside_git(binary: Path, scratch: Path, shrink: int, limit: float) -> None:
    """The cases in which git's own reading of the same files is the measure."""
    print_header("Input", "mcplatch", "Command of git's", "Its cost")
    skills = SKILLS.made_in(scratch, max(1, SKILLS.size // shrink))
    files = LARGE[0].made_in(scratch, max(1, LARGE[0].size // shrink))
    write_config(files, 7)
    git(files, "add", ".mcp.json")
    base = subprocess.check_output(["git", "rev-parse", "main"], cwd=files, env=environment(files), text=True).strip()
    job = ["env", "GITLAB_CI=true", "CI_MERGE_REQUEST_IID=1", f"CI_MERGE_REQUEST_DIFF_BASE_SHA={base}"]
    for title, root, ours, theirs in [
        (SKILLS.title.format(SKILLS.size // shrink), skills, SKILLS.scan(binary), ["git", "grep", "-E", "curl|wget"]),
        ("The large repository, `--staged`", files, [str(binary), "--staged"], ["git", "ls-tree", "-r", "HEAD"]),
        ("The large repository, `ci`", files, [*job, str(binary), "ci"], ["git", "ls-tree", "-r", "HEAD"]),
    ]:
        print_row([title, measure(ours, root, limit), " ".join(theirs[:2]), measure(theirs, root, limit)])


def show_growth(binary: Path, scale: int, scratch: Path, shrink: int, limit: float) -> None:
    print_header("Input", f"At 1/{scale} of the size", "At full size", "Growth in time", "Growth in memory")
    for case in LARGE:
        size = max(scale, case.size // shrink)
        part, whole = (measure(case.scan(binary), case.made_in(scratch, n), limit) for n in (size // scale, size))
        growth = ["n/a", "n/a"]
        if isinstance(part, Cost) and isinstance(whole, Cost):
            growth = [f"{whole.seconds / part.seconds:.1f}x", f"{whole.megabytes / part.megabytes:.1f}x"]
        print_row([case.title.format(size), part, whole, *growth])


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of mcplatch")
    parser.add_argument("--scale", type=positive, metavar="N", help="run mcplatch alone, at 1/N of each size and at it")
    parser.add_argument("--shrink", type=positive, default=1, metavar="N", help="divide the large sizes by N")
    parser.add_argument("--timeout", type=positive, default=25, metavar="SECONDS", help="for one run (default: 25)")
    parser.add_argument("--venv", type=Path, help="keep the peers in this folder, for the next time")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} is not a file")
    for program in ("git", "time"):
        if not shutil.which(program):
            parser.error(f"`{program}` is not installed")

    signal.signal(signal.SIGALRM, time_is_up)
    binary = options.binary.resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.scale:
            show_growth(binary, options.scale, scratch, options.shrink, options.timeout)
        else:
            peers = install_peers((options.venv or scratch / "venv").resolve())
            compare(binary, peers, scratch, options.shrink, options.timeout)
            print()
            beside_git(binary, scratch, options.shrink, options.timeout)


if __name__ == "__main__":
    main()
