// SPDX-License-Identifier: GPL-2.0
/* Counts that are kept beside the socket for the next daemon. They hold for one boot. */
#include <systemd/sd-id128.h>

#include "control/protocol.h"
#include "gwnatd/store.h"

#define FIGURES_FORMAT 1

json_t *boot_id_to_json(void)
{
	char text[SD_ID128_STRING_MAX];
	sd_id128_t id = { 0 };

	sd_id128_get_boot(&id);
	return json_string(sd_id128_to_string(id, text));
}

json_t *figures_load(const char *path)
{
	json_t *file = json_load_file(path, 0, NULL), *boot = boot_id_to_json();
	json_t *figures = json_object_get(file, "figures");
	bool usable = json_count(file, "format") == FIGURES_FORMAT &&
		      json_equal(json_object_get(file, "boot"), boot) && json_is_object(figures);

	figures = usable ? json_incref(figures) : json_object();
	json_decref(file);
	json_decref(boot);
	return figures;
}

void figures_save(const char *path, json_t *figures)
{
	json_t *file = json_pack("{s:i, s:o, s:O}", "format", FIGURES_FORMAT, "boot",
				 boot_id_to_json(), "figures", figures);
	char *text = must(json_dumps(file, JSON_COMPACT));
	struct staged_file staged = { 0 };
	struct error ignored = { 0 };

	if (!file_stage(&staged, path, text, FILE_UNTIL_REBOOT, &ignored))
		file_publish(&staged, &ignored);
	file_discard(&staged);
	json_decref(file);
	free(text);
}
