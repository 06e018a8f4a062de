"""A seeded random configuration for the gateway of volley.py, in gwnat's form and firewalld's."""
import ipaddress
import itertools
import os
import random

from .firewalld import element
from .volley import (FROM_HOST, ICMP_TYPES, LEGS, ROUTER_MAC, Probe, address, own_address, subnet)

ZONES = ("alpha", "beta", "gamma", "public")
SERVICES = ("ssh", "dns", "http")
PORTS = ("22", "53", "80", "80-82", "81")
PROBED_PORTS = (22, 53, 80, 82, 99)
FORWARDED_PORT, SOURCE_PORT = 8000, 900
BOUND_SUBNETS, MAC_SUBNET, FREE_SUBNET = (1, 2), 3, 9
BOUND_MAC = "02:00:00:00:00:77"
TRANSPORTS, VERSIONS = ("tcp", "udp"), (4, 6)


def seeds(default):
    """Those of SEEDS, such as 1-200."""
    first, _, last = os.environ.get("SEEDS", default).partition("-")
    return range(int(first), int(last or first) + 1)


class Section:
    """A zone, policy or set."""

    def __init__(self, kind, name):
        self.name, self.lines = name, [f"[{kind} {name}]"]
        self.xml = element("ipset" if kind == "set" else kind)

    def add(self, key, value, tag, attributes=(), *children, text=None):
        if f"{key} = {value}" not in self.lines:
            self.lines.append(f"{key} = {value}")
            self.xml.append(element(tag, attributes, *children, text=text))

    def set(self, key, value, xml_value):
        self.lines.append(f"{key} = {value}")
        self.xml.set(key, str(xml_value))


def _rule_text(part):
    attributes = dict(part.attrib)
    negation = ["not"] if attributes.pop("invert", None) else []
    return " ".join([part.tag, *negation, *(f'{k}="{v}"' for k, v in attributes.items()),
                     *map(_rule_text, part)])


class Scenario:
    def __init__(self, seed):
        self._random = random.Random(seed)
        self._pick = self._random.choice
        self.sections = [self._set(version) for version in VERSIONS]
        zones = [self._zone(name) for name in ZONES]
        self._bind(zones)
        priorities = self._random.sample([-200, -20, -2, -1, 1, 2, 20, 200], self._pick(range(6)))
        self.sections += zones + [self._policy(f"p{n}", p) for n, p in enumerate(priorities)]
        self._finish()

    def _finish(self):
        """To firewalld 1.3, a policy knows the default zone only by the interfaces bound to it."""
        bound = [name for zone in ZONES for name in self._values(self._named(zone), "interface")]
        if any(line.endswith("= public") for each in self.sections for line in each.lines):
            for name in sorted({f"eno{leg}" for leg in LEGS} - set(bound)):
                self._named("public").add("interface", name, "interface", {"name": name})

    def text(self):
        """firewalld has no cluster-out."""
        sections = [section.lines for section in self.sections]
        sections += [["[policy cluster-out]", "deleted = yes"]]
        return "\n\n".join(map("\n".join, sections)) + "\n"

    def _values(self, section, key):
        return [line.split(" = ", 1)[1] for line in section.lines if line.startswith(f"{key} = ")]

    def _named(self, name):
        return next(section for section in self.sections if section.name == name)

    def _holds(self, prefix, host):
        if prefix.startswith("set:"):
            return any(self._holds(entry, host)
                       for entry in self._values(self._named(prefix[4:]), "entry"))
        return prefix != BOUND_MAC and ipaddress.ip_address(host) in ipaddress.ip_network(prefix)

    def binds(self, host):
        """Whether the address is a source of some zone."""
        return any(self._holds(prefix, host) for zone in ZONES
                   for prefix in self._values(self._named(zone), "source"))

    def _zone_of(self, leg):
        return next((zone for zone in map(self._named, ZONES)
                     if f"eno{leg}" in self._values(zone, "interface")), self._named("public"))

    def _end_matches(self, end, host):
        prefix = end.get("address") or f"set:{end.get('ipset')}"
        return self._holds(prefix, host) != bool(end.get("invert"))

    def is_uplink(self, leg):
        return self._zone_of(leg).xml.find(".//masquerade") is not None

    def masquerades(self, leg, source, destination):
        """Whether the zone of that leg's interface masquerades such a packet."""
        zone, family = self._zone_of(leg).xml, "ipv6" if ":" in source else "ipv4"
        ends = {"source": source, "destination": destination}
        return (family == "ipv4" and zone.find("masquerade") is not None) or any(
            rule.get("family") == family
            and all(self._end_matches(end, ends[end.tag]) for end in rule if end.tag in ends)
            for rule in zone.findall("rule[masquerade]"))

    def _chance(self, probability):
        return self._random.random() < probability

    def _times(self, *counts):
        return range(self._pick(counts))

    def _prefix(self, version):
        return subnet(version, self._pick(LEGS), self._pick(BOUND_SUBNETS))

    def _set(self, version):
        section = Section("set", f"set{version}")
        section.xml.set("type", "hash:net")
        section.add("family", f"ipv{version}", "option",
                    {"name": "family", "value": "inet" if version == 4 else "inet6"})
        for _ in self._times(1, 2):
            prefix = self._prefix(version)
            section.add("entry", prefix, "entry", text=prefix)
        return section

    def _bind(self, zones):
        for leg in LEGS:
            if self._chance(0.85):
                self._pick(zones).add("interface", f"eno{leg}", "interface", {"name": f"eno{leg}"})
        sources = [(prefix, {"address": prefix}) for prefix in (
            subnet(*where) for where in itertools.product(VERSIONS, LEGS, BOUND_SUBNETS))]
        sources += [(f"set:set{version}", {"ipset": f"set{version}"}) for version in VERSIONS]
        sources += [(BOUND_MAC, {"address": BOUND_MAC})]
        for text, attributes in self._random.sample(sources, self._pick(range(7))):
            self._pick(zones).add("source", text, "source", attributes)

    def _port(self):
        return {"port": self._pick(PORTS), "protocol": self._pick(TRANSPORTS)}

    def _forward_port(self, version):
        forward = {"port": FORWARDED_PORT, "protocol": self._pick(TRANSPORTS), "to-port": 80}
        if self._chance(0.7):
            forward["to-addr"] = address(version, self._pick(LEGS), self._pick((1, 9)), 7)
        return forward

    def _zone(self, name):
        zone = Section("zone", name)
        target = self._pick(["default", "default", "accept", "reject", "drop"])
        if target != "default":
            zone.set("target", target, "%%REJECT%%" if target == "reject" else target.upper())
        for flag, probability in ("forward", 0.5), ("masquerade", 0.3), (
                "icmp-block-inversion", 0.25):
            if self._chance(probability):
                zone.add(flag, "yes", flag)
        if self._chance(0.3):
            forward = self._forward_port(4)
            zone.add("forward-port", f"{FORWARDED_PORT}/{forward['protocol']}:"
                     f"{forward.get('to-addr', '')}:80", "forward-port", forward)
        elif self._chance(0.3):
            version = self._pick(VERSIONS)
            self._add_rule(zone, element("rule", {"family": f"ipv{version}"},
                                         *self._ends(version),
                                         element("forward-port", self._forward_port(version))))
        if self._chance(0.2):
            version = self._pick(VERSIONS)
            self._add_rule(zone, element("rule", {"family": f"ipv{version}"},
                                         *self._ends(version), element("masquerade")))
        self._add_filters(zone)
        return zone

    def _policy(self, name, priority):
        policy = Section("policy", name)
        policy.set("priority", priority, priority)
        target = self._pick(["default", "default", "accept", "reject", "drop"])
        policy.set("target", target, "CONTINUE" if target == "default" else target.upper())
        sides = None
        while not sides or sides == [["HOST"], ["HOST"]]:
            sides = [self._pick([["ANY"], ["HOST"], self._random.sample(ZONES, 1),
                                 self._random.sample(ZONES, 2)]) for _ in range(2)]
        for key, tag, zones in zip(("from", "to"), ("ingress-zone", "egress-zone"), sides):
            for zone in zones:
                policy.add(key, zone, tag, {"name": zone})
        self._add_filters(policy)
        return policy

    def _add_filters(self, section):
        for _ in self._times(0, 1, 2):
            name = self._pick(SERVICES)
            section.add("service", name, "service", {"name": name})
        for _ in self._times(0, 1):
            port = self._port()
            section.add("port", "{port}/{protocol}".format(**port), "port", port)
        if self._chance(0.2):
            section.add("source-port", f"{SOURCE_PORT}/udp", "source-port",
                        {"port": SOURCE_PORT, "protocol": "udp"})
        if self._chance(0.2):
            section.add("protocol", "gre", "protocol", {"value": "gre"})
        if self._chance(0.35):
            name = self._pick(list(ICMP_TYPES))
            section.add("icmp-block", name, "icmp-block", {"name": name})
        # Within one priority and one kind of action, firewalld promises no order.
        for priority in self._random.sample([-9, -1, 1, 9], self._pick((0, 1, 2))):
            self._add_rule(section, self._filter_rule(priority, self._pick(
                ["accept", "reject", "drop"])))
        for action in "accept", self._pick(["reject", "drop"]):
            if self._chance(0.4):
                self._add_rule(section, self._filter_rule(0, action))

    def _ends(self, version):
        ends = []
        for tag in "source", "destination":
            if self._chance(0.6 if tag == "source" else 0.25):
                where = self._pick([{"address": self._prefix(version)},
                                    {"address": subnet(version, self._pick(LEGS))},
                                    {"ipset": f"set{version}"}])
                ends.append(element(tag, {**where, "invert": "True"} if self._chance(0.3)
                                    else where))
        return ends

    def _filter_rule(self, priority, action):
        version = self._pick((4, 6, None))
        attributes = {"priority": priority} if priority else {}
        parts = []
        if version:
            attributes["family"] = f"ipv{version}"
            parts = self._ends(version)
        if not parts or self._chance(0.7):
            parts.append(self._pick([
                element("service", {"name": self._pick(SERVICES)}),
                element("port", self._port()),
                element("protocol", {"value": self._pick(["gre", "udp"])}),
                element("source-port", {"port": SOURCE_PORT, "protocol": "udp"}),
                element("icmp-type", {"name": "echo-request"})]))
        return element("rule", attributes, *parts, element(action))

    def _add_rule(self, section, rule):
        section.add("rule", _rule_text(rule), "rule", rule.attrib, *rule)


def probes():
    """
    Each is a connection of its own. None has a forged source, and none asks for a hairpin: gwnat
    treats both unlike firewalld, on purpose.
    """
    kinds = [(protocol, port, 0) for protocol in TRANSPORTS
             for port in (*PROBED_PORTS, FORWARDED_PORT)]
    kinds += [("udp", 99, SOURCE_PORT), ("gre", None, 0)]
    kinds += [("icmp", name, 0) for name in ICMP_TYPES]
    for version, (protocol, what, source_port) in itertools.product(VERSIONS, kinds):
        if version == 6 and what == "timestamp-request":
            continue
        hosts = itertools.cycle(range(10, 250))  # masquerading must not make two of them clash
        far = list(itertools.product(LEGS, (*BOUND_SUBNETS, FREE_SUBNET)))
        for leg, number in itertools.product(LEGS, (*BOUND_SUBNETS, MAC_SUBNET, FREE_SUBNET)):
            targets = [address(version, *where, next(hosts)) for where in far]
            if what != FORWARDED_PORT or number == FREE_SUBNET:
                targets.append(own_address(version, leg))
            for target in targets:
                yield Probe(leg, BOUND_MAC if number == MAC_SUBNET else ROUTER_MAC,
                            address(version, leg, number, 5), target, protocol, what, source_port)
        for leg, number in far:
            yield Probe(FROM_HOST, None, own_address(version, leg),
                        address(version, leg, number, 6), protocol, what, source_port)
