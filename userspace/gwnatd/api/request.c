// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/api/request.h"

#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "control/protocol.h"
#include "model/address_syntax.h"

#define LOGGED_REQUEST_MAX 1000

struct request *request_new(struct gateway *gateway, uid_t uid, struct waiter *waiter)
{
	struct request *request = xzalloc(sizeof(*request));

	request->gateway = gateway;
	request->uid = uid;
	user_by_number(request->user, uid);
	request->waiter = waiter;
	request->result = json_object();
	request->warnings = json_array();
	return request;
}

const struct model *request_model(const struct request *request)
{
	const struct configuration *now = &request->gateway->state.now;

	return json_flag(request->json, "permanent") ? now->saved : now->running;
}

int request_value(struct request *request, const char *key,
		  bool (*parse)(const char *input, struct parsed *out), struct parsed *out)
{
	const char *text = json_text(request->json, key);

	*out = (struct parsed){ 0 };
	if (parse(text, out))
		return 0;
	return fail_with(&request->error, ERROR_INVALID, "%s \"%.100s\": %s", key, text, out->text);
}

int request_addresses(struct request *request, const char *key, struct address_list *list)
{
	const json_t *given = json_object_get(request->json, key);
	size_t count = json_is_array(given) ? json_array_size(given) : given != NULL;

	if (given && !count)
		return fail_with(&request->error, ERROR_INVALID, "\"%s\" is empty", key);
	for (size_t i = 0; i < count; i++) {
		const char *text =
			json_string_value(json_is_array(given) ? json_array_get(given, i) : given);
		struct parsed parsed = { 0 };

		if (!parse_prefix(text ? text : "", &parsed)) {
			address_list_clear(list);
			return fail_with(&request->error, ERROR_INVALID, "%s \"%.100s\": %s", key,
					 text ? text : "", parsed.text);
		}
		address_list_add(list, &parsed.value.prefix);
	}
	address_list_sort(list);
	return 0;
}

json_t *request_address_array(struct request *request, const char *key)
{
	struct address_list list = { 0 };
	char text[ADDRESS_TEXT_MAX];
	json_t *array;

	if (request_addresses(request, key, &list))
		return NULL;
	if (!list.count) {
		fail_with(&request->error, ERROR_BAD_REQUEST, "the request needs \"%s\"", key);
		return NULL;
	}
	array = json_array();
	for (size_t i = 0; i < list.count; i++)
		json_array_append_new(array, json_string(prefix_text(&list.prefixes[i], text)));
	address_list_clear(&list);
	return array;
}

int request_port(struct request *request, const char *key, uint16_t *port)
{
	json_int_t number = json_count(request->json, key);

	if (!json_object_get(request->json, key))
		return 0;
	if (number < 1 || number > UINT16_MAX)
		return fail_with(&request->error, ERROR_INVALID,
				 "\"%s\" is a number from 1 to 65535", key);
	*port = number;
	return 0;
}

int request_take_origin(struct request *request)
{
	json_t *origin = json_object_get(request->json, "origin");
	const char *user = "", *typed = "";
	struct parsed client = { 0 };

	if (!origin)
		return 0;
	if (json_unpack(origin, "{s?s, s?s}", "user", &user, "command", &typed))
		return fail_with(
			&request->error, ERROR_BAD_REQUEST,
			"\"origin\" is an object, whose \"user\" and \"command\" are strings");
	if (*user)
		copy_legible(request->user, sizeof(request->user), user);
	copy_legible(request->typed, sizeof(request->typed), typed);
	if (parse_address(json_text(origin, "ssh_client"), &client))
		request->ssh_client = client.value.prefix;
	return json_object_del(request->json, "origin");
}

/* Without a whole file's text. The caller frees it. */
static char *in_brief(const struct request *request)
{
	json_t *brief = json_copy(request->json);
	char *text;

	json_object_del(brief, "text");
	json_object_del(brief, "replaces");
	text = must(json_dumps(brief, JSON_COMPACT | JSON_ENSURE_ASCII));
	json_decref(brief);
	return text;
}

struct author request_author(struct request *request)
{
	if (!*request->typed) {
		char *text = in_brief(request);

		copy_legible(request->typed, sizeof(request->typed), text);
		free(text);
	}
	return (struct author){ request->uid, request->user, request->typed };
}

void request_log(const struct request *request)
{
	char *text = in_brief(request);

	log_info("change by uid %u (%s): %.*s", request->uid, request->user, LOGGED_REQUEST_MAX,
		 text);
	free(text);
}

/* To ignore a key, such as a newer client's time limit, would be to do what nobody asked. */
int request_check_keys(struct request *request, const json_t *json, const char *keys)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)json, key, value) {
		if (!lists_word(" version command ", key) && !lists_word(keys, key))
			return fail_with(&request->error, ERROR_UNSUPPORTED,
					 "%.100s takes no \"%.100s\"", json_text(json, "command"),
					 key);
		if (lists_word(KEYS_FLAGS " new all closed trace as_typed keep_objects ", key) &&
		    !json_is_boolean(value))
			return fail_with(&request->error, ERROR_BAD_REQUEST,
					 "\"%s\" is true or false", key);
		if (lists_word(KEYS_DURATIONS, key) &&
		    (json_integer_value(value) < 1 ||
		     json_integer_value(value) > CONTROL_SECONDS_MAX))
			return fail_with(&request->error, ERROR_BAD_REQUEST,
					 "\"%s\" is a number of seconds, from 1 to %d", key,
					 CONTROL_SECONDS_MAX);
	}
	return 0;
}

static char *to_line(json_t *answer)
{
	char *text = must(json_dumps(answer, JSON_COMPACT));
	char *line = xasprintf("%s\n", text);

	json_decref(answer);
	free(text);
	return line;
}

char *request_refusal(const struct error *error)
{
	return to_line(json_pack("{s:i, s:s, s:s, s:s*, s:s}", "version", CONTROL_VERSION, "status",
				 "refused", "code", error_code_name(error->code), "kind",
				 error->about, "message", error->message));
}

FILE *request_begin_long_answer(struct request *request)
{
	request->long_answer = must(open_memstream(&request->long_text, &request->long_size));
	fprintf(request->long_answer,
		"{\"version\":%d,\"status\":\"done\",\"warnings\":", CONTROL_VERSION);
	json_dumpf(request->warnings, request->long_answer, JSON_COMPACT);
	fputs(",\"result\":", request->long_answer);
	return request->long_answer;
}

char *request_conclude(struct request *request, bool refused)
{
	char *answer;

	if (request->long_answer) {
		fputs("}\n", request->long_answer);
		fclose(request->long_answer);
	}
	if (refused) {
		free(request->long_text);
		answer = request_refusal(&request->error);
	} else if (request->long_answer) {
		answer = must(request->long_text);
	} else {
		answer =
			to_line(json_pack("{s:i, s:s, s:O, s:O}", "version", CONTROL_VERSION,
					  "status", request->already ? "already" : "done", "result",
					  request->result, "warnings", request->warnings));
	}
	json_decref(request->json);
	json_decref(request->result);
	json_decref(request->warnings);
	free(request);
	return answer;
}

void request_finish(struct request *request)
{
	struct waiter *waiter = request->waiter;

	waiter->deliver(waiter, request_conclude(request, request->error.count));
}

void request_fail_census(struct request *request, int error)
{
	if (error)
		fail_with(&request->error, ERROR_KERNEL,
			  "cannot read the connections: %s; try again", strerror(-error));
}
