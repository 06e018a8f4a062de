"""
Each mutant's name: a file of kmod/, an expression in it, what replaces that, and the tests that
must notice, as the end of a file's name and a pattern.
"""


def _in(file, mutations):
    return {name: (file, *mutation) for name, mutation in mutations.items()}


NOTHING = "(void)0"

LOOKUP = _in("repeat.c", {
    "other_host": ("skb->pkt_type != PACKET_HOST", 0, "guards: another_host"),
    "ethertype4": ("(skb->protocol == htons(ETH_P_IP))", "skb->protocol != htons(ETH_P_IPV6)",
                   "guards: ethertype and udp4"),
    "ethertype6": ("skb->protocol == htons(ETH_P_IPV6) ? look_up(port, skb, true) : NF_ACCEPT",
                   "look_up(port, skb, true)", "guards: ethertype and udp6"),
    "vlan_tag": ("skb_vlan_tag_present(skb)", 0, "guards: unknown_vlan"),
    "vlan_turn": ("skb_vlan_tag_get_id(skb)", 0, "stacked_watchers: capture_on_one_layer"),
    "headlen": ("skb_headlen(skb) >= shortest(ipv6)", 1, "guards_buffers: in_a_page"),
    "digest": ("!gwnat_ip(kind.ipv6, matches, ip_header(skb), key)", 0, "guards_ipv6: same_digest"),
}) | _in("ipv4.h", {
    "options": ("*(const u8 *)header == 0x45", "header->version == 4", "guards: looks_like_ports"),
    "version4": ("*(const u8 *)header == 0x45", "header->ihl == 5", "guards: ethertype and udp4"),
    "fragment": ("!ip_is_fragment(header)", 1, "guards: fragments"),
}) | _in("ipv6.h", {
    "version6": ("htonl(0xffcfffff)", "htonl(0x0fcfffff)", "guards: ethertype and udp6"),
    "next_header": ("gwnat_is_tcp_or_udp(header->nexthdr)", 1, "guards_ipv6: extension"),
})

BUFFER = _in("repeat.c", {
    "shared": ("skb_shared(skb) || skb_has_extensions(skb)", "skb_has_extensions(skb)",
               "guards_buffers: shared"),
    "pfmemalloc": ("skb_pfmemalloc(skb)", 0, "guards_buffers: reserve"),
    "conntrack_state": ("(skb->_nfct | skb->_skb_refdst)", "skb->_skb_refdst",
                        "guards_transmit: conntrack_state"),
    "route_state": ("skb->_skb_refdst", 0, "guards_buffers: metadata"),
    "extension": ("skb_has_extensions(skb)", 0, "guards_buffers: extension"),
    "switched": ("compat_skb_forwarded_by_switch(skb)", 0, "guards_buffers: switched"),
    "rx_handler": ("rcu_access_pointer(skb->dev->rx_handler)", 0, "guards: macvlan_parent"),
    "simple_cloned": ("skb->cloned", 0, "guards: capture_on_the_gateway"),
    "simple_owned": ("(unsigned long)skb->destructor", 0, "guards_buffers: earlier_layers"),
    "simple_headers": ("gwnat_ip_hlen(kind.ipv6) + gwnat_tcp_hlen(th) <= skb_headlen(skb)", 1,
                       "guards_buffers: in_a_page"),
    "simple_short": ("gwnat_tcp_hlen(th) >= sizeof(*th)", 1, "guards_buffers: in_a_page"),
    "simple_paged": ("!skb_is_nonlinear(skb)", 1, "guards_buffers: past_the_head"),
    "simple_gso": ("unlikely(skb_is_gso(skb))", 0, "guards_buffers: listed"),
    "lro": ("!type", 0, "guards_buffers: lro"),
    "fraglist": ("(type & SKB_GSO_FRAGLIST)", 0, "guards_buffers: listed"),
    "cloned": ("!skb_cloned(skb)", 1, "guards: capture_on_the_gateway"),
    "headroom": ("skb_headroom(skb) >= verdict->headroom", 1, "guards_buffers: clean_buffer"),
    "pull_tcp": ("!reach(skb, headers_len(kind), kind)", 0, "guards_buffers: in_a_page"),
    "pull_options": ("!reach(skb, start + claimed, kind)", 0, "guards_buffers: in_a_page"),
    "orphan": ("skb_orphan(skb)", NOTHING, "guards_buffers: earlier_layers"),
    "redirected": ("skb_reset_redirect(skb)", NOTHING, "guards_buffers: earlier_layers"),
    "transport": ("skb->transport_header = skb->network_header + gwnat_ip_hlen(kind.ipv6)", 0,
                  "guards_buffers: earlier_layers"),
    "pull_shared": ("!skb_shared(skb)", 1, "guards_buffers: another_holds"),
    "timestamp": ("skb_clear_tstamp(skb)", NOTHING, "guards_buffers: earlier_layers"),
}) | _in("transmit.c", {
    "attach_route": ("skb_dst_set_noref(skb, verdict->dst)", NOTHING, "devices: smaller_mtu"),
    "attach_to_frame": ("skb_dst_set_noref(skb, dst)", NOTHING, "guards_buffers: wants_the"),
    "control_block": ("gwnat_clear_cb(skb)", NOTHING, "guards_buffers: earlier_layers"),
})

VERDICT = _in("repeat.c", {
    "no_lease": ("!path", 0, "guards_tcp: odd_flags"),
    "expiry": ("gwnat_lease_expired(lease)", 0, "leases: busy_lease_expires"),
    "ct_status": ("verdict->ct_status != gwnat_conn_status(conn)", 0,
                  "guards: deleted_entry"),
    "ct_mark": ("verdict->ct_mark != READ_ONCE(conn->ct->mark)", 0, "guards: conntrack_mark"),
    "generation": ("verdict->generation != gwnat_generation(gw)", 0, "guards: same_as_a_slow"),
    "route_generation": ("verdict->route_generation != gwnat_ip(ipv6, route_generation, gw->net)",
                         0, "guards: new_route"),
    # Not IPv6's first condition alone: on this kernel a dead route fails the MTU's too.
    "dead_route": ("!gwnat_ip(ipv6, route_alive, verdict)", 0, "guards_ipv6: aged"),
    "dead_neighbour": ("READ_ONCE(verdict->neigh->dead)", 0, "guards_buffers: dead_neighbour"),
    "interface": ("verdict->iif != skb->skb_iif", 0, "guards: own_interface"),
    "mark": ("verdict->mark_in != skb->mark", 0, "guards: own_mark"),
    "priority": ("verdict->priority_in != skb->priority", 0, "guards: own_mark"),
    "set_mark": ("skb->mark = verdict->mark", 0, "guards: are_repeated"),
    "set_priority": ("skb->priority = verdict->priority", 0, "guards: are_repeated"),
}) | _in("ipv4.h", {
    "dscp": ("htonl(0x00fc0000)", 0, "guards: own_dscp"),
    "path_mtu": ("READ_ONCE(verdict->dst->obsolete)", "DST_OBSOLETE_FORCE_CHK", "guards: path_mtu"),
}) | _in("ipv6.h", {
    "flow_label": ("htonl(0xffcfffff)", "htonl(0xffc00000)", "guards_ipv6: own_flow_label"),
    "route_added": ("atomic_read(&net->ipv6.fib6_sernum)", 0, "guards_ipv6: policy and table"),
    "route_deleted": ("READ_ONCE(net->ipv6.rt6_stats->fib_discarded_routes)", 0,
                      "guards_ipv6: deleted"),
    "link_mtu": ("READ_ONCE(route->rt6i_idev->cnf.mtu6) >= verdict->mtu", 1, "guards_ipv6: sysctl"),
    "route_expired": ("fib6_check_expired(from)", 0, "guards_ipv6: expired"),
}) | _in("learn.c", {
    "helper": ("(status & (IPS_HELPER | IPS_SEQ_ADJUST)) || nfct_help(ct)", 0, "leases: helper"),
    "ct_zone": ("nf_ct_zone(ct)->id != NF_CT_DEFAULT_ZONE_ID", 0, "leases: conntrack_zone"),
    "opt_out": ("READ_ONCE(gw->settings.opt_out_mark)", 0, "leases: opts_out"),
    "ipsec": ("secpath_exists(p->skb) || dst_xfrm(dst) || gwnat_ip(p->ipv6, transformed, p->skb)",
              0, "guards_transmit: ipsec"),
    "encapsulation_route": ("dst->lwtstate", 0, "leases: encapsulating"),
    "vrf": ("in_vrf(p->in) || in_vrf(p->out)", 0, "guards_transmit: vrf"),
    "redirect": ("gwnat_ip(p->ipv6, redirects, p->skb)", 0, "leases: redirects"),
    "balanced": ("is_translated_by_others(ct, status)", 0, "leases: another_program"),
    "mangled": ("!is_repeatable(p, &conn->keys[p->dir], &note)", 0, "guards: other_changes"),
})

HEADERS = _in("repeat.c", {
    "ip_checksum": ("!gwnat_ip(kind.ipv6, header_checksum_ok, header)", 0, "guards: header_check"),
    "l4_checksum": ("in->gw->net->ct.sysctl_checksum", 0, "guards: transport_checksum"),
    "ttl": ("gwnat_ip(kind.ipv6, ttl, header) <= 1", 0, "guards: ttl_1"),
    "ip_long": ("len > skb->len", 0, "guards: wrong_ip_length"),
    "ip_short": ("len < headers_len(kind)", 0, "guards: wrong_ip_length"),
    "trim": ("pskb_trim_rcsum(skb, len)", 0, "guards: padding"),
    "l4_short": ("claimed < l4_hlen(kind)", 0, "guards: wrong_transport_length"),
    "l4_long": ("claimed > skb->len - start", 0, "guards: wrong_transport_length"),
    "mtu": ("skb->len <= verdict->mtu", 1, "guards: over_the_mtu"),
    "gso_mtu": ("!skb_gso_validate_network_len(skb, verdict->mtu)", 0,
                "guards_transmit: over_the_mtu"),
    "udp_zero": ("!*check", 0, "guards: zero_stays"),
    "partial": ("is_partial(skb, kind)", 0, "guards_transmit: unfinished"),
})

TCP = _in("repeat.c", {
    "tcp_flags": ("!gwnat_tcp_is_plain_ack(l4_header(skb, kind.ipv6))", 0,
                  "guards_tcp: genuine_reset"),
}) | _in("lease.h", {
    "old_data": ("before(seq, window->end)", 0, "guards_tcp: ancient and seq"),
    "far_data": ("after(end, window->end_limit)", 0, "guards_tcp: past_the_window"),
    "old_ack": ("before(ack, window->ack)", 0, "guards_tcp: ancient and ack"),
    "far_ack": ("after(ack, window->ack_limit)", 0, "guards_tcp: an_acknowledgement_of_unsent"),
    "sync_due": ("gwnat_tcp_sync_is_due(window, end)", 0, "guards_tcp: gigabytes"),
    "sack": ("!gwnat_tcp_has_no_sack(th)", 0, "guards_tcp: selective"),
}) | _in("tcp.h", {
    "peer_edge": ("after(end, peer_edge)", 0, "guards_tcp: past_the_window"),
    "peer_end": ("peer_end - ack > GWNAT_CT_ACK_LAG_MIN", 0, "guards_tcp: overshoot"),
    "liberal": ("IP_CT_TCP_FLAG_BE_LIBERAL", 0, "guards_tcp: mid_stream"),
}) | _in("tcp_track.c", {
    "too_old_data": ("before(end, own->end - peer_window)", 0, "guards_tcp: ancient and seq"),
    "too_far_data": ("after(end, own->end_limit)", 0, "guards_tcp: past_the_window"),
    "too_old_ack": ("before(sack, gwnat_tcp_oldest_ack(own->ack_limit, own->max_window))", 0,
                    "guards_tcp: ancient and ack"),
    "too_far_ack": ("after(sack, own->ack_limit)", 0, "guards_tcp: an_acknowledgement_of_unsent"),
    "resent": ("payload && !after(end, own->end)", 0, "guards_tcp: resends"),
}) | _in("tcp.c", {
    "ignored": ("is_tracked(sender, receiver)", 1, "guards_tcp: overshoot"),
    "yield": ("READ_ONCE(window->ack) - 1", "window->ack_limit", "guards_tcp: overshoot"),
}) | _in("lease.c", {
    "sync_back": ("gwnat_lease_held(&conn->leases[back])", 0, "guards_tcp: slow_acknowledgement"),
    "end_both": ("!note", 0, "guards_tcp: odd_flags"),
    "judged": ("!judged", 1, "guards_tcp: br_netfilter"),
}) | _in("learn.c", {
})

DIRECT = _in("transmit.h", {
    "direct_off": ("READ_ONCE(gw->settings.direct)", 1, "masquerade: each_transmit_tier"),
    "encapsulation": ("skb->encapsulation", 0, "guards_buffers: tunnelled"),
    "stale": ("READ_ONCE(neigh->nud_state)", "NUD_REACHABLE", "guards_transmit: stale"),
    "no_header": ("smp_load_acquire(&cache->hh_len) != ETH_HLEN", 0, "guards_buffers: no_cached"),
}) | _in("offload.h", {
    "nonlinear": ("!skb_needs_linearize(skb, features)", 1, "guards_buffers: clean_buffer"),
    "no_offload": ("(features & NETIF_F_HW_CSUM)", 1, "guards_transmit: unfinished"),
}) | _in("direct.h", {
    "device_up": ("dev->flags & IFF_UP", 1, "guards_buffers: going_down"),
    "wants_route": ("dev->priv_flags & IFF_XMIT_DST_RELEASE", 1, "guards_buffers: wants_the"),
    "egress_hook": ("compat_dev_has_egress_hook(dev)", 0, "guards_transmit: filter and tc"),
    "lockless_backlog": ("nolock_qdisc_is_empty(qdisc)", 1, "guards_buffers: full_ring and pfifo"),
    "tap": ("dev_nit_active(dev)", 0, "guards: capture_on_the_gateway"),
    "lock_owner": ("READ_ONCE(queue->xmit_lock_owner) == cpu", 0, "guards_buffers: loop_locked"),
    "recursion": ("__this_cpu_read(compat_xmit_depth) > COMPAT_XMIT_DEPTH_LIMIT", 0,
                  "guards_buffers: loop"),
    "stopped": ("netif_xmit_frozen_or_stopped(queue)", 0, "guards_buffers: full_ring"),
    "deactivated": ("test_bit(__QDISC_STATE_DEACTIVATED, &qdisc->state)", 0,
                    "guards_buffers: being_replaced"),
    "backlog": ("compat_qdisc_has_backlog(qdisc)", 0, "guards_buffers: full_ring and codel"),
    "may_bypass": ("!(qdisc->flags & TCQ_F_CAN_BYPASS)", 0, "guards_transmit: bypassed and tbf"),
    "size_table": ("rcu_access_pointer(qdisc->stab)", 0, "guards_transmit: bypassed and stab"),
}) | _in("compat/direct.h", {
    "nft_egress": ("rcu_access_pointer(dev->nf_hooks_egress)", 0, "guards_transmit: nftables"),
})

BATCH = _in("transmit.c", {
    "flush": ("gwnat_batch_flush(gw)", NOTHING, "batches: general_tier_overtakes"),
}) | _in("output.h", {
    "flush_for_stack": ("gwnat_batch_flush(gw)", NOTHING, "batches: stack_sends_overtakes"),
}) | _in("enqueue.h", {
    "driver_s_block": ("(void *)skb->cb + sizeof(skb->cb) - sizeof(struct gwnat_frame_cb)",
                       "(void *)skb->cb", "batches: refuses_of_a_batch"),
}) | _in("batch.h", {
    "other_queue": ("lane->queue != queue", "!lane->queue", "batches: same_lane"),
}) | _in("direct.h", {
    "byte_limit": ("compat_queue_has_room(queue, gwnat_frame_cb(skb)->load.bytes)", 1,
                   "batches: byte_limit"),
    "refused": ("skb->next = next", 0, "batches: refuses_of_a_batch"),
})

STACKED = _in("stacked_rx.h", {
    "member_vlan": ("list_is_singular(&dev->adj_list.upper)", 1, "stacked_receive: own_vlan_comes"),
    "rx_direct_off": ("READ_ONCE(port->gw->settings.direct)", 1, "stacked_watchers: tier_off"),
    "rx_shared": ("!skb_shared(skb)", 1, "stacked_receive: another_holds"),
    "rx_later_hook": ("hooks->hooks[hooks->num_hook_entries - 1].priv == port", 1,
                      "stacked_watchers: hook_after_ours"),
    "rx_other_hook": ("hooks->num_hook_entries != 1", 0, "stacked_watchers: hook_after_ours"),
    "rx_tc": ("compat_dev_has_ingress_filter(dev)", 0, "stacked_watchers: tc-ingress"),
    "rx_xdp": ("rcu_access_pointer(dev->xdp_prog)", 0, "stacked_watchers: xdp"),
    "rx_tap": ("dev_nit_active(dev)", 0, "stacked_watchers: capture"),
    "rx_vlan_down": ("!(vlan->flags & IFF_UP)", 0, "stacked_receive: is_down"),
    "rx_reorder": ("!(priv->flags & VLAN_FLAG_REORDER_HDR)", 0, "stacked_transmit: unusual_vlan"),
    "rx_protocol": ("skb->vlan_proto", "htons(ETH_P_8021Q)", "stacked_receive: each_tag"),
    "rx_priority": ("priv->ingress_priority_map[skb->vlan_tci >> VLAN_PRIO_SHIFT]", 0,
                    "stacked_receive: priority_map"),
    "rx_iif": ("skb->skb_iif = vlan->ifindex", 0, "stacked_receive: own_traffic"),
    "rx_count": ("skb->len", 0, "stacked_transmit: each_layer"),
    "rx_inactive": ("result != RX_HANDLER_ANOTHER",
                    "!(skb->dev = netdev_master_upper_dev_get_rcu(dev))",
                    "stacked_receive: inactive_member"),
    "rx_arp_monitor": ("handler(&handled)",
                       "(skb->dev = netdev_master_upper_dev_get_rcu(dev), RX_HANDLER_ANOTHER)",
                       "stacked_bonds: arp_monitor"),
    "rx_back_to_member": ("skb->dev = dev", 0, "stacked_watchers: capture"),
}) | _in("stacked_tx.h", {
    "tx_reorder": ("(vlan_dev_priv(vlan)->flags & VLAN_FLAG_REORDER_HDR)", 1,
                   "stacked_transmit: unusual_vlan"),
    "tx_egress_hook": ("compat_dev_has_egress_hook(dev)", 0, "stacked_watchers: tc-egress"),
    "tx_tap": ("dev_nit_active(dev)", 0, "stacked_watchers: capture"),
    "tx_qdisc": ("rcu_dereference_bh(netdev_get_tx_queue(dev, queue)->qdisc)->enqueue", 0,
                 "stacked_transmit: qdisc_on_any"),
    "tx_upper_features": ("gwnat_device_takes(skb, dev, buffer)", 1, "offloads: upper_device"),
    "tx_vlan_queues": ("vlan->real_num_tx_queues != 1", 0, "stacked_transmit: unusual_vlan"),
    "tx_forget_queue": ("skb_set_queue_mapping(skb, 0)", NOTHING,
                        "stacked_transmit: transmit_queue"),
    "tx_priority": ("vlan_dev_get_egress_qos_mask(vlan, skb->priority)", 0,
                    "stacked_transmit: egress_priority"),
    "tx_count": ("skb->len", 0, "stacked_transmit: each_layer"),
    "bond_policy": ("READ_ONCE(bond->params.xmit_policy) == BOND_XMIT_POLICY_LAYER34", 1,
                    "stacked_bonds: hash_policy"),
    "bond_policy_now": ("likely(hashes_addresses_and_ports(bond))", 1,
                        "stacked_bonds: hash_policy"),
    "bond_members": ("READ_ONCE(usable->count) == choice->members",
                     "READ_ONCE(usable->count) > choice->index", "stacked_bonds: leave_and_return"),
    "bond_mode": ("keeps_to_its_answer(bond)", 1, "stacked_bonds: other_modes"),
    "bond_queue_id": ("READ_ONCE(slave->queue_id)", 0, "stacked_bonds: queue_id"),
}) | _in("enqueue.c", {
    "vlan_dropped": ("net_xmit_eval(status)", 0, "stacked_watchers: tc-egress"),
}) | _in("direct.h", {
    "xps": ("compat_dev_has_xps(dev)", 0, "stacked_transmit: transmit_queue"),
    "classes": ("unlikely(dev->num_tc)", 0, "stacked_transmit: transmit_queue"),
    "rx_queue": ("skb_rx_queue_recorded(skb)", 0, "stacked_transmit: transmit_queue"),
}) | _in("transmit.c", {
    "tag_offload": ("!vlan_hw_offload_capable(features, skb->vlan_proto)", 0,
                    "stacked_transmit: egress_priority"),
    "tag_after_qdisc": ("!gwnat_batch_suits(queue)", 0, "stacked_transmit: egress_priority"),
    "segment_bytes": ("gwnat_gso_headers_len(skb)", 0, "offloads: can_cut_it"),
}) | _in("offload.h", {
    "features_check": ("dev->netdev_ops->ndo_features_check(skb, dev, features)", "features",
                       "offloads: can_take_it"),
    "tso": ("!skb_gso_ok(skb, features)", 0, "offloads: can_cut_it"),
    "max_segs": ("skb_shinfo(skb)->gso_segs <= READ_ONCE(dev->gso_max_segs)", 1,
                 "offloads: can_cut_it"),
    "max_size": ("skb->len < compat_dev_gso_max_size(dev)", 1, "offloads: can_cut_it"),
    "dodgy": ("!(skb_shinfo(skb)->gso_type & SKB_GSO_DODGY)", 1, "offloads: can_cut_it"),
}) | _in("repeat.c", {
    "card_sum": ("gwnat_ip_card_sum_is_zero(skb, protocol, kind.ipv6)", 1, "offloads: judged"),
}) | _in("frag_list.c", {
    "link_room": ("room_for_headers(link) >= headers + headroom", 1, "offloads: cannot_be_split"),
    "link_shared": ("!skb_shared(link)", 1, "offloads: cannot_be_split"),
    "link_cwr": ("tcp_hdr(skb)->cwr", 0, "offloads: cannot_be_split"),
    "link_seq": ("be32_add_cpu(&tcp_hdr(link)->seq, offset)", NOTHING, "offloads: same_segments"),
    "link_id": ("be16_add_cpu(&ip_hdr(link)->id, offset / shinfo->gso_size)", NOTHING,
                "offloads: same_segments"),
    "link_fixed_id": ("!(shinfo->gso_type & SKB_GSO_TCP_FIXEDID)", 1, "offloads: same_segments"),
    "link_psh": ("th->psh = 0", 0, "offloads: same_segments"),
    "link_ip_check": ("ip_send_check(ip)", NOTHING, "offloads: same_segments"),
    "link_segments": ("skb_shinfo(skb)->gso_segs = segments", 0, "offloads: same_segments"),
}) | _in("batch.h", {
    "lanes": ("(skb_get_queue_mapping(skb) + 9 * (u32)dev->ifindex)", 0,
              "stacked_transmit: share_doorbells"),
})

# These expressions stand more than once, each time for the same purpose.
REPEATED = {"lockless_backlog", "flush", "flush_for_stack", "vlan_tag", "extension", "route_state"}

SLOW = _in("output.h", {
    "later_hooks": ("pass_later_hooks(skb, state, hooks, next)", 1, "slow_output: later_hook"),
    "slow_mtu": ("skb->len <= gwnat_ip(ipv6, mtu, skb_dst(skb))", 1, "slow_output: too_large"),
    "reassembled": ("!gwnat_ip(ipv6, reassembled, skb)", 1, "slow_output: fragments"),
})

RULES = _in("approval.c", {
    "judged": ("approval->ruleset != gwnat_ruleset_id(gw) ||\n\t    (approval->lapses && "
               "time_after(jiffies, approval->expires))", "approval->lapses && "
               "time_after(jiffies, approval->expires)", "other_rules: has_judged"),
    "hooks": ("(u64)hooks << 32", 0, "other_rules: new_legacy_table"),
}) | _in("learn.c", {
    "scopes": ("approval->slow.count", 0, "other_rules: accounting"),
    "extensible": ("!approval->lapses", 1, "leases: unannounced and udp"),
}) | _in("scope.c", {
    "scope_ports": ("ntohs(port) >= end->first_port && ntohs(port) <= end->last_port", 1,
                    "other_rules: can_reach"),
}) | _in("guard.c", {
    "sentinel": ("skb->mark == GWNAT_SENTINEL_ANSWER", 1, "closed: daemon_is_down"),
    "established": ("info != IP_CT_NEW", 1, "closed: daemon_is_down"),
    "loopback": ("(state->in->flags & IFF_LOOPBACK)", 0, "closed: ssh_stays"),
}) | _in("redirect.c", {
    "ifb": ("likely(!compat_skb_was_redirected_at_ingress(skb))", 1, "guards_tcp: ifb"),
})

MUTATIONS = LOOKUP | BUFFER | VERDICT | HEADERS | TCP | DIRECT | BATCH | SLOW | STACKED | RULES
