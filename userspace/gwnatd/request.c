// SPDX-License-Identifier: GPL-2.0
#include "gwnatd/request.h"

#define OBJECT " kind name items "
#define FLAGS " runtime permanent check "
#define DURATIONS " timeout revert_after "
#define CHANGE FLAGS DURATIONS

static const struct handler {
	const char *command;
	int (*handle)(struct request *request);
	const char *keys; /* those that it understands, each between spaces */
} handlers[] = {
	{ "add", handle_add, OBJECT CHANGE " new " },
	{ "remove", handle_remove, OBJECT CHANGE },
	{ "delete", handle_delete, " kind name " CHANGE },
	{ "has", handle_has, OBJECT " runtime permanent " },
	{ "show", handle_show, " kind name runtime permanent " },
	{ "list", handle_list, " kind runtime permanent " },
	{ "zone-of", handle_zone_of, " name runtime permanent " },
	{ "reload", handle_reload, CHANGE },
	{ "apply", handle_apply, " text file " CHANGE },
	{ "save", handle_save, " check revert_after " },
	{ "confirm", handle_confirm, " check " },
	{ "revert", handle_revert, " check " },
	{ "export", handle_export, " runtime permanent " },
	{ "diff", handle_diff, "" },
	{ "status", handle_status, "" },
	{ "counters", handle_counters, "" },
};

void request_warn(struct request *request, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	json_array_append_new(request->warnings, json_vsprintf(format, arguments));
	va_end(arguments);
}

const struct model *request_model(const struct request *request)
{
	return json_flag(request->json, "permanent") ? request->daemon->saved :
						       request->daemon->running;
}

static bool lists(const char *words, const char *word)
{
	char padded[64];

	snprintf(padded, sizeof(padded), " %s ", word);
	return *word && !strchr(word, ' ') && strstr(words, padded);
}

/* To ignore a key, such as a newer client's time limit, would be to do what nobody asked. */
static int check_keys(struct request *request, const struct handler *handler)
{
	const char *key;
	json_t *value;

	json_object_foreach(request->json, key, value) {
		if (!lists(" version command ", key) && !lists(handler->keys, key))
			return fail_with(&request->error, ERROR_UNSUPPORTED,
					 "%s takes no \"%.100s\"", handler->command, key);
		if (lists(FLAGS " new ", key) && !json_is_boolean(value))
			return fail_with(&request->error, ERROR_BAD_REQUEST,
					 "\"%s\" is true or false", key);
		if (lists(DURATIONS, key) && (json_integer_value(value) < 1 ||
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
			return check_keys(request, &handlers[i]) ? -1 : handlers[i].handle(request);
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

char *request_answer(struct daemon *daemon, uid_t uid, const char *text, size_t length)
{
	struct request request = {
		.daemon = daemon,
		.uid = uid,
		.result = json_object(),
		.warnings = json_array(),
	};
	char *answer;

	/* A script may ask at once after loading or unloading the module. */
	fastpath_catch_up(daemon);
	request.json = request_parse(text, length, &request.error);
	if (!request.json || dispatch(&request))
		answer = request_refusal(&request.error);
	else
		answer = to_line(json_pack("{s:i, s:s, s:O, s:O}", "version", CONTROL_VERSION,
					   "status", request.already ? "already" : "done", "result",
					   request.result, "warnings", request.warnings));
	json_decref(request.json);
	json_decref(request.result);
	json_decref(request.warnings);
	return answer;
}
