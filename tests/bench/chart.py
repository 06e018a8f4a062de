"""Draws results as SVG bar charts."""
from collections import namedtuple
from xml.etree import ElementTree

# `figures` maps each gateway to its median, min and max, which are shown divided by `unit`.
Panel = namedtuple("Panel", "title hint unit figures")

COLUMNS, MARGIN, PANEL_WIDTH, HEADING, ROW = 2, 16, 400, 42, 22
NAME_WIDTH, LONGEST_BAR = 110, 220
PAIR_NAME_WIDTH, PAIR_PANEL_WIDTH, PAIR_ROW, PAIR_BAR = 200, 324, 36, 13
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


def _page(width, height, caption):
    svg = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width),
                              height=str(height), viewBox=f"0 0 {width} {height}")
    _add(svg, "rect", width=width, height=height, fill="white")
    page = _add(svg, "g", font_family="sans-serif", font_size=13, fill=INK)
    _add(page, "text", caption, x=MARGIN, y=height - MARGIN, fill=FAINT, font_size=11)
    return svg, page


def _encode(svg):
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="utf-8") + b"\n"


def draw(panels, caption):
    """A grid of panels, with each timing's range as a whisker."""
    panel_height = HEADING + ROW * len(panels[0].figures) + MARGIN
    svg, page = _page(COLUMNS * PANEL_WIDTH + 2 * MARGIN,
                      -(-len(panels) // COLUMNS) * panel_height + 3 * MARGIN, caption)
    for number, panel in enumerate(panels):
        row, column = divmod(number, COLUMNS)
        place = f"translate({MARGIN + column * PANEL_WIDTH} {MARGIN + row * panel_height})"
        _draw_panel(_add(page, "g", transform=place), panel)
    return _encode(svg)


def _draw_pair(group, ours, theirs):
    scale = LONGEST_BAR / max(ours, theirs)
    for top, figure, colour in (0, ours, OURS), (PAIR_BAR + 1, theirs, OTHERS):
        _add(group, "rect", y=top, width=figure * scale, height=PAIR_BAR, fill=colour)
        _add(group, "text", f"{figure:,.0f}", x=figure * scale + 4, y=top + 11, font_size=11)
    _add(group, "text", f"{theirs / ours:.1f}×", x=PAIR_PANEL_WIDTH - MARGIN, y=PAIR_BAR + 5,
         text_anchor="end", font_weight="bold")


def draw_pairs(title, names, panels, caption):
    """`panels` maps each column's heading to its rows, and those their label to two costs."""
    labels = list(dict.fromkeys(label for rows in panels.values() for label in rows))
    first_row = MARGIN + HEADING + ROW
    svg, page = _page(PAIR_NAME_WIDTH + COLUMNS * PAIR_PANEL_WIDTH + 2 * MARGIN,
                      first_row + PAIR_ROW * len(labels) + 2 * MARGIN, caption)
    _add(page, "text", title, x=MARGIN, y=MARGIN + 14, font_weight="bold")
    _add(page, "text", "lower is better; each pair has its own scale", x=MARGIN, y=MARGIN + 30,
         fill=FAINT, font_size=11)
    for number, (name, colour) in enumerate(zip(names, (OURS, OTHERS))):
        left = MARGIN + PAIR_NAME_WIDTH + PAIR_PANEL_WIDTH + number * NAME_WIDTH
        _add(page, "rect", x=left, y=MARGIN + 3, width=PAIR_BAR, height=PAIR_BAR, fill=colour)
        _add(page, "text", name, x=left + PAIR_BAR + 6, y=MARGIN + 14)
    tops = {label: first_row + row * PAIR_ROW for row, label in enumerate(labels)}
    for label, top in tops.items():
        _add(page, "text", label, x=MARGIN + PAIR_NAME_WIDTH - 8, y=top + PAIR_BAR + 5,
             text_anchor="end")
    for column, (heading, rows) in enumerate(panels.items()):
        left = MARGIN + PAIR_NAME_WIDTH + column * PAIR_PANEL_WIDTH
        _add(page, "text", heading, x=left, y=first_row - 8, font_weight="bold")
        for label, costs in rows.items():
            _draw_pair(_add(page, "g", transform=f"translate({left} {tops[label]})"), *costs)
    return _encode(svg)
