"""A seeded random configuration that also has the items which firewalld 1.3 lacks."""
from .scenario import (FORWARDED_PORT, FREE_SUBNET, PORTS, TRANSPORTS, VERSIONS, ZONES, Scenario,
                       Section)
from .volley import FROM_HOST, LEGS, ROUTER_MAC, Probe, address, own_address, subnet


class WholeScenario(Scenario):
    """Only its text is of use."""

    def text(self):
        return "format = 2\n" + "".join("\n".join(each.lines) + "\n\n" for each in self.sections)

    def _finish(self):
        for section in list(self.sections):
            if section.name in ZONES:
                self._extend_zone(section)
            elif section.xml.tag == "policy":
                self._extend_policy(section)
        self._new("policy", "cluster-out", f"from = {', '.join(self._random.sample(ZONES, 2))}",
                  "to = UPLINK", "priority = 32767", "target = accept")
        if self._chance(0.4):
            self._new("zone", self._pick(["block", "drop"]),
                      f"target = {self._pick(['reject', 'drop'])}",
                      f"source = {self._prefix(4).replace('/24', '/25')}",
                      f"source = {self._prefix(6).replace('/48', '/64')}")
        self._new("settings", "", f"default-zone = {self._pick(ZONES + ('public',) * 4)}",
                  f"log-denied = {self._pick(['off', 'unicast'])}")
        self._new("direct", "", "chain = ipv4 filter own",
                  *{f"rule = {self._direct_rule()}": 0 for _ in self._times(0, 0, 1, 3, 6)})

    def _new(self, kind, name, *lines):
        self.sections.append(Section(kind, name))
        self.sections[-1].lines += lines

    def _maybe(self, section, probability, line):
        if self._chance(probability):
            section.lines.append(line)

    def _extend_zone(self, zone):
        version = self._pick(VERSIONS)
        nodes = self._pick(["", f"{self._prefix(version)}="])
        self._maybe(zone, 0.25, f"snat = {nodes}{address(version, self._pick(LEGS), 0, 77)}")
        self._maybe(zone, 0.3, f"forward-to = {self._pick(sorted(set(ZONES) - {zone.name}))}")
        self._maybe(zone, 0.15, f"ingress-priority = {self._pick([-5, 5])}")
        self._maybe(zone, 0.15, f"egress-priority = {self._pick([-5, 5])}")
        self._maybe(zone, 0.1, "node-limit = 10000")
        self._maybe(zone, 0.1, "no-fastpath = yes")
        self._maybe(zone, 0.1, "service = tftp")
        self._maybe(zone, 0.1, f"forward-port = {own_address(4, self._pick(LEGS))}:{FORWARDED_PORT}"
                    f"/udp:{address(4, self._pick(LEGS), FREE_SUBNET, 7)}:82")
        self._maybe(zone, 0.1, "rule = rule tcp-mss-clamp value=1300")
        self._maybe(zone, 0.1, "rule = rule port port=80 protocol=udp mark set=4")
        self._maybe(zone, 0.2, f"rule = rule port port={FORWARDED_PORT} protocol=udp drop")

    def _extend_policy(self, policy):
        self._maybe(policy, 0.2, f"allow-list = {self._pick(['yes', 'no'])}")
        self._maybe(policy, 0.2, "rule = rule tcp-mss-clamp value=pmtu")
        self._maybe(policy, 0.1, "rule = rule service name=dns log limit value=1/h")
        if not any(line.endswith("= HOST") for line in policy.lines):
            self._maybe(policy, 0.15, "masquerade = yes")
        if {"to = ANY", "to = HOST"} & set(policy.lines):
            self._maybe(policy, 0.2, f"forward-port = {FORWARDED_PORT}/tcp:"
                        f"{address(4, self._pick(LEGS), 1, 7)}:22")

    def _direct_rule(self):
        version, device = self._pick((4, 4, 6)), f"eno{self._pick(LEGS)}"
        verdicts = ["ACCEPT", "DROP", "REJECT", "LOG", "RETURN"]
        chain, own, targets = self._pick([
            ("filter INPUT", f"-i {device}", verdicts + ["own"] * (version == 4)),
            ("filter FORWARD", f"-o {device}", verdicts + ["own"] * (version == 4)),
            ("filter FORWARD", "-m conntrack --ctstate DNAT", verdicts),
            ("filter FORWARD", "-m mark --mark 4", verdicts),
            ("filter OUTPUT", f"-o {device}", verdicts),
            ("filter own" if version == 4 else "filter INPUT", "", verdicts),
            ("mangle PREROUTING", f"-i {device}", ["MARK --set-mark 4", "DROP", "ACCEPT"]),
            ("mangle POSTROUTING", f"-o {device}", ["DROP", "ACCEPT"]),
            ("raw PREROUTING", f"! -i {device}", ["CT --notrack", "DROP", "ACCEPT"]),
            ("nat POSTROUTING", f"-o {device}",
             ["ACCEPT", "MASQUERADE --random", f"SNAT --to={address(version, 1, 0, 78)}"]),
            ("nat PREROUTING", "-m addrtype --dst-type LOCAL",
             ["ACCEPT", f"DNAT --to {address(version, self._pick(LEGS), 2, 7)}"])])
        matches = [own, f"-s {subnet(version, self._pick(LEGS))}",
                   f"{self._pick(['', '! '])}-d {self._prefix(version)}",
                   f"-p {self._pick(TRANSPORTS)} --dport={self._pick(PORTS).replace('-', ':')}"]
        port = matches[-1]
        matches = self._random.sample(matches, self._pick((1, 2)))
        # Or the rule would also stop the ICMP error that tells a reject from a drop.
        if chain in ("filter OUTPUT", "mangle POSTROUTING") and port not in matches:
            matches.append(port)
        if chain == "nat POSTROUTING" and own not in matches:
            matches.append("! -o lo")
        return " ".join([f"ipv{version} {chain} {self._pick(range(3))}", *matches,
                         "-j", self._pick(targets)])


def hairpin_probes():
    """To a forwarded port at each of the gateway's addresses, from every leg and from itself."""
    for protocol in TRANSPORTS:
        for to in LEGS:
            target = own_address(4, to)
            for leg in LEGS:
                for number in 1, FREE_SUBNET:
                    yield Probe(leg, ROUTER_MAC, address(4, leg, number, 250 + to), target,
                                protocol, FORWARDED_PORT, 0)
            yield Probe(FROM_HOST, None, target, target, protocol, FORWARDED_PORT, 0)
