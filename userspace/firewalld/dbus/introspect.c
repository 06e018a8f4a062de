// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/introspect.h"

#include "firewalld/dbus/wire.h"

/* @names stand between spaces, and may run out. */
static void print_arguments(FILE *xml, const char *signature, const char *names,
			    const char *attributes)
{
	for (; *signature; signature += wire_type_length(signature)) {
		int length = (int)strcspn(names += strspn(names, " "), " ");

		fprintf(xml, "<arg type=\"%.*s\"%s", (int)wire_type_length(signature), signature,
			attributes);
		if (length)
			fprintf(xml, " name=\"%.*s\"", length, names);
		fputs("/>", xml);
		names += length;
	}
}

static void print_member(FILE *xml, const struct method *member)
{
	const char *tag = member->handle ? "method" : "signal";

	fprintf(xml, "  <%s name=\"%s\">\n", tag, member->name);
	print_arguments(xml, member->in, member->arguments,
			member->handle ? " direction=\"in\"" : "");
	print_arguments(xml, member->out, "", " direction=\"out\"");
	if (member->interface == ROOT_DIRECT || member->interface == CONFIG_DIRECT)
		fputs("<annotation name=\"org.freedesktop.DBus.Deprecated\" value=\"true\"/>", xml);
	fprintf(xml, "</%s>\n", tag);
}

json_t *introspect(struct call *call)
{
	const struct method *member;
	json_t *answer;
	size_t size;
	char *text;
	FILE *xml = must(open_memstream(&text, &size));

	fputs("<node>\n", xml);
	for (enum interface interface = 0; interface < INTERFACE_COUNT; interface++) {
		if (!interface_is_offered(call->own_interface, interface))
			continue;
		fprintf(xml, " <interface name=\"%s\">\n", interface_name(interface));
		dict_for_each(member, &call->bridge->methods)
			if (member->interface == interface)
				print_member(xml, member);
		fputs(" </interface>\n", xml);
	}
	fputs(call->own_interface == ROOT ? " <node name=\"config\"/>\n</node>\n" : "</node>\n",
	      xml);
	fclose(xml);
	answer = call_keep(call, json_string(text));
	free(text);
	return answer;
}
