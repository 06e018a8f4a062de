"""Many nodes' UDP flows, forged on one node's wire."""
import socket
import struct

from . import packet
from .network import SERVER
from .wire import ETH_P_IP, mac

LENGTH = 29  # of each packet


def node_address(number):
    return f"10.141.{1 + number // 250}.{1 + number % 250}"


def send_flows(network, flows):
    """One packet of each (node's number, source port, server's port). Nothing answers."""
    network.outside.nft("table ip mute { chain in { type filter hook input priority 0; "
                        "meta l4proto udp udp dport 9-99 drop; }; }")
    wire = network.node.open_socket(socket.AF_PACKET, socket.SOCK_RAW)
    header = mac(network.gateway, "eno2") + mac(network.node, "eth0") + struct.pack("!H", ETH_P_IP)
    # Made beforehand, lest an emulated machine reap the first flow before it has sent the last.
    datagrams = [packet.udp((node_address(number), source_port), (SERVER, port), b"x")
                 for number, source_port, port in flows]
    with network.node.namespace.entered():
        for datagram in datagrams:
            wire.sendto(header + datagram, ("eth0", 0))
