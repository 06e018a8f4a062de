// SPDX-License-Identifier: GPL-2.0
/* Requests about the configuration as a whole. */
#include "config/config.h"
#include "config/file.h"
#include "gwnatd/request.h"

struct model *configuration_load(const struct daemon *daemon, uint64_t *hash, struct error *error)
{
	char *text = file_read(daemon->config_path, error);
	struct model *model;

	if (!text)
		return NULL;
	*hash = hash_bytes(text, strlen(text));
	model = config_parse(text, daemon->config_path, daemon->stock, error);
	free(text);
	return model;
}

int handle_reload(struct request *request)
{
	struct daemon *daemon = request->daemon;
	uint64_t hash;
	struct model *model = configuration_load(daemon, &hash, &request->error);
	int result;

	if (!model)
		return -1;
	result = change_commit(request, model_copy(model), NULL);
	if (result || json_flag(request->json, "check")) {
		model_free(model);
		return result;
	}
	model_free(daemon->saved);
	daemon->saved = model;
	daemon->config_hash = hash;
	return 0;
}
