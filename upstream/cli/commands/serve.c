#include "api/login.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/loop.h"
#include "server/pipes.h"
#include "server/server.h"
#include "server/signals.h"

static void announce(const struct server *server)
{
    if (!login_chosen_password()) {
        char *path = login_password_path();

        console_note(
            "%s on this machine connects by itself. Other clients log in as \"%s\" with the "
            "password in %s; set OPENCODE_SERVER_PASSWORD to choose your own.",
            identity()->name, login_user(), path);
        free(path);
    }
    if (!server_is_private(server))
        console_warn("other machines can connect, and HTTP is not encrypted");
    /* The SDK's launcher waits for these very words. */
    console_printf("opencode server listening on %s\n", server_url(server));
    console_flush(NULL);
}

static int serve_http(const struct args *args, const bool *stop, struct error *err)
{
    struct server *server = server_start(args, err);

    if (!server)
        return -1;
    if (json_get(args->flags, "mdns"))
        console_warn("mDNS is not supported");
    announce(server);
    loop_run_until(stop);
    server_stop(server);
    return 0;
}

static int serve(const struct args *args)
{
    struct error err = {0};
    bool stop = false;

    signals_watch(&stop);
    int rc =
        json_get(args->flags, "stdio") ? pipes_serve(&stop, &err) : serve_http(args, &stop, &err);

    signals_unwatch();
    return rc < 0 ? console_fail(&err) : 0;
}

static const struct flag flags[] = {
    SERVER_FLAGS,
    {"stdio", 0, NULL, "Speak JSON lines on stdin and stdout instead of HTTP"},
    {0},
};

const struct command command_serve = {
    .name = "serve",
    .summary = "Serve the API to other programs",
    .flags = flags,
    .run = serve,
};
