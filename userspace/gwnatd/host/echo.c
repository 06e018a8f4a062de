// SPDX-License-Identifier: GPL-2.0
/* Given a whole IP packet, a raw socket takes the address that it is sent to as the next hop. */
#include "gwnatd/host/echo.h"

#include <errno.h>
#include <netinet/icmp6.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <linux/filter.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/timer.h"
#include "model/shaping.h"

#define HOPS 64
#define IP_HEADER_MAX 60
/* So that a flood cannot hold the daemon up. */
#define ANSWERS_MAX 256

/* The same in ICMP and in ICMPv6. */
struct ping {
	uint8_t type, code;
	uint16_t checksum, id, sequence;
	uint8_t token[sizeof(uint64_t)];
};

uint64_t echo_token(void)
{
	static uint64_t count;
	uint64_t token;

	/* The daemon starts early in the boot, and must not wait. */
	if (getrandom(&token, sizeof(token), GRND_NONBLOCK) != sizeof(token))
		token = hash_bytes((uint64_t[]){ boot_time(), ++count }, 2 * sizeof(uint64_t));
	return token;
}

/* Answers to other programs' pings would crowd ours out. IPv6 delivers no IP header. */
static int take_only_answers(int fd, bool ipv6, uint16_t id)
{
	struct sock_filter code[] = {
		BPF_STMT(ipv6 ? BPF_LDX | BPF_IMM : BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_IND, offsetof(struct ping, type)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ipv6 ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY, 0, 3),
		BPF_STMT(BPF_LD | BPF_H | BPF_IND, offsetof(struct ping, id)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, id, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const struct sock_fprog program = { ARRAY_SIZE(code), code };

	return setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
}

int echo_open(struct echo *echo, int family)
{
	/* That priority passes the shaper's queues, and the policies for this host. */
	const int on = 1, priority = CLASSES_HANDLE;
	bool ipv6 = family == AF_INET6;
	int fd, error;

	if (echo->sockets[ipv6].open)
		return 0;
	if (!echo->id)
		echo->id = echo_token() | 1;
	fd = socket(family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC,
		    ipv6 ? IPPROTO_ICMPV6 : IPPROTO_ICMP);
	if (fd < 0)
		return -errno;
	if (take_only_answers(fd, ipv6, echo->id) ||
	    setsockopt(fd, ipv6 ? SOL_IPV6 : SOL_IP, ipv6 ? IPV6_HDRINCL : IP_HDRINCL, &on,
		       sizeof(on)) ||
	    setsockopt(fd, SOL_SOCKET, SO_PRIORITY, &priority, sizeof(priority))) {
		error = -errno;
		close(fd);
		return error;
	}
	echo->sockets[ipv6] = (struct echo_socket){ true, fd };
	return 0;
}

void echo_close(struct echo *echo)
{
	for (size_t i = 0; i < ARRAY_SIZE(echo->sockets); i++)
		if (echo->sockets[i].open)
			close(echo->sockets[i].fd);
	*echo = (struct echo){ 0 };
}

static uint32_t add_words(uint32_t sum, const void *data, size_t size)
{
	uint16_t word;

	for (size_t at = 0; at < size; at += sizeof(word)) {
		memcpy(&word, (const char *)data + at, sizeof(word));
		sum += ntohs(word);
	}
	return sum;
}

/* @sum is that of the pseudo-header. */
static struct ping ping_of(struct echo *echo, uint8_t type, uint64_t token, uint32_t sum)
{
	struct ping ping = { .type = type,
			     .id = htons(echo->id),
			     .sequence = htons(++echo->sequence) };

	memcpy(ping.token, &token, sizeof(token));
	sum = add_words(sum, &ping, sizeof(ping));
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	ping.checksum = htons(~sum);
	return ping;
}

static int send_with(int fd, struct iovec packet, struct iovec address, int level, int type,
		     struct iovec information)
{
	char control[CMSG_SPACE(sizeof(struct in6_pktinfo))]
		__attribute__((aligned(sizeof(size_t)))) = { 0 };
	const struct msghdr message = { .msg_name = address.iov_base,
					.msg_namelen = address.iov_len,
					.msg_iov = &packet,
					.msg_iovlen = 1,
					.msg_control = control,
					.msg_controllen = CMSG_SPACE(information.iov_len) };
	struct cmsghdr *header = (struct cmsghdr *)control;

	header->cmsg_len = CMSG_LEN(information.iov_len);
	header->cmsg_level = level;
	header->cmsg_type = type;
	memcpy(CMSG_DATA(header), information.iov_base, information.iov_len);
	return sendmsg(fd, &message, 0) < 0 ? -errno : 0;
}

#define BYTES_OF(variable) ((struct iovec){ &(variable), sizeof(variable) })

static int send_ipv4(struct echo *echo, const struct echo_request *request)
{
	struct {
		struct iphdr ip;
		struct ping ping;
	} packet = { { .version = 4, .ihl = 5, .ttl = HOPS, .protocol = IPPROTO_ICMP },
		     ping_of(echo, ICMP_ECHO, request->token, 0) };
	struct in_pktinfo information = { .ipi_ifindex = (int)request->device };
	struct sockaddr_in to = { .sin_family = AF_INET };

	memcpy(&packet.ip.saddr, request->source.address, sizeof(packet.ip.saddr));
	memcpy(&packet.ip.daddr, request->target.address, sizeof(packet.ip.daddr));
	memcpy(&to.sin_addr, request->next_hop.address, sizeof(to.sin_addr));
	return send_with(echo->sockets[0].fd, BYTES_OF(packet), BYTES_OF(to), SOL_IP, IP_PKTINFO,
			 BYTES_OF(information));
}

static int send_ipv6(struct echo *echo, const struct echo_request *request)
{
	struct in6_pktinfo information = { .ipi6_ifindex = request->device };
	struct sockaddr_in6 to = { .sin6_family = AF_INET6, .sin6_scope_id = request->device };
	uint32_t sum = sizeof(struct ping) + IPPROTO_ICMPV6;
	struct {
		struct ip6_hdr ip;
		struct ping ping;
	} packet = { 0 };

	packet.ip.ip6_vfc = 6 << 4;
	packet.ip.ip6_plen = htons(sizeof(struct ping));
	packet.ip.ip6_nxt = IPPROTO_ICMPV6;
	packet.ip.ip6_hlim = HOPS;
	memcpy(&packet.ip.ip6_src, request->source.address, sizeof(struct in6_addr));
	memcpy(&packet.ip.ip6_dst, request->target.address, sizeof(struct in6_addr));
	sum = add_words(sum, request->source.address, sizeof(struct in6_addr));
	sum = add_words(sum, request->target.address, sizeof(struct in6_addr));
	packet.ping = ping_of(echo, ICMP6_ECHO_REQUEST, request->token, sum);
	memcpy(&to.sin6_addr, request->next_hop.address, sizeof(to.sin6_addr));
	return send_with(echo->sockets[1].fd, BYTES_OF(packet), BYTES_OF(to), SOL_IPV6,
			 IPV6_PKTINFO, BYTES_OF(information));
}

int echo_send(struct echo *echo, const struct echo_request *request)
{
	return request->target.family == AF_INET ? send_ipv4(echo, request) :
						   send_ipv6(echo, request);
}

void echo_collect(struct echo *echo, void (*answered)(uint64_t token, void *context), void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(echo->sockets); i++) {
		for (int n = 0; echo->sockets[i].open && n < ANSWERS_MAX; n++) {
			uint8_t packet[IP_HEADER_MAX + sizeof(struct ping)];
			ssize_t length = recv(echo->sockets[i].fd, packet, sizeof(packet), 0);
			uint64_t token;

			if (length < 0)
				break;
			if ((size_t)length < sizeof(struct ping))
				continue;
			memcpy(&token, packet + length - sizeof(token), sizeof(token));
			answered(token, context);
		}
	}
}
