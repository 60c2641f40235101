"""Random expressions that have no side effect and no undefined behaviour, and give the same bits on any device."""

from __future__ import annotations

import random
from dataclasses import dataclass

from tree import Node


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int
    signed: bool = True
    real: bool = False

    @property
    def unsigned(self) -> str:
        return f"u{self.bits}"

    @property
    def wrapping(self) -> str:
        """A type in which arithmetic wraps around, and is not promoted to `int`."""
        return f"u{max(self.bits, 32)}"


def integers(*widths: int) -> list[Scalar]:
    return [Scalar(f"{'i' if signed else 'u'}{bits}", bits, signed) for bits in widths for signed in (True, False)]


PLAIN = integers(8, 16, 32, 64)
UNUSUAL = integers(128, 5, 24, 48, 96)
FLOAT, DOUBLE = REALS = [Scalar("float", 32, real=True), Scalar("double", 64, real=True)]
U32, U64 = PLAIN[5], PLAIN[7]


def definition_of(integer: Scalar) -> str:
    if integer in PLAIN:
        return f"using {integer.name} = std::{'' if integer.signed else 'u'}int{integer.bits}_t;"
    spelling = "__int128" if integer.bits == 128 else f"_BitInt({integer.bits})"
    return f"using {integer.name} = {'signed' if integer.signed else 'unsigned'} {spelling};"


@dataclass(frozen=True)
class Place:
    """Something to read or assign. Each `$n` in its text stands for any `u32`."""

    text: str
    type: Scalar


# In these, T is the result's type, U its unsigned form, W its wrapping form and N its width. Operands have type T.
ANY_INTEGER = [
    *(f"T(W($0) {operator} W($1))" for operator in "++--**&|^"),
    "T(~W($0))", "T(0 - W($0))", "quotient<T>($0, $1)", "rest<T>($0, $1)",
    "T(W($0) << u32($1) % N)", "T($0 >> u32($1) % N)", "T(W($0) << K)", "T($0 >> K)",
    "T(W(U($0)) << K | W(U($1)) >> (N - K))", "T(W(U($0)) << u32($1) % N | W(U($0)) >> (N - u32($1) % N) % N)",
    "std::min<T>($0, $1)", "std::max<T>($0, $1)", "T($0 < 0 ? 0 - W($0) : W($0))", "T(($0 > $1) - ($0 < $1))",
    "T(U($0) > U($1) ? W($0) - W($1) : W(0))", "T(U($1) != 0 && U($0) > U(-1) / U($1))",
    "T(__builtin_popcountg(U($0)))", "T(__builtin_clzg(U($0), N))", "T(__builtin_ctzg(U($0), N))",
    *(f"([](T a, T b) {{ T r; return __builtin_{name}_overflow(a, b, &r) ? b : r; }}($0, $1))" for name in ("add", "sub", "mul")),
]
PLAIN_INTEGER = [
    "T(__builtin_bitreverseN(U($0)))", "T(__builtin_bswap64(U($0)) >> (64 - N))", "T(i128($0) * i64($1) >> N)",
    "T(u128(U($0)) * U($1) % 1000000007)", "sycl::add_sat(T($0), T($1))", "sycl::sub_sat(T($0), T($1))",
    "sycl::mul_hi(T($0), T($1))", "sycl::rotate(T($0), T($1))", "T(i16($0) * i8($1) + i16($2))",
]
# OpenCL lets a float's quotient and root be inexact.
ANY_REAL = [
    *(f"($0 {operator} $1)" for operator in "+-*"), "T(double($0) / double($1))", "T(std::sqrt(std::fabs(double($0))))",
    *(f"std::{name}($0)" for name in ("fabs", "floor", "ceil", "trunc", "rint", "round")),
    "(-$0)", "std::fma($0, $1, $2)", "std::min<T>($0, $1)", "std::copysign($0, std::isnan($1) ? T(1) : $1)",
]
REAL_TESTS = ["std::isnan($0)", "std::isinf($0)", "std::isfinite($0)", "std::isnormal($0)", "std::isunordered($0, $1)",
              "(std::fpclassify($0) == FP_SUBNORMAL)", "std::islessgreater($0, $1)"]
COMPARISONS = [f"($0 {operator} $1)" for operator in ("<", "<=", "==", "!=", ">", ">=")]


def count_of_operands(pattern: str) -> int:
    return sum(f"${index}" in pattern for index in range(4))


class Expressions:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        # A few types for each kernel, so that they meet often.
        self.types = chance.sample(PLAIN, 3) + chance.sample(UNUSUAL, chance.choice([0, 1, 1, 2])) + chance.sample(REALS, chance.randrange(3))
        self.readable: list[Place] = []

    def any_type(self) -> Scalar:
        return self.chance.choice(self.types)

    def literal(self, of: Scalar) -> str:
        chance = self.chance
        if of.real:
            return f"{of.name}({chance.choice([0.0, -0.0, 1.0, -1.0, 0.5, 10.0, 1e30, 1e-40, chance.uniform(-1e3, 1e3)])})"
        edge = 1 << chance.randrange(of.bits)
        value = chance.choice([chance.randrange(-3, 12), edge, edge - 1, -edge, chance.getrandbits(of.bits)]) % (1 << of.bits)
        if value >> 64:
            return f"{of.name}(u128({value >> 64:#x}) << 64 | {value % (1 << 64):#x})"
        return f"{of.name}({value:#x})"

    def at(self, place: Place, kind: str, depth: int) -> Node:
        return Node(kind, place.text, tuple(self.of(U32, depth) for _ in range(count_of_operands(place.text))))

    def converted(self, value: Node, source: Scalar, target: Scalar) -> Node:
        pattern = f"{target.name}($0)"
        if source.real and not target.real:
            end = min(target.bits - target.signed, 127)
            pattern = self.chance.choice([f"truncated<{target.name}>($0, {source.name}(0x1p{end}))", f"{target.name}(bits($0))"])
        return Node(target.name, pattern, (value,))

    def condition(self, depth: int) -> Node:
        if depth > 1 and self.chance.random() < 0.25:
            operator = self.chance.choice(["&&", "||", "!=", "<"])
            return Node("bool", f"($0 {operator} $1)", (self.condition(depth - 1), self.condition(depth - 1)))
        of = self.any_type()
        pattern = self.chance.choice(COMPARISONS + (REAL_TESTS if of.real else ["(($0 & 1) != 0)", "($0 < 0)"]))
        return Node("bool", pattern, tuple(self.of(of, depth - 1) for _ in range(count_of_operands(pattern))))

    def of(self, result: Scalar, depth: int) -> Node:
        chance, name = self.chance, result.name
        draw = chance.random()
        if depth <= 0 or draw < 0.15:
            places = [place for place in self.readable if depth >= 0 or "$" not in place.text]
            if chance.random() < 0.2:
                return Node(name, self.literal(result))
            place = chance.choice(places)
            read = Node(place.type.name, f"{place.type.name}($0)", (self.at(place, "fixed", -1),))
            return read if place.type == result else self.converted(read, place.type, result)
        if draw < 0.27:
            source = self.any_type()
            return self.converted(self.of(source, depth - 1), source, result)
        if draw < 0.33:
            return Node(name, f"{name}({chance.choice(['$0', '$0 ? -1 : 0', '-int($0)'])})", (self.condition(depth),))
        if draw < 0.41:
            return Node(name, "($0 ? $1 : $2)", (self.condition(depth - 1), self.of(result, depth - 1), self.of(result, depth - 1)))

        pattern = chance.choice(ANY_REAL if result.real else ANY_INTEGER + PLAIN_INTEGER * (result in PLAIN))
        words = {"T": name, "U": result.unsigned, "W": result.wrapping, "N": str(result.bits),
                 "K": str(chance.randrange(1, result.bits))}
        if not result.real:
            pattern = pattern.translate(str.maketrans(words))
        else:
            pattern = pattern.replace("T", name)
        return Node(name, pattern, tuple(self.of(result, depth - 1) for _ in range(count_of_operands(pattern))))
