"""The benchmark runner, on stand-in programs that print given results."""

import subprocess
import sys
import tempfile
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

RUNNER = Path(__file__).resolve().parents[2] / "tools/bench/compare.py"


class Runner(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def program(self, name, *results, status=0):
        """Prints the next of its results at each call, and notes the call."""
        (self.folder / f"{name}.results").write_text("\n".join(results) + "\n")
        (self.folder / name).write_text(f"""#!/bin/sh
            echo {name} >>"${{0%/*}}/calls"
            echo "$1 $(head -n 1 "$0.results")"
            sed -i 1d "$0.results"
            exit {status}""")
        (self.folder / name).chmod(0o755)

    def compare(self, *arguments):
        return subprocess.run([sys.executable, "-B", RUNNER, "--programs", self.folder, *arguments],
                              capture_output=True, text=True)

    def test_runtimes_take_turns_and_ratios_are_taken_within_a_round(self):
        self.program("overhead", "1 us", "4 us", "2 us")
        self.program("openmp", "3 us", "4 us", "10 us")
        result = self.compare("--case", "chain", "--rounds", "3")
        self.assertRegex(result.stdout, r"OpenMP +4 us \[3 to 10\] +3x \[1 to 5\]")
        self.assertIn("Left out: StarPU (not installed)", result.stdout)
        self.assertEqual((self.folder / "calls").read_text().split(),
                         ["overhead", "openmp", "openmp", "overhead", "overhead", "openmp"])
        self.assertEqual(result.returncode, 0)

    def test_a_higher_rate_counts_as_faster(self):
        self.program("overhead", "30 GB/s")
        self.program("tbb", "20 GB/s")
        self.assertIn("1.5x", self.compare("--case", "triad", "--rounds", "1").stdout)

    def test_a_wrong_result_fails_the_run(self):
        self.program("overhead", "nan failed", status=1)
        result = self.compare("--case", "chain")
        self.assertIn("FAILED", result.stdout)
        self.assertEqual(result.returncode, 1)

    def test_the_chart_puts_the_faster_runtime_on_the_left(self):
        self.program("overhead", "0.2 us")
        self.program("openmp", "7 us")
        self.compare("--case", "chain", "--rounds", "1", "--chart", self.folder / "chart.svg")
        dots = xml.parse(self.folder / "chart.svg").findall("{*}circle")
        position = {dot.get("fill"): float(dot.get("cx")) for dot in dots[2:]}
        sluice, openmp = (position[legend.get("fill")] for legend in dots[:2])
        self.assertLess(sluice, openmp)

    def test_an_unknown_suite_is_refused_with_the_list_of_suites(self):
        result = self.compare("overheat")
        self.assertIn("there are overhead, scaling", result.stderr)
        self.assertEqual(result.returncode, 2)


unittest.main()
