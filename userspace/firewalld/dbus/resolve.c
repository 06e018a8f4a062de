// SPDX-License-Identifier: GPL-2.0
#include "firewalld/dbus/resolve.h"

#include "base/text.h"
#include "firewalld/xml/rules.h"
#include "model/protocol_syntax.h"

const char *resolve_ports(struct call *call, const char *ports, const char *protocol)
{
	char text[VALUE_TEXT_MAX];
	struct parsed cause = { 0 };

	if (!read_ports(import_ports(ports, text), "tcp", &cause.value.ports, &cause))
		return call_refuse(call, "INVALID_PORT", "%s: %s", ports, cause.text);
	if (!lists_word(" tcp udp sctp dccp ", protocol))
		return call_refuse(call, *protocol ? "INVALID_PROTOCOL" : "MISSING_PROTOCOL",
				   "'%s' not in {'tcp'|'udp'|'sctp'|'dccp'}", protocol);
	return call_keep_text(call, "%s", text);
}

const char *resolve_protocol(struct call *call, const char *protocol)
{
	char text[VALUE_TEXT_MAX];

	return call_keep_text(call, "%s", import_protocol(protocol, text));
}
