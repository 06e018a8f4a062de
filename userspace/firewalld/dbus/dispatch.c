// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/dispatch.h"

#include <errno.h>
#include <unistd.h>

#include "firewalld/dbus/docker.h"
#include "firewalld/dbus/introspect.h"
#include "firewalld/dbus/methods/bindings.h"
#include "firewalld/dbus/methods/destinations.h"
#include "firewalld/dbus/methods/direct.h"
#include "firewalld/dbus/methods/general.h"
#include "firewalld/dbus/methods/items.h"
#include "firewalld/dbus/methods/objects.h"
#include "firewalld/dbus/methods/passthrough.h"
#include "firewalld/dbus/methods/properties.h"
#include "firewalld/dbus/paths.h"
#include "firewalld/dbus/wire.h"

/* The bus says who is calling; nothing here is taken from /proc, where it could have changed. */
static bool is_authorised(sd_bus_message *message)
{
	sd_bus_creds *credentials = NULL;
	uid_t uid;
	bool known = sd_bus_query_sender_creds(message, SD_BUS_CREDS_EUID, &credentials) >= 0 &&
		     sd_bus_creds_get_euid(credentials, &uid) >= 0;

	sd_bus_creds_unref(credentials);
	return known && (uid == 0 || uid == geteuid());
}

static bool takes(const struct method *method, const char *signature)
{
	/* Docker sends a zone's tuple as an array of variants. Both are read into the same list. */
	return streq(signature, method->in) ||
	       (streq(method->name, "addZone") && streq(signature, "sav"));
}

static json_t *run(struct call *call, const char *key)
{
	const char *signature = sd_bus_message_get_signature(call->message, true);
	json_t *answer;

	if (!path_locate(call, sd_bus_message_get_path(call->message)))
		return call_refuse(call, "INVALID_OBJECT", "gwnat-firewalld has no such object");
	if (!call->method || !call->method->handle ||
	    !interface_is_offered(call->own_interface, call->method->interface))
		return call_refuse(call, "COMMAND_FAILED", "gwnat does not support %s", key);
	if (!takes(call->method, signature) || wire_read(call->message, call->arguments) < 0)
		return call_refuse(call, "INVALID_TYPE",
				   "%s takes \"%s\", of strings, numbers and flags",
				   call->method->name, call->method->in);
	call->permanent = call->own_interface != ROOT;
	answer = call->method->handle(call);
	return docker_excuse(call) ? call_keep(call, json_string("")) : answer;
}

static int reply(struct call *call, json_t *answer)
{
	sd_bus_message *message = NULL;
	int result = sd_bus_message_new_method_return(call->message, &message);

	if (result >= 0)
		result = wire_write(message, call->method->out,
				    call_keep(call, json_pack("[O]", answer)));
	if (result >= 0)
		result = sd_bus_send(NULL, message, NULL);
	sd_bus_message_unref(message);
	return result;
}

static int on_message(sd_bus_message *message, void *bridge, sd_bus_error *error)
{
	struct call call = { .bridge = bridge, .message = message, .kept = json_array() };
	const char *interface = sd_bus_message_get_interface(message);
	const char *key = call_keep_text(&call, "%s.%s", interface ? interface : BUS_NAME,
					 sd_bus_message_get_member(message));
	json_t *answer;
	int result;

	call.arguments = call_keep(&call, json_array());
	call.method = dict_get(&call.bridge->methods, key);
	if ((!call.method || call.method->handle != introspect) && !is_authorised(message))
		result = sd_bus_error_set(error, BUS_NAME ".NotAuthorizedException",
					  "Not Authorized(uid): only root may use gwnat; try sudo");
	else if ((answer = run(&call, key)) && !call.refusal)
		result = reply(&call, answer);
	else
		result = sd_bus_error_set(error, BUS_NAME ".Exception", call.refusal);
	call_end(&call);
	return result < 0 ? result : 1;
}

int dispatch_open(struct bridge *bridge)
{
	static const struct method methods[] = {
		{ INTROSPECTABLE, "Introspect", "", "s", .handle = introspect },
	};

	METHODS_ADD(bridge, methods);
	general_add_methods(bridge);
	objects_add_methods(bridge);
	items_add_methods(bridge);
	bindings_add_methods(bridge);
	destinations_add_methods(bridge);
	direct_add_methods(bridge);
	passthrough_add_methods(bridge);
	properties_add_methods(bridge);
	return sd_bus_add_fallback(bridge->bus, NULL, ROOT_PATH, on_message, bridge);
}
