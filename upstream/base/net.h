/* How this machine reaches an address: directly or by proxy, and trusting which roots. Asks only
 * the environment and the disk. */
#pragma once

#include "base/buf.h"

struct origin {
    bool secure;
    char *host; /* an IPv6 address comes without its brackets */
    int port;
};

/* False unless `url` is a well-formed http or https URL. */
bool origin_parse(struct origin *out, const char *url);
bool origin_equal(const struct origin *a, const struct origin *b);
bool origin_is_loopback(const struct origin *origin);
void origin_release(struct origin *origin);

/* The name of the variable that holds the proxy to use, or NULL to go direct. */
const char *net_proxy_variable(const struct origin *origin);

/* The system's roots are in `folder` or `file`, never both: that would have TLS read the whole file
 * for each connection. */
struct net_roots {
    const char *folder, *file;
    struct buf pem; /* the user's extra roots; with them, it also stands in for `file` */
    char *trouble;  /* why a file of extra roots could not be read */
};

/* Found on first use. */
NEVER_NULL const struct net_roots *net_roots(void);
