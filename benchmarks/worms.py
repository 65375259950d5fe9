"""Runs mcplatch and three other scanners on the attacks in tests/worms.toml and on their honest twins.

Needs git, and root for `unshare`. The scanners are installed from PyPI, and run with no network and a scratch home.
"""

import argparse
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peers import git, print_header, print_row

CASES = Path(__file__).resolve().parent.parent / "tests/worms.toml"


@dataclass(frozen=True)
class Scanner:
    package: str
    version: str
    # Each has the options that make it fail at its own "high" or "error".
    command: tuple[str, ...]

    def installed_in(self, folder: Path) -> list[str]:
        programs = folder / self.package / "bin"
        if not (programs / self.command[0]).exists():
            subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
            subprocess.run([programs / "pip", "install", "--quiet", f"{self.package}=={self.version}"], check=True)
        return [str(programs / self.command[0]), *self.command[1:]]


SCANNERS = (
    Scanner("skillsaw", "0.22.0", ("skillsaw", "lint", ".")),
    Scanner("agent-audit-kit", "0.6.26", ("agent-audit-kit", "scan", ".", "--fail-on", "high")),
    Scanner(
        "cisco-ai-skill-scanner",
        "2.3.2",
        ("skill-scanner", "scan-all", ".", "--recursive", "--use-behavioral", "--fail-on-severity", "high"),
    ),
)


def commit(root: Path, files: dict[str, Any]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text if isinstance(text, str) else text["repeat"] * text["times"], encoding="utf-8")
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "Change")


def verdict(command: list[str], root: Path) -> str:
    with tempfile.TemporaryDirectory() as home:
        environment = {"PATH": "/usr/bin:/bin", "HOME": home}
        run = subprocess.run(["unshare", "-n", *command], cwd=root, env=environment, capture_output=True, check=False)
    # Cisco's scanner reads only skills, and exits as it does for a finding when it meets none.
    if b"No skills found" in run.stdout + run.stderr:
        return "not read"
    return {0: "passes", 1: "stops"}.get(run.returncode, f"exit {run.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a build of mcplatch")
    parser.add_argument("folder", type=Path, help="where the other scanners are installed, and kept for the next time")
    options = parser.parse_args()
    commands = [[str(options.binary.resolve()), "scan", "--base", "main"]]
    commands += [scanner.installed_in(options.folder.resolve()) for scanner in SCANNERS]
    print_header("Case", "mcplatch", *(f"{scanner.package} {scanner.version}" for scanner in SCANNERS))
    for name, case in tomllib.loads(CASES.read_text(encoding="utf-8")).items():
        for side in ("worm", "twin"):
            with tempfile.TemporaryDirectory() as folder:
                root = Path(folder)
                git(root, "init", "-q", "-b", "main")
                commit(root, case["base"])
                git(root, "checkout", "-q", "-b", "change")
                commit(root, case[side])
                print_row([f"`{name}`, {side}", *(verdict(command, root) for command in commands)])


if __name__ == "__main__":
    main()
