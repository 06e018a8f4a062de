/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_GWCTL_COMMON_SESSION_H
#define GWNAT_GWCTL_COMMON_SESSION_H

#include "net/address.h"

#define SSH_CONNECTION_MAX 160

/* The user's, as sshd describes it; and only its client's address. Each returns @text, which may be empty. */
const char *ssh_connection(char text[SSH_CONNECTION_MAX]);
const char *ssh_client(char text[ADDRESS_TEXT_MAX]);

#endif
