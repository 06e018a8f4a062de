/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_CONTROL_PROTOCOL_H
#define GWNAT_CONTROL_PROTOCOL_H

#include <jansson.h>
#include <sys/un.h>

#include "base/file.h"
#include "model/object.h"

/* docs/manual/reference/control-socket.md describes the protocol. */

#define CONTROL_VERSION 1
#define CONTROL_SOCKET "/run/gwnat/gwnatd.sock"
#define CONTROL_RELOADED ".reloaded" /* after the socket's path */
/* Room for the largest file, even if JSON spells each of its characters with two. */
#define CONTROL_REQUEST_MAX (2 * FILE_SIZE_MAX + (1 << 20))
#define CONTROL_SECONDS_MAX 31536000 /* a year */

int control_address(struct sockaddr_un *address, const char *path, struct error *error);

/* A request whose version and command have been checked, or NULL. */
json_t *request_parse(const char *text, size_t length, struct error *error);
/* The object that a request's "kind", "name" and "items" describe, or NULL. */
struct object *object_from_request(const json_t *request, struct error *error);
/* "name", and every item that the object's kind can have. */
json_t *object_to_json(const struct object *object, bool as_typed);

#endif
