"""What leaves the gateway is the same with the fast path off and on.

docs/contributing/equivalence.md has the method.
"""
import os
import pickle
from pathlib import Path

import pytest

from lib.kernel import take_owners_away
from lib.sequence import generate, seeds
from lib.twins import compare

SAVED = os.environ.get("SEQUENCES")  # a folder that `make test-differential` has filled
SEEDS = seeds(os.environ.get("SEEDS", "1-2"))
PACKETS = 12000

# Each sequence must meet these. Whether a lease expires depends on the machine's speed.
MUST_MEET = """sent_direct sent_general no_lease rules_changed route_changed conntrack_gone
    conntrack_changed input_changed tcp_flags tcp_window fragment ip_options ttl mtu malformed
    checksum""".split()


@pytest.mark.parametrize("seed", [pytest.param(SEEDS[0], marks=pytest.mark.by_kernel), *SEEDS[1:]])
def test_the_same_frames_leave_with_the_fast_path_off_and_on(seed):
    steps = pickle.loads(Path(SAVED, str(seed)).read_bytes()) if SAVED else generate(seed, PACKETS)
    take_owners_away(but_one_in=4)
    stats = compare(seed, steps)
    print(f"seed {seed}: {stats}")
    assert stats["fast"] > 0.4 * stats["packets"]
    assert stats["frames"] > 0.6 * stats["packets"]
    assert not [name for name in MUST_MEET if not stats[name]]
