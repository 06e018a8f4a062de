/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONTROL_CLIENT_H
#define GWNAT_CONTROL_CLIENT_H

#include <sys/un.h>
#include <jansson.h>

#include "base/util.h"

/* Sends one request, and returns the answer. Without one it returns NULL, and errno says why. */
json_t *control_call(const struct sockaddr_un *address, const json_t *request);
/* The same, with an @origin from control/origin.h, which may be NULL. */
json_t *control_call_from(const struct sockaddr_un *address, json_t *request, json_t *origin);

#endif
