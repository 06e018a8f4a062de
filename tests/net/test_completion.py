"""Bash completion, against a running daemon."""
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "packaging/gwctl.bash"
PRESS_TAB = '. "$1"; COMP_LINE=$2 COMP_POINT=${#2}; _gwctl gwctl; printf "%s\\n" "${COMPREPLY[@]}"'


def offers(host, line):
    done = host.run(["bash", "-c", PRESS_TAB, "bash", SCRIPT, line])
    assert not done.stderr
    return set(done.stdout.split())


def test_it_knows_commands_and_the_daemons_names(gateway):
    gateway.gwctl("zone add laboratory")
    gateway.gwctl("service add slurm-rest --port 6820/tcp")
    gateway.gwctl("set add campus --entry 192.0.2.0/24")
    for line, expected in {
        "gwctl zo": {"zone"},
        "gwctl --json zone de": {"delete", "default"},
        "gwctl zone add lab": {"laboratory"},
        "gwctl zone default in": {"internal"},
        "gwctl zone of eno": {"eno1", "eno2"},
        "gwctl policy show cl": {"cluster-out"},
        "gwctl zone add work --masq": {"--masquerade"},
        "gwctl zone add work --masquerade --ser": {"--service"},
        "gwctl zone add work --service slu": {"slurm", "slurm-rest"},
        "gwctl zone add work --service=slurm-": {"slurm-rest"},
        "gwctl zone add work --interface e": {"eno1", "eno2"},
        "gwctl zone add work --source set:c": {"campus"},
        "gwctl zone add work --port ": set(),
        "gwctl policy add out --to H": {"HOST"},
        "gwctl settings --fastpath o": {"on", "off"},
        "gwctl direct ": {"add", "remove", "list"},
        "gwctl direct add --ru": {"--rule", "--runtime"},
        "gwctl import ": {"firewalld"},
        "gwctl import firewalld --pa": {"--partial"},
        "gwctl import firewalld /et": {"/etc"},
        "gwctl import firewalld --stock /us": {"/usr"},
        "gwctl route add 10.9.0.0/16 dev en": {"eno1", "eno2"},
        "gwctl route add 10.9.0.0/16 m": {"metric", "mtu"},
        "gwctl zone add work --target d": {"default", "drop"},
        "gwctl settings --log-denied u": {"unicast"},
        "gwctl nodes --sort b": {"bytes"},
        "gwctl fastpath ": {"on", "off", "direct"},
        "gwctl fastpath direct ": {"on", "off"},
        "gwctl apply --socket=/us": {"/usr"},
        "gwctl zone show work --r": {"--runtime"},
        "gwctl confirm --r": set(),
        "gwctl ha write --c": {"--check", "--conntrackd"},
        "gwctl zone add work --description --service ": offers(gateway, "gwctl zone add work "),
    }.items():
        assert offers(gateway, line) == expected, line


def test_it_is_quiet_without_a_daemon(network):
    assert offers(network.gateway, "gwctl zone add ") == set()
    assert offers(network.gateway, "gwctl pol") == {"policy"}
