/* Keeps the ChatGPT login alive. A refresh token works once, so one process at a time refreshes,
 * under a lock, and the others find its result in auth.json. Nothing here blocks the loop. */
#pragma once

#include "provider/stream.h"

/* The credential, if it is not about to expire and its token is not `refused`; else NULL. */
json *renewal_current(const char *refused);

/* Gets one of the two, lent. */
typedef void (*renewal_fn)(void *arg, const json *credential, const struct failure *failure);

/* Gets a credential after renewal_current had none. `done` comes once, later. */
void renewal_wait(const json *login, const char *refused, renewal_fn done, void *arg);
/* The `done` for `arg` does not come. A refresh that has been sent goes on. */
void renewal_leave(const void *arg);
/* Lets a refresh that has been sent finish, since to drop its answer would lose the login. Not from
 * a callback. */
void renewal_stop(void);
