"""A gateway between two dummy devices, fed 64-byte UDP frames by the kernel's packet generator."""
import re

from lib.network import INSIDE, PUBLIC, ROUTER

NODE = "10.141.0.1"
MACS = {"eno1": "02:00:00:00:00:01", "eno2": "02:00:00:00:00:02"}
ROUTER_MAC, NODE_MAC, STRANGER_MAC = "02:00:00:00:01:01", "02:00:00:00:02:01", "02:00:00:00:00:99"
FIRST_PORT, MAX_PORTS, SERVER_PORT = 20000, 32768, 443
TTL = 32  # pktgen's


class Rig:
    """`public` is the address that the node's packets must have outside."""

    def __init__(self, host, flows, qdisc, public):
        self.host, self.public = host, public
        # A flow is a source port and a server. With no common factor, every pair comes up.
        self._ports = min(flows, MAX_PORTS)
        self._servers = flows // self._ports | 1
        self.flows = self._ports * self._servers

        host.ip("link set lo up",
                *(f"link add {name} address {mac} arp on up type dummy"
                  for name, mac in MACS.items()),
                f"addr add {PUBLIC}/24 dev eno1",
                f"addr add {INSIDE}/16 dev eno2",
                f"neigh add {ROUTER} lladdr {ROUTER_MAC} dev eno1",
                f"neigh add {NODE} lladdr {NODE_MAC} dev eno2",
                f"route add default via {ROUTER}")
        for device in MACS:
            # With this offload pktgen leaves checksums unfinished, which no NIC does.
            host.run(f"ethtool -K {device} tx off")
            if qdisc != "noqueue":
                host.tc(f"qdisc add dev {device} root {qdisc}")

    def _inject(self, device, count, mac, near, near_address, far):
        """Returns nanoseconds per packet. `near` and `far` are "src" and "dst", in some order."""
        self.host.write("/proc/net/pktgen/kpktgend_0", "rem_device_all\n")
        self.host.write("/proc/net/pktgen/kpktgend_0", f"add_device {device}\n")
        for setting in (
                "xmit_mode netif_receive", "pkt_size 60", f"count {count}", f"dst_mac {mac}",
                "flag UDPCSUM", "flag NO_TIMESTAMP", "flag !SHARED",
                f"{near}_min {near_address}", f"{near}_max {near_address}",
                f"udp_{near}_min {FIRST_PORT}", f"udp_{near}_max {FIRST_PORT + self._ports}",
                f"{far}_min 203.0.113.1", f"{far}_max 203.0.113.{self._servers}",
                f"udp_{far}_min {SERVER_PORT}", f"udp_{far}_max {SERVER_PORT}"):
            self.host.write(f"/proc/net/pktgen/{device}", setting + "\n")
        self.host.write("/proc/net/pktgen/pgctrl", "start\n")
        report = self.host.read(f"/proc/net/pktgen/{device}")
        microseconds = re.search(r"^Result: OK: (\d+)", report, re.MULTILINE)
        assert microseconds, report
        return int(microseconds[1]) * 1000 / count

    def outward(self, count, mac=MACS["eno2"]):
        return self._inject("eno2", count, mac, "src", NODE, "dst")

    def inward(self, count):
        return self._inject("eno1", count, MACS["eno1"], "dst", self.public, "src")

    def discarded(self, count):
        """Frames for another host: what generating and receiving alone cost."""
        return self.outward(count, STRANGER_MAC)

    def sent(self):
        return sum(int(self.host.read(f"/sys/class/net/{device}/statistics/tx_packets"))
                   for device in MACS)

    def check_translation(self):
        """Call it last, because an egress hook can slow a gateway down."""
        self.host.nft(f"""
            table netdev check {{
                counter right {{}}
                chain outward {{
                    type filter hook egress device eno1 priority 0
                    ether daddr {ROUTER_MAC} ip saddr {self.public} ip ttl {TTL - 1} \\
                        udp dport {SERVER_PORT} counter name right
                }}
                chain inward {{
                    type filter hook egress device eno2 priority 0
                    ether daddr {NODE_MAC} ip daddr {NODE} ip ttl {TTL - 1} \\
                        udp sport {SERVER_PORT} counter name right
                }}
            }}""")
        count = 4 * self.flows
        self.outward(count)
        self.inward(count)
        listing = self.host.nft("list counter netdev check right")
        right = int(re.search(r"packets (\d+)", listing)[1])
        assert right == 2 * count, f"only {right} of {2 * count} packets left correctly translated"
