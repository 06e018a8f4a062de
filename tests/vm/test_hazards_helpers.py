"""Connections whose every packet conntrack must see: they work, on the slow path."""
import pytest

from lib.kernel import LINUX
from lib.network import PUBLIC, SERVER
from lib.traffic import Transfer, chat, connect

pytest_plugins = ["lib.oracle"]

SYNPROXY = """
table inet proxy {
    chain raw { type filter hook prerouting priority raw; tcp dport 80 tcp flags syn notrack; }
    chain forward {
        type filter hook forward priority -10
        tcp dport 80 ct state invalid,untracked synproxy mss 1460 wscale 7 timestamp sack-perm
    }
}"""


@pytest.fixture(autouse=True)
def other_traffic_is_fast(subject):
    subject.flow()


def use_helper(subject, name, protocol, port):
    subject.gateway.run(f"modprobe nf_nat_{name}")
    subject.configure(
        gwctl=f"policy add out --from internal --to external --service {name}",
        nft=f"""table inet plain {{
            ct helper h {{ type "{name}" protocol {protocol}; }}
            chain help {{ type filter hook prerouting priority 0
                {protocol} dport {port} ct helper set "h"; }}
        }}""")


def test_helpers_active_ftp(subject, node, outside):
    use_helper(subject, "ftp", "tcp", 21)
    client, server = connect(node, outside, port=21)
    listener = node.listen("tcp", node.address, 200 * 256 + 1)

    def log_in():
        for _ in range(4):
            for sender, receiver, line in ((server, client, b"220 ready\r\n"),
                                           (client, server, b"NOOP\r\n")):
                sender.send(line)
                assert receiver.recv(99) == line
    log_in()
    client.send(f"PORT {node.address.replace('.', ',')},200,1\r\n".encode())
    assert server.recv(99) == f"PORT {PUBLIC.replace('.', ',')},200,1\r\n".encode()
    subject.slow("helper", log_in)  # with sequence numbers that the longer address has shifted

    data = outside.socket("tcp", SERVER, 20)
    data.connect((PUBLIC, listener.getsockname()[1]))
    with listener.accept()[0] as accepted:
        assert Transfer(data, accepted, size=1 << 17).finish() == 1 << 17


def test_helpers_tftp(subject, node, outside):
    use_helper(subject, "tftp", "udp", 69)
    client, server = node.socket("udp"), outside.listen("udp", SERVER, 69)
    data = outside.socket("udp", SERVER)

    subject.slow("helper", lambda: [client.sendto(b"\0\1image\0octet\0", (SERVER, 69))
                                    for _ in range(4)])

    _, peer = server.recvfrom(99)
    assert peer[0] == PUBLIC
    for number in range(1, 9):
        block, acknowledgement = bytes([0, 3, 0, number]) + bytes(512), bytes([0, 4, 0, number])
        data.sendto(block, peer)
        assert client.recvfrom(999) == (block, data.getsockname())
        client.sendto(acknowledgement, data.getsockname())
        assert data.recvfrom(99) == (acknowledgement, peer)


@pytest.mark.skipif(LINUX < (5, 3), reason="this kernel's nftables has no synproxy")
def test_helpers_synproxy(subject, node, outside):
    subject.gateway.set_sysctls({"net.netfilter.nf_conntrack_tcp_loose": 0})
    subject.gateway.nft(SYNPROXY)
    client, server = connect(node, outside, port=80)
    assert server.getpeername()[0] == PUBLIC
    subject.slow("helper", lambda: chat(client, server, rounds=8, size=8000))
