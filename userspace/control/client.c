// SPDX-License-Identifier: GPL-2.0
#include "control/client.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/json.h"

#define ANSWER_WAIT_SECONDS 120

static void send_request(int fd, const json_t *request)
{
	char *text = must(json_dumps(request, JSON_COMPACT));
	size_t length = strlen(text), sent = 0;

	text[length++] = '\n';
	/* If sending fails, the daemon has stopped reading, and its answer says why. */
	while (sent < length) {
		ssize_t count = send(fd, text + sent, length - sent, MSG_NOSIGNAL);

		if (count < 0)
			break;
		sent += count;
	}
	free(text);
}

json_t *control_call(const struct sockaddr_un *address, const json_t *request)
{
	const struct timeval patience = { .tv_sec = ANSWER_WAIT_SECONDS };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), cause;
	json_t *answer = NULL;
	FILE *stream;

	if (fd < 0)
		return NULL;
	stream = must(fdopen(fd, "r"));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	if (connect(fd, (const struct sockaddr *)address, sizeof(*address))) {
		cause = errno == EAGAIN ? ETIMEDOUT : errno;
	} else {
		send_request(fd, request);
		answer = json_loadf(stream, JSON_DISABLE_EOF_CHECK, NULL);
		cause = ferror(stream) && errno == EAGAIN ? ETIMEDOUT : ECONNRESET;
	}
	fclose(stream);
	errno = cause;
	return answer;
}

json_t *control_call_from(const struct sockaddr_un *address, json_t *request, json_t *origin)
{
	json_t *answer;
	int cause;

	if (!origin)
		return control_call(address, request);
	json_object_set(request, "origin", origin);
	answer = control_call(address, request);
	cause = errno;
	json_object_del(request, "origin");
	errno = cause;
	if (!streq(json_text(answer, "code"), "unsupported"))
		return answer;
	/* A daemon of an earlier release, which an upgrade has not restarted yet. */
	json_decref(answer);
	return control_call(address, request);
}
