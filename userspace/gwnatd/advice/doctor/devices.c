// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/devices.h"

#include <glob.h>
#include <limits.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "gwnatd/host/sysctl.h"
#include "model/way_out.h"
#include "model/zone.h"

#define DEVICE "/sys/class/net/%s/"
#define LINE_SIZE 256
#define STACKING_MAX 8
#define FAST_LINK_MBITS 10000
#define SOCKET_BUFFER_BYTES 4194304
#define USUAL_ADVICE_BYTES 4000000

struct device {
	struct examination *e;
	const char *name;
	char *word; /* the name, for a shell */
	long mbits;
	bool is_card;
};

struct survey {
	struct examination *e;
	struct dict seen; /* of names, each its own key */
	long fastest_mbits;
};

/* The caller frees the result with globfree(). */
static glob_t list_in(const char *device, const char *pattern)
{
	char *path = xasprintf(DEVICE "%s", device, pattern);
	glob_t found = { 0 };

	glob(path, GLOB_NOESCAPE, NULL, &found);
	free(path);
	return found;
}

static size_t count_in(const char *device, const char *pattern)
{
	glob_t found = list_in(device, pattern);
	size_t count = found.gl_pathc;

	globfree(&found);
	return count;
}

static void check_gro(const struct device *d)
{
	struct ethtool_value gro = { .cmd = ETHTOOL_GGRO };
	struct ifreq request = { .ifr_data = (void *)&gro };

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", d->name);
	if (ioctl(netlink_fd(&d->e->facts->host->rtnl), SIOCETHTOOL, &request) || gro.data)
		return;
	fix_by(finding(d->e, d->is_card ? SEVERITY_WARNING : SEVERITY_INFO, "gro-off",
		       "GRO is off on %s, so bulk TCP is forwarded a segment at a time.", d->name),
	       "ethtool -K %s gro on", d->word);
}

static void check_queues(const struct device *d)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);
	char spread[LINE_SIZE];

	read_line(spread, sizeof(spread), DEVICE "queues/rx-0/rps_cpus", d->name);
	if (cpus < 2 || count_in(d->name, "queues/rx-*") != 1 || spread[strspn(spread, "0,")])
		return;
	/* One CPU keeps up with a slower link. */
	fix_by(finding(d->e, d->mbits >= FAST_LINK_MBITS ? SEVERITY_WARNING : SEVERITY_INFO,
		       "one-queue",
		       "%s has one receive queue, so one CPU forwards all that arrives there. "
		       "ethtool -l shows how many it can have.",
		       d->name),
	       "ethtool -L %s combined %ld", d->word, cpus < 8 ? cpus : 8);
}

/* @list is such as "0-15,32-47". */
static bool lists_cpu(const char *list, long cpu)
{
	for (char *rest; *list; list = rest + !!*rest) {
		long first = strtol(list, &rest, 10);
		long last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;

		if (first <= cpu && cpu <= last)
			return true;
	}
	return false;
}

/* A card with a queue for every CPU has half of them on the other socket, rightly. */
static void check_interrupts(const struct device *d)
{
	long node = read_long(DEVICE "device/numa_node", d->name);
	glob_t interrupts = list_in(d->name, "device/msi_irqs/*");
	size_t near = 0, far = 0;
	char cpus[LINE_SIZE];

	read_line(cpus, sizeof(cpus), DEVICE "device/local_cpulist", d->name);
	for (size_t i = 0; node >= 0 && *cpus && i < interrupts.gl_pathc; i++) {
		long cpu = read_long("/proc/irq/%s/effective_affinity_list",
				     basename(interrupts.gl_pathv[i]));

		near += cpu >= 0 && lists_cpu(cpus, cpu);
		far += cpu >= 0 && !lists_cpu(cpus, cpu);
	}
	globfree(&interrupts);
	if (far > near + near / 8)
		fix_by(finding(d->e, SEVERITY_WARNING, "irq-numa",
			       "%s is on NUMA node %ld, but %zu of its %zu interrupts are served on "
			       "others. irqbalance may move them again.",
			       d->name, node, far, far + near),
		       "for irq in $(ls " DEVICE "device/msi_irqs); do echo %s "
		       ">/proc/irq/$irq/smp_affinity_list; done",
		       d->word, cpus);
}

static void check_pcie(const struct device *d)
{
	long lanes = read_long(DEVICE "device/current_link_width", d->name);
	char speed[LINE_SIZE], best[LINE_SIZE];
	double transfers, mbits;

	transfers = strtod(
		read_line(speed, sizeof(speed), DEVICE "device/current_link_speed", d->name), NULL);
	/* Generations 1 and 2 send ten bits for eight. */
	mbits = 1000 * transfers * (double)lanes * (transfers < 8 ? 0.8 : 128.0 / 130);
	if (mbits <= 0 || mbits >= (double)d->mbits)
		return;
	read_line(best, sizeof(best), DEVICE "device/max_link_speed", d->name);
	fix_by(finding(d->e, SEVERITY_WARNING, "pcie-slow",
		       "%s has a %g Gbit/s port, but its PCIe link of %ld lanes at %g GT/s carries "
		       "only %.0f.",
		       d->name, (double)d->mbits / 1000, lanes, transfers, mbits / 1000),
	       "move the card to a slot that gives it %ld lanes at %g GT/s",
	       read_long(DEVICE "device/max_link_width", d->name), strtod(best, NULL));
}

static void check_ipoib(const struct device *d)
{
	char mode[LINE_SIZE];

	if (streq(read_line(mode, sizeof(mode), DEVICE "mode", d->name), "connected"))
		fix_by(finding(d->e, SEVERITY_WARNING, "ipoib-mode",
			       "%s is in IPoIB's connected mode, which has no checksum or "
			       "segmentation offload, and whose large MTU ends at the gateway. "
			       "Change the nodes too.",
			       d->name),
		       "echo datagram >" DEVICE "mode", d->word);
}

static void check_member(const struct device *d, const char *upper)
{
	long own = read_long(DEVICE "mtu", d->name), wanted = read_long(DEVICE "mtu", upper);

	if (own < wanted)
		fix_by(finding(d->e, SEVERITY_WARNING, "mtu-mismatch",
			       "%s has an MTU of %ld, but its port %s only %ld, and drops larger "
			       "frames.",
			       upper, wanted, d->name, own),
		       "ip link set %s mtu %ld", d->word, wanted);
}

/* Goes down through bonds, bridges and VLANs. @upper may be NULL. */
static void check_device(struct survey *s, const char *name, const char *upper, int depth)
{
	struct device d = { .e = s->e };
	glob_t lower;

	if (depth > STACKING_MAX || dict_get(&s->seen, name))
		return;
	d.name = xstrdup(name);
	dict_add(&s->seen, d.name, (void *)d.name);
	d.word = shell_word(name);
	d.is_card = count_in(name, "device");
	d.mbits = read_long(DEVICE "speed", name);
	lower = list_in(name, "lower_*");

	if (upper)
		check_member(&d, upper);
	check_ipoib(&d);
	if (d.is_card || (!upper && !lower.gl_pathc))
		check_gro(&d);
	if (d.is_card) {
		s->fastest_mbits = d.mbits > s->fastest_mbits ? d.mbits : s->fastest_mbits;
		check_queues(&d);
		check_interrupts(&d);
		check_pcie(&d);
	}
	for (size_t i = 0; i < lower.gl_pathc; i++)
		check_device(s, basename(lower.gl_pathv[i]) + strlen("lower_"), name, depth + 1);
	globfree(&lower);
	free(d.word);
}

static bool clamps_mss(const struct model *model, const struct leg *from, const struct leg *to)
{
	const struct object *policy;

	model_for_each(policy, model, OBJECT_POLICY)
		if (policy_covers(policy, from->zone, to->zone) &&
		    object_has_rule_with(policy, RICH_MSS_CLAMP))
			return true;
	return object_has_rule_with(from->zone, RICH_MSS_CLAMP) ||
	       object_has_rule_with(to->zone, RICH_MSS_CLAMP);
}

static void check_mtus(struct examination *e, const struct leg *inside)
{
	long own = read_long(DEVICE "mtu", inside->name);

	for_each_leg(uplink, e) {
		long outside = read_long(DEVICE "mtu", uplink->name);

		if (!uplink->uplink || own <= outside || clamps_mss(e->model, inside, uplink))
			continue;
		fix_by(finding(e, SEVERITY_WARNING, "mtu-mismatch",
			       "%s has an MTU of %ld, and the uplink %s only %ld. Large packets take "
			       "the slow path, and TCP stalls where ICMP is filtered.",
			       inside->name, own, uplink->name, outside),
		       "gwctl zone add %s --rule 'rule tcp-mss-clamp value=pmtu'",
		       inside->zone->name);
		return;
	}
}

static void check_socket_buffers(const struct survey *s)
{
	long receive = sysctl_read("net/core/rmem_max"), send = sysctl_read("net/core/wmem_max");
	long least = receive < send ? receive : send;

	if (least < 0 || least >= USUAL_ADVICE_BYTES)
		return;
	fix_by(finding(s->e, s->fastest_mbits >= FAST_LINK_MBITS ? SEVERITY_WARNING : SEVERITY_INFO,
		       "socket-buffers",
		       "Programs on this host can ask for socket buffers of only %ld kB. That slows "
		       "its own services on a fast link, though not what it forwards.",
		       least / 1000),
	       "sysctl -w net.core.rmem_max=%ld net.core.wmem_max=%ld",
	       receive > SOCKET_BUFFER_BYTES ? receive : SOCKET_BUFFER_BYTES,
	       send > SOCKET_BUFFER_BYTES ? send : SOCKET_BUFFER_BYTES);
}

void examine_devices(struct examination *e)
{
	struct survey survey = { .e = e };
	char *name;

	for_each_leg(leg, e) {
		check_device(&survey, leg->name, NULL, 0);
		if (!leg->uplink)
			check_mtus(e, leg);
	}
	check_socket_buffers(&survey);
	dict_for_each(name, &survey.seen)
		free(name);
	dict_clear(&survey.seen);
}
