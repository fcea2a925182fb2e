/* A server that is a child of ours, with a message on each line of its stdin and stdout. */
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "mcp/internal.h"

enum { TAIL_BYTES = 400 };

struct local {
    struct transport transport;
    struct process *process;               /* NULL once it has ended */
    const struct transport_events *events; /* NULL once closed */
    void *arg;
    char *name;
    struct buf tail; /* of its stderr */
};

static void on_output(void *arg, struct slice bytes)
{
    struct local *local = arg;

    if (local->events)
        local->events->bytes(local->arg, bytes);
}

static void on_errors(void *arg, struct slice bytes)
{
    struct local *local = arg;
    struct buf *tail = &local->tail;

    log_line(LOG_DEBUG, "mcp %s: %.*s", local->name, SLICE_ARGS(slice_trim(bytes)));
    buf_add_slice(tail, bytes);
    if (tail->len > TAIL_BYTES)
        buf_splice(tail, 0, utf8_boundary(buf_slice(tail), tail->len - TAIL_BYTES), slice_of(""));
}

static void on_end(void *arg, int code, int signal)
{
    struct local *local = arg;
    char *said = text_one_line(buf_str(&local->tail), TAIL_BYTES);
    char *why = xasprintf("it ended %s %d%s%s", signal ? "by signal" : "with status",
                          signal ? signal : code, *said ? ": " : "", said);

    local->process = NULL;
    if (local->events)
        local->events->broken(local->arg, MCP_FAILED, why);
    free(why);
    free(said);
    buf_release(&local->tail);
    free(local->name);
    free(local);
}

static void local_send(struct transport *transport, struct slice line)
{
    struct local *local = (struct local *)transport;

    if (local->process)
        process_write(local->process, line);
}

static void local_close(struct transport *transport)
{
    struct local *local = (struct local *)transport;

    local->events = NULL;
    if (local->process)
        process_stop(local->process);
}

static struct process *start(const struct mcp_server *server, struct local *local,
                             struct error *err)
{
    static const struct process_events events = {on_output, on_end, on_errors};
    char *directory = path_resolve(server->directory, json_str_or(server->config, "cwd", "."));
    struct strv argv = {0}, env = {0};
    struct process *process = NULL;

    JSON_EACH (word, json_get(server->config, "command"))
        strv_add(&argv, json_str_or(word, NULL, ""));
    strv_add(&env, "OPENCODE_SERVER_PASSWORD");
    strv_add(&env, "OPENCODE_AUTH_CONTENT");
    JSON_EACH (variable, json_get(server->config, "environment"))
        strv_take(&env, xasprintf("%s=%s", json_key(variable), json_str_or(variable, NULL, "")));
    if (argv.len)
        process =
            process_start_piped(&(struct process_spec){(const char *const *)argv.at, directory,
                                                       (const char *const *)env.at},
                                &events, local, err);
    else
        error_fill(err, ERROR_INVALID, "its config needs a \"command\" or a \"url\"");
    strv_release(&argv);
    strv_release(&env);
    free(directory);
    return process;
}

struct transport *transport_local(const struct mcp_server *server,
                                  const struct transport_events *events, void *arg,
                                  struct error *err)
{
    struct local *local = xmalloc(sizeof(*local));

    *local =
        (struct local){{local_send, NULL, local_close}, start(server, local, err), events, arg};
    if (!local->process) {
        free(local);
        return NULL;
    }
    local->name = xstrdup(server->name);
    return &local->transport;
}
