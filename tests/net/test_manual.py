"""The man pages keep up with the programs."""
import re
from pathlib import Path

PAGES = {path.name: re.sub(r"\\f[BIRP]", "", path.read_text().replace("\\-", "-"))
         for path in (Path(__file__).parents[2] / "docs/man").iterdir()}


def options(help_text):
    return set(re.findall(r"--([a-z][a-z0-9-]*)", help_text))


def test_every_command_and_option_is_in_a_man_page(network):
    gateway = network.gateway
    commands = set(re.findall(r"^  (\w+)  ", gateway.gwctl("--help").stdout, re.MULTILINE))
    assert "zone" in commands
    assert not commands - set(re.findall(r"\w+", " ".join(
        re.findall(r"^\.B.*", PAGES["gwctl.8"], re.MULTILINE))))

    keys = set(re.findall(r"^([a-z0-9-]+) = ", PAGES["gwnat.conf.5"], re.MULTILINE))
    documented = options(PAGES["gwctl.8"]) | keys | {"summary", "description"}
    for command in commands:
        assert not options(gateway.gwctl([command, "--help"]).stdout) - documented, command
    for daemon in "gwnatd", "gwnat-firewalld":
        assert not options(gateway.run([daemon, "--help"]).stdout) - options(PAGES[f"{daemon}.8"])


def test_the_example_file_applies(gateway):
    example = re.search(r"\.EX\n(.*?)\.EE", PAGES["gwnat.conf.5"], re.DOTALL)[1]
    gateway.config.write_text(example)
    gateway.gwctl("reload")
    gateway.gwctl("zone has internal --service cluster-head")
