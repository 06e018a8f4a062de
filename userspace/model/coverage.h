/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a change has connections translated that were not before. */
#ifndef GWNAT_MODEL_COVERAGE_H
#define GWNAT_MODEL_COVERAGE_H

#include "model/model.h"

enum coverage {
	COVERS_NO_MORE,
	MAY_COVER_MORE,
	COVERS_MORE
};

/* Whether @after translates connections that @before left alone. */
enum coverage masquerade_coverage(const struct model *before, const struct model *after);

#endif
