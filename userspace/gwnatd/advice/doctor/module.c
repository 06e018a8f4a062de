// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/module.h"

#include <glob.h>
#include <libgen.h>
#include <sys/utsname.h>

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
	check_other_kernels(e, kernel.release);
}
