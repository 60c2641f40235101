#!/usr/bin/env python3
"""Generates kernels with barriers, divergence and group operations, and checks that vector code of every width
computes what fibers do. The kernels have no races and no undefined behaviour, so each has one right result."""

import argparse
import enum
import os
import pathlib
import random
import subprocess
import sys
import tempfile


class Agreement(enum.IntEnum):
    """Which work-items have the same value, or come to the same statement."""

    NONE = 0
    SUB_GROUP = 1
    GROUP = 2


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.seed = seed
        self.dimensions = self.random.choice([1, 1, 2, 3])
        self.has_groups = self.random.random() < 0.7
        # Work-items that have returned still count for no barrier, but group operations would miss them.
        self.returns_early = self.random.random() < 0.3
        self.has_collectives = self.has_groups and not self.returns_early
        self.has_sub_groups = self.has_collectives and self.random.random() < 0.6
        self.counters = []
        self.labels = 0

    def pick(self, *choices):
        return self.random.choice(choices)()

    def small(self):
        return self.random.choice([1, 2, 3, 4, 5, 7, 8, 16, 31, 32])

    def variable(self):
        return f"v{self.random.randrange(4)}"

    def index(self):
        """One that the compiler may take for consecutive, rightly or not. It is below 4096."""
        c = self.small()
        return self.pick(
            lambda: f"x + {c}", lambda: f"g + {c}", lambda: f"y * width + x + {c}", lambda: f"{c % 5} * g",
            lambda: "2047 - x", lambda: f"g / width * 3 + g % width", lambda: f"x / {c} + x % {c}",
            lambda: f"(g + {c * 9}) & 255", lambda: f"(unsigned char)(g + {c * 8})", lambda: f"g ^ {c}",
            lambda: f"sycl::clamp(x - {c}, 0, width)", lambda: f"(x > {c} ? x - {c} : x + 1)",
            lambda: f"128 + (signed char)(x + {c * 4})", lambda: f"x >> {c % 6}", lambda: f"g ^ (u & 63)",
            lambda: f"{self.variable()} % 4096", lambda: f"(x + {self.value(Agreement.GROUP, 1)}) % 4096")

    def value(self, agreement, depth=2):
        if depth == 0 or self.random.random() < 0.2:
            leaves = [f"{self.small()}u", "u", "unsigned(width)", f"{self.random.getrandbits(32)}u"]
            leaves += [name for name, agreed in self.counters if agreed >= agreement]
            if agreement <= Agreement.SUB_GROUP and self.has_sub_groups:
                leaves += ["sg.get_group_linear_id()", "sg.get_local_linear_range()"] * 2
            if agreement == Agreement.NONE:
                leaves += ["v0", "v1", "v2", "v3", "unsigned(x)", "unsigned(y)", "g", "l", f"in[{self.index()}]",
                           f"unsigned(bytes[{self.index()}])", f"unsigned(wide[{self.index()}] >> 17)",
                           f"own[{self.variable()} % 6]", "own[u % 6]", f"pairs[{self.variable()} % 3].low + 0u",
                           f"pairs[{self.variable()} % 3].high", "unsigned(w >> 20)"] * 2
            return self.random.choice(leaves)
        a, b = self.value(agreement, depth - 1), self.value(agreement, depth - 1)
        return self.random.choice([
            f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} ^ {b})", f"({a} & {b})", f"({a} >> ({b} & 31))",
            f"({a} / ({b} | 1u))", f"({a} % ({b} % 9 + 1))", f"unsigned(int({a}) / int({b} % 100 + 1))",
            f"sycl::min({a}, {b})", f"sycl::popcount({a})", f"({a} < {b} ? {a} : ~{b})", f"in[{a} % 4096]",
            f"unsigned(sycl::sqrt(float({a} % 9999)) * 3.5f)", f"unsigned(double({a}) / 3)"])

    def condition(self, agreement):
        if agreement == Agreement.NONE and self.random.random() < 0.4:
            return self.random.choice([f"x < {self.small()}", f"l >= {self.small()}", "l == 0", "y % 2 == 0"])
        return f"{self.value(agreement)} % {self.random.randint(2, 4)} {self.random.choice(['==', '!='])} 0"

    def assignment(self):
        v, e = self.variable(), self.value(Agreement.NONE)
        return self.random.choice([
            f"{v} = {v} * 33 + {e};", f"{v} ^= {e};", f"{v} = {e};", f"own[{v} % 6] += {e};", f"own[u % 6] = {e};",
            f"pairs[{v} % 3] = {{(unsigned short)({e}), {v}}};", f"pairs[{v} % 3] = pairs[l % 3];",
            f"w = w * 5 + {e} + w / ({v} | 1);", f"w += g / (wide[{v} % 4096] % 7 + 1);",
            f"out[{self.random.randrange(2)} * items + g] += {e};", f"out[2 * items + g * 3 + {v} % 3] ^= {e};",
            f"marks[g] += {e};", f"marks[2 * items - 1 - g] ^= {e};", f"Atomic(sums[0]) += {e};",
            f"Atomic(sums[1 + {v} % 4]) += {e};", f"Atomic(sums[5]).fetch_max({e});", f"Atomic(sums[6]) ^= {e};"])

    def collective(self, agreement):
        v, e = self.variable(), self.value(Agreement.NONE, 1)
        choices = []
        groups = ["sg"] * self.has_sub_groups
        if self.has_sub_groups:
            size = "sg.get_local_linear_range()"
            choices += [f"{v} += sycl::select_from_group(sg, {self.variable()}, {e} % {size});",
                        f"w ^= sycl::select_from_group(sg, w + l, {e} % {size});",
                        f"{v} += sycl::permute_group_by_xor(sg, {e}, {self.small()});",
                        f"{v} += sycl::shift_group_left(sg, {e}, {self.small()});",
                        f"tile[l] = {e}; sycl::group_barrier(sg); "
                        f"{v} += tile[l - sg.get_local_linear_id() + {self.variable()} % {size}]; "
                        "sycl::group_barrier(sg);"]
        if agreement == Agreement.GROUP:
            groups += ["it.get_group()"] * self.has_collectives
            barrier = "sycl::group_barrier(it.get_group());"
            other = self.random.choice(["n - 1 - l", f"(l + {self.small()}) % n", f"{e} % n", "0", "(l ^ u % 64) % n"])
            choices += [f"{barrier} tile[l] = {self.variable()}; {barrier} {v} += tile[{other}]; {barrier}",
                        f"{barrier} Atomic(tile[{e} % n]) += {v}; {barrier} {v} ^= tile[l]; {barrier}"] * 2
        for group in groups:
            choices += [f"{v} += sycl::reduce_over_group({group}, {e}, sycl::plus<>());",
                        f"w += sycl::inclusive_scan_over_group({group}, w + {e}, sycl::plus<>());",
                        f"{v} ^= sycl::exclusive_scan_over_group({group}, {e}, sycl::maximum<>());",
                        f"{v} += sycl::group_broadcast({group}, {e}, u % {group}.get_local_linear_range());",
                        f"{v} += sycl::any_of_group({group}, {self.condition(Agreement.NONE)});"]
        return self.random.choice(choices) if choices else self.assignment()

    def narrower(self, agreement):
        return self.random.choice([level for level in Agreement if level <= agreement])

    def loop(self, agreement, depth):
        agreement = self.narrower(agreement)
        counter = f"k{len(self.counters)}"
        header = f"for (unsigned {counter} = 0, end = {self.value(agreement)} % 5; {counter} < end; ++{counter})"
        self.counters.append((counter, agreement))
        jump = self.random.choice(["break;", "continue;", ";"])
        body = (f"{self.block(agreement, depth)} if ({self.condition(agreement)}) {jump}\n"
                f"{self.block(agreement, depth)}")
        self.counters.pop()
        return f"{header} {{\n{body}}}"

    def branch(self, agreement, depth):
        agreement = self.narrower(agreement)
        otherwise = f" else {{\n{self.block(agreement, depth)}}}" if self.random.random() < 0.5 else ""
        return f"if ({self.condition(agreement)}) {{\n{self.block(agreement, depth)}}}{otherwise}"

    def switch(self):
        cases = "".join(f"case {n}: {self.assignment()} {self.random.choice(['break;', ''])}\n" for n in range(3))
        return f"switch ({self.value(Agreement.NONE)} % 5) {{\n{cases}}}"

    def loop_with_two_entries(self):
        self.labels += 1
        top, middle = f"top{self.labels}", f"middle{self.labels}"
        return (f"{{ unsigned left = {self.value(Agreement.NONE)} % 4; if ({self.condition(Agreement.NONE)}) "
                f"goto {middle};\n{top}: {self.assignment()}\n{middle}: {self.assignment()} if (left--) goto {top}; }}")

    def statement(self, agreement, depth):
        choices = [self.assignment] * 4
        if self.has_groups and agreement != Agreement.NONE:
            choices += [lambda: self.collective(agreement)] * 4
        if depth != 0:
            choices += [lambda: self.loop(agreement, depth - 1), lambda: self.branch(agreement, depth - 1)] * 3
            choices += [self.switch, self.loop_with_two_entries]
        if self.returns_early:
            choices += [lambda: f"if ({self.condition(self.narrower(Agreement.GROUP))} && in[g] % 3 == 0) return;"]
        return self.pick(*choices)

    def block(self, agreement, depth, most=2):
        return "".join(self.statement(agreement, depth) + "\n" for _ in range(self.random.randint(most // 2, most)))

    def guard(self):
        """A test of the ids that most work-items pass."""
        choose = self.random.choice

        def comparison():
            index = choose(["x", "g", "int(g) - 9", "x * 2", "width - x", "g % width", "g / width", "y", "g - 20"])
            return index + choose([" < width + 9", " < 70", " < int(items) - 3", " >= 3", " != width", " != 17"])
        return choose([" && ", " && ", " || "]).join(comparison() for _ in range(self.random.randint(1, 3)))

    def source(self):
        d = self.dimensions
        attribute = ""
        if self.has_groups:
            size = self.random.choice([0, 1, 8, 16, 32]) if self.has_sub_groups else 0
            attribute = f"[[sycl::reqd_sub_group_size({size})]]" if size else ""
            launch = f"sycl::local_accessor<unsigned> tile(local.size(), h);\nh.parallel_for(sycl::nd_range<{d}>(global, local)"
            start = (f"const int x = it.get_global_id({d - 1}), y = it.get_global_id(0);\n"
                     "const unsigned g = it.get_global_linear_id(), l = it.get_local_linear_id();\n"
                     "const unsigned n = it.get_local_range().size(), u = in[it.get_group_linear_id()];\ntile[l] = l;\n"
                     + "const sycl::sub_group sg = it.get_sub_group();\n" * self.has_sub_groups)
        else:
            launch = "h.parallel_for(global"
            start = (f"const int x = it[{d - 1}], y = it[0];\n"
                     "const unsigned g = it.get_linear_id(), l = g % 40, u = in[items];\n"
                     + self.random.choice(["", *2 * [f"if (!({self.guard()})) return;\n"]]))
        return f"""
for (const auto& shape : shapes<{d}>()) {{
const sycl::range<{d}> global = shape.first, local = shape.second;
const unsigned items = global.size();
const int width = global[{d - 1}] < 40 ? global[{d - 1}] : 19;
report({self.seed}, local, [&](sycl::handler& h) {{
{launch}, [=](sycl::{"nd_item" if self.has_groups else "item"}<{d}> it) {attribute} {{
{start}unsigned v0 = in[g], v1 = g, v2 = u, v3 = 0, own[6] = {{l, 1, 2}};
std::uint64_t w = wide[g];
Pair pairs[3] = {{}};
{self.block(Agreement.GROUP, 3, 6)}
out[5 * items + g] = v0 + v1 * 3 + v2 * 5 + v3 * 7 + own[v0 % 6] + pairs[v1 % 3].high + unsigned(w ^ w >> 32);
}}); }}); }}
"""


def program(seeds):
    functions = "".join(
        f"void kernel_{seed}(const unsigned* in, const unsigned char* bytes, const std::uint64_t* wide, unsigned* out,"
        f" unsigned* sums, unsigned short* marks) {{{Kernel(seed).source()}}}\n" for seed in seeds)
    names = ", ".join(f"kernel_{seed}" for seed in seeds)
    return f'#include "random_kernels.hpp"\n{functions}int main() {{ run_all({{{names}}}); }}\n'


def differing_seeds(compiler, seeds, folder):
    source = folder / "kernels.cpp"
    source.write_text(program(seeds))
    built = subprocess.run([compiler, "-O2", "-w", "-fsycl-targets=native_cpu", "-ffp-contract=off", "-Rpass=sluice",
                            "-I", pathlib.Path(__file__).resolve().parent, source, "-o", folder / "kernels"],
                           stderr=subprocess.PIPE, text=True)
    if built.returncode != 0 or "on fibers" in built.stderr or built.stderr.count("remark") != len(seeds):
        sys.exit(f"seeds {seeds[0]} to {seeds[-1]} did not all become vector code:\n{built.stderr}")

    def results(bits):
        environment = os.environ | {"SLUICE_TBB_VECTOR_BITS": str(bits), "ONEAPI_DEVICE_SELECTOR": "tbb:*"}
        return subprocess.run([folder / "kernels"], env=environment, stdout=subprocess.PIPE, text=True,
                              timeout=120).stdout.splitlines()

    on_fibers = results(0)
    assert {int(line.split()[0]) for line in on_fibers} == set(seeds), "a kernel did not run on fibers"
    differing = set()
    for bits in (128, 256, 512):
        for line in sorted(set(on_fibers) - set(results(bits))):
            seed, shape, _ = line.split()
            print(f"seed {seed}: in work-groups of {shape}, vectors of {bits} bits do not give the fibers' result")
            differing.add(seed)
    return differing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="sluice-c++")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=12)
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    if options.print:
        return print(program(seeds))
    with tempfile.TemporaryDirectory() as folder:
        differing = [seed for at in range(0, len(seeds), 20)
                     for seed in differing_seeds(options.compiler, seeds[at:at + 20], pathlib.Path(folder))]
    print(f"{len(seeds) - len(differing)} of {len(seeds)} kernels agree")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
