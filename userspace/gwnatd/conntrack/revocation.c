// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/revocation.h"

#include <errno.h>

#include "base/log.h"

static void queue(struct revocation *revocation);

static void begin(struct walk *walk)
{
	struct revocation *revocation = container_of(walk, struct revocation, walk);

	revocation->passes_begun++;
	revocation->deleted = 0;
	if (revocation->begin)
		revocation->begin(revocation->context);
}

static void visit(struct walk *walk, const struct conntrack_entry *entry)
{
	struct revocation *revocation = container_of(walk, struct revocation, walk);

	if (revocation->selects(entry, revocation->context) &&
	    !conntrack_delete(revocation->nft, entry))
		revocation->deleted++;
}

static void finish(struct walk *walk, int error)
{
	struct revocation *revocation = container_of(walk, struct revocation, walk);

	if (error == -ECANCELED)
		return;
	if (error)
		log_warning("cannot look for %s: %s; see conntrack -L", revocation->what,
			    strerror(-error));
	else if (revocation->deleted)
		log_info("deleted %u %s", revocation->deleted, revocation->what);
	if (++revocation->passes_done < revocation->passes_wanted)
		queue(revocation);
	if (revocation->passed)
		revocation->passed(revocation->context);
}

static void queue(struct revocation *revocation)
{
	revocation->walk = (struct walk){ .begin = begin, .visit = visit, .finish = finish };
	walker_queue(revocation->walker, &revocation->walk);
}

uint64_t revocation_start(struct revocation *revocation)
{
	if (revocation->passes_done == revocation->passes_wanted)
		queue(revocation);
	revocation->passes_wanted = revocation->passes_begun + 1;
	return revocation->passes_wanted;
}
