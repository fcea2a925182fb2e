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
/* False unless both are http or https URLs, with one origin. */
bool url_same_origin(const char *a, const char *b);

/* `reference` made absolute against `base`, which may be NULL, with its host in lower case. NULL
 * unless that is an http or https URL with no user or password. */
char *url_resolve(const char *base, const char *reference);

/* Bits, so that several can be barred. */
enum scope {
    SCOPE_PUBLIC = 0,
    SCOPE_LOOPBACK = 1,
    SCOPE_PRIVATE = 2, /* also whatever else the internet does not route */
    SCOPE_LINK_LOCAL = 4,
    SCOPE_NOT_PUBLIC = 7,
};

/* Where a numeric address leads or, as far as its spelling tells, a name. */
enum scope net_scope(const char *host);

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
