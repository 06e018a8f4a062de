// SPDX-License-Identifier: GPL-2.0
#include "model/direct_syntax.h"

#include "base/text.h"
#include "model/direct_matches.h"
#include "model/direct_targets.h"

static bool read_chain(struct direct_reader *r, struct direct_chain *chain)
{
	const char *family = reader_take(r), *table = reader_take(r), *name = reader_take(r);

	if (!*name || (!streq(family, "ipv4") && !streq(family, "ipv6")))
		return parse_refuse(r->out,
				    "it begins with ipv4 or ipv6, a table and a chain, as in: "
				    "ipv4 filter FORWARD");
	chain->family = streq(family, "ipv4") ? AF_INET : AF_INET6;
	for (size_t hook = DIRECT_INPUT; hook < DIRECT_HOOK_COUNT; hook++) {
		size_t length = strlen(direct_places[hook].chain);

		if (streq(table, direct_places[hook].table) &&
		    !strncmp(name, direct_places[hook].chain, length) &&
		    (!name[length] || streq(name + length, "_direct")))
			chain->hook = hook;
	}
	r->option = table;
	r->value = name;
	if (!chain->hook && !streq(table, "filter"))
		return reader_refuse(r, UNTRANSLATABLE);
	if (strlen(name) > DIRECT_CHAIN_MAX)
		return reader_refuse(r, "a chain's name has at most 28 characters");
	memcpy(chain->name, name, strlen(name));
	return reader_parse(r, name, parse_name);
}

static const struct direct_option *option_named(const struct direct_reader *r, const char *name)
{
	static const struct direct_option *const tables[] = { direct_match_options,
							      direct_target_options };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct direct_option *o = tables[i]; o->names; o++)
			if (lists_word(o->names, name) &&
			    (!o->targets || (o->targets & BIT(r->rule.action))))
				return o;
	return NULL;
}

static bool read_option(struct direct_reader *r)
{
	const struct direct_option *option;
	const char *word = reader_take(r), *joined;
	size_t length;

	r->negated = streq(word, "!");
	word = r->negated ? reader_take(r) : word;
	if (!*word)
		return parse_refuse(r->out, "an option is missing, or a quote is not closed");
	/* The value may be part of the word, as in --dport=80 or -ptcp. */
	length = starts_with(word, "--") ? strcspn(word, "=") :
		 *word == '-'		 ? strnlen(word, 2) :
					   strlen(word);
	joined = word[length] ? word + length + starts_with(word, "--") : NULL;
	r->option = strndupa(word, length);
	r->value = joined ? joined : "";
	option = option_named(r, r->option);
	if (!option || (r->negated && !option->may_negate))
		return reader_refuse(r, UNTRANSLATABLE);
	if (option->bare && joined)
		return reader_refuse(r, "it takes no value");
	if (!option->bare && !joined)
		r->value = reader_take(r);
	if (!option->bare && !*r->value)
		return reader_refuse(r, "it needs a value");
	return option->read(r, option->argument);
}

static bool read_rule(struct direct_reader *r)
{
	const char *priority;
	unsigned long size;

	if (!read_chain(r, &r->rule.chain))
		return false;
	priority = reader_take(r);
	if (!read_number(priority + (*priority == '-'), INT32_MAX, &size))
		return parse_refuse(r->out,
				    "a priority follows the chain, as in: FORWARD 0 -i eno2");
	r->rule.priority = *priority == '-' ? -(int)size : (int)size;
	while (r->input[strspn(r->input, " \t\r\n\v\f")])
		if (!read_option(r))
			return false;
	if (r->wants_policy && !r->ipsec)
		return parse_refuse(r->out, "-m policy needs --dir in or --dir out");
	return direct_check_target(r);
}

static bool read_only_chain(struct direct_reader *r)
{
	if (!read_chain(r, &r->rule.chain))
		return false;
	if (r->rule.chain.hook || *reader_take(r))
		return parse_refuse(r->out, "name one new chain, as in: ipv4 filter bans");
	return true;
}

static bool parse_with(bool (*read)(struct direct_reader *r), const char *input, struct parsed *out)
{
	struct direct_reader r = { .input = input, .match = "", .out = out };
	size_t length;
	char *text;
	bool valid;

	r.store = r.storage;
	r.text = must(open_memstream(&text, &length));
	valid = read(&r) && parse_description(input, out);
	fclose(r.text);
	if (valid && length > VALUE_TEXT_MAX)
		valid = parse_refuse(out, "it is too long; shorten its comment");
	if (valid) {
		out->value.detail = memcpy(xzalloc(sizeof(r.rule)), &r.rule, sizeof(r.rule));
		parsed_as(out, "%s", text + 1);
	}
	free(text);
	return valid;
}

bool parse_direct_chain(const char *input, struct parsed *out)
{
	return parse_with(read_only_chain, input, out);
}

bool parse_direct_rule(const char *input, struct parsed *out)
{
	return parse_with(read_rule, input, out);
}
