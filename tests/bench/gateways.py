"""The gateways that benchmarks compare. Each sets up a fresh host to forward from eno2 to eno1."""

FLOWTABLE = """
add flowtable inet plain fast { hook ingress priority 0; devices = { eno1, eno2 }; counter; }
insert rule inet plain forward ct state established meta l4proto { tcp, udp } flow add @fast"""


def routing(host):
    host.set_sysctls({"net.ipv4.ip_forward": 1})


def nftables(host):
    host.masquerade_with_nftables()


def flowtable(host):
    nftables(host)
    host.nft(FLOWTABLE)


def gwnat(host):
    host.start()
    host.masquerade()
    status = host.json("status")
    assert status["fastpath"] == "on", status


def gwnat_general(host):
    """Without the direct transmit tier."""
    gwnat(host)
    host.gwctl("fastpath direct off")


GATEWAYS = {setup.__name__.replace("_", "-"): setup
            for setup in (routing, nftables, flowtable, gwnat_general, gwnat)}
