// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/conntrack/jobs.h"

#include "base/json.h"
#include "state/grants.h"

#define MEMORY_USEC (300 * USEC_PER_SECOND)

struct job {
	json_t *grant;
	struct address_list nodes;
	uint64_t since, until; /* the second is UINT64_MAX while it runs */
};

static void job_clear(struct job *job)
{
	json_decref(job->grant);
	address_list_clear(&job->nodes);
}

static struct job job_of(json_t *grant)
{
	struct job job = { json_incref(grant), .since = json_count(grant, "since_usec"),
			   .until = UINT64_MAX };

	address_list_add_json(&job.nodes, json_object_get(grant, "nodes"));
	address_list_sort(&job.nodes);
	return job;
}

void jobs_update(struct jobs *jobs, const json_t *grants)
{
	uint64_t now = clock_usec(CLOCK_REALTIME);
	struct jobs next = { 0 };
	size_t at = 0;

	/* Grants keep their order, so those that go on are found in one pass. */
	for (struct job *job = jobs->list; job < jobs->list + jobs->count; job++) {
		json_t *grant = json_array_get(grants, at);

		if (job->until == UINT64_MAX && grant_is_same(job->grant, grant)) {
			at++;
			if (grant != job->grant) {
				job_clear(job);
				*job = job_of(grant);
			}
		} else if (job->until == UINT64_MAX) {
			job->until = now;
		} else if (job->until + MEMORY_USEC < now) {
			job_clear(job);
			continue;
		}
		*array_push(next.list, next.count) = *job;
	}
	while (at < json_array_size(grants))
		*array_push(next.list, next.count) = job_of(json_array_get(grants, at++));
	free(jobs->list);
	*jobs = next;
}

void jobs_clear(struct jobs *jobs)
{
	while (jobs->count)
		job_clear(&jobs->list[--jobs->count]);
	free(jobs->list);
	jobs->list = NULL;
}

static void add_label(char labels[JOB_LABELS_SIZE], const char *label)
{
	size_t length = strlen(labels), size = strlen(label);

	for (const char *at = labels; (at = strstr(at, label)); at++)
		if ((at == labels || at[-1] == ',') && (!at[size] || at[size] == ','))
			return;
	if (length + 1 + size < JOB_LABELS_SIZE)
		snprintf(labels + length, JOB_LABELS_SIZE - length, "%s%s", length ? "," : "",
			 label);
}

const char *jobs_of(const struct jobs *jobs, const struct prefix *node, uint64_t start_usec,
		    char labels[JOB_LABELS_SIZE])
{
	uint64_t when = start_usec;

	*labels = '\0';
	for (size_t i = 0; !start_usec && i < jobs->count; i++)
		if (jobs->list[i].until > when && address_list_has(&jobs->list[i].nodes, node))
			when = jobs->list[i].until;
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &jobs->list[i];

		if (job->since <= when && when <= job->until && address_list_has(&job->nodes, node))
			add_label(labels, json_text(job->grant, "label"));
	}
	return labels;
}
