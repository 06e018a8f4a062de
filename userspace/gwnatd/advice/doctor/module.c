// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/module.h"

#include <glob.h>
#include <libgen.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "gwnatd/host/module_absence.h"

static void report_absence(struct examination *e, enum severity severity, const char *id,
			   struct absence absence, const char *effect)
{
	fix_by(finding(e, severity, absence.untrusted ? "secure-boot" : id, "%s, because %s.",
		       effect, absence.cause),
	       "%s", absence.cure);
	absence_free(&absence);
}

/* A kernel that was removed leaves its folder behind, but not its own modules. */
static void check_other_kernels(struct examination *e, const char *running)
{
	glob_t kernels = { 0 };

	glob("/lib/modules/*/kernel", 0, NULL, &kernels);
	for (size_t i = 0; i < kernels.gl_pathc; i++) {
		const char *release = basename(dirname(kernels.gl_pathv[i]));

		if (!streq(release, running) && !module_is_built(release))
			report_absence(e,
				       strverscmp(release, running) > 0 ? SEVERITY_WARNING :
									  SEVERITY_INFO,
				       "module-missing", module_absence(release),
				       "Another installed kernel would have no fast path");
	}
	globfree(&kernels);
}

static void report_slow_rule(struct examination *e, const struct slow_rule *rule)
{
	char *table = shell_word(rule->table), *chain = shell_word(rule->chain);
	enum severity severity = rule->kinds & ~KINDS_UNANSWERED ? SEVERITY_WARNING : SEVERITY_INFO;

	if (strstr(rule->family, "legacy"))
		fix_by(finding(e, severity, "slow-rule",
			       "Chain %s of table %s in %s has rules, and nothing announces a change there, so %s "
			       "connections take the slow path. Move the rules to iptables-nft.",
			       rule->chain, rule->table, rule->family, slow_rule_reach(rule)),
		       "%s -t %s -F %s", rule->family, table, chain);
	else
		fix_by(finding(e, severity, "slow-rule",
			       "Rule %llu in chain %s of table %s %s must see each packet (%s), so %s connections "
			       "take the slow path. Narrow it to the interfaces, addresses or ports that it is for, "
			       "or put \"ct state established accept\" before it, or delete it.",
			       (unsigned long long)rule->handle, rule->chain, rule->family,
			       rule->table, rule->cause, slow_rule_reach(rule)),
		       "nft delete %s %s %s %s%s%.0llu", rule->handle ? "rule" : "chain",
		       rule->family, table, chain, rule->handle ? " handle " : "",
		       (unsigned long long)rule->handle);
	free(table);
	free(chain);
}

void examine_module(struct examination *e)
{
	struct utsname kernel = { 0 };

	uname(&kernel);
	if (!object_number(model_settings(e->model), ITEM_FASTPATH)) {
		fix_by(finding(e, SEVERITY_INFO, "fastpath-off", "The fast path is switched off."),
		       "gwctl fastpath on");
		return;
	}
	if (*e->facts->host->module_refusal)
		fix_by(finding(e, SEVERITY_WARNING, "no-fastpath",
			       "Every packet takes the slow path, because %s.",
			       e->facts->host->module_refusal),
		       MODULE_RELOAD);
	else if (!e->facts->host->module.attached)
		report_absence(e, SEVERITY_WARNING, "no-fastpath", module_absence(kernel.release),
			       "Every packet takes the slow path");
	for (size_t i = 0; i < e->facts->judgement->rule_count; i++)
		report_slow_rule(e, &e->facts->judgement->rules[i]);
	check_other_kernels(e, kernel.release);
}
