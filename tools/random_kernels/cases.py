"""Random kernels, as the cases that harness.hpp runs."""

from __future__ import annotations

import random

from expressions import PLAIN, U32, U64, UNUSUAL, Expressions, Place, Scalar, definition_of
from tree import FIXED, STATEMENT, Node, sequence

EXCHANGES_OF_ANY_TYPE = ["local_memory", "local_memory", "group_broadcast", "sub_group_reverse"]
EXCHANGES_THAT_ADD = ["group_sum", "sub_group_scan"]


def statement(pattern: str, *children: Node) -> Node:
    return Node(STATEMENT, pattern + "\n", children)


class CaseWriter:
    def __init__(self, seed: int, size: int) -> None:
        self.size = size
        self.chance = random.Random(seed)
        self.values = Expressions(self.chance)
        self.members: list[str] = []
        self.starts: list[Node] = []
        self.digests: list[Node] = []
        self.writable: list[Place] = []
        self.arrays: list[tuple[str, Scalar, int]] = []
        # Statements that move whole objects. Each `$n` stands for any `u32`.
        self.moves: list[str] = []
        self.counters = 0

        for index in range(self.chance.randrange(size, size + 3)):
            of = self.values.any_type()
            self.members.append(f"{of.name} v{index};")
            self.add_variable(f"v{index}", of)
        for index, add in enumerate(self.chance.choices(
                [self.add_array, self.add_array, self.add_records, self.add_table, self.add_union, self.add_vector], k=size)):
            add(f"x{index}")

    def from_input(self, of: Scalar, offset: str = "0") -> str:
        word = f"input[({self.chance.randrange(8)} + {offset}) % input_words]"
        if of.real:
            pattern = "u32" if of.bits == 32 else "u64"
            return self.chance.choice([f"{of.name}(i32({word})) / 8", f"sycl::bit_cast<{of.name}>({pattern}({word}))"])
        return f"{of.name}({word})" if of.bits <= 64 else f"{of.name}(u128(input[0]) << 64 ^ i64({word}))"

    def add_variable(self, text: str, of: Scalar, length: int = 0) -> None:
        """With a length, `#` in the text stands for an index."""
        loop = f"for (u32 k = 0; k < {length}; ++k) " if length else ""
        each = text.replace("#", "k")
        self.starts.append(Node(FIXED, f"{loop}{each} = {self.from_input(of, 'k' if length else '0')};\n"))
        word = f"bits({each})" if of.real else f"u64({each})" + (f" + u64({each} >> 64) * 3" if of.bits > 64 else "")
        self.digests.append(statement(f"{loop}digest = mix(digest, {word});"))
        indices = [f"$0 % {length}", str(self.chance.randrange(length))] if length else [""]
        places = [Place(text.replace("#", index), of) for index in indices]
        self.writable += places
        self.values.readable += places

    def add_array(self, name: str) -> None:
        of = self.chance.choice([each for each in self.values.types if each not in UNUSUAL[2:]])
        length = self.chance.choice([2, 3, 4, 5, 8, 13, 38])
        self.members.append(f"{of.name} {name}[{length}];")
        self.add_variable(f"{name}[#]", of, length)
        self.arrays.append((name, of, length))

    def add_records(self, name: str) -> None:
        chance = self.chance
        attribute = chance.choice(["", "", "[[gnu::packed]] ", "alignas(32) "])
        fields, initializers = [], []
        for index in range(chance.randrange(2, 5)):
            of = chance.choice(PLAIN) if chance.random() < 0.6 else self.values.any_type()
            width = f" : {chance.randrange(1, of.bits + 1)}" if of in PLAIN and chance.random() < 0.7 else ""
            fields.append(f"{of.name} f{index}{width};")
            initializers.append(of)
            self.add_variable(f"{name}[#].f{index}", of, 2)
        rows = ", ".join("{" + ", ".join(map(self.values.literal, initializers)) + "}" for _ in range(3))
        self.members += [f"struct {attribute}{name}_t {{ {' '.join(fields)} }} {name}[2];",
                         f"static constexpr {name}_t {name}_rows[3] = {{{rows}}};"]
        self.moves += [f"{name}[$0 % 2] = {name}_rows[$1 % 3];", f"std::swap({name}[0], {name}[$0 % 2]);",
                       f"{name}[1] = $0 % 2 ? {name}[0] : {name}_t{{}};"]

    def add_table(self, name: str) -> None:
        of, length = self.values.any_type(), self.chance.choice([3, 7, 16, 100])
        entries = ", ".join(self.values.literal(of) for _ in range(length))
        rows = ", ".join(f"{name} + {self.chance.randrange(length - 1)}" for _ in range(3))
        self.members += [f"static constexpr {of.name} {name}[{length}] = {{{entries}}};",
                         f"static constexpr const {of.name}* {name}_rows[3] = {{{rows}}};"]
        self.values.readable += [Place(f"{name}[$0 % {length}]", of), Place(f"{name}_rows[$0 % 3][$1 % 2]", of),
                                 Place('($0 % 2 ? "sluice" : "gate!")[$1 % 6]', PLAIN[0])]

    def add_union(self, name: str) -> None:
        """Only the member that was last written is read."""
        first, second = self.values.any_type(), self.values.any_type()
        rows = f"{{.a = {self.values.literal(first)}}}, {{.b = {self.values.literal(second)}}}"
        self.members += [f"union {name}_t {{ {first.name} a; {second.name} b; }} {name}; bool {name}_is_b;",
                         f"static constexpr {name}_t {name}_rows[2] = {{{rows}}};"]
        self.starts.append(Node(FIXED, f"{name} = {name}_rows[{name}_is_b = input[1] % 2];\n"))
        self.values.readable += [Place(f"({name}_is_b ? {first.name}(2) : {name}.a)", first),
                                 Place(f"({name}_is_b ? {name}.b : {second.name}(3))", second)]
        self.moves += [f"{{ const bool is_b = $0 % 2; {name} = {name}_rows[is_b]; {name}_is_b = is_b; }}",
                       f"{{ const auto b = {second.name}($0); {name}.b = b; {name}_is_b = true; }}"]

    def add_vector(self, name: str) -> None:
        of, length = self.chance.choice([each for each in PLAIN if not each.signed]), self.chance.choice([2, 4, 8])
        self.members.append(f"using {name}_t [[gnu::vector_size({of.bits // 8 * length})]] = {of.name}; {name}_t {name};")
        self.starts.append(Node(FIXED, f"{name} = {name}_t{{}};\n"))
        self.add_variable(f"{name}[#]", of, length)
        order = ", ".join(str(self.chance.randrange(length)) for _ in range(length))
        self.moves += [f"{name} = {name} * {of.name}($0) + __builtin_shufflevector({name}, {name}, {order});",
                       f"{name} = {name} < {of.name}($0) ? {name} >> 1 : ~{name};"]

    def block_operation(self) -> Node:
        chance = self.chance
        name, of, length = chance.choice(self.arrays)
        count = chance.randrange(1, length)
        start, other = (chance.randrange(length - count + 1) for _ in range(2))
        some = chance.choice([str(count), f"$0 % {count + 1}"])
        patterns = [
            f"std::memmove({name} + {start}, {name} + {other}, {some} * sizeof({of.name}));",
            f"std::memset({name} + {start}, int($1 % 256), {some} * sizeof({of.name}));",
            f"for (u32 k = {some}; k > 0; --k) {name}[k] = {name}[k - 1];",
            f"for (u32 k = 0, end = {some}; k < end; ++k) {name}[k] = {name}[k + 1];",
            f"std::reverse({name} + {start}, {name} + {start} + {some});",
            f"std::fill_n({name} + {start}, {some}, {of.name}($1));",
            f"std::swap(*($0 % 2 ? {name} + {start} : {name} + $1 % {length}), {name}[{other}]);",
        ]
        if not of.real:
            size = chance.randrange(1, min(length * of.bits // 8, 17))
            patterns.append(f"{{ u64 bytes[2] = {{$0, $1 * u64(0x100000001)}}; std::memcpy((char*){name} + 1, bytes, {size}); }}")
        return statement(chance.choice(patterns), self.values.of(U32, 1), self.values.of(U32, 1))

    def loop(self, depth: int) -> Node:
        counter = f"k{self.counters}"
        self.counters += 1
        limit = self.values.of(U32, 1)
        self.values.readable.append(Place(counter, U32))
        leave = statement(f"if ($0) {self.chance.choice(['break', 'continue'])};", self.values.condition(1))
        body = sequence([self.block(depth - 1), *[leave] * self.chance.randrange(2), self.any_statement(0)])
        self.values.readable.pop()
        end = self.chance.choice(["$0 % 7", "$0 % 7", "3", "40"])
        return statement(f"for (u32 {counter} = 0, end = {end}; {counter} < end; ++{counter}) {{\n$1}}", limit, body)

    def any_statement(self, depth: int) -> Node:
        values, draw = self.values, self.chance.random()
        if depth > 0 and draw < 0.13:
            return statement("if ($0) {\n$1} else {\n$2}", values.condition(2), self.block(depth - 1), self.block(depth - 1))
        if depth > 0 and draw < 0.26:
            return self.loop(depth)
        if depth > 0 and draw < 0.30:
            return statement("switch ($0 % 6) {\ncase 0:\n$1case 1: case 4:\n$2break;\ncase 2: break;\ndefault:\n$3}",
                             values.of(U32, 1), *(self.any_statement(0) for _ in range(3)))
        if draw > 0.87 and self.arrays:
            return self.block_operation()
        if draw > 0.74 and self.moves:
            return statement(self.chance.choice(self.moves), values.of(U32, 1), values.of(U32, 1))
        place = self.chance.choice(self.writable)
        return statement("$0 = $1;", values.at(place, FIXED, 0), values.of(place.type, self.chance.randrange(1, 4)))

    def block(self, depth: int) -> Node:
        return sequence([self.any_statement(depth) for _ in range(self.chance.randrange(1, 3))])

    def case(self) -> Node:
        """`CASE` in its text stands for its number."""
        chance = self.chance
        phases = chance.choice([1, 1, 1, 1, 2, 3])
        offered = chance.choice([U32, U64, self.values.any_type()])
        choices = EXCHANGES_OF_ANY_TYPE + EXCHANGES_THAT_ADD * (offered in (U32, U64))
        exchanges = "".join(f"Exchange::{chance.choice(choices)}, " for _ in range(phases))
        self.members.append(f"{offered.name} received;")
        self.add_variable("received", offered)
        steps = [Node(FIXED, f"void step(std::integral_constant<int, {phase}>) {{\n$0}}\n",
                      (sequence([self.any_statement(2) for _ in range(max(2 * self.size // phases, 1))]),)) for phase in range(phases)]
        members = "\n".join(self.members)
        return Node(FIXED, f"""struct caseCASE {{
static constexpr int number = CASE, phases = {phases};
static constexpr bool repeats = {str(phases > 1 and chance.random() < 0.4).lower()};
static constexpr Exchange exchanges[] = {{{exchanges}}};
{members}
void start(const u64* input) {{\n$0}}
$1{offered.name} offer() const {{ return $2; }}
u64 digest() const {{\nu64 digest = 0;\n$3return digest;\n}}
}};
""", (sequence(self.starts), sequence(steps), self.values.of(offered, 1), sequence(self.digests)))


def generate(seed: int, size: int) -> Node:
    """A kernel has `size` arrays, records, tables, unions or vectors, and twice as many statements at its top level."""
    return CaseWriter(seed, size).case()


def program(cases: dict[int, Node]) -> str:
    """A source that checks the cases, by their numbers."""
    checks = ", ".join(f"check<case{number}>" for number in cases)
    return "\n".join([
        '#include "harness.hpp"', "using namespace random_kernels;", *map(definition_of, PLAIN + UNUSUAL),
        *(str(case).replace("CASE", str(number)) for number, case in cases.items()),
        f"int main(int count, char** words) {{ return run(count, words, {{{checks}}}); }}\n"])
