"""Has gdb print SYCL's values as a program thinks of them. Load it with `source sluice_printers.py`."""

import contextlib
import math
import re
import struct
from collections.abc import Iterator

import gdb
import gdb.xmethod

Children = Iterator[tuple[str, gdb.Value]]
BUFFER_ACCESS = "sycl::detail::buffer_access<"
LOCAL_ACCESS = "sycl::detail::local_access<"


def numbers_of(index: gdb.Value) -> list[int]:
    """Of an id or a range."""
    values = index["values_"]
    return [int(values[dimension]) for dimension in range(values.type.range()[1] + 1)]


def braced(numbers: list[int]) -> str:
    return "{" + ", ".join(map(str, numbers)) + "}"


def base_named(kind: gdb.Type, prefix: str) -> gdb.Type | None:
    kind = kind.strip_typedefs().unqualified()
    if (kind.tag or "").startswith(prefix):
        return kind
    bases = (field.type for field in kind.fields() if field.is_base_class)
    return next(filter(None, (base_named(base, prefix) for base in bases)), None)


class Elements:
    """Where an accessor's elements are."""

    def __init__(self, accessor: gdb.Value) -> None:
        if base := base_named(accessor.type, BUFFER_ACCESS):
            window = accessor.cast(base)["window_"]
            self.range, self.extent, self.offset = (numbers_of(window[name]) for name in ("accessed", "extent", "offset"))
            address = int(window["core"]["data"])
        else:
            base = base_named(accessor.type, LOCAL_ACCESS)
            local = accessor.cast(base)
            self.range = self.extent = numbers_of(local["range_"])
            self.offset = []
            # The variable is null outside a work-group, and gdb knows it only by its symbol.
            memory = int(gdb.parse_and_eval("*(char**)&'sycl::detail::host_local_memory'"))
            address = memory + int(local["slot_"]["offset"]) if memory else 0
        self.first = gdb.Value(address).cast(base.template_argument(0).pointer()) if address else None

    def at(self, index: tuple[int, ...] | list[int]) -> gdb.Value:
        position = 0
        for subscript, extent in zip(index, self.extent):
            position = position * extent + subscript
        return self.first[position]


class IndexPrinter:
    def __init__(self, name: str, value: gdb.Value) -> None:
        self._text = name + braced(numbers_of(value))

    def to_string(self) -> str:
        return self._text


class HalfPrinter:
    def __init__(self, _: str, value: gdb.Value) -> None:
        self._number = struct.unpack("<e", struct.pack("<H", int(value["bits_"])))[0]

    def to_string(self) -> str:
        return f"{self._number:.5g}"


class VectorPrinter:
    """A vec of three has room for four."""

    def __init__(self, name: str, value: gdb.Value) -> None:
        self._name, self._value = name, value

    def to_string(self) -> str:
        return self._name

    def display_hint(self) -> str:
        return "array"

    def children(self) -> Children:
        count = int(self._value.type.strip_typedefs().template_argument(1))
        return ((f"[{index}]", self._value["elements_"][index]) for index in range(count))


class AccessorPrinter:
    def __init__(self, name: str, value: gdb.Value) -> None:
        self._name, self._elements = name, Elements(value)

    def to_string(self) -> str:
        offset = self._elements.offset
        return f"{self._name} of range {braced(self._elements.range)}" + (f" at {braced(offset)}" if any(offset) else "")

    def display_hint(self) -> str | None:
        return "array" if len(self._elements.range) == 1 else None

    def children(self) -> Children:
        sizes = self._elements.range
        for position in range(math.prod(sizes) if self._elements.first is not None else 0):
            index = [position // math.prod(sizes[after:]) % size for after, size in enumerate(sizes, 1)]
            yield "".join(f"[{subscript}]" for subscript in index), self._elements.at(index)


PRINTERS = {"id": IndexPrinter, "range": IndexPrinter, "half": HalfPrinter, "vec": VectorPrinter,
            "marray": VectorPrinter, "accessor": AccessorPrinter, "host_accessor": AccessorPrinter,
            "local_accessor": AccessorPrinter}


def sycl_name_of(kind: gdb.Type) -> str:
    match = re.fullmatch(r"sycl::(?:detail::binary16::)?(\w+)(<.*>)?", kind.strip_typedefs().unqualified().tag or "")
    return match[1] if match else ""


def printer_for(value: gdb.Value) -> IndexPrinter | HalfPrinter | VectorPrinter | AccessorPrinter | None:
    if value.type.code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    name = sycl_name_of(value.type)
    if name not in PRINTERS or (PRINTERS[name] is AccessorPrinter and not is_accessor(value.type)):
        return None
    return PRINTERS[name](name, value)


def is_accessor(kind: gdb.Type) -> bool:
    return any(base_named(kind, prefix) for prefix in (BUFFER_ACCESS, LOCAL_ACCESS))


class Subscript(gdb.xmethod.XMethodWorker):
    """`accessor[3]`, `accessor[id]` and `accessor[1][2]`, which the program may have no function for."""

    def __init__(self, argument: gdb.Type) -> None:
        self._argument = argument

    def get_arg_types(self) -> gdb.Type:
        return self._argument

    def __call__(self, accessor: gdb.Value, index: gdb.Value) -> gdb.Value:
        elements = Elements(accessor.dereference())
        if elements.first is None:
            raise gdb.GdbError("the accessor has no memory here")
        if sycl_name_of(index.type) == "id":
            return elements.at(numbers_of(index))
        row = elements.first.type.target()
        for extent in reversed(elements.extent[1:]):
            row = row.array(extent - 1)
        return elements.first.cast(row.pointer())[int(index)]


class SubscriptMatcher(gdb.xmethod.XMethodMatcher):
    def __init__(self) -> None:
        super().__init__("sycl")

    def match(self, kind: gdb.Type, method: str) -> list[Subscript] | None:
        if method != "operator[]" or PRINTERS.get(sycl_name_of(kind)) is not AccessorPrinter or not is_accessor(kind):
            return None
        workers = [Subscript(gdb.lookup_type("long"))]
        with contextlib.suppress(gdb.error):
            workers.append(Subscript(gdb.lookup_type(f"sycl::id<{int(kind.template_argument(1))}>")))
        return workers


gdb.pretty_printers.append(printer_for)
gdb.xmethod.register_xmethod_matcher(None, SubscriptMatcher(), replace=True)
