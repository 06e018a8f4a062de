"""The same configuration and the same packets, given to firewalld and to gwnat."""
import os
import re

import pytest

from lib.firewalld import Firewalld
from lib.scenario import FORWARDED_PORT, Scenario, probes
from lib.volley import Range


def seeds():
    first, _, last = os.environ.get("SEEDS", "1-6").partition("-")
    return range(int(first), int(last or first) + 1)


def comparable(probe, outcome):
    """gwnat masquerades a forwarded port that turns back to where it came from, on purpose."""
    if probe.what == FORWARDED_PORT:
        return re.sub(rf"(at eno{probe.leg}: )\S+( > \S+ port 80)$", r"\1any\2", outcome)
    return outcome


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
    differences = [f"{probe}\n    firewalld: {their}\n    gwnat:     {our}"
                   for probe, their, our in zip(volley, theirs, ours)
                   if comparable(probe, their) != comparable(probe, our)]
    if differences:
        sample = differences[::len(differences) // 10 + 1]
        pytest.fail("\n".join([f"{len(differences)} of {len(volley)} probes differ:", *sample]),
                    pytrace=False)
