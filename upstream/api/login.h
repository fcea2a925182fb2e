/* The user name and password that a server and its clients agree on.
 *
 * With no OPENCODE_SERVER_PASSWORD, this user's servers share a generated password in the state
 * root. A client sends it only to an address that one of those servers has claimed, and a claim is
 * a lock that dies with its process, so whoever takes the port next never sees the password. */
#pragma once

#include "base/error.h"

/* OPENCODE_SERVER_USERNAME, or OpenCode's default. */
NEVER_NULL const char *login_user(void);
/* OPENCODE_SERVER_PASSWORD, or NULL. */
const char *login_chosen_password(void);

NEVER_NULL char *login_password_path(void);
/* The generated password, made on first use. */
char *login_generated_password(struct error *err);

/* Announces that this process listens on `address`, in numbers, and takes the generated password.
 * Gives a descriptor, which login_unclaim closes. */
int login_claim(const char *address, int port, struct error *err);
void login_unclaim(int claim, const char *address, int port);
/* If `url` leads to another process's claim, that server's URL in numbers. */
char *login_claimed_url(const char *url);
