/* SPDX-License-Identifier: GPL-2.0 */
/* What can be known of a register's value without a packet at hand. */
#ifndef GWNAT_FOREIGN_VALUE_H
#define GWNAT_FOREIGN_VALUE_H

#include "net/scope.h"

/* The fields of a packet that a scope can be narrowed by. */
enum origin_field {
	OF_NOTHING,
	OF_SOURCE,
	OF_DESTINATION,
	OF_SOURCE_PORT,
	OF_DESTINATION_PORT,
	OF_IN_NAME,
	OF_OUT_NAME,
	OF_IN_INDEX,
	OF_OUT_INDEX,
};

/*
 * What is known of one byte of a register, over all the fast packets of one kind of connection. A
 * bit that is neither known nor varying is the same for all packets of any one connection.
 */
struct cell {
	uint8_t known,
		value; /* the bits that are the same in every connection, and what they are */
	uint8_t varying; /* those that may differ from packet to packet */
	uint8_t field, index; /* it is this byte of that field, */
	uint8_t kept; /* of which these bits are left, and the others are zero */
};

enum match {
	MATCH_NEVER,
	MATCH_ALWAYS,
	MATCH_BY_CONNECTION,
	MATCH_BY_PACKET,
};

void cells_set(struct cell *cells, const void *value, size_t length);
/* Of a value that is not known, and may or may not differ from packet to packet. */
void cells_forget(struct cell *cells, size_t length, bool varying);
/* They may have been overwritten with a value that does not vary. */
void cells_blur(struct cell *cells, size_t length);
void cells_name(struct cell *cells, size_t length, enum origin_field field);
bool cells_vary(const struct cell *cells, size_t length);
/* Copies the value out, and says whether all of it is known. */
bool cells_are_known(const struct cell *cells, size_t length, uint8_t *value);

enum match cells_equal(const struct cell *cells, const uint8_t *value, size_t length);
enum match cells_within(const struct cell *cells, const uint8_t *first, const uint8_t *last,
			size_t length);
enum match match_inverted(enum match match);

/*
 * Adds to @out the part of each of @in where the cells may lie from @first to @last. That is all of
 * it, unless the cells hold a field that a scope has.
 */
void scopes_where(struct scopes *out, const struct scopes *in, const struct cell *cells,
		  const uint8_t *first, const uint8_t *last, size_t length);
/* The same for where they may lie outside that range. */
void scopes_where_not(struct scopes *out, const struct scopes *in, const struct cell *cells,
		      const uint8_t *first, const uint8_t *last, size_t length);

#endif
