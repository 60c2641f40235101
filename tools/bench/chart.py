"""Draws microseconds per command as an SVG dot chart on a logarithmic axis."""

import math
from xml.sax.saxutils import escape

COLOURS = ["#0b6bcb", "#d9480f", "#2b8a3e", "#862e9c", "#868e96"]
WIDTH, LEFT, RIGHT, TOP, ROW = 800, 180, 30, 76, 24


def text(x, y, content, attributes=""):
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(content)}</text>'


def dot(x, y, colour):
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5.5" fill="{colour}" fill-opacity="0.85"/>'


def draw(rows, machine):
    """rows maps each case to {runtime: microseconds}; the first runtime gets the first colour."""
    runtimes = list(dict.fromkeys(name for row in rows.values() for name in row))
    colour = {name: COLOURS[i % len(COLOURS)] for i, name in enumerate(runtimes)}
    decades = [math.log10(value) for row in rows.values() for value in row.values()]
    first, last = math.floor(min(decades)), math.floor(max(decades)) + 1
    bottom = TOP + ROW * len(rows)

    def x_of(value):
        return LEFT + (math.log10(value) - first) / (last - first) * (WIDTH - LEFT - RIGHT)

    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 52}" width="{WIDTH}" '
             'font-family="sans-serif" font-size="13" fill="#212529">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(16, 28, "Microseconds per command: further left is faster", 'font-size="16" font-weight="bold"'),
             text(16, bottom + 42, machine, 'font-size="11" fill="#666"')]
    for i, name in enumerate(runtimes):
        parts += [dot(LEFT + 110 * i + 6, 54, colour[name]), text(LEFT + 110 * i + 17, 58.5, name)]
    for decade in range(first, last + 1):
        x = x_of(10 ** decade)
        parts += [f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="#ced4da"/>',
                  text(x, bottom + 18, f"{10 ** decade:g}", 'text-anchor="middle"')]
    for i, (case, row) in enumerate(rows.items()):
        y = TOP + ROW * (i + 0.5)
        parts += [text(LEFT - 12, y + 4.5, case, 'text-anchor="end"'),
                  f'<path d="M{LEFT} {y}H{WIDTH - RIGHT}" stroke="#f1f3f5"/>']
        parts += [dot(x_of(value), y, colour[name]) for name, value in reversed(row.items())]
    return "\n".join([*parts, "</svg>\n"])
