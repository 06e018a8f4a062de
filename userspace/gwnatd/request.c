// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/request.h"

#define OBJECT " kind name items "
#define FLAGS " runtime permanent check "
#define DURATIONS " timeout revert_after "
#define CHANGE FLAGS DURATIONS
#define SELECTION " node public remote port "

#define LOGGED_REQUEST_MAX 1000

static const struct handler {
	const char *command;
	int (*handle)(struct request *request);
	const char *keys; /* those that it understands, each between spaces */
} handlers[] = {
	{ "add", handle_add, OBJECT CHANGE " new " },
	{ "remove", handle_remove, OBJECT CHANGE },
	{ "delete", handle_delete, " kind name " CHANGE },
	{ "edit", handle_edit, " edits " CHANGE },
	{ "has", handle_has, OBJECT " runtime permanent " },
	{ "show", handle_show, " kind name runtime permanent as_typed " },
	{ "list", handle_list, " kind runtime permanent as_typed " },
	{ "zone-of", handle_zone_of, " name runtime permanent " },
	{ "reload", handle_reload, CHANGE },
	{ "apply", handle_apply, " text file " CHANGE },
	{ "save", handle_save, " check revert_after keep_objects " },
	{ "confirm", handle_confirm, " check " },
	{ "revert", handle_revert, " check " },
	{ "export", handle_export, " runtime permanent " },
	{ "diff", handle_diff, "" },
	{ "status", handle_status, "" },
	{ "counters", handle_counters, "" },
	{ "nodes", handle_nodes, "" },
	{ "connections", handle_connections, SELECTION " closed " },
	{ "kill", handle_kill, SELECTION " check " },
	{ "explain", handle_explain,
	  " source destination protocol port source_port interface mac runtime permanent " },
	{ "doctor", handle_doctor, "" },
	{ "propose", handle_propose, " uplink inside " },
};

void request_warn(struct request *request, const char *format, ...)
{
	json_t *warning, *earlier;
	bool is_new = true;
	size_t i;
	va_list arguments;

	va_start(arguments, format);
	warning = json_vsprintf(format, arguments);
	va_end(arguments);
	/* An edit runs for the running model, and again for the saved one. */
	json_array_foreach(request->warnings, i, earlier)
		is_new &= !json_equal(earlier, warning);
	if (is_new)
		json_array_append(request->warnings, warning);
	json_decref(warning);
}

const struct model *request_model(const struct request *request)
{
	return json_flag(request->json, "permanent") ? request->daemon->saved :
						       request->daemon->running;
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

void request_log(const struct request *request)
{
	json_t *brief = json_copy(request->json);
	char *text;

	json_object_del(brief, "text");
	text = must(json_dumps(brief, JSON_COMPACT | JSON_ENSURE_ASCII));
	log_info("change by uid %u: %.*s", request->uid, LOGGED_REQUEST_MAX, text);
	json_decref(brief);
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
		if (lists_word(FLAGS " new closed as_typed keep_objects ", key) &&
		    !json_is_boolean(value))
			return fail_with(&request->error, ERROR_BAD_REQUEST,
					 "\"%s\" is true or false", key);
		if (lists_word(DURATIONS, key) && (json_integer_value(value) < 1 ||
						   json_integer_value(value) > CONTROL_SECONDS_MAX))
			return fail_with(&request->error, ERROR_BAD_REQUEST,
					 "\"%s\" is a number of seconds, from 1 to %d", key,
					 CONTROL_SECONDS_MAX);
	}
	return 0;
}

static int dispatch(struct request *request)
{
	const char *command = json_text(request->json, "command");

	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (streq(command, handlers[i].command))
			return request_check_keys(request, request->json, handlers[i].keys) ?
				       -1 :
				       handlers[i].handle(request);
	return fail_with(&request->error, ERROR_UNSUPPORTED,
			 "gwnatd knows no command \"%.100s\"; restart it after an upgrade",
			 command);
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
	return to_line(json_pack("{s:i, s:s, s:s, s:s}", "version", CONTROL_VERSION, "status",
				 "refused", "code", error_code_name(error->code), "message",
				 error->message));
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

/* Also frees the request. */
static char *conclude(struct request *request, bool refused)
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

	waiter->deliver(waiter, conclude(request, request->error.count));
}

char *request_answer(struct daemon *daemon, uid_t uid, const char *text, size_t length,
		     struct waiter *waiter)
{
	struct request *request = xzalloc(sizeof(*request));
	int result;

	request->daemon = daemon;
	request->uid = uid;
	request->waiter = waiter;
	request->result = json_object();
	request->warnings = json_array();

	/* A script may ask at once after loading or unloading the module. */
	fastpath_catch_up(daemon);
	request->json = request_parse(text, length, &request->error);
	result = request->json ? dispatch(request) : -1;
	return result == REQUEST_PENDING ? NULL : conclude(request, result);
}
