"""Time `promptvet check` and three other linters on the same skills, in one run.

The other linters are installed from PyPI into an environment of their own. Each figure is the
best of several rounds, in which the tools take turns. Needs Linux or macOS.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import promptvet

PEERS = {"promptdoctor": "0.2.1", "skillsaw": "0.22.0", "agnix": "0.59.3"}
SKILLS = Path(".claude/skills")
# The smaller of the two prompts whose times are compared.
SCALING_CHARACTERS = 100_000

# How many files each tool says that it read.
COUNTS: dict[str, Callable[[Any], int]] = {
    "promptvet": lambda report: report["summary"]["files"],
    "promptdoctor": lambda report: report["summary"]["prompts"],
    "skillsaw": lambda report: report["stats"]["skills"],
    "agnix": lambda report: report["files_checked"],
}


@dataclass
class Timing:
    """A command, the number of files that it must read, and the seconds that its runs took."""

    command: list[str | Path]
    files: int
    clock: list[float] = field(default_factory=list)
    processor: list[float] = field(default_factory=list)

    def run(self, folder: Path) -> None:
        # A user's installation has compiled bytecode and buffered output.
        unset = {"PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "PROMPTVET_CACHE_DIR"}
        variables = {name: value for name, value in os.environ.items() if name not in unset}
        variables |= {"DO_NOT_TRACK": "1", "PYTHONPYCACHEPREFIX": str(folder.parent / "bytecode")}
        command = [*self.command, "--format", "json"]
        started, used = time.perf_counter(), _processor_seconds()
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True)
        self.clock.append(time.perf_counter() - started)
        self.processor.append(_processor_seconds() - used)
        tool = Path(command[0]).name
        if done.returncode not in (0, 1) or not done.stdout:
            sys.exit(f"{tool} failed: {done.stderr.decode(errors='replace')}")
        if (read := COUNTS[tool](json.loads(done.stdout))) != self.files:
            sys.exit(f"{tool} read {read} files, not {self.files}")


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def install_peers(environment: Path) -> Path:
    programs = environment / "bin"
    if not all((programs / name).exists() for name in PEERS):
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        wanted = [f"{name}=={version}" for name, version in PEERS.items()]
        subprocess.run([programs / "pip", "install", "--quiet", *wanted], check=True)
    return programs


def copy_skills(corpus: Path, project: Path) -> list[Path]:
    """Skills are the one format that all four tools read. Returns the copies, smallest first."""
    skills = {path.parent.name: path for path in sorted(corpus.rglob("SKILL.md"))}
    if not skills:
        sys.exit(f"there is no SKILL.md in {corpus}")
    (project / ".git").mkdir(parents=True)
    for name, path in skills.items():
        (project / SKILLS / name).mkdir(parents=True)
        shutil.copyfile(path, project / SKILLS / name / path.name)
    return sorted((project / SKILLS).glob("*/SKILL.md"), key=lambda path: path.stat().st_size)


def scaling(skills: list[Path], rounds: int) -> float:
    """One prompt of real text against its ten tenths, so that both hold the same sentences."""
    bodies = (promptvet.load(path)[0].messages[0].body for path in skills)
    tenths = [""]
    for body in bodies:
        if len(tenths[-1]) >= SCALING_CHARACTERS:
            tenths.append("")
        # A fence left open would turn the skills after it into code, which costs nothing.
        if not promptvet.check(body, select="unclosed-fence, nested-fence"):
            tenths[-1] += f"\n\n{body}"
    if len(tenths) <= 10:
        sys.exit("the corpus is too small to make a large prompt of")

    def seconds(texts: list[str]) -> float:
        started = time.process_time()
        for text in texts:
            promptvet.check(text)
        return (time.process_time() - started) / len(texts)

    # Rules and word lists are loaded on first use, which neither side should pay for.
    seconds(tenths[:10])
    pairs = [(seconds(["".join(tenths[:10])]), seconds(tenths[:10])) for _ in range(rounds)]
    return min(large for large, _ in pairs) / min(small for _, small in pairs)


def timings_for(skills: list[Path], peers: Path) -> dict[str, Timing]:
    check = [Path(sys.executable).with_name("promptvet"), "check"]
    median, count = skills[len(skills) // 2], len(skills)
    return {
        "promptvet, no cache": Timing([*check, "--no-cache", SKILLS], count),
        "promptvet, cache": Timing([*check, SKILLS], count),
        "promptdoctor": Timing([peers / "promptdoctor", SKILLS], count),
        "skillsaw": Timing([peers / "skillsaw", "lint", "."], count),
        "agnix": Timing([peers / "agnix", "."], count),
        "promptvet, one file": Timing([*check, "--no-cache", median], 1),
        "promptdoctor, one file": Timing([peers / "promptdoctor", median], 1),
    }


def print_tables(timings: dict[str, Timing], growth: float) -> None:
    print("| Run | Seconds | Processor seconds | Files a second |\n|---|---|---|---|")
    for name, each in timings.items():
        clock, processor = min(each.clock), min(each.processor)
        print(f"| {name} | {clock:.3f} | {processor:.3f} | {each.files / clock:,.0f} |")
    print("\n| Ratio | Time | Processor time |\n|---|---|---|")
    for ours, theirs in (
        ("promptvet, no cache", "promptdoctor"),
        ("promptvet, cache", "agnix"),
        ("promptvet, one file", "promptdoctor, one file"),
    ):
        clock = min(timings[ours].clock) / min(timings[theirs].clock)
        processor = min(timings[ours].processor) / min(timings[theirs].processor)
        print(f"| {ours} / {theirs} | {clock:.2f} | {processor:.2f} |")
    print(f"| a prompt ten times larger | | {growth:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with SKILL.md files somewhere in it")
    parser.add_argument("--peers", type=Path, help="the other linters' environment, to reuse it")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        peers = install_peers((options.peers or Path(scratch, "peers")).absolute())
        project = Path(scratch, "project")
        skills = copy_skills(options.corpus, project)
        timings = timings_for(skills, peers)
        # The extra round fills the caches.
        for _ in range(options.rounds + 1):
            for timing in timings.values():
                timing.run(project)
        megabytes = sum(path.stat().st_size for path in skills) / 1e6
        print(f"{len(skills)} skills, {megabytes:.1f} MB, {os.cpu_count()} cores\n")
        print_tables(timings, scaling(skills, options.rounds))


if __name__ == "__main__":
    main()
