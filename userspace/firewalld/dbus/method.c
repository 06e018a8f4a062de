// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/method.h"

void methods_add(struct bridge *bridge, const struct method *methods, size_t count)
{
	for (const struct method *given = methods; given < methods + count; given++) {
		struct method *method = xzalloc(sizeof(*method));

		*method = *given;
		method->key = xasprintf("%s.%s", interface_name(given->interface), given->name);
		method->name = strrchr(method->key, '.') + 1;
		method->in = xstrdup(given->in);
		method->out = xstrdup(given->out);
		method->arguments = xstrdup(given->arguments ? given->arguments : "");
		dict_add(&bridge->methods, method->key, method);
	}
}

void methods_add_direct(struct bridge *bridge, const struct method *methods, size_t count,
			const char *arguments)
{
	for (size_t i = 0; i < count; i++) {
		struct method method = methods[i];

		method.arguments = arguments;
		method.interface = ROOT_DIRECT;
		methods_add(bridge, &method, 1);
		method.interface = CONFIG_DIRECT;
		methods_add(bridge, &method, 1);
	}
}

void signal_add(struct bridge *bridge, enum interface interface, const char *name,
		const char *signature, const char *arguments)
{
	methods_add(bridge,
		    &(struct method){ interface, name, signature, "", .arguments = arguments }, 1);
}

void methods_clear(struct bridge *bridge)
{
	struct method *method;

	dict_for_each(method, &bridge->methods) {
		free(method->key);
		free((char *)method->in);
		free((char *)method->out);
		free((char *)method->arguments);
		free(method);
	}
	dict_clear(&bridge->methods);
}
