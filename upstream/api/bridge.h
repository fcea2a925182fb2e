/* The server's side of the browser extension, which hands plugins the cookies that they name.
 *
 * Pairing makes a secret of 32 letters that is good for nothing else. It never travels: it is the
 * AES-256-GCM key of each message, which is the base64 of a 12-byte nonce, the ciphertext and the
 * tag. A reply has the request's nonce as its associated data. Inside:
 *
 *   request  {time, deliveries?: [{plugin, url, cookies: {NAME: VALUE}}]}
 *   reply    {sites: [{plugin, url, cookies[NAME], keepAliveMinutes, state}]}
 *
 * A site that `deliveries` leaves out has no cookies any more. Values are never written to disk. */
#pragma once

#include "base/json.h"

/* Makes a new secret, which ends any earlier pairing. */
char *bridge_pair(struct error *err);
/* Ends the pairing, and tells plugins that their cookies are gone. */
int bridge_unpair(struct error *err);
/* {paired, seen?, sites[]}, without any value. */
NEVER_NULL json *bridge_status(void);
/* Answers a sealed request. Fails with ERROR_BUSY if its time is not ours. */
char *bridge_exchange(const char *sealed, struct error *err);
