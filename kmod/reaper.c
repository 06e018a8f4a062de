// SPDX-License-Identifier: GPL-2.0
/* Does for quiet connections what a busy one's packets do for it: flushes the
 * counts, extends or ends leases and lets go of what is no longer needed. It passes
 * over the table about once a second, a slice at a time.
 */
#include "reaper.h"

#include "approval.h"
#include "conn_table.h"
#include "lease.h"
#include "path.h"

#include <net/netfilter/nf_conntrack_acct.h>

#define SLICES 32
#define SLICE_MIN_KEYS 2048U
#define SMALL_TABLE_PAUSE (HZ / 2)
#define KEYS_BETWEEN_YIELDS 64
#define IDLE_LIMIT (15 * HZ)

typedef void visit_fn(struct gwnat_gateway *gw, struct gwnat_conn *conn);

static struct workqueue_struct *workqueue __ro_after_init;

static bool lease_spent(const struct gwnat_gateway *gw, const struct gwnat_lease *lease)
{
	const struct gwnat_path *path = rcu_dereference(lease->path);

	return path &&
	       (gwnat_lease_expired(lease) || path->verdict.generation != gwnat_generation(gw));
}

/* Until its deadline, a lease is likely to be flushed by its own renewal. */
static bool lease_owes(const struct gwnat_conn *conn, const struct gwnat_lease *lease)
{
	return (s32)(gwnat_now() - READ_ONCE(lease->deadline)) >= 0 &&
	       atomic64_read(&lease->carried) && nf_conn_acct_find(conn->ct);
}

static bool needs_work(const struct gwnat_gateway *gw, const struct gwnat_conn *conn)
{
	const struct gwnat_lease *leases = conn->leases;

	return gwnat_lease_earns_extension(gw, conn, &leases[0]) ||
	       gwnat_lease_earns_extension(gw, conn, &leases[1]) || lease_spent(gw, &leases[0]) ||
	       lease_spent(gw, &leases[1]) || lease_owes(conn, &leases[0]) ||
	       lease_owes(conn, &leases[1]);
}

static bool lease_idle(const struct gwnat_lease *lease)
{
	return !gwnat_lease_held(lease) &&
	       (s32)(gwnat_now() - READ_ONCE(lease->deadline)) >= IDLE_LIMIT;
}

static void tend(struct gwnat_gateway *gw, struct gwnat_conn *conn)
{
	struct gwnat_lease *leases = conn->leases;

	if (nf_ct_is_dying(conn->ct) || (lease_idle(&leases[0]) && lease_idle(&leases[1]))) {
		gwnat_conn_remove(gw, conn);
		return;
	}
	if (!needs_work(gw, conn))
		return;

	spin_lock_bh(&conn->lock);
	gwnat_leases_extend(gw, conn);
	for (int dir = 0; dir < IP_CT_DIR_MAX; dir++) {
		if (lease_spent(gw, &leases[dir]))
			gwnat_lease_end(gw, conn, dir);
	}
	spin_unlock_bh(&conn->lock);
}

static void rewind(struct gwnat_gateway *gw)
{
	rhashtable_walk_exit(&gw->reap_iter);
	rhashtable_walk_enter(&gw->conns, &gw->reap_iter);
}

/* Goes on for @quota keys, or to the end of the table. */
static void walk(struct gwnat_gateway *gw, u32 quota, visit_fn *visit)
{
	struct rhashtable_iter *iter = &gw->reap_iter;
	struct gwnat_key *key = NULL;

	rhashtable_walk_start(iter);
	while (quota--) {
		key = rhashtable_walk_next(iter);
		if (!key)
			break;
		/* An error says that the table was resized, and the walk starts over. */
		if (!IS_ERR(key) && key->dir == IP_CT_DIR_ORIGINAL)
			visit(gw, gwnat_conn_of(key));
		if (quota % KEYS_BETWEEN_YIELDS == 0) {
			rhashtable_walk_stop(iter);
			cond_resched();
			rhashtable_walk_start(iter);
		}
	}
	rhashtable_walk_stop(iter);
	if (!key)
		rewind(gw);
}

/* A new hook, and the lapse of an approval, do not change the generation by themselves. */
static void void_if_unapproved(struct gwnat_gateway *gw)
{
	rcu_read_lock();
	if (!gwnat_approval_in_force(gw))
		gwnat_generation_bump(gw);
	rcu_read_unlock();
}

static void reap(struct work_struct *work)
{
	struct gwnat_gateway *gw = container_of(work, struct gwnat_gateway, reap_work.work);
	u32 keys = atomic_read(&gw->conns.nelems);
	bool small = keys < SLICE_MIN_KEYS;

	void_if_unapproved(gw);
	if (atomic_xchg(&gw->reap_urgently, false)) {
		rewind(gw);
		walk(gw, U32_MAX, tend);
	} else {
		walk(gw, small ? SLICE_MIN_KEYS : keys / SLICES, tend);
	}
	queue_delayed_work(workqueue, &gw->reap_work, small ? SMALL_TABLE_PAUSE : HZ / SLICES);
}

void gwnat_reaper_init(struct gwnat_gateway *gw)
{
	INIT_DELAYED_WORK(&gw->reap_work, reap);
}

void gwnat_reaper_start(struct gwnat_gateway *gw)
{
	rhashtable_walk_enter(&gw->conns, &gw->reap_iter);
	queue_delayed_work(workqueue, &gw->reap_work, SMALL_TABLE_PAUSE);
}

/* Asks for a whole pass now. */
void gwnat_reaper_hurry(struct gwnat_gateway *gw)
{
	/* The read lock makes a gateway that is stopping wait for us. */
	rcu_read_lock();
	if (READ_ONCE(gw->settings.enabled)) {
		atomic_set(&gw->reap_urgently, true);
		mod_delayed_work(workqueue, &gw->reap_work, 0);
	}
	rcu_read_unlock();
}

/* Hands every connection back. A grace period has passed since leasing was disabled. */
void gwnat_reaper_stop(struct gwnat_gateway *gw)
{
	cancel_delayed_work_sync(&gw->reap_work);
	while (atomic_read(&gw->conns.nelems)) {
		walk(gw, U32_MAX, gwnat_conn_remove);
		cond_resched();
	}
	rhashtable_walk_exit(&gw->reap_iter);
}

int __init gwnat_reaper_workqueue_init(void)
{
	workqueue = alloc_workqueue("gwnat", WQ_UNBOUND, 0);
	return workqueue ? 0 : -ENOMEM;
}

void gwnat_reaper_workqueue_uninit(void)
{
	destroy_workqueue(workqueue);
}
