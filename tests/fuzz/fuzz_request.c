// SPDX-License-Identifier: GPL-2.0
/* The input is a request on the control socket. */
#include "control/protocol.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct error error = { 0 };
	json_t *request = request_parse((const char *)data, size, &error);
	struct object *object = request ? object_from_request(request, &error) : NULL;

	if (object) {
		json_decref(object_to_json(object, true));
		exercise_object(object);
	} else {
		json_t *message = json_string(error.message);

		require(error.count && message, "the refusal cannot be sent", error.message);
		json_decref(message);
	}
	object_release(object);
	json_decref(request);
	return 0;
}
