"""Random changes of the configuration, the routes and the addresses, under running flows."""
import contextlib
import random
import time
from pathlib import Path

import pytest

from lib.scenario import FREE_SUBNET, VERSIONS, probes, seeds
from lib.volley import LEGS, ROUTER_MAC, Range, address, own_address, routing, subnet
from lib.whole_scenario import WholeScenario, hairpin_probes

CHANGES, FLOWS = 4, 150


def flows(rng):
    """
    Each can be sent again as a new flow, and comes in where the route back leads. The subnet whose
    routes move sends nothing. TCP gets no answer, so none is a connection that is let finish.
    """
    moving = {address(version, leg, FREE_SUBNET, 0)[:-1] for version in VERSIONS for leg in LEGS}
    usable = [each for each in (*probes(), *hairpin_probes())
              if each.protocol != "gre" and not each.source_port and each.mac in (ROUTER_MAC, None)
              and each.what != "timestamp-request" and not each.source.startswith(tuple(moving))]
    return rng.sample(usable, FLOWS)


def apply_another(gateway, rng):
    # The answer to an untracked packet would open a flow of its own, the other way round.
    text = WholeScenario(rng.random()).text().replace("CT --notrack", "RETURN")
    gateway.gwctl("apply -", input=text)
    return text


def move_routes(gateway, rng):
    lines = [f"route replace {subnet(version, leg, FREE_SUBNET)} via "
             f"{address(version, rng.choice(LEGS), 0, 2)}" for version in VERSIONS for leg in LEGS]
    gateway.ip(*lines)
    return "\n".join(lines)


def renumber(gateway, rng):
    """A masquerade takes the first address."""
    leg = rng.choice(LEGS)
    lines = [f"addr flush dev eno{leg} to {subnet(4, leg)}",
             *(f"addr add {own}/24 dev eno{leg}"
               for own in (address(4, leg, 0, rng.randrange(3, 70)), own_address(4, leg))),
             *routing(4, leg)]
    gateway.ip(*lines)
    return "\n".join(lines)


@contextlib.contextmanager
def a_second(gateway):
    """Lasts that long, besides the time that the daemon waits for a CPU of a busy machine."""
    def waited():
        return sum(int(task.read_text().split()[1]) / 1e9
                   for task in Path(f"/proc/{gateway.daemon.pid}/task").glob("*/schedstat"))
    end = time.monotonic() - waited() + 1
    yield
    while (left := end + waited() - time.monotonic()) > 0:
        time.sleep(left)


@pytest.mark.parametrize("seed", seeds("1-3"))
def test_within_a_second_each_flow_is_treated_as_a_new_one(seed):
    rng, changed = random.Random(seed), 0
    with Range() as place:
        gateway, volley = place.gateway, flows(rng)
        gateway.start()
        print(apply_another(gateway, rng))
        before = place.fire(volley, answer=True)
        for step in range(1, CHANGES + 1):
            change = apply_another if step % 2 else rng.choice([move_routes, move_routes, renumber])
            print(f"--- change {step}", change(gateway, rng), sep="\n")
            with a_second(gateway):
                place.fire(volley)
            running, new = place.fire(volley, answer=True), place.fire(volley, step * FLOWS)
            assert not [f"{each}\nwas: {old}\nrunning: {now}\nnew: {fresh}"
                        for each, old, now, fresh in zip(volley, before, running, new)
                        if now != fresh][:1], gateway.log()
            changed, before = changed + sum(map(str.__ne__, before, running)), running
        gateway.check_daemon()
    assert changed, "no change reached any flow"
