#!/usr/bin/env python3
"""Builds this folder's programs with -fsanitize=sycl, and looks at what the checker says of them."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
MISTAKES = HERE / "mistakes.cpp"
FAULTY = 66


@dataclass
class Workshop:
    compiler: Path
    tbb_library: Path
    tbb_headers: Path
    folder: Path

    def build(self, source: Path, *options: str) -> Path:
        program = self.folder / source.stem
        subprocess.run([self.compiler, "-fsanitize=sycl", *options, "-idirafter", self.tbb_headers, source,
                        self.tbb_library, f"-Wl,-rpath,{self.tbb_library.parent}", "-o", program], check=True)
        return program


def run(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, timeout=120)


def marked_lines(name: str) -> list[str]:
    lines = enumerate(MISTAKES.read_text().splitlines(), 1)
    return [f"{MISTAKES.name}:{number}" for number, line in lines if line.endswith(f"// at: {name}")]


def report_count(result: subprocess.CompletedProcess[str]) -> int:
    return result.stderr.count("[sluice] error: ")


def faults_of_case(program: Path, name: str, phrase: str) -> list[str]:
    """What is wrong with the checker's answers to a mistake and its correction. With no phrase, it has no mistake."""
    faults = []
    corrected = run(program, name, "corrected")
    if corrected.returncode != 0 or corrected.stderr:
        faults.append(f"{name}: the correction gives status {corrected.returncode}, and:\n{corrected.stderr}")
    if not phrase:
        return faults

    result = run(program, name)
    lines = marked_lines(name)
    named = set(re.findall(rf"{re.escape(MISTAKES.name)}:\d+", result.stderr))
    if result.returncode != FAULTY or phrase not in result.stderr or not lines or not named.issuperset(lines):
        faults.append(f"{name}: expected '{phrase}' at {lines}; got status {result.returncode}, and:\n{result.stderr}")
    elif report_count(result) != 1:
        faults.append(f"{name}: one mistake has several reports:\n{result.stderr}")
    elif (again := run("taskset", "-c", str(min(os.sched_getaffinity(0))), program, name)).stderr != result.stderr:
        faults.append(f"{name}: on one core the report is another:\n{result.stderr}\n{again.stderr}")
    return faults


def faults_of_cases(program: Path) -> list[str]:
    cases = [line.partition(" ")[::2] for line in run(program).stdout.splitlines()]
    return [fault for case in cases for fault in faults_of_case(program, *case)] if cases else ["there are no cases"]


def faults_of_settings(program: Path, folder: Path) -> list[str]:
    first, second = marked_lines("two_mistakes")
    both = run(program, "two_mistakes")
    stopped = run(program, "two_mistakes", SLUICE_CHECK_STOP="1")
    one_ignored = run(program, "two_mistakes", SLUICE_CHECK_IGNORE=f"other.cpp:1, {first}")
    all_ignored = run(program, "two_mistakes", SLUICE_CHECK_IGNORE=MISTAKES.name)
    run(program, "forgotten_dependency", SYCL_PRINT_EXECUTION_GRAPH="at_exit", SLUICE_DUMP_DIR=str(folder))
    expectations = {
        "a program goes on after a report": report_count(both) == 2 and "went on" in both.stdout,
        "SLUICE_CHECK_STOP stops at the first":
            report_count(stopped) == 1 and stopped.returncode == FAULTY and not stopped.stdout,
        "an ignored line has no report": first not in one_ignored.stderr and second in one_ignored.stderr,
        "an ignored file leaves the status alone": all_ignored.returncode == 0 and not all_ignored.stderr,
        "a dump has the missing edge":
            re.search(r'c1 -> c2 \[label=" missing edge', (folder / "graph_0race.dot").read_text()) is not None,
    }
    return [f"not so: {expectation}" for expectation, holds in expectations.items() if not holds]


def reports_mistakes_and_passes_corrections(workshop: Workshop) -> list[str]:
    program = workshop.build(MISTAKES, "-g")
    refusal = run(workshop.compiler, "-fsanitize=address,sycl", "-c", MISTAKES)
    refuses = refusal.returncode != 0 and "cannot be combined with -fsanitize=address" in refusal.stderr
    return (faults_of_cases(program) + faults_of_settings(program, workshop.folder) +
            ([] if refuses else ["AddressSanitizer is not refused"]))


def reports_the_same_when_optimized(workshop: Workshop) -> list[str]:
    return faults_of_cases(workshop.build(MISTAKES, "-O2"))


def agrees_with_a_serial_model(workshop: Workshop) -> list[str]:
    result = run(workshop.build(HERE / "random_races.cpp"), "0", "100")
    print(result.stdout)
    return [] if result.returncode == 0 else [f"status {result.returncode}"]


def main() -> None:
    checks = {check.__name__: check for check in
              (reports_mistakes_and_passes_corrections, reports_the_same_when_optimized, agrees_with_a_serial_model)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    for name in ("compiler", "tbb_library", "tbb_headers"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        faults = checks[options.check](
            Workshop(options.compiler, options.tbb_library, options.tbb_headers, Path(folder)))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
