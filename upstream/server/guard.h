/* Who may talk to the server. Judges text only, and knows no socket. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

struct ticket {
    char *digest;
    int64_t expires_ms;
};

/* All zeroes lets nobody in. */
struct guard {
    char *login_digest;
    char *login_token; /* what guard_accepts takes */
    VEC(struct ticket) tickets;
    struct strv hosts, origins;
};

void guard_set_login(struct guard *guard, const char *user, const char *password);
/* Allows a name or address in the Host header, on any port. */
void guard_add_host(struct guard *guard, const char *name);
/* Allows pages from another origin, such as "https://app.example:8443". */
int guard_add_origin(struct guard *guard, const char *origin, struct error *err);
void guard_release(struct guard *guard);

/* Whether a Host header names loopback, an allowed name, or `local_address`, at which the request
 * arrived. This stops a page whose own name has been pointed at us. */
bool guard_knows_host(const struct guard *guard, const char *host, const char *local_address);
/* Whether an Origin header is that of our own pages at `host`, or an allowed one. */
bool guard_knows_origin(const struct guard *guard, const char *origin, const char *host);
/* Whether `token` is "user:password" in base64. The time taken tells nothing of the password. */
bool guard_accepts(const struct guard *guard, const char *token);

/* A word that stands for the login once, within ten minutes, and so may go into a link. */
NEVER_NULL char *guard_issue_ticket(struct guard *guard, int64_t now_ms);
/* Uses a ticket up and gives the token for guard_accepts, or NULL. */
const char *guard_redeem_ticket(struct guard *guard, const char *ticket, int64_t now_ms);
