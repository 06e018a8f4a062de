"""The manual's commands, as a user would copy them."""
import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/manual"


class Page:
    def __init__(self, name):
        self._path = MANUAL / f"{name}.md"

    def blocks(self, heading=None):
        """The fenced blocks of one section or of the whole page, each as (language, text)."""
        found, current = [], None
        for match in re.finditer(r"^#+ ([^\n]*)|^```(\w*)\n(.*?)^```", self._path.read_text(),
                                 re.M | re.S):
            if match[1]:
                current = match[1]
            elif heading in (None, current):
                found.append((match[2], match[3]))
        return found

    def commands(self, heading=None):
        """All the blocks that are marked `sh`, of one section or of the whole page."""
        script = "".join(text for language, text in self.blocks(heading) if language == "sh")
        assert script, f'{self._path} has no sh block under "{heading}"'
        return script

    def line(self, heading, start):
        """The one command in a section that starts so."""
        found = [one for _, text in self.blocks(heading) for one in text.splitlines()
                 if one.startswith(start)]
        assert len(found) == 1, f'{self._path} has {len(found)} "{start}" under "{heading}"'
        return found[0]
