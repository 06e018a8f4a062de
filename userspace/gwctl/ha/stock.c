// SPDX-License-Identifier: GPL-2.0
/* Distributions put an example where keepalived's and conntrackd's files belong. */
#include "gwctl/ha/stock.h"

#include "base/text.h"

/* Each lists a file's name and the checksum that it was installed with. */
static const struct {
	const char *listing, *checker;
} managers[] = {
	{ "dpkg-query -W -f '${Conffiles}\\n' conntrackd keepalived", "md5sum" },
	{ "rpm -q --qf '[%{FILENAMES} %{FILEDIGESTS}\\n]' conntrack-tools keepalived",
	  "sha256sum" },
};

bool file_is_stock(const char *path)
{
	char *word = shell_word(path);
	bool stock = false;

	for (size_t i = 0; i < ARRAY_SIZE(managers) && !stock; i++) {
		char *command =
			xasprintf("{ %s | while read -r name sum _; do [ \"$name\" = %s ] && "
				  "echo \"$sum  $name\"; done | %s -c; } >/dev/null 2>&1",
				  managers[i].listing, word, managers[i].checker);

		stock = !system(command); /* NOLINT(cert-env33-c): the path is quoted */
		free(command);
	}
	free(word);
	return stock;
}
