/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_FIREWALLD_XML_XML_H
#define GWNAT_FIREWALLD_XML_XML_H

#include "base/util.h"

/* A whole small document, as a tree. */
struct element_node {
	char *name;
	char **attributes; /* name, value, ..., NULL */
	char *text; /* its own, with each run of white space as one space, and none at the ends */
	size_t text_length;
	bool padded; /* there was white space at an end */
	unsigned int line;
	struct element_node *parent, **children;
	size_t child_count;
};

struct xml_fault {
	unsigned int line;
	char cause[256];
};

/* Returns NULL and fills @fault if the file cannot be read, or is not XML. */
struct element_node *xml_read(const char *path, struct xml_fault *fault);
void xml_free(struct element_node *node);
/* NULL if it is absent. */
const char *xml_attribute(const struct element_node *node, const char *name);

#define xml_for_each(child, node)                                                          \
	for (size_t child##_at = 0;                                                        \
	     child##_at < (node)->child_count && ((child) = (node)->children[child##_at]); \
	     child##_at++)

#endif
