// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/load.h"

#include "gwnatd/advice/change/host_bits.h"

static int load(struct gateway *gateway, const struct change *change, const char *text,
		const char *name, struct transaction *transaction, struct error *error)
{
	struct state next;
	int result;

	if (change_replace(&next, &gateway->state, change, text, name, error))
		return -1;
	warn_of_host_bits_in_file(text, change->warnings);
	if (!change_is_saved(change))
		transaction->file = FILE_EDIT;
	transaction->next = &next;
	transaction->looks_up_again = true;
	result = transaction_run(gateway, transaction, error);
	transaction->next = NULL;
	if (!result && !transaction->check_only && !change->permanent)
		store_announce_reload(gateway->store);
	return result;
}

int load_text(struct gateway *gateway, const struct change *change, const char *text,
	      const char *name, struct transaction *transaction, struct error *error)
{
	transaction->file = FILE_REPLACE;
	return load(gateway, change, text, name, transaction, error);
}

int load_file(struct gateway *gateway, const struct change *change, struct transaction *transaction,
	      struct error *error)
{
	const char *path = gateway->store->config_path;
	char *text = file_read(path, error);
	int result;

	transaction->file = FILE_LOAD;
	result = text ? load(gateway, change, text, path, transaction, error) : -1;
	free(text);
	return result;
}
