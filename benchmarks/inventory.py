"""Times `mcplatch inventory` on generated repositories, beside `git ls-tree -r HEAD` in each. Needs git and GNU time."""

import argparse
import shutil
import signal
import tempfile
from pathlib import Path

from peers import build_files, git, measure, positive, print_header, print_row, time_is_up

LIST_EACH = ["sh", "-c", 'for repository in *; do git -C "$repository" ls-tree -r HEAD; done']
LIMIT_SECONDS = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of mcplatch")
    parser.add_argument("--repositories", type=positive, default=1000, help="ten times as many are timed too")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, time_is_up)
    ours = [str(options.binary.resolve()), "inventory", "--format", "json"]
    print_header("Repositories of 200 files and 6 servers", "mcplatch", "git ls-tree")
    with tempfile.TemporaryDirectory() as folder:
        source, template, organisation = (Path(folder) / name for name in ("source", "template", "organisation"))
        source.mkdir()
        build_files(source, 200)
        git(source, "clone", "-q", "--bare", "--no-local", "--template=", ".", str(template))
        made = 0
        for count in (options.repositories, 10 * options.repositories):
            for number in range(made, count):
                shutil.copytree(template, organisation / f"r{number}")
            made = count
            print_row([f"{count:,}", *(measure(command, organisation, LIMIT_SECONDS) for command in (ours, LIST_EACH))])


if __name__ == "__main__":
    main()
