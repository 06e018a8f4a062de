// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/docker.h"

#include "base/log.h"
#include "base/text.h"
#include "firewalld/dbus/wire.h"

/* The name comes from /proc. It grants nothing, as only root gets this far. */
bool docker_is_caller(const struct call *call)
{
	sd_bus_creds *sender = NULL;
	const char *name = "";
	bool is_docker;

	if (sd_bus_query_sender_creds(call->message, SD_BUS_CREDS_COMM | SD_BUS_CREDS_AUGMENT,
				      &sender) >= 0)
		sd_bus_creds_get_comm(sender, &name);
	is_docker = streq(name, "dockerd");
	sd_bus_creds_unref(sender);
	return is_docker;
}

bool docker_closes_forward(const json_t *words)
{
	for (size_t i = 0; i + 2 < json_array_size(words); i++)
		if (streq(wire_text_at(words, i), "-P"))
			return streq(wire_text_at(words, i + 1), "FORWARD") &&
			       streq(wire_text_at(words, i + 2), "DROP");
	return false;
}

/* Docker 27 counts on FORWARD's policy to hide unpublished ports. Published ones need no policy. */
void docker_narrow(struct object *object)
{
	const struct item *target = object_find(object, ITEM_TARGET, "");

	if (!target || !streq(object->title, "policy docker-forwarding"))
		return;
	object_remove(object, target);
	log_info("only published ports lead to Docker's containers; to route to all their ports: "
		 "gwctl policy add docker-forwarding --target accept");
}

bool docker_excuse(struct call *call)
{
	if (!call->refusal || !lists_word(" getInterfaces addInterface ", call->method->name) ||
	    !docker_is_caller(call))
		return false;
	log_info("Docker's bridge is not moved to zone docker: %s", call->refusal);
	free(call->refusal);
	call->refusal = NULL;
	return true;
}
