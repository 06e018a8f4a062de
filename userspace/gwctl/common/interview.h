/* SPDX-License-Identifier: GPL-2.0 */
/* Questions for the person at the terminal. */
#ifndef GWNAT_GWCTL_COMMON_INTERVIEW_H
#define GWNAT_GWCTL_COMMON_INTERVIEW_H

#include <jansson.h>

#include "base/util.h"

/* Asks the role of each of @networks that has not been given one, and puts it in @request. */
bool ask_roles(const json_t *networks, json_t *request);
/* For a question that has been printed. */
bool answer_is_yes(void);

#endif
