// SPDX-License-Identifier: GPL-2.0
#include "firewalld/xml/xml.h"

#include <ctype.h>
#include <errno.h>
#include <expat.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

#define DEPTH_MAX 16
#define CHUNK 65536

struct builder {
	XML_Parser parser;
	struct element_node *root, *open;
	int depth;
	const char *refusal;
};

static void stop(struct builder *b, const char *refusal)
{
	b->refusal = refusal;
	XML_StopParser(b->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
	struct element_node *node = xzalloc(sizeof(*node));
	struct builder *b = context;
	size_t count = 0;

	node->name = xstrdup(name);
	node->line = XML_GetCurrentLineNumber(b->parser);
	node->parent = b->open;
	node->text = xstrdup("");
	for (; *attributes; attributes++)
		*array_push(node->attributes, count) = xstrdup(*attributes);
	*array_push(node->attributes, count) = NULL;
	if (b->open)
		*array_push(b->open->children, b->open->child_count) = node;
	else
		b->root = node;
	b->open = node;
	if (++b->depth > DEPTH_MAX)
		stop(b, "elements nest more than 16 deep");
}

static void on_text(void *context, const char *text, int length)
{
	struct element_node *node = ((struct builder *)context)->open;

	for (int i = 0; i < length; i++) {
		bool blank = isspace((unsigned char)text[i]);

		node->padded |= blank && !node->text_length;
		if (!blank || (node->text_length && node->text[node->text_length - 1] != ' '))
			*array_push(node->text, node->text_length) = (char)(blank ? ' ' : text[i]);
	}
}

static void on_end(void *context, const char *name)
{
	struct builder *b = context;
	struct element_node *node = b->open;
	size_t length = node->text_length;

	*array_push(node->text, node->text_length) = '\0';
	if (length && node->text[length - 1] == ' ') {
		node->text[length - 1] = '\0';
		node->padded = true;
	}
	b->open = node->parent;
	b->depth--;
}

/* Its entities could grow without bound. */
static void on_doctype(void *b, const char *name, const char *system, const char *public,
		       int subset)
{
	if (subset)
		stop(b, "it defines its own entities; write them out");
}

static const char *feed(struct builder *b, int fd)
{
	struct stat status;
	ssize_t length;

	if (fd < 0)
		return strerror(errno);
	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || status.st_size > FILE_SIZE_MAX)
		return "it is not a regular file of at most 64 MiB";
	do {
		length = read(fd, must(XML_GetBuffer(b->parser, CHUNK)), CHUNK);
		if (length < 0)
			return strerror(errno);
		if (XML_ParseBuffer(b->parser, (int)length, !length) != XML_STATUS_OK)
			return b->refusal ? b->refusal :
					    XML_ErrorString(XML_GetErrorCode(b->parser));
	} while (length);
	return NULL;
}

struct element_node *xml_read(const char *path, struct xml_fault *fault)
{
	struct builder b = { .parser = must(XML_ParserCreate(NULL)) };
	const char *cause;
	int fd;

	XML_SetUserData(b.parser, &b);
	XML_SetElementHandler(b.parser, on_start, on_end);
	XML_SetCharacterDataHandler(b.parser, on_text);
	XML_SetStartDoctypeDeclHandler(b.parser, on_doctype);
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	cause = feed(&b, fd);
	fault->line = XML_GetCurrentLineNumber(b.parser);
	snprintf(fault->cause, sizeof(fault->cause), "%s", cause ? cause : "");
	XML_ParserFree(b.parser);
	if (fd >= 0)
		close(fd);
	if (!cause)
		return b.root;
	xml_free(b.root);
	return NULL;
}

void xml_free(struct element_node *node)
{
	if (!node)
		return;
	for (size_t i = 0; i < node->child_count; i++)
		xml_free(node->children[i]);
	for (char **attribute = node->attributes; *attribute; attribute++)
		free(*attribute);
	free(node->children);
	free(node->attributes);
	free(node->name);
	free(node->text);
	free(node);
}

const char *xml_attribute(const struct element_node *node, const char *name)
{
	for (char **attribute = node->attributes; *attribute; attribute += 2)
		if (streq(*attribute, name))
			return attribute[1];
	return NULL;
}
