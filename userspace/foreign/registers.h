/* SPDX-License-Identifier: GPL-2.0 */
/* The nftables expressions that move data. */
#ifndef GWNAT_FOREIGN_REGISTERS_H
#define GWNAT_FOREIGN_REGISTERS_H

#include <libmnl/libmnl.h>
#include <linux/netfilter/nf_tables.h>

#include "foreign/rule.h"

#define REGISTER_BYTES (NFT_REG_SIZE * (NFT_REG_4 + 1))

/* A rule's registers, and what was last loaded into one that varies. */
struct registers {
	struct cell cells[REGISTER_BYTES + NFT_DATA_VALUE_MAXLEN + NFT_REG32_SIZE];
	const char *varying_load;
};

/* Where the register that @number names begins. There is room after it for any value. */
struct cell *register_at(struct registers *registers, const struct nlattr *number);

/* An expression's attributes, by type. */
#define EXPRESSION_FIELDS_MAX 16
typedef const struct nlattr *expression_fields[EXPRESSION_FIELDS_MAX + 1];

/* Reads a load, a computation, a comparison or an assignment. Returns false for anything else. */
bool read_data_expression(struct rule_run *run, struct registers *registers, const char *name,
			  expression_fields fields);

#endif
