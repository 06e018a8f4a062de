// SPDX-License-Identifier: GPL-2.0
#include "dns/segment.h"

#include <arpa/nameser.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

static bool skip(struct segment *segment, size_t length)
{
	if (length > segment->length)
		return false;
	segment->data += length;
	segment->length -= length;
	return true;
}

static bool take_ipv4(struct segment *s)
{
	struct iphdr ip;

	if (s->length < sizeof(ip))
		return false;
	memcpy(&ip, s->data, sizeof(ip));
	s->source.address = prefix_of_address(AF_INET, &ip.saddr);
	s->destination.address = prefix_of_address(AF_INET, &ip.daddr);
	s->protocol = ip.protocol;
	return skip(s, (size_t)ip.ihl * 4);
}

/* Conntrack has joined any fragments. */
static bool take_ipv6(struct segment *s)
{
	struct ip6_hdr ip;

	if (s->length < sizeof(ip))
		return false;
	memcpy(&ip, s->data, sizeof(ip));
	s->source.address = prefix_of_address(AF_INET6, &ip.ip6_src);
	s->destination.address = prefix_of_address(AF_INET6, &ip.ip6_dst);
	s->protocol = ip.ip6_nxt;
	return skip(s, sizeof(ip));
}

bool segment_parse(struct segment *s, const uint8_t *packet, size_t length)
{
	struct tcphdr tcp;

	*s = (struct segment){ .data = packet, .length = length };
	if (!length || !(packet[0] >> 4 == IPVERSION ? take_ipv4(s) : take_ipv6(s)) ||
	    s->length < sizeof(struct udphdr))
		return false;
	s->source.port = ns_get16(s->data);
	s->destination.port = ns_get16(s->data + 2);
	if (s->protocol == IPPROTO_UDP)
		return skip(s, sizeof(struct udphdr));
	if (s->protocol != IPPROTO_TCP || s->length < sizeof(tcp))
		return false;
	memcpy(&tcp, s->data, sizeof(tcp));
	s->tcp_flags = tcp.th_flags;
	s->sequence = ntohl(tcp.th_seq);
	return skip(s, (size_t)tcp.th_off * 4);
}
