// SPDX-License-Identifier: GPL-2.0
#include "foreign/packet.h"

#include <net/if.h>
#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nf_tables.h>

#define IPV4_ECN 0x03
#define IPV6_ECN 0x30

static const struct cell varying = { .varying = 0xff };

bool setting_is_ipv6(const struct setting *setting)
{
	return setting->kind & KINDS_IPV6;
}

uint8_t setting_protocol(const struct setting *setting)
{
	return setting->kind & (GWNAT_KIND_TCP | GWNAT_KIND_TCP << GWNAT_KIND_IPV6_SHIFT) ?
		       IPPROTO_TCP :
		       IPPROTO_UDP;
}

uint32_t setting_state(const struct setting *setting)
{
	return setting->kind & KINDS_UNANSWERED ? NF_CT_STATE_BIT(IP_CT_NEW) :
						  NF_CT_STATE_BIT(IP_CT_ESTABLISHED);
}

static struct cell of_field(enum origin_field field, uint32_t index)
{
	return (struct cell){ .field = field, .index = index, .kept = 0xff };
}

static struct cell ipv4_byte(const struct setting *setting, uint32_t at)
{
	switch (at) {
	case 0:
		return (struct cell){ .known = 0xff, .value = 0x45 };
	case offsetof(struct iphdr, tos):
		return (struct cell){ .varying = IPV4_ECN };
	case offsetof(struct iphdr, frag_off):
		return (struct cell){ .known = 0x3f, .varying = 0xc0 };
	case offsetof(struct iphdr, frag_off) + 1:
		return (struct cell){ .known = 0xff };
	case offsetof(struct iphdr, protocol):
		return (struct cell){ .known = 0xff, .value = setting_protocol(setting) };
	case offsetof(struct iphdr, saddr)... offsetof(struct iphdr, daddr) - 1:
		return of_field(OF_SOURCE, at - offsetof(struct iphdr, saddr));
	case offsetof(struct iphdr, daddr)... sizeof(struct iphdr) - 1:
		return of_field(OF_DESTINATION, at - offsetof(struct iphdr, daddr));
	default:
		return varying;
	}
}

static struct cell ipv6_byte(const struct setting *setting, uint32_t at)
{
	switch (at) {
	case 0:
		return (struct cell){ .known = 0xf0, .value = 0x60 };
	case 1:
		return (struct cell){ .varying = IPV6_ECN };
	case 2 ... 3:
		return (struct cell){ 0 };
	case offsetof(struct ip6_hdr, ip6_nxt):
		return (struct cell){ .known = 0xff, .value = setting_protocol(setting) };
	case offsetof(struct ip6_hdr, ip6_src)... offsetof(struct ip6_hdr, ip6_dst) - 1:
		return of_field(OF_SOURCE, at - offsetof(struct ip6_hdr, ip6_src));
	case offsetof(struct ip6_hdr, ip6_dst)... sizeof(struct ip6_hdr) - 1:
		return of_field(OF_DESTINATION, at - offsetof(struct ip6_hdr, ip6_dst));
	default:
		return varying;
	}
}

static struct cell transport_byte(const struct setting *setting, uint32_t at)
{
	if (at < 4)
		return of_field(at < 2 ? OF_SOURCE_PORT : OF_DESTINATION_PORT, at % 2);
	if (at == offsetof(struct tcphdr, th_flags) && setting_protocol(setting) == IPPROTO_TCP)
		return (struct cell){ .known = FAST_TCP_FLAGS_KNOWN,
				      .value = FAST_TCP_FLAGS,
				      .varying = (uint8_t)~FAST_TCP_FLAGS_KNOWN };
	return varying;
}

void load_payload(struct cell *cells, const struct setting *setting, uint32_t base, uint32_t offset,
		  size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (base == NFT_PAYLOAD_NETWORK_HEADER)
			cells[i] = (setting_is_ipv6(setting) ? ipv6_byte : ipv4_byte)(setting,
										      offset + i);
		else
			cells[i] = base == NFT_PAYLOAD_TRANSPORT_HEADER ?
					   transport_byte(setting, offset + i) :
					   varying;
	}
}

/* The kernel fills a register's last bytes with zeroes. */
static void load_known(struct cell *cells, const void *value, size_t size)
{
	cells_set(cells, &(uint32_t){ 0 }, sizeof(uint32_t));
	cells_set(cells, value, size);
}

void load_meta(struct cell *cells, const struct setting *setting, uint32_t key)
{
	bool ipv6 = setting_is_ipv6(setting);

	switch (key) {
	case NFT_META_NFPROTO:
		load_known(cells, &(uint8_t){ ipv6 ? NFPROTO_IPV6 : NFPROTO_IPV4 }, 1);
		break;
	case NFT_META_PROTOCOL:
		load_known(cells, &(uint16_t){ htons(ipv6 ? ETH_P_IPV6 : ETH_P_IP) }, 2);
		break;
	case NFT_META_L4PROTO:
		load_known(cells, &(uint8_t){ setting_protocol(setting) }, 1);
		break;
	case NFT_META_IIFNAME:
	case NFT_META_OIFNAME:
		cells_name(cells, IFNAMSIZ, key == NFT_META_IIFNAME ? OF_IN_NAME : OF_OUT_NAME);
		break;
	case NFT_META_IIF:
	case NFT_META_OIF:
		cells_name(cells, sizeof(uint32_t),
			   key == NFT_META_IIF ? OF_IN_INDEX : OF_OUT_INDEX);
		break;
	case NFT_META_MARK:
	case NFT_META_PRIORITY:
	case NFT_META_IIFTYPE:
	case NFT_META_OIFTYPE:
	case NFT_META_PKTTYPE:
	case NFT_META_RTCLASSID:
	case NFT_META_SECPATH:
		cells_forget(cells, sizeof(uint32_t), false);
		break;
	default:
		cells_forget(cells, LOAD_MAX, true);
	}
}

void load_ct(struct cell *cells, const struct setting *setting, uint32_t key)
{
	switch (key) {
	case NFT_CT_STATE:
		if (setting->tracked)
			load_known(cells, &(uint32_t){ setting_state(setting) }, sizeof(uint32_t));
		else
			cells_forget(cells, sizeof(uint32_t), false);
		break;
	case NFT_CT_STATUS:
		cells_forget(cells, sizeof(uint32_t), false);
		/* A lease outlasts this bit's change. */
		cells[htonl(1) == 1 ? sizeof(uint32_t) - 1 : 0].varying = IPS_ASSURED;
		break;
	case NFT_CT_DIRECTION:
	case NFT_CT_MARK:
	case NFT_CT_L3PROTOCOL:
	case NFT_CT_PROTOCOL:
	case NFT_CT_PROTO_SRC:
	case NFT_CT_PROTO_DST:
	case NFT_CT_ZONE:
	case NFT_CT_SRC_IP:
	case NFT_CT_DST_IP:
		cells_forget(cells, sizeof(uint32_t), false);
		break;
	case NFT_CT_HELPER:
	case NFT_CT_SRC:
	case NFT_CT_DST:
	case NFT_CT_SRC_IP6:
	case NFT_CT_DST_IP6:
		/* They may be shorter, and then what follows them stays as it was. */
		cells_forget(cells, sizeof(uint32_t), false);
		cells_blur(cells + sizeof(uint32_t), LOAD_MAX - sizeof(uint32_t));
		break;
	default:
		cells_forget(cells, LOAD_MAX, true);
	}
}
