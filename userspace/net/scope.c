// SPDX-License-Identifier: GPL-2.0
#include "net/scope.h"

#include <sys/param.h>

#define ADDRESS_SIZE 16

struct gwnat_scope scope_of_kinds(uint32_t kinds)
{
	struct gwnat_scope scope = { .kinds = kinds };

	for (size_t i = 0; i < ARRAY_SIZE(scope.ends); i++) {
		memset(scope.ends[i].last, 0xff, ADDRESS_SIZE);
		scope.ends[i].last_port = UINT16_MAX;
	}
	return scope;
}

static bool name_contains(const struct gwnat_scope_end *outer, const char *name, size_t length)
{
	return outer->ifname_length <= length && !memcmp(outer->ifname, name, outer->ifname_length);
}

static bool end_contains(const struct gwnat_scope_end *outer, const struct gwnat_scope_end *inner)
{
	return outer->first_port <= inner->first_port && outer->last_port >= inner->last_port &&
	       memcmp(outer->first, inner->first, ADDRESS_SIZE) <= 0 &&
	       memcmp(outer->last, inner->last, ADDRESS_SIZE) >= 0 &&
	       (!outer->ifindex || outer->ifindex == inner->ifindex) &&
	       name_contains(outer, inner->ifname, inner->ifname_length);
}

bool scope_contains(const struct gwnat_scope *outer, const struct gwnat_scope *inner)
{
	return !(inner->kinds & ~outer->kinds) && end_contains(&outer->ends[0], &inner->ends[0]) &&
	       end_contains(&outer->ends[1], &inner->ends[1]);
}

static void widen_end(struct gwnat_scope_end *end, const struct gwnat_scope_end *other)
{
	if (memcmp(other->first, end->first, ADDRESS_SIZE) < 0)
		memcpy(end->first, other->first, ADDRESS_SIZE);
	if (memcmp(other->last, end->last, ADDRESS_SIZE) > 0)
		memcpy(end->last, other->last, ADDRESS_SIZE);
	end->first_port = MIN(end->first_port, other->first_port);
	end->last_port = MAX(end->last_port, other->last_port);
	if (end->ifindex != other->ifindex)
		end->ifindex = 0;
	while (!name_contains(end, other->ifname, other->ifname_length))
		end->ifname[--end->ifname_length] = '\0';
}

void scopes_add(struct scopes *scopes, const struct gwnat_scope *scope)
{
	struct gwnat_scope *own;

	for (own = scopes->list; own < scopes->list + scopes->count; own++) {
		if (!memcmp(own->ends, scope->ends, sizeof(own->ends)))
			own->kinds |= scope->kinds;
		if (scope_contains(own, scope))
			return;
	}
	if (scopes->count < GWNAT_SCOPES_MAX) {
		scopes->list[scopes->count++] = *scope;
		return;
	}
	own--;
	own->kinds |= scope->kinds;
	widen_end(&own->ends[0], &scope->ends[0]);
	widen_end(&own->ends[1], &scope->ends[1]);
}

bool scope_keep_addresses(struct gwnat_scope_end *end, const uint8_t first[16],
			  const uint8_t last[16])
{
	if (memcmp(first, end->first, ADDRESS_SIZE) > 0)
		memcpy(end->first, first, ADDRESS_SIZE);
	if (memcmp(last, end->last, ADDRESS_SIZE) < 0)
		memcpy(end->last, last, ADDRESS_SIZE);
	return memcmp(end->first, end->last, ADDRESS_SIZE) <= 0;
}

bool scope_keep_prefix(struct gwnat_scope_end *end, const struct prefix *prefix)
{
	uint8_t last[ADDRESS_SIZE];

	memcpy(last, prefix->address, ADDRESS_SIZE);
	for (unsigned int bit = prefix->length; bit < 8 * ADDRESS_SIZE; bit++)
		last[bit / 8] |= 0x80 >> bit % 8;
	return scope_keep_addresses(end, prefix->address, last);
}

bool scope_keep_ports(struct gwnat_scope_end *end, uint16_t first, uint16_t last)
{
	end->first_port = MAX(end->first_port, first);
	end->last_port = MIN(end->last_port, last);
	return end->first_port <= end->last_port;
}

bool scope_keep_interfaces(struct gwnat_scope_end *end, const char *name, size_t length)
{
	length = MIN(MIN(length, strnlen(name, length) + 1), sizeof(end->ifname));
	if (memcmp(end->ifname, name, MIN(length, end->ifname_length)) != 0)
		return false;
	if (length > end->ifname_length) {
		memcpy(end->ifname, name, length);
		end->ifname_length = length;
	}
	return true;
}

bool scope_keep_ifindex(struct gwnat_scope_end *end, uint32_t ifindex)
{
	if (!end->ifindex)
		end->ifindex = ifindex;
	return end->ifindex == ifindex;
}
