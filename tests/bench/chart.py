"""Draws results as SVG: a grid of bar charts, with each timing's range as a whisker."""
from collections import namedtuple
from xml.etree import ElementTree

# `figures` maps each gateway to its median, min and max, which are shown divided by `unit`.
Panel = namedtuple("Panel", "title hint unit figures")

COLUMNS, MARGIN, PANEL_WIDTH, HEADING, ROW = 2, 16, 400, 42, 22
NAME_WIDTH, LONGEST_BAR = 110, 220
INK, FAINT, OURS, OTHERS = "#1f2328", "#656d76", "#0969da", "#afb8c1"


def _add(parent, tag, text=None, **attributes):
    element = ElementTree.SubElement(parent, tag, {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()})
    element.text = text
    return element


def _draw_panel(group, panel):
    _add(group, "text", panel.title, y=14, font_weight="bold")
    _add(group, "text", panel.hint, y=30, fill=FAINT, font_size=11)
    scale = LONGEST_BAR / max(figure["max"] for figure in panel.figures.values())
    for number, (name, figure) in enumerate(panel.figures.items()):
        top = HEADING + number * ROW
        low, middle, high = (figure[key] * scale for key in ("min", "median", "max"))
        _add(group, "text", name, x=NAME_WIDTH - 8, y=top + 12, text_anchor="end")
        _add(group, "rect", x=NAME_WIDTH, y=top, width=middle, height=16,
             fill=OURS if name.startswith("gwnat") else OTHERS)
        _add(group, "line", x1=NAME_WIDTH + low, x2=NAME_WIDTH + high, y1=top + 8, y2=top + 8,
             stroke=INK)
        _add(group, "text", f"{figure['median'] / panel.unit:,.0f}", x=NAME_WIDTH + high + 6,
             y=top + 12)


def draw(panels, caption):
    panel_height = HEADING + ROW * len(panels[0].figures) + MARGIN
    width = COLUMNS * PANEL_WIDTH + 2 * MARGIN
    height = -(-len(panels) // COLUMNS) * panel_height + 3 * MARGIN
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width),
                              height=str(height), viewBox=f"0 0 {width} {height}")
    _add(svg, "rect", width=width, height=height, fill="white")
    page = _add(svg, "g", font_family="sans-serif", font_size=13, fill=INK)
    for number, panel in enumerate(panels):
        row, column = divmod(number, COLUMNS)
        place = f"translate({MARGIN + column * PANEL_WIDTH} {MARGIN + row * panel_height})"
        _draw_panel(_add(page, "g", transform=place), panel)
    _add(page, "text", caption, x=MARGIN, y=height - MARGIN, fill=FAINT, font_size=11)
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="utf-8") + b"\n"
