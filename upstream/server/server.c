#include "server/server.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <unistd.h>

#include "api/cockpit.h"
#include "api/login.h"
#include "api/route.h"
#include "api/settings.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/loop.h"
#include "base/text.h"
#include "server/exchange.h"
#include "server/listen.h"
#include "server/strangers.h"
#include "server/streams.h"
#include "server/target.h"

enum { HEADERS_MAX_BYTES = 64 << 10, ACCEPT_PAUSE_MS = 10, FAREWELL_TURNS = 4 };

struct server {
    struct site site;
    struct evhttp *http;
    struct evhttp_bound_socket *socket;
    char *url, *password;
    bool is_private;
    char *address; /* in numbers, as a client on this machine reaches it */
    int port, claim;
};

static int add_origins(struct guard *guard, const json *origins, struct error *err)
{
    JSON_EACH (origin, origins)
        if (guard_add_origin(guard, json_str_or(origin, NULL, ""), err) < 0)
            return -1;
    return 0;
}

static int set_up_guard(struct server *server, const json *settings, const struct args *args,
                        struct error *err)
{
    struct guard *guard = &server->site.guard;
    const char *chosen = login_chosen_password();

    if (add_origins(guard, json_get(settings, "cors"), err) < 0 ||
        add_origins(guard, json_get(args->flags, "cors"), err) < 0)
        return -1;
    JSON_EACH (name, json_get(settings, "hostnames"))
        guard_add_host(guard, json_str_or(name, NULL, ""));
    server->password = chosen ? xstrdup(chosen) : login_generated_password(err);
    if (!server->password)
        return -1;
    log_add_secret(server->password);
    guard_set_login(guard, login_user(), server->password);
    return 0;
}

/* Others on the network know this machine by its name. */
static void add_machine_names(struct guard *guard)
{
    char name[256] = "";

    if (gethostname(name, sizeof(name) - 1) < 0)
        return;
    char *local = xasprintf("%.*s.local", (int)strcspn(name, "."), name);

    guard_add_host(guard, name);
    guard_add_host(guard, local);
    free(local);
}

/* By default libevent writes 16 kB a turn, less than busy sessions produce. The read limit holds
 * what a client sends behind a request that is still being answered. */
static struct bufferevent *new_channel(struct event_base *base, void *strangers)
{
    struct bufferevent *channel = bufferevent_socket_new(base, -1, 0);

    strangers_add(strangers, channel);
    bufferevent_set_max_single_write(channel, EV_SSIZE_MAX);
    bufferevent_setwatermark(channel, EV_READ, 0, SERVER_MAX_BODY_BYTES + HEADERS_MAX_BYTES);
    return channel;
}

/* Out of descriptors, accept fails again at once; without a pause the loop would spin. */
static void accept_failed(struct evconnlistener *listener, void *arg)
{
    (void)listener, (void)arg;
    log_line(LOG_WARN, "cannot accept a connection");
    usleep(ACCEPT_PAUSE_MS * 1000);
}

static void serve_socket(struct server *server, int fd)
{
    struct evconnlistener *listener = evconnlistener_new(
        loop_base(), NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);

    server->site.streams = streams_new();
    server->site.strangers = strangers_new();
    server->http = evhttp_new(loop_base());
    evhttp_set_timeout(server->http, STRANGER_IDLE_SECONDS);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST |
                                                 EVHTTP_REQ_PUT | EVHTTP_REQ_PATCH |
                                                 EVHTTP_REQ_DELETE | EVHTTP_REQ_OPTIONS);
    evhttp_set_max_body_size(server->http, SERVER_MAX_BODY_BYTES);
    evhttp_set_max_headers_size(server->http, HEADERS_MAX_BYTES);
    evhttp_set_default_content_type(server->http, NULL);
    evhttp_set_bevcb(server->http, new_channel, server->site.strangers);
    evhttp_set_gencb(server->http, exchange_begin, &server->site);
    server->socket = evhttp_bind_listener(server->http, listener);
    evconnlistener_set_error_cb(listener, accept_failed);
}

static bool is_loopback(const char *address)
{
    return str_starts(address, "127.") || str_is(address, "::1");
}

static void note_address(struct server *server, int fd, const char *hostname)
{
    server->address = socket_address(fd, &server->port);
    server->is_private = is_loopback(server->address);
    server->url = xasprintf(strchr(hostname, ':') ? "http://[%s]:%d" : "http://%s:%d", hostname,
                            server->port);
    guard_add_host(&server->site.guard, hostname);
    if (!server->is_private)
        add_machine_names(&server->site.guard);
    if (str_is(server->address, "0.0.0.0"))
        str_set(&server->address, "127.0.0.1");
    else if (str_is(server->address, "::"))
        str_set(&server->address, "::1");
}

static int start_listening(struct server *server, const json *settings, const struct args *args,
                           struct error *err)
{
    const char *hostname =
        json_str_or(args->flags, "hostname", json_str_or(settings, "hostname", "127.0.0.1"));
    int64_t port = json_int(settings, "port", 0);

    if (args_int(args, "port", 0, &port, err) < 0)
        return -1;
    if (port < 0 || port > UINT16_MAX)
        return error_set(err, "the port must be from 0 to %d", UINT16_MAX);
    int fd = socket_listen(hostname, (int)port, err);

    if (fd < 0)
        return -1;
    note_address(server, fd, hostname);
    serve_socket(server, fd);
    if (login_chosen_password() || !is_loopback(server->address))
        return 0;
    server->claim = login_claim(server->address, server->port, err);
    return server->claim < 0 ? -1 : 0;
}

/* The claim goes first: it must never outlast our hold on the port. */
static void stop_listening(struct server *server)
{
    if (server->claim >= 0)
        login_unclaim(server->claim, server->address, server->port);
    if (server->socket)
        evhttp_del_accept_socket(server->http, server->socket);
}

static void server_free(struct server *server)
{
    exchange_abandon_all(&server->site);
    streams_free(server->site.streams);
    /* The last answers leave as far as sockets take them at once; no client can hold us up. */
    for (int turn = 0; turn < FAREWELL_TURNS; turn++)
        event_base_loop(loop_base(), EVLOOP_NONBLOCK | EVLOOP_ONCE);
    strangers_free(server->site.strangers);
    if (server->http)
        evhttp_free(server->http);
    guard_release(&server->site.guard);
    assets_release(&server->site.assets);
    free(server->site.waiting.at);
    free(server->url);
    free(server->password);
    free(server->address);
    free(server);
}

static void offer_cockpit(const struct server *server)
{
    const char *address = str_is(server->address, "0.0.0.0") ? "127.0.0.1"
                          : str_is(server->address, "::")    ? "::1"
                                                             : server->address;
    char *url =
        xasprintf(strchr(address, ':') ? "http://[%s]:%d" : "http://%s:%d", address, server->port);

    api_cockpit_offer(url);
    free(url);
}

struct server *server_start(const struct args *args, struct error *err)
{
    json *settings = api_server_settings(err);
    struct server *server = xcalloc(1, sizeof(*server));

    server->claim = -1;
    if (!settings || assets_init(&server->site.assets, err) < 0 ||
        set_up_guard(server, settings, args, err) < 0 ||
        start_listening(server, settings, args, err) < 0) {
        stop_listening(server);
        server_free(server);
        server = NULL;
    }
    json_free(settings);
    if (server)
        offer_cockpit(server);
    return server;
}

const char *server_url(const struct server *server)
{
    return server->url;
}

char *server_sign_in_link(struct server *server, const char *path)
{
    char *ticket = guard_issue_ticket(&server->site.guard, clock_now_ms());
    char *link = xasprintf(strchr(server->address, ':') ? "http://[%s]:%d%s#ticket=%s"
                                                        : "http://%s:%d%s#ticket=%s",
                           server->address, server->port, path, ticket);

    free(ticket);
    return link;
}

bool server_is_private(const struct server *server)
{
    return server->is_private;
}

void server_stop(struct server *server)
{
    stop_listening(server);
    server->site.closing = true;
    api_shutdown();
    server_free(server);
}
