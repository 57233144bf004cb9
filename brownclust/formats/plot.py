"""Small SVG line plots, with no plotting library."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape

Points = Sequence[tuple[float, float]]
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
_LEFT, _RIGHT, _TOP, _BOTTOM = 76, 560, 44, 344


def _axis(
    values: list[float], log: bool, start: int, end: int
) -> tuple[Callable[[float], float], list[float]]:
    """A map from values to pixels, and round values at which to draw ticks."""
    scale = math.log10 if log else float
    low, high = scale(min(values)), scale(max(values))
    margin = (high - low) * 0.05 or 0.5
    low, high = low - margin, high + margin
    if log:
        steps = (1, 2, 5) if high - low < 3 else (1,)
        ticks = [
            step * 10.0**power for power in range(math.floor(low), math.ceil(high) + 1) for step in steps
        ]
    else:
        unit = 10.0 ** math.floor(math.log10((high - low) / 7))
        gap = next(step * unit for step in (1, 2, 5, 10) if (high - low) / (step * unit) <= 7)
        ticks = [index * gap for index in range(math.floor(low / gap), math.ceil(high / gap) + 1)]
    return (
        lambda value: round(start + (scale(value) - low) / (high - low) * (end - start), 1),
        [tick for tick in ticks if low <= scale(tick) <= high],
    )


def line_plot(
    series: Mapping[str, Points], title: str, x_label: str, y_label: str, log_x: bool = False
) -> str:
    """An SVG document with one marked line for each named series of (x, y) points."""
    points = [point for line in series.values() for point in line]
    across, x_ticks = _axis([x for x, _ in points], log_x, _LEFT, _RIGHT)
    down, y_ticks = _axis([y for _, y in points], False, _BOTTOM, _TOP)
    width = _RIGHT + 50 + 7 * max(map(len, series))
    middle = 'text-anchor="middle"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} 400" width="{width}" role="img" '
        f'font-family="sans-serif" font-size="13"><title>{escape(title)}</title>',
        f'<rect width="{width}" height="400" fill="#fff"/>',
        f'<text x="{_LEFT}" y="26" font-size="15" font-weight="bold">{escape(title)}</text>',
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="386" {middle}>{escape(x_label)}</text>',
        f'<text transform="rotate(-90)" x="{-(_TOP + _BOTTOM) / 2}" y="18" {middle}>{escape(y_label)}</text>',
    ]
    for tick in x_ticks:
        parts.append(f'<path d="M{across(tick)} {_TOP}V{_BOTTOM}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{across(tick)}" y="{_BOTTOM + 18}" {middle}>{tick:g}</text>')
    for tick in y_ticks:
        parts.append(f'<path d="M{_LEFT} {down(tick)}H{_RIGHT}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{down(tick) + 4}" text-anchor="end">{tick:g}</text>')
    for index, (name, line) in enumerate(series.items()):
        colour, legend = _COLOURS[index % len(_COLOURS)], _TOP + 8 + 22 * index
        places = [(across(x), down(y)) for x, y in line]
        route = " ".join(f"{x},{y}" for x, y in places)
        parts.append(f'<polyline points="{route}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [
            f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>' for x, y in [*places, (_RIGHT + 20, legend)]
        ]
        parts.append(f'<text x="{_RIGHT + 30}" y="{legend + 4}">{escape(name)}</text>')
    return "\n".join([*parts, "</svg>\n"])
