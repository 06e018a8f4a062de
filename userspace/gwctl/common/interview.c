// SPDX-License-Identifier: GPL-2.0
#include "gwctl/common/interview.h"

#include "base/json.h"
#include "control/roles.h"
#include "gwctl/common/print.h"

#define ANSWER_MAX 32

/* The line's first word, which may be empty. Returns false at the end of the input. */
static bool read_answer(char answer[ANSWER_MAX])
{
	char *line = NULL;
	size_t size = 0;
	bool has_line;

	fflush(stdout);
	has_line = getline(&line, &size, stdin) > 0;
	if (!has_line)
		putchar('\n');
	if (!has_line || sscanf(line, "%31s", answer) != 1)
		*answer = '\0';
	free(line);
	return has_line;
}

/* By its name or its first letter. ROLE_COUNT if there is none. */
static enum role role_named(const char *word)
{
	enum role role = 0;

	while (role < ROLE_COUNT && strcasecmp(word, roles[role].name) != 0 &&
	       (!*word || word[1] || strncasecmp(word, roles[role].name, 1) != 0))
		role++;
	return role;
}

static void print_roles(void)
{
	puts("Say what each network is. A first letter will do.\n");
	for (enum role role = 0; role < ROLE_COUNT; role++)
		printf("  %-12s%s\n", roles[role].name, roles[role].meaning);
	putchar('\n');
}

/* ROLE_COUNT at the end of the input. */
static enum role ask_role(const json_t *network, const char *uplink)
{
	const char *usual = json_text(network, "role");
	char answer[ANSWER_MAX];

	if (*uplink && role_named(usual) == ROLE_UPLINK)
		usual = roles[ROLE_LEAVE].name;
	for (;;) {
		enum role role;

		printf("%s (%s", json_text(network, "interface"), json_text(network, "subnet"));
		if (!*json_text(network, "subnet"))
			print_joined(json_object_get(network, "addresses"), ", ");
		printf(") [%s]: ", usual);
		if (!read_answer(answer))
			return ROLE_COUNT;
		role = role_named(*answer ? answer : usual);
		if (role == ROLE_COUNT)
			puts("Answer uplink, compute, management, storage, leave or none.");
		else if (role == ROLE_UPLINK && *uplink)
			printf("The uplink is %s. Leave a second one, and add it afterwards.\n",
			       uplink);
		else
			return role;
	}
}

static void give_role(json_t *request, json_t *interface, enum role role)
{
	const char *key = roles[role].key;

	if (role == ROLE_UPLINK) {
		json_object_set(request, key, interface);
		return;
	}
	if (!json_object_get(request, key))
		json_object_set_new(request, key, json_array());
	json_array_append(json_object_get(request, key), interface);
}

/* A shared interface that has no role yet takes one from its subnets. */
static bool needs_asking(const json_t *network)
{
	return !json_flag(network, "given") &&
	       !(json_flag(network, "shared") &&
		 role_named(json_text(network, "role")) == ROLE_NONE);
}

bool ask_roles(const json_t *networks, json_t *request)
{
	const json_t *network;
	size_t i, asked = 0;

	json_array_foreach(networks, i, network) {
		enum role role;

		if (!needs_asking(network))
			continue;
		if (!asked++)
			print_roles();
		role = ask_role(network, json_text(request, roles[ROLE_UPLINK].key));
		if (role == ROLE_COUNT)
			return false;
		give_role(request,
			  json_object_get(network,
					  *json_text(network, "subnet") ? "subnet" : "interface"),
			  role);
	}
	if (asked)
		putchar('\n');
	return true;
}

bool answer_is_yes(void)
{
	char answer[ANSWER_MAX];

	return read_answer(answer) && (!strcasecmp(answer, "y") || !strcasecmp(answer, "yes"));
}
