"""Each mutant's name: a file of kmod/, a text, what replaces it, and the tests that must notice."""


def without(file, condition, tests):
    return file, condition, "false", tests


def guard(condition, tests):
    return without("repeat.c", condition, tests)


MUTATIONS = {
    "other_host": guard("skb->pkt_type != PACKET_HOST", "another_host"),
    "vlan_tag": ("repeat.c", "!skb_vlan_tag_present(skb) &&", "", "unknown_vlan"),
    "rx_handler": guard("rcu_access_pointer(skb->dev->rx_handler)", "macvlan_parent"),
    "tcp_flags": guard("!gwnat_tcp_is_plain_ack(l4_header(skb))", "genuine_reset"),
    "expiry": guard("gwnat_lease_expired(lease)", "expires"),
    "dying": guard("nf_ct_is_dying(conn->ct)", "deleted_entry"),
    "generation": guard("verdict->generation != gwnat_generation(in->gw)", "same_as_a_slow"),
    "route": guard("!gwnat_ipv4_route_current(verdict, in->gw->net)", "new_route"),
    "interface": guard("verdict->in != in", "own_interface"),
    "dscp": guard("verdict->dscp_in != dscp", "own_dscp"),
    "mark": guard("verdict->mark_in != skb->mark", "own_mark"),
    "priority": guard("verdict->priority_in != skb->priority", "own_mark"),
    "ip_checksum": guard("!gwnat_ipv4_header_checksum_ok(header)", "wrong_checksum"),
    "l4_checksum": guard("gw->net->ct.sysctl_checksum", "wrong_checksum"),
    "ttl": guard("gwnat_ipv4_ttl(header) <= 1", "ttl_1"),
    "ip_length": guard("len > skb->len", "wrong_ip_length"),
    "trim": guard("pskb_trim_rcsum(skb, len)", "padding"),
    "l4_short": guard("claimed < l4_hlen(tcp)", "wrong_transport_length"),
    "l4_long": guard("claimed > skb->len - GWNAT_IPV4_HLEN", "wrong_transport_length"),
    "mtu": ("repeat.c", "likely(skb->len <= verdict->mtu)", "true", "over_the_mtu"),
    "udp_zero": guard("unlikely(!*check)", "zero_stays"),
    "fragment": ("ipv4.h", " && !ip_is_fragment(header)", "", "fragments"),
    "tap": ("direct.h", "!dev_nit_active(dev)", "true", "capture_on_the_gateway"),
    "window": without("tcp.h", "margins < 0", "past_the_window or unsent_data"),
    "sack": without("tcp.h", "!gwnat_tcp_has_no_sack(th)", "selective"),
    "sync_back": without("lease.c", "gwnat_lease_held(&conn->leases[back])", "slow_acknowl"),
    "sync_at_end": ("lease.c", "flush(conn, dir);\n\tif (is_tcp(conn))",
                    "flush(conn, dir);\n\tif (false)", "in_step"),
    "end_both": without("lease.c", "!note", "odd_flags"),
    "mangled": without("learn.c", "!is_repeatable(p, conn, &note)", "other_changes"),
}
