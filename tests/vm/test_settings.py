"""Settings that need the kernel's log."""
from lib.network import INSIDE
from lib.traffic import probe


def test_denied_packets_and_rules_are_logged(gateway, node, kernel_log):
    # Only the first namespace has this setting.
    gateway.run("nsenter --net=/proc/1/ns/net tee /proc/sys/net/netfilter/nf_log_all_netns", "1")
    gateway.gwctl("settings --log-denied unicast")
    gateway.gwctl("zone add public --rule 'rule service name=ssh log prefix=seen: level=error'")
    kernel_log.expect_warning(r"^gwnat: zone public: reject: IN=eno2 .* DPT=80 ")
    kernel_log.expect_warning(r"^seen:IN=eno2 .* DPT=22 ")
    assert [probe(node, gateway, INSIDE, port) for port in (22, 80)] == ["accept", "reject"]
    gateway.gwctl("settings --log-denied off")
