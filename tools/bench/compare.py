"""Runs Sluice and its peers in turn, case by case, and prints how many times faster Sluice is.

Each ratio is taken within one round, so that a change in the machine's speed touches both sides. Shown are
the median over the rounds and, in brackets, the lowest and the highest.
"""

import argparse
import json
import os
import platform
import re
import statistics
import subprocess
import sys
from pathlib import Path

import chart
from suites import KERNEL_CASES, MICROSECOND_CASES, SUITES

RESULTS_VERSION = 1
RATE_UNITS = ("GB/s", "GFLOP/s")
SLUICE = "Sluice"


class Unavailable(Exception):
    """The program is not built, or this machine lacks what the case needs."""


class Failed(Exception):
    """The case ran, and went wrong."""


def measure(run, options):
    """The value and unit of one case, from a process of its own."""
    command = [options.programs / name for name in ["with-dpcpp"] * run.with_dpcpp + [run.program]]
    if not all(path.exists() for path in command):
        raise Unavailable("not installed")
    command += [run.case, "--repeats", str(options.repeats), *(["--n", str(options.n)] if options.n else [])]
    libraries = [str(options.programs.parent / "lib"), os.environ.get("LD_LIBRARY_PATH")]
    environment = os.environ | {"LD_LIBRARY_PATH": ":".join(filter(None, libraries)), "STARPU_SILENT": "1"}
    if run.selector:
        environment["ONEAPI_DEVICE_SELECTOR"] = run.selector
    try:
        result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=options.timeout)
    except subprocess.TimeoutExpired:
        raise Failed(f"no result in {options.timeout} s") from None
    if options.verbose:
        print(f"{run.program}:\n{result.stderr}{result.stdout}", end="", file=sys.stderr)
    if missing := re.search(r"loading shared libraries: ([^:]+)", result.stderr):
        raise Unavailable(f"no {missing[1]}")
    printed = re.search(rf"^{run.case} (\S+) (\S+)$", result.stdout, re.MULTILINE)
    if result.returncode or not printed:
        raise Failed(result.stderr.strip().rpartition("\n")[2] or f"exit status {result.returncode}")
    if printed[2] == "unsupported":
        raise Unavailable("unsupported here")
    return float(printed[1]), printed[2]


def run_row(row, options):
    runs = {SLUICE: row.sluice} | row.peers
    result = {"case": row.sluice.case, "unit": "", "values": {name: [] for name in runs}, "absent": {}, "failed": {}}
    for round_number in range(options.rounds):
        # Alternating the order keeps either side from always running on a warmer machine.
        for name in list(result["values"])[::-1 if round_number % 2 else 1]:
            try:
                value, result["unit"] = measure(runs[name], options)
                result["values"][name].append(value)
            except (Unavailable, Failed) as problem:
                result["failed" if isinstance(problem, Failed) else "absent"][name] = str(problem)
                del result["values"][name]
    return result


def speedups(result, peer):
    ours, theirs = result["values"].get(SLUICE, []), result["values"].get(peer, [])
    pairs = zip(ours, theirs) if result["unit"] in RATE_UNITS else zip(theirs, ours)
    return [a / b for a, b in pairs if b > 0]


def figure(value):
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values, suffix):
    return f"{figure(statistics.median(values))}{suffix} [{figure(min(values))} to {figure(max(values))}]"


def print_row(result):
    lines = []
    for name, values in result["values"].items():
        ratios = speedups(result, name) if name != SLUICE else []
        lines.append(f"{name:<12}{spread(values, ' ' + result['unit']):<34}{spread(ratios, 'x') if ratios else ''}")
    lines += [f"{name:<12}FAILED: {why}" for name, why in result["failed"].items()]
    for i, line in enumerate(lines):
        print(f"{'' if i else result['case']:<23}{line}".rstrip(), flush=True)


def print_summary(results):
    for cases, unit in ((MICROSECOND_CASES, "us"), (KERNEL_CASES, "ms")):
        medians = [statistics.median(ratios) for result in results
                   if result["case"] in cases and result["unit"] == unit and (ratios := speedups(result, "DPC++"))]
        if medians:
            print(f"Against DPC++, {len(medians)} cases in {unit}: geometric mean"
                  f" {figure(statistics.geometric_mean(medians))}x, lowest {figure(min(medians))}x")
    for name, why in dict.fromkeys(item for result in results for item in result["absent"].items()):
        print(f"Left out: {name} ({why})")


def describe_machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs"


def positive(text):
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def parse_options():
    listing = "\n".join(f"  {name:<21}{summary}" for name, (summary, _) in SUITES.items())
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"suites:\n{listing}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="*", default=["overhead"], metavar="suite", help="default: overhead")
    parser.add_argument("--case", action="append", help="only this case; may be given several times")
    parser.add_argument("--rounds", type=positive, default=5, help="processes per case and runtime (5)")
    parser.add_argument("--repeats", type=positive, default=5, help="repeats inside each process (5)")
    parser.add_argument("--n", type=positive, help="commands per repeat, instead of each case's default")
    parser.add_argument("--timeout", type=positive, default=900, help="seconds allowed to one process (900)")
    parser.add_argument("--json", type=Path, help="also write every value to this file")
    parser.add_argument("--chart", type=Path, help="draw the overhead suite's cases in us to this SVG file")
    parser.add_argument("--verbose", action="store_true", help="show what each program prints")
    parser.add_argument("--programs", type=Path, default=Path(__file__).parent / "bench", help="the built programs")
    options = parser.parse_args()
    options.programs = options.programs.resolve()

    if unknown := [name for name in options.suites if name not in SUITES]:
        parser.error(f"no suite '{unknown[0]}'; there are {', '.join(SUITES)}")
    cases = [row.sluice.case for name in options.suites for row in SUITES[name][1]]
    if unknown := [case for case in options.case or [] if case not in cases]:
        parser.error(f"no case '{unknown[0]}' in these suites; there are {', '.join(cases)}")
    if options.chart and "overhead" not in options.suites:
        parser.error("--chart draws the overhead suite")
    for file in filter(None, [options.json, options.chart]):
        if not os.access(file.parent, os.W_OK):
            parser.error(f"cannot write to the folder of {file}")
    return options


def main():
    options = parse_options()
    machine = describe_machine()
    print(f"{machine}; {options.rounds} rounds. A ratio above 1x means that Sluice is faster.")
    suites = {}
    for name in options.suites:
        summary, rows = SUITES[name]
        print(f"\n{name}: {summary}")
        suites[name] = []
        for row in rows:
            if not options.case or row.sluice.case in options.case:
                suites[name].append(run_row(row, options))
                print_row(suites[name][-1])
        print_summary(suites[name])

    if options.json:
        options.json.write_text(json.dumps({"version": RESULTS_VERSION, "machine": machine, "suites": suites}, indent=1))
    if options.chart:
        rows = {result["case"]: {name: statistics.median(values) for name, values in result["values"].items()}
                for result in suites["overhead"] if result["unit"] == "us"}
        if not rows:
            sys.exit("no case in us was measured, so there is no chart")
        options.chart.write_text(chart.draw(rows, machine))
    return any(SLUICE in result["failed"] for results in suites.values() for result in results)


if __name__ == "__main__":
    sys.exit(main())
