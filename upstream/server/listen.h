#pragma once

#include "base/error.h"

/* A non-blocking socket that listens on a name or address. Port 0 is the first free one from
 * 4096. */
int socket_listen(const char *hostname, int port, struct error *err);
/* A socket's own address in numbers, or "". `port` may be NULL. */
NEVER_NULL char *socket_address(int fd, int *port);
