"""C++ text as a tree, in which any part can be replaced by something simpler without making it undefined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

STATEMENT = "statement"
FIXED = "fixed"


@dataclass(frozen=True)
class Node:
    """`kind` is STATEMENT, FIXED for what must stay, or an expression's type. `$0`, `$1`... stand for the children."""

    kind: str
    pattern: str
    children: tuple[Node, ...] = ()

    def __str__(self) -> str:
        text = self.pattern
        for index, child in reversed(list(enumerate(self.children))):
            text = text.replace(f"${index}", str(child))
        return text

    def simpler(self) -> Iterator[Node]:
        """Each tree that differs by one cut, the largest cuts first."""
        if self.kind == STATEMENT and self.pattern:
            yield Node(STATEMENT, "")
        elif self.kind not in (STATEMENT, FIXED) and self.children:
            yield Node(self.kind, f"{self.kind}(1)")
            yield from (child for child in self.children if child.kind == self.kind)
        for index, child in enumerate(self.children):
            for smaller in child.simpler():
                yield replace(self, children=(*self.children[:index], smaller, *self.children[index + 1:]))


def sequence(nodes: list[Node]) -> Node:
    return Node(FIXED, "".join(f"${index}" for index in range(len(nodes))), tuple(nodes))
