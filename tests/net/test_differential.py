"""The same configuration and the same packets, given to gwnat, `gwctl explain` and firewalld."""
import os
import random
import re
from ipaddress import ip_address

import pytest

from lib.firewalld import Firewalld
from lib.prediction import explain, predicted
from lib.reference import firewalld_s_answer
from lib.scenario import BOUND_MAC, FORWARDED_PORT, Scenario, probes, seeds
from lib.volley import FROM_HOST, Range, own_address
from lib.whole_scenario import WholeScenario, hairpin_probes

PROBES = int(os.environ.get("PROBES", 10000))
EXPLAINED = 300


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
        source = ip_address(own_address(6 if ":" in source else 4, leg))
    return f"accept at eno{leg}: {source} > {destination} port {port}"


def ask_firewalld(seed, volley):
    with Range() as place:
        firewalld = Firewalld(place.gateway)
        for section in Scenario(seed).sections:
            firewalld.write(section.name, section.xml)
        firewalld.start()
        return place.fire(volley)


def require_agreement(volley, ours, theirs, other):
    differences = [f"{probe}\n    gwnat: {our}\n    {other}: {their}"
                   for probe, our, their in zip(volley, ours, theirs) if our != their]
    if differences:
        sample = differences[::len(differences) // 10 + 1]
        pytest.fail("\n".join([f"{len(differences)} of {len(volley)} probes differ:", *sample]),
                    pytrace=False)


def sample(seed, volley):
    return random.Random(seed).sample(volley, min(PROBES, len(volley)))


def may_vanish(scenario, probe, answer):
    """The rules can drop the gateway's own refusal, and GRE has no port to tell two flows apart."""
    if answer["verdict"] == "reject":
        return bool(re.search(r"--notrack|PREROUTING .* DROP", scenario.text())
                    or (probe.leg == FROM_HOST and "filter INPUT" in scenario.text()))
    return probe.protocol == "gre" and "new_destination" in answer


def ask_gwnat(scenario, volley):
    """Returns the packets' outcomes, and explain's answers for the first and the forwarded ones."""
    print(scenario.text())
    with Range() as place:
        place.gateway.config.write_text(scenario.text())
        place.gateway.start()
        outcomes = place.fire(volley)
        answers = {probe: explain(place.gateway, probe) for number, probe in enumerate(volley)
                   if (number < EXPLAINED or probe.what == FORWARDED_PORT)
                   and probe.what != "timestamp-request"}
        place.gateway.check_daemon()
    seen = dict(zip(volley, outcomes))
    told = ["drop" if seen[probe] == "drop" and may_vanish(scenario, probe, answer) else
            predicted(probe, answer) for probe, answer in answers.items()]
    require_agreement(answers, map(seen.get, answers), told, "explain")
    return outcomes, answers


def is_screened(answer):
    """firewalld accepts a forwarded port before its rich rules can deny it. gwnat does not."""
    return "new_destination" in answer and answer.get("rule", "").endswith((" reject", " drop"))


@pytest.mark.parametrize("seed", seeds("1-6"))
def test_gwnat_and_explain_decide_as_firewalld_does(seed):
    scenario = Scenario(seed)
    # firewalld 1.3 leaves out a policy's rule from a MAC address to a zone's source.
    volley = [probe for probe in sample(seed, list(probes()))
              if not (probe.mac == BOUND_MAC and scenario.binds(probe.destination))]
    ours, answers = ask_gwnat(scenario, volley)
    with firewalld_s_answer(ask_firewalld, seed, volley) as theirs:
        assert len(set(theirs)) > 1, "the probes tell nothing apart"
        theirs = [our if is_screened(answers.get(probe, {})) and their.startswith("accept") else
                  comparable(probe, with_uplinks_translation(scenario, probe, their))
                  for probe, our, their in zip(volley, ours, theirs)]
        require_agreement(volley, map(comparable, volley, ours), theirs, "firewalld")


@pytest.mark.parametrize("seed", seeds("1-8"))
def test_explain_agrees_with_packets_whatever_items_are_combined(seed):
    volley = [*hairpin_probes(), *sample(seed, list(probes()))][:EXPLAINED]
    outcomes, _ = ask_gwnat(WholeScenario(seed), volley)
    assert len(set(outcomes)) > 1, "the probes tell nothing apart"
