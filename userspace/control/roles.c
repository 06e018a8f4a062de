// SPDX-License-Identifier: GPL-2.0
#include "control/roles.h"

const struct role_kind roles[ROLE_COUNT] = {
	[ROLE_UPLINK] = { "uplink", "uplink", "external", "leads to the outside" },
	[ROLE_COMPUTE] = { "compute", "compute", "internal",
			   "goes out, and uses this host's cluster services" },
	[ROLE_MANAGEMENT] = { "management", "management", "management",
			      "is reached from this host alone, and reaches no other network" },
	[ROLE_STORAGE] = { "storage", "storage", "storage",
			   "is reached from the nodes too, and reaches no other network" },
	[ROLE_LEAVE] = { "leave", "leave", NULL, "stays as it is" },
	[ROLE_NONE] = { "none", "no_access", "unassigned", "gets no access" },
};
