/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_SESSION_H
#define GWNAT_GWCTL_COMMON_SESSION_H

#include "net/address.h"

/* The address that the user's SSH connection comes from; empty if there is none. Returns @text. */
const char *ssh_client(char text[ADDRESS_TEXT_MAX]);

#endif
