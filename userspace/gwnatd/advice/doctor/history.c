// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/advice/doctor/history.h"

#include <inttypes.h>
#include <libgen.h>

#include "base/text.h"

static void check_volume(struct examination *e, const struct history *history,
			 const struct history_volume *volume)
{
	uint64_t lost = history_find_damage(history, volume);
	char *path, *word;

	if (!lost)
		return;
	path = history_path(history, volume);
	word = shell_word(path);
	fix_by(finding(e, SEVERITY_WARNING, "history-damaged",
		       "%s cannot be read from version %" PRIu64 " on. Restore it from a backup. "
		       "Otherwise the fix sets it aside, with any earlier versions that it holds.",
		       path, lost),
	       "mv %s %s.damaged", word, word);
	free(word);
	free(path);
}

void examine_history(struct examination *e)
{
	const struct versions *versions = e->facts->versions;
	const struct history *history = &versions->history;

	if (versions->failure) {
		char *folder = shell_word(dirname(strdupa(history->stems[PLACE_HOME])));

		fix_by(finding(e, SEVERITY_WARNING, "history-displaced",
			       "The history's folder is full or cannot be written: %s.",
			       versions->failure),
		       "df -h %s  # and make room there", folder);
		free(folder);
	}
	for (size_t i = 0; i < history->count; i++)
		check_volume(e, history, &history->volumes[i]);
}
