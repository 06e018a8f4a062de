// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/wanted.h"

#include "control/protocol.h"
#include "model/letter_case.h"

int with_wanted(struct request *request,
		int (*verb)(struct request *request, const struct object *wanted))
{
	struct object *wanted = object_from_request(request->json, &request->error);
	int result;

	if (!wanted)
		return -1;
	mend_letter_case(wanted, request_model(request));
	result = verb(request, wanted);
	object_release(wanted);
	return result;
}

int fail_missing(struct request *request, const struct object *wanted)
{
	return model_fail_missing(request_model(request), wanted->kind, wanted->name, NULL, 0,
				  &request->error);
}
