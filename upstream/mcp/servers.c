/* Which servers there are, and who waits for them. */
#include "base/text.h"
#include "mcp/internal.h"

enum { DEFAULT_CALL_TIMEOUT_MS = 120000, SOON_MS = 100 };

struct waiter {
    char *directory, *name;
    enum mcp_goal goal;
    struct timer *timer;
    loop_fn done;
    void *arg;
};

static VEC(struct mcp_server *) servers;
static VEC(struct waiter *) waiters;
static struct strv due; /* the directories to start soon */
static struct timer *starter;
static void (*listener)(const struct mcp_server *server);
static unsigned revision;

struct mcp_server *mcp_next(const char *directory, const struct mcp_server *previous)
{
    VEC_EACH (server, servers) {
        if (!previous && str_is((*server)->directory, directory))
            return *server;
        if (*server == previous)
            previous = NULL;
    }
    return NULL;
}

void mcp_directories(struct strv *out)
{
    VEC_EACH (server, servers)
        strv_add_once(out, (*server)->directory);
}

struct mcp_server *mcp_find(const char *directory, const char *name)
{
    MCP_EACH(server, directory)
    if (str_is(server->name, name))
        return server;
    return NULL;
}

const char *mcp_status_name(enum mcp_status status)
{
    static const char *const names[] = {
        [MCP_IDLE] = "connecting",
        [MCP_CONNECTING] = "connecting",
        [MCP_CONNECTED] = "connected",
        [MCP_DISABLED] = "disabled",
        [MCP_FAILED] = "failed",
        [MCP_NEEDS_AUTH] = "needs_auth",
        [MCP_NEEDS_CLIENT] = "needs_client_registration",
    };

    return names[status];
}

static bool has_reached(const struct mcp_server *server, enum mcp_goal goal)
{
    if (goal == MCP_LOGIN_READY)
        return !server->login || server->login_url;
    return server->status != MCP_CONNECTING && (goal == MCP_SETTLED || !server->login);
}

static void wake_if_due(struct waiter *waiter)
{
    MCP_EACH(server, waiter->directory)
    if ((!waiter->name || str_is(waiter->name, server->name)) && !has_reached(server, waiter->goal))
        return;
    timer_start(waiter->timer, 0);
}

static void waiter_free(struct waiter *waiter)
{
    for (size_t i = 0; i < waiters.len; i++)
        if (waiters.at[i] == waiter)
            VEC_REMOVE(waiters, i);
    timer_free(waiter->timer);
    free(waiter->directory);
    free(waiter->name);
    free(waiter);
}

static void wake(void *arg)
{
    struct waiter waiter = *(struct waiter *)arg;

    waiter_free(arg);
    waiter.done(waiter.arg);
}

void mcp_wait(const char *directory, const char *name, enum mcp_goal goal, int64_t most_ms,
              loop_fn done, void *arg)
{
    struct waiter *waiter = xmalloc(sizeof(*waiter));

    *waiter = (struct waiter){xstrdup(directory),      xstrdup(name), goal,
                              timer_new(wake, waiter), done,          arg};
    *VEC_PUSH(waiters) = waiter;
    if (most_ms)
        timer_start(waiter->timer, most_ms);
    wake_if_due(waiter);
}

static struct waiter *find_waiter(const void *arg)
{
    VEC_EACH (waiter, waiters)
        if ((*waiter)->arg == arg)
            return *waiter;
    return NULL;
}

void mcp_wait_hurry(const void *arg)
{
    struct waiter *waiter = find_waiter(arg);

    if (waiter)
        timer_start(waiter->timer, 0);
}

void mcp_wait_cancel(const void *arg)
{
    struct waiter *waiter = find_waiter(arg);

    if (waiter)
        waiter_free(waiter);
}

void mcp_listen(void (*new_listener)(const struct mcp_server *server))
{
    listener = new_listener;
}

unsigned mcp_revision(void)
{
    return revision;
}

void mcp_changed(const struct mcp_server *server)
{
    revision++;
    VEC_EACH (waiter, waiters)
        wake_if_due(*waiter);
    if (listener)
        listener(server);
}

static void remove_server(size_t index)
{
    struct mcp_server *server = servers.at[index];

    VEC_REMOVE(servers, index);
    mcp_login_cancel(server);
    mcp_disconnect(server, MCP_DISABLED, NULL);
    json_free(server->config);
    free(server->name);
    free(server->directory);
    free(server->challenge);
    free(server->login_error);
    free(server);
}

static struct mcp_server *add_server(const char *directory, const char *name, const json *config)
{
    struct mcp_server *server = xmalloc(sizeof(*server));

    *server = (struct mcp_server){
        xstrdup(name), xstrdup(directory), json_copy(config), DEFAULT_CALL_TIMEOUT_MS,
        .status = json_bool(config, "enabled", true) ? MCP_IDLE : MCP_DISABLED};
    *VEC_PUSH(servers) = server;
    return server;
}

struct mcp_server *mcp_add(const char *directory, const char *name, const json *config)
{
    struct mcp_server *old = mcp_find(directory, name);

    /* An editor names its servers again with each session. */
    if (old && old->added && old->link && json_equal(old->config, config))
        return old;
    for (size_t i = servers.len; i--;)
        if (servers.at[i] == old)
            remove_server(i);
    struct mcp_server *server = add_server(directory, name, config);

    server->added = true;
    return server;
}

void mcp_load(const struct config *config, const char *directory)
{
    const json *wanted = json_get(config->values, "mcp");
    int64_t timeout_ms =
        json_int(config->values, "experimental.mcp_timeout", DEFAULT_CALL_TIMEOUT_MS);

    for (size_t i = servers.len; i--;) {
        const struct mcp_server *server = servers.at[i];
        const json *now = json_get(wanted, server->name);

        if (!server->added && str_is(server->directory, directory) &&
            (!now || !json_equal(server->config, now)))
            remove_server(i);
    }
    JSON_EACH (entry, wanted)
        if (!mcp_find(directory, json_key(entry)))
            add_server(directory, json_key(entry), entry);
    MCP_EACH(server, directory)
    server->call_timeout_ms =
        (int)MIN_OF(json_int(server->config, "timeout", timeout_ms), INT32_MAX);
}

void mcp_start(const char *directory)
{
    MCP_EACH(server, directory)
    if (server->status == MCP_IDLE)
        mcp_connect(server);
}

static void start_due(void *arg)
{
    struct strv directories = due;

    (void)arg;
    due = (struct strv){0};
    for (size_t i = 0; i < directories.len; i++)
        mcp_start(directories.at[i]);
    strv_release(&directories);
}

void mcp_start_soon(const char *directory)
{
    MCP_EACH(server, directory)
    {
        if (server->status != MCP_IDLE || !strv_add_once(&due, directory))
            continue;
        if (!starter)
            starter = timer_new(start_due, NULL);
        timer_start(starter, SOON_MS);
    }
}

static void set_true(void *flag)
{
    *(bool *)flag = true;
}

void mcp_stop(void)
{
    bool drained = false;

    listener = NULL;
    strv_release(&due);
    if (!servers.len)
        return;
    while (servers.len)
        remove_server(servers.len - 1);
    /* Those who waited get their answers. */
    struct timer *last = timer_new(set_true, &drained);

    timer_start(last, 1);
    loop_run_until(&drained);
    timer_free(last);
    transport_finish_farewells();
}
