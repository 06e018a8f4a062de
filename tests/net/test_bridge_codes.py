"""firewall-cmd's exit status comes from the code of a refusal, so each fault must get its own."""

RICH_RULES = {
    "priority=x accept": "INVALID_PRIORITY",
    "family=ipv4 destination accept": "INVALID_DESTINATION",
    "family=ipv4 source accept": "INVALID_RULE",
    "family=ipv4 source address=x accept": "INVALID_ADDR",
    "family=ipv4 forward-port port=1 protocol=tcp to-addr=x": "INVALID_ADDR",
    "family=ipv4 forward-port port=1 protocol=tcp": "INVALID_PORT",
    "source mac=x accept": "INVALID_MAC",
    "source ipset=% accept": "INVALID_IPSET",
    "icmp-type name=x accept": "INVALID_ICMPTYPE",
    "protocol value=x accept": "INVALID_PROTOCOL",
    "tcp-mss-clamp value=1": "INVALID_RULE",
    "port protocol=tcp accept": "INVALID_PORT",
    "port port=1 accept": "INVALID_PROTOCOL",
    "service accept": "INVALID_RULE",
    "service name=ssh accept limit value=x": "INVALID_LIMIT",
    f"service name=ssh log prefix={'x' * 200}": "INVALID_LOG_PREFIX",
    "service name=ssh log level=x": "INVALID_LOG_LEVEL",
    "service name=ssh mark set=x": "INVALID_MARK",
    "service name=ssh nflog group=x": "INVALID_NFLOG_GROUP",
    "service name=ssh nflog queue-size=x": "INVALID_NFLOG_QUEUE",
    "priority= accept": "INVALID_RULE",
}


def test_a_faulty_rich_rule_gets_the_code_of_its_part(bridge):
    said = {rule: bridge.cmd(["--add-rich-rule", f"rule {rule}"], status=None).stderr
            for rule in RICH_RULES}
    assert {rule: text.split(": ")[1] for rule, text in said.items()} == RICH_RULES
