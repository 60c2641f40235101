#!/usr/bin/env python3
"""Builds random kernels with sluice-c++, compares each device's results with the host's, and cuts a failure down.

Run it through `tools/dev kernels`, which names the compiler and the devices.
"""

from __future__ import annotations

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cases import generate, program
from tree import Node

NO_DEVICE = 77
SECONDS_FOR_A_FILE = 900
CUTS_IN_A_FILE = 12


@dataclass(frozen=True)
class Device:
    """Written as `name,VARIABLE=value,...`."""

    name: str
    environment: dict[str, str]

    @staticmethod
    def parse(text: str) -> Device:
        name, *settings = text.split(",")
        return Device(name, dict(setting.split("=", 1) for setting in settings))


@dataclass(frozen=True)
class Failure:
    number: int
    # None if the kernel does not compile.
    device: Device | None
    verdict: str

    @property
    def kind(self) -> str:
        return self.verdict.split()[0]


class Bench:
    """Builds and runs cases at one level of optimization."""

    def __init__(self, compiler: list[str], level: str, executable: Path) -> None:
        self.command = [*compiler, f"-O{level}", "-std=c++20", "-ffp-contract=off", "-w", f"-I{Path(__file__).parent}"]
        self.executable = executable
        self.absent: set[str] = set()

    def run(self, numbers: list[int], device: Device) -> list[Failure]:
        """Starts the program again after each crash."""
        verdicts: dict[int, str] = {}
        while len(verdicts) < len(numbers):
            result = subprocess.run(["timeout", str(SECONDS_FOR_A_FILE), self.executable, str(len(verdicts))],
                                    env=os.environ | device.environment, capture_output=True, text=True, errors="replace")
            if result.returncode == NO_DEVICE:
                self.absent.add(device.name)
                return []
            lines = re.findall(r"^case (\d+): (.*)", result.stdout, re.MULTILINE)
            if not lines:
                sys.exit(f"the program does not start on {device.name}: {result.stderr}")
            for number, verdict in lines:
                verdicts[int(number)] = verdict or f"crashed with status {result.returncode}: {result.stderr[-300:]}"
        return [Failure(number, device, verdict) for number, verdict in verdicts.items() if verdict != "agrees"]

    def failures(self, cases: dict[int, Node], devices: list[Device]) -> list[Failure]:
        source = self.executable.with_suffix(".cpp")
        source.write_text(program(cases))
        built = subprocess.run([*self.command, source, "-o", self.executable], capture_output=True, text=True)
        if built.returncode == 0:
            return [failure for device in devices for failure in self.run(list(cases), device)]
        items = list(cases.items())
        if len(items) == 1:
            errors = [line for line in built.stderr.splitlines() if "error" in line]
            return [Failure(items[0][0], None, f"refused {errors[0] if errors else built.stderr}")]
        half = len(items) // 2
        return self.failures(dict(items[:half]), devices) + self.failures(dict(items[half:]), devices)

    def reduce(self, case: Node, failure: Failure) -> Node:
        """Takes cuts for as long as one leaves the same kind of failure."""
        devices = [failure.device] if failure.device else []
        passed_over, progressed = 0, False
        while True:
            cuts = dict(enumerate(itertools.islice(case.simpler(), passed_over, passed_over + CUTS_IN_A_FILE)))
            if not cuts and not progressed:
                return case
            if not cuts:
                passed_over, progressed = 0, False
                continue
            kept = [each.number for each in self.failures(cuts, devices) if each.kind == failure.kind]
            if kept:
                case, progressed = cuts[min(kept)], True
            passed_over += min(kept, default=len(cuts))


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev kernels", description=__doc__)
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--option", action="append", default=[], help="one more for the compiler, as --option=-g")
    parser.add_argument("--device", action="append", type=Device.parse, default=[], help="name,VARIABLE=value,...")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first kernel")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--size", type=int, default=3, help="of a kernel; those of size 1 build far sooner (default: 3)")
    parser.add_argument("--levels", default="02", help="of optimization (default: 02, for -O0 and -O2)")
    parser.add_argument("--in-a-file", type=int, default=100, help="how many kernels")
    parser.add_argument("--keep", type=Path, help="a folder for the programs, to run them on another machine")
    parser.add_argument("--reduce", type=int, default=1, help="how many failures to cut down")
    options = parser.parse_args()

    failed, absent = 0, set[str]()
    seeds = range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for start, level in itertools.product(range(0, len(seeds), options.in_a_file), options.levels):
            cases = {seed: generate(seed, options.size) for seed in seeds[start:start + options.in_a_file]}
            name = f"kernels-{min(cases)}-O{level}" if options.keep else "kernels"
            bench = Bench([options.compiler, *options.option], level, folder / name)
            failures = bench.failures(cases, options.device)
            absent |= bench.absent
            print(f"kernels {min(cases)} to {max(cases)} at -O{level}: {len(failures)} failures", flush=True)
            for failure in failures:
                print(f"kernel {failure.number}{f' on {failure.device.name}' if failure.device else ''}: {failure.verdict}", flush=True)
                if failed < options.reduce:
                    bench.executable = Path(scratch) / "cut"
                    print(program({failure.number: bench.reduce(cases[failure.number], failure)}), flush=True)
                failed += 1

    present = [device.name for device in options.device if device.name not in absent]
    print(f"{len(seeds)} kernels, {failed} failures, on: {', '.join(present) or 'no device'}")
    return 1 if failed else 0 if present or not options.device else NO_DEVICE


if __name__ == "__main__":
    sys.exit(main())
