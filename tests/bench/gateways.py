"""The gateways that benchmarks compare. Each sets up a fresh host to forward from eno2 to eno1."""
from lib.firewalld import Firewalld, element

FORWARD_IPV6 = {"net.ipv6.conf.all.forwarding": 1}
FLOWTABLE = """
add flowtable inet plain fast { hook ingress priority 0; devices = { eno1, eno2 }; counter; }
insert rule inet plain forward ct state established meta l4proto { tcp, udp } flow add @fast"""


def routing(host, six):
    host.set_sysctls({"net.ipv4.ip_forward": 1, **FORWARD_IPV6})


def firewalld(host, six):
    daemon = Firewalld(host)
    ipv6 = [element("rule", {"family": "ipv6"}, element("masquerade"))] if six else []
    daemon.write("external", element(
        "zone", {}, element("interface", {"name": "eno1"}), element("masquerade"), *ipv6))
    daemon.write("trusted", element(
        "zone", {"target": "ACCEPT"}, element("interface", {"name": "eno2"})))
    daemon.start(timeout=300)
    routing(host, six)


def nftables(host, six):
    host.masquerade_with_nftables()
    host.set_sysctls(FORWARD_IPV6)


def flowtable(host, six):
    host.nft("flush ruleset")
    nftables(host, six)
    host.nft(FLOWTABLE)


def extend_flowtable(host, devices):
    host.nft("add flowtable inet plain fast "
             f"{{ hook ingress priority 0; devices = {{ {', '.join(devices)} }}; counter; }}")


def check_offloaded(host, protocol, six=False):
    """A flowtable that did not engage would flatter gwnat."""
    listing = f"conntrack -L -f ipv{6 if six else 4} -p {protocol} 2>/dev/null | head -n 500"
    entries = host.run(["sh", "-c", listing], timeout=None).stdout
    assert "OFFLOAD" in entries, "the flowtable offloaded nothing"


def gwnat(host, six):
    host.start()
    if six:
        host.masquerade_both_families()
    else:
        host.masquerade()
    status = host.json("status")
    assert status["fastpath"] == "on", status


def gwnat_general(host, six):
    """Without the direct transmit tier."""
    gwnat(host, six)
    host.gwctl("fastpath direct off")


def gwnat_uncounted(host, six):
    """Without each node's bytes."""
    gwnat(host, six)
    host.gwctl("settings --node-accounting off")


def gwnat_unbatched(host, six):
    """plug.py turns batches off: the setting is the module's, and only real cards show it."""
    gwnat(host, six)


GATEWAYS = {setup.__name__.replace("_", "-"): setup
            for setup in (routing, firewalld, nftables, flowtable, gwnat_general, gwnat_uncounted,
                          gwnat_unbatched, gwnat)}
