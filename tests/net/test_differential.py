"""The same configuration and the same packets, given to firewalld and to gwnat."""
import os
import re

import pytest

from lib.firewalld import Firewalld
from lib.scenario import FORWARDED_PORT, Scenario, probes
from lib.volley import Range, own_address


def seeds():
    first, _, last = os.environ.get("SEEDS", "1-6").partition("-")
    return range(int(first), int(last or first) + 1)


def comparable(probe, outcome):
    """gwnat masquerades a forwarded port that turns back to where it came from, on purpose."""
    if probe.what == FORWARDED_PORT:
        return re.sub(rf"(at eno{probe.leg}: )\S+( > \S+ port 80)$", r"\1any\2", outcome)
    return outcome


def with_uplinks_translation(scenario, probe, outcome):
    """
    firewalld leaves translation to the zone that has the destination as a source. In gwnat, that of
    the outgoing interface has a say too, unless the packet came by an uplink and a port forward.
    """
    sent = re.fullmatch(r"accept at eno(\d): (\S+) > (\S+) port (\S+)", outcome)
    if not sent:
        return outcome
    leg, source, destination, port = sent.groups()
    forwarded = probe.what == FORWARDED_PORT and port != str(FORWARDED_PORT)
    if (scenario.binds(destination) and scenario.masquerades(leg, source, destination)
            and not (forwarded and scenario.is_uplink(probe.leg))):
        source = own_address(6 if ":" in source else 4, leg)
    return f"accept at eno{leg}: {source} > {destination} port {port}"


def ask_firewalld(scenario, volley):
    with Range() as place:
        firewalld = Firewalld(place.gateway)
        for section in scenario.sections:
            firewalld.write(section.name, section.xml)
        firewalld.start()
        return place.fire(volley)


def ask_gwnat(scenario, volley):
    with Range() as place:
        place.gateway.config.write_text(scenario.text())
        place.gateway.start()
        outcomes = place.fire(volley)
        place.gateway.check_daemon()
        return outcomes


@pytest.mark.parametrize("seed", seeds())
def test_gwnat_decides_as_firewalld_does(seed):
    scenario, volley = Scenario(seed), list(probes())
    print(scenario.text())
    theirs, ours = ask_firewalld(scenario, volley), ask_gwnat(scenario, volley)
    assert len({outcome.split()[0] for outcome in theirs}) > 1, "the probes tell nothing apart"
    theirs = [with_uplinks_translation(scenario, *pair) for pair in zip(volley, theirs)]
    differences = [f"{probe}\n    firewalld: {their}\n    gwnat:     {our}"
                   for probe, their, our in zip(volley, theirs, ours)
                   if comparable(probe, their) != comparable(probe, our)]
    if differences:
        sample = differences[::len(differences) // 10 + 1]
        pytest.fail("\n".join([f"{len(differences)} of {len(volley)} probes differ:", *sample]),
                    pytrace=False)
