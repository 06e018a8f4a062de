"""`make demo-failover`: a gateway is cut off under load, and returns. It runs inside the VM."""
import os
import sys
import time

from lib.fastpath import mostly_fast
from lib.group import Group, public_address
from lib.pulse import Pulse

CONNECTIONS, SECONDS_A_STAGE = 100, 3


def heading(text):
    print(f"\n== {text}\n")


def show(member, pulse):
    """Proves that the member carries it all, and fast."""
    def stage():
        time.sleep(SECONDS_A_STAGE)
        pulse.advance()
    change = mostly_fast(member, stage)
    print(f"{member.name} forwards, {change.fast_share('eno1', 'tx_bytes'):.0%} of the bytes out "
          f"and {change.fast_share('eno2', 'tx_bytes'):.0%} of those in on the fast path.\n")
    print(f"{member.name}# gwctl ha\n{member.ha('status', None).stdout}", end="")


def main():
    with Group() as group:
        first, second = group.members
        heading(f"Two gateways in namespaces of a VM on Linux {os.uname().release} share this file")
        print(group.text)
        print("Each runs gwnatd, gwctl ha write, conntrackd and keepalived.")
        group.start()

        heading(f"A node holds {CONNECTIONS} TCP transfers and a UDP stream")
        pulse = Pulse(group.nodes[0], group.outside, CONNECTIONS, interval=0.2)
        assert pulse.seen == {public_address(1)}
        second.wait_for_copies(1, CONNECTIONS + 1)
        show(first, pulse)
        gaps = {"before the cut": pulse.take_gap()}

        heading(f"All of {first.name}'s links are cut")
        group.cut(first, ["eno2", "eno1", "eno3"])
        group.wait_for_holder(1, second)
        show(second, pulse)
        gaps["at the failover"] = pulse.take_gap()

        heading("The links are mended, and it takes its addresses back")
        group.mend(first)
        group.wait_for_holder(1, first)
        show(first, pulse)
        gaps["at the failback"] = pulse.take_gap()

        heading("Result")
        survivors = pulse.finish()
        faults = [stream.fault for stream in pulse.udp if stream.fault]
        print(f"{sum(stream.received for stream in pulse.tcp):,} bytes of TCP were checked. "
              f"The UDP stream {f'broke: {faults[0]}' if faults else 'kept its port'}.")
        print("Silences: " + ", ".join(f"{gap:.2f} s {when}" for when, gap in gaps.items()))
        group.check_daemons()
    print(f"Longest gap: {max(gaps.values()):.2f} s")
    print(f"{survivors} of {CONNECTIONS} connections survived")
    return survivors < CONNECTIONS or bool(faults)


if __name__ == "__main__":
    sys.exit(main())
