/* The API over HTTP, on the loop. */
#pragma once

#include "base/args.h"

/* --port, --hostname and --cors, for the flag table of a command that starts a server. */
#define SERVER_FLAGS                                                                               \
    {"port", 0, "N", "The port; by default the first free one from 4096"},                         \
        {"hostname", 0, "HOST", "The address to listen on; by default 127.0.0.1"},                 \
        {"cors", 0, "ORIGIN", "Let pages from this origin use the server", FLAG_REPEATS},          \
        {"mdns", 0, NULL, "Not supported", FLAG_HIDDEN},                                           \
    {                                                                                              \
        "mdns-domain", 0, "NAME", "Not supported", FLAG_HIDDEN                                     \
    }

struct server;

/* Listens as the config's "server" section says, with the SERVER_FLAGS in `args` over it. */
struct server *server_start(const struct args *args, struct error *err);
/* Such as "http://127.0.0.1:4096". */
NEVER_NULL const char *server_url(const struct server *server);
/* An address of the web app that signs one browser in, and is worthless afterwards. */
NEVER_NULL char *server_sign_in_link(struct server *server, const char *path);
/* Whether only this machine can connect. */
bool server_is_private(const struct server *server);
/* Ends every turn with api_shutdown, tells the clients, and frees the server. Not from a callback.
 */
void server_stop(struct server *server);
