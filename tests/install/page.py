"""The install page's commands, as a user would copy them."""
import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/install.md"


def blocks(heading):
    """The fenced blocks between a heading and the next, each as (language, text)."""
    found, current = [], None
    for match in re.finditer(r"^#+ ([^\n]*)|^```(\w*)\n(.*?)^```", PAGE.read_text(), re.M | re.S):
        if match[1]:
            current = match[1]
        elif current == heading:
            found.append((match[2], match[3]))
    return found


def commands(heading):
    """All of a section's blocks that are marked `sh`."""
    script = "".join(text for language, text in blocks(heading) if language == "sh")
    assert script, f'{PAGE} has no sh block under "{heading}"'
    return script


def line(heading, start):
    """The one command in a section that starts so."""
    found = [one for _, text in blocks(heading) for one in text.splitlines()
             if one.startswith(start)]
    assert len(found) == 1, f'{PAGE} has {len(found)} "{start}" commands under "{heading}"'
    return found[0]
