// SPDX-License-Identifier: GPL-2.0
/* Keeps one copy of each verdict, and the references that it needs. */
#include "path.h"

#include <linux/hash.h>
#include <linux/slab.h>

#define VERDICT_WORDS (sizeof(struct gwnat_verdict) / sizeof(unsigned long))

/* jhash() and memcmp() would add 300 instructions to each renewal. */
static u32 verdict_hash(const void *verdict, u32 len, u32 seed)
{
	const unsigned long *words = verdict;
	u64 hash = seed;

	for (int i = 0; i < VERDICT_WORDS; i++)
		hash = rol64((hash + words[i]) * GOLDEN_RATIO_64, 32);
	return hash;
}

static int verdict_differs(struct rhashtable_compare_arg *arg, const void *object)
{
	const struct gwnat_path *path = object;
	const unsigned long *wanted = arg->key, *words = (const void *)&path->verdict;
	unsigned long difference = 0;

	for (int i = 0; i < VERDICT_WORDS; i++)
		difference |= wanted[i] ^ words[i];
	return !!difference;
}

static const struct rhashtable_params path_params = {
	.head_offset = offsetof(struct gwnat_path, node),
	.key_offset = offsetof(struct gwnat_path, verdict),
	.key_len = sizeof(struct gwnat_verdict),
	.hashfn = verdict_hash,
	.obj_cmpfn = verdict_differs,
	.automatic_shrinking = true,
};

static void path_free(struct rcu_head *rcu)
{
	struct gwnat_path *path = container_of(rcu, struct gwnat_path, rcu);

	neigh_release(path->verdict.neigh);
	dst_release(path->verdict.dst);
	kfree(path);
}

static struct gwnat_path *path_create(struct gwnat_gateway *gw, const struct gwnat_verdict *verdict)
{
	struct gwnat_path *path = kmalloc(sizeof(*path), GFP_ATOMIC | __GFP_NOWARN);

	if (!path) {
		gwnat_count(gw, GWNAT_DECLINE_NO_MEMORY);
		return NULL;
	}
	path->verdict = *verdict;
	refcount_set(&path->refs, 1);

	if (!dst_hold_safe(verdict->dst))
		goto free;
	if (!refcount_inc_not_zero(&verdict->neigh->refcnt))
		goto release_dst;
	if (!rhashtable_lookup_insert_fast(&gw->paths, &path->node, path_params))
		return path;

	neigh_release(verdict->neigh);
release_dst:
	dst_release(verdict->dst);
free:
	kfree(path);
	return NULL;
}

/* Under RCU. Returns NULL after losing a race, which the next packet will not. */
struct gwnat_path *gwnat_path_get(struct gwnat_gateway *gw, const struct gwnat_verdict *verdict)
{
	struct gwnat_path *path = rhashtable_lookup(&gw->paths, verdict, path_params);

	if (!path)
		return path_create(gw, verdict);
	return refcount_inc_not_zero(&path->refs) ? path : NULL;
}

void gwnat_path_put(struct gwnat_gateway *gw, struct gwnat_path *path)
{
	if (!refcount_dec_and_test(&path->refs))
		return;
	rhashtable_remove_fast(&gw->paths, &path->node, path_params);
	call_rcu(&path->rcu, path_free);
}

int gwnat_paths_init(struct gwnat_gateway *gw)
{
	BUILD_BUG_ON(sizeof(struct gwnat_verdict) != 3 * sizeof(void *) + 48);
	return rhashtable_init(&gw->paths, &path_params);
}
