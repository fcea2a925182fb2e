/* The agent's terminals in OpenCode's shape, to be listed, resized and stopped. */
#include <inttypes.h>

#include "api/job.h"
#include "base/text.h"
#include "store/store.h"
#include "tool/bash.h"
#include "tool/terminals.h"

enum { MAX_SIDE = 1000 };

static const char id_prefix[] = "pty_";

/* NULL unless its session is in the request's directory. */
static struct terminal *find(const struct api_request *request, int64_t id)
{
    struct terminal *terminal = terminals_find(NULL, id);
    json *session = terminal ? store_get_session(terminal->session_id, NULL) : NULL;
    bool is_here = json_is(session, "directory", api_project(request)->directory);

    json_free(session);
    return is_here ? terminal : NULL;
}

static json *describe(const struct api_request *request, const struct terminal *terminal)
{
    char *id = xasprintf("%s%" PRId64, id_prefix, terminal->id);
    json *pty = json_build(
        "{id:s, title:s, command:s, args:['-c', s], cwd:s, status:s, pid:i, sessionID:s}", id,
        terminal->command, bash_shell(api_config(request)), terminal->command, terminal->directory,
        terminal->process ? "running" : "exited", terminal->pid, terminal->session_id);

    if (!terminal->process)
        json_set_num(pty, "exitCode", terminal->signal ? 128 + terminal->signal : terminal->code);
    free(id);
    return pty;
}

static void list(struct api_request *request)
{
    json *all = terminals_list(NULL), *here = json_array();

    JSON_EACH (row, all) {
        const struct terminal *terminal = find(request, json_int(row, "id", 0));

        if (terminal)
            json_append(here, describe(request, terminal));
    }
    json_free(all);
    api_reply(request, here);
}

/* NULL after answering with the error. */
static struct terminal *named(struct api_request *request)
{
    const char *name = json_str(request->params, "ptyID");
    int64_t id = 0;
    struct terminal *terminal =
        str_starts(name, id_prefix) && str_to_int(name + strlen(id_prefix), &id) ? find(request, id)
                                                                                 : NULL;

    if (!terminal)
        api_refuse(request, 404, "there is no terminal %s here", name);
    return terminal;
}

static void get(struct api_request *request)
{
    const struct terminal *terminal = named(request);

    if (terminal)
        api_reply(request, describe(request, terminal));
}

static void resize(struct api_request *request)
{
    int64_t columns = json_int(request->body, "size.cols", 0),
            rows = json_int(request->body, "size.rows", 0);
    const struct terminal *terminal = named(request);

    if (!terminal)
        return;
    if (MIN_OF(columns, rows) < 1 || MAX_OF(columns, rows) > MAX_SIDE) {
        api_refuse(request, 400, "\"size\" needs cols and rows from 1 to %d", MAX_SIDE);
        return;
    }
    if (terminal->process)
        process_resize(terminal->process, (int)columns, (int)rows);
    api_reply(request, describe(request, terminal));
}

static void stop(struct api_request *request)
{
    struct terminal *terminal = named(request);

    if (!terminal)
        return;
    terminals_close(terminal);
    api_confirm(request, 0, NULL);
}

const struct api_route routes_pty[] = {
    {"GET", "/pty", list, "List the agent's terminals"},
    {"GET", "/pty/{ptyID}", get, "Get a terminal"},
    {"PUT", "/pty/{ptyID}", resize, "Resize a terminal"},
    {"DELETE", "/pty/{ptyID}", stop, "Stop and forget a terminal"},
    {0},
};
