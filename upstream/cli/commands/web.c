#include "api/login.h"
#include "base/browser.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/loop.h"
#include "server/server.h"
#include "server/signals.h"

static void open_page(struct server *server, const char *path)
{
    char *link = server_sign_in_link(server, path);
    struct error err = {0};

    if (browser_open(link, &err) < 0)
        console_warn("%s", err.message);
    error_release(&err);
    free(link);
}

static void announce(struct server *server, const char *path)
{
    char *link = server_sign_in_link(server, path), *file = login_password_path();

    if (!server_is_private(server))
        console_warn("other machines can connect, and HTTP is not encrypted");
    console_printf("%s is at %s\n", identity()->name, link);
    console_flush(NULL);
    console_note("That link signs one browser in, within ten minutes. Others ask for the password "
                 "in %s. Ctrl+C stops the server.",
                 login_chosen_password() ? "OPENCODE_SERVER_PASSWORD" : file);
    free(file);
    free(link);
}

static int web(const struct args *args)
{
    const char *path = json_get(args->flags, "continue") ? "/?continue" : "/";
    struct error err = {0};
    bool stop = false;

    if (env_is_on(env_get("OPENCODE_DISABLE_EMBEDDED_WEB_UI")))
        return console_error("OPENCODE_DISABLE_EMBEDDED_WEB_UI turns the web app off");
    signals_watch(&stop);
    struct server *server = server_start(args, &err);

    if (server) {
        announce(server, path);
        if (!json_get(args->flags, "no-open"))
            open_page(server, path);
        loop_run_until(&stop);
        server_stop(server);
    }
    signals_unwatch();
    return server ? 0 : console_fail(&err);
}

static const struct flag flags[] = {
    {"continue", 'c', NULL, "Open the newest session"},
    {"no-open", 0, NULL, "Only print the address"},
    SERVER_FLAGS,
    {0},
};

const struct command command_web = {
    .name = "web",
    .summary = "Open the web app in a browser",
    .flags = flags,
    .run = web,
};
