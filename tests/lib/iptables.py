"""iptables and ipset, from the cache, and the rules that a head node's other programs make."""
import os

from .daemons import unpacked
from .host import words

DOCKER = """
*raw
-A PREROUTING -d 172.17.0.2/32 ! -i docker0 -j DROP
COMMIT
*nat
-N DOCKER
-A PREROUTING -m addrtype --dst-type LOCAL -j DOCKER
-A POSTROUTING -s 172.17.0.0/16 ! -o docker0 -j MASQUERADE
COMMIT
*filter
-N DOCKER
-N DOCKER-USER
-N DOCKER-ISOLATION-STAGE-1
-N DOCKER-ISOLATION-STAGE-2
-A FORWARD -j DOCKER-USER
-A FORWARD -j DOCKER-ISOLATION-STAGE-1
-A FORWARD -o docker0 -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
-A FORWARD -o docker0 -j DOCKER
-A FORWARD -i docker0 ! -o docker0 -j ACCEPT
-A DOCKER -d 172.17.0.2/32 ! -i docker0 -o docker0 -p tcp -m tcp --dport 80 -j ACCEPT
-A DOCKER-ISOLATION-STAGE-1 -i docker0 ! -o docker0 -j DOCKER-ISOLATION-STAGE-2
-A DOCKER-ISOLATION-STAGE-1 -j RETURN
-A DOCKER-ISOLATION-STAGE-2 -o docker0 -j DROP
-A DOCKER-USER -j RETURN
COMMIT
"""
PODMAN = """
*filter
-N NETAVARK_FORWARD
-A FORWARD -m comment --comment "netavark firewall rules" -j NETAVARK_FORWARD
-A NETAVARK_FORWARD -m conntrack --ctstate INVALID -j DROP
-A NETAVARK_FORWARD -d 10.88.0.0/16 -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
-A NETAVARK_FORWARD -s 10.88.0.0/16 -j ACCEPT
COMMIT
"""
LIBVIRT = """
*mangle
-N LIBVIRT_PRT
-A POSTROUTING -j LIBVIRT_PRT
-A LIBVIRT_PRT -o virbr0 -p udp -m udp --dport 68 -j CHECKSUM --checksum-fill
COMMIT
*filter
-N LIBVIRT_FWI
-N LIBVIRT_FWO
-A FORWARD -j LIBVIRT_FWI
-A FORWARD -j LIBVIRT_FWO
-A LIBVIRT_FWI -d 192.168.122.0/24 -o virbr0 -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
-A LIBVIRT_FWI -o virbr0 -j REJECT --reject-with icmp-port-unreachable
-A LIBVIRT_FWO -s 192.168.122.0/24 -i virbr0 -j ACCEPT
-A LIBVIRT_FWO -i virbr0 -j REJECT --reject-with icmp-port-unreachable
COMMIT
"""
FAIL2BAN = """
*filter
-N f2b-sshd
-A INPUT -p tcp -m multiport --dports 22 -j f2b-sshd
-A FORWARD -p tcp -m multiport --dports 22,443 -j f2b-sshd
-A f2b-sshd -s 192.0.2.9/32 -j REJECT --reject-with icmp-port-unreachable
-A f2b-sshd -j RETURN
COMMIT
"""
KUBE_PROXY = """
*nat
-N KUBE-SERVICES
-N KUBE-SEP
-A PREROUTING -m comment --comment "kubernetes service portals" -j KUBE-SERVICES
-A KUBE-SERVICES -d 10.96.0.1/32 -m statistic --mode random --probability 0.5 -j KUBE-SEP
COMMIT
*filter
-N KUBE-SERVICES
-N KUBE-FORWARD
-A FORWARD -m comment --comment "kubernetes forwarding rules" -j KUBE-FORWARD
-A FORWARD -m conntrack --ctstate NEW -j KUBE-SERVICES
-A KUBE-FORWARD -m conntrack --ctstate INVALID -j DROP
-A KUBE-FORWARD -m mark --mark 0x4000/0x4000 -j ACCEPT
-A KUBE-FORWARD -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
-A KUBE-SERVICES -d 10.96.0.9/32 -p tcp -m tcp --dport 80 -j REJECT
COMMIT
"""
NEIGHBOURS = {"docker": DOCKER, "podman": PODMAN, "libvirt": LIBVIRT, "fail2ban": FAIL2BAN,
              "kube-proxy": KUBE_PROXY}


def run(host, command, **options):
    """`command` begins with iptables-nft, iptables-legacy, ipset or one of their relatives."""
    root = unpacked("iptables")
    libraries = root / f"usr/lib/{os.uname().machine}-linux-gnu"
    program, *arguments = words(command)
    environment = dict(os.environ, LD_LIBRARY_PATH=str(libraries),
                       XTABLES_LIBDIR=str(libraries / "xtables"),
                       XTABLES_LOCKFILE=str(host.path("xtables.lock")))
    return host.run([str(root / "usr/sbin" / program), *arguments], env=environment, **options)


def commands(host):
    """A folder for PATH, in which the programs have their usual names."""
    root, folder = unpacked("iptables"), host.path("iptables-bin")
    libraries = root / f"usr/lib/{os.uname().machine}-linux-gnu"
    folder.mkdir()
    for name, program in {"iptables": "iptables-nft", "ip6tables": "ip6tables-nft",
                          "ipset": "ipset"}.items():
        (folder / name).write_text(f"#!/bin/sh\nLD_LIBRARY_PATH={libraries} XTABLES_LIBDIR="
                                   f'{libraries}/xtables exec {root}/usr/sbin/{program} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


def restore(host, rules):
    run(host, "iptables-nft-restore --noflush", input=rules.lstrip())
