#include "tool/terminals.h"

#include "base/text.h"

enum { MAX_TERMINALS = 16, KEPT_BYTES = 512 << 10 };

static VEC(struct terminal *) terminals;

static void terminal_free(struct terminal *terminal)
{
    for (size_t i = terminals.len; i--;)
        if (terminals.at[i] == terminal)
            VEC_REMOVE(terminals, i);
    free(terminal->session_id);
    free(terminal->command);
    free(terminal->directory);
    buf_release(&terminal->unread);
    buf_release(&terminal->typed);
    free(terminal);
}

static void on_output(void *arg, struct slice bytes)
{
    struct terminal *terminal = arg;
    struct buf *unread = &terminal->unread;

    buf_add_slice(unread, bytes);
    if (unread->len > 2 * (size_t)KEPT_BYTES) {
        size_t lost = utf8_boundary(buf_slice(unread), unread->len - KEPT_BYTES);

        buf_splice(unread, 0, lost, slice_of(""));
        terminal->lost_bytes += lost;
    }
    if (terminal->changed)
        terminal->changed(terminal->arg);
}

static void on_exit_status(void *arg, int code, int signal)
{
    struct terminal *terminal = arg;
    bool closed = terminal->closed; /* if it is not, the callback may close it */

    terminal->process = NULL;
    terminal->code = code;
    terminal->signal = signal;
    if (terminal->changed)
        terminal->changed(terminal->arg);
    if (closed)
        terminal_free(terminal);
}

static bool belongs(const struct terminal *terminal, const char *session_id)
{
    return !terminal->closed && (!session_id || str_is(terminal->session_id, session_id));
}

struct terminal *terminals_open(const char *session_id, const char *command,
                                const struct process_spec *spec, int columns, int rows,
                                struct error *err)
{
    static const struct process_events events = {on_output, on_exit_status};
    static int64_t last_id;
    size_t count = 0;

    VEC_EACH (each, terminals)
        count += belongs(*each, session_id);
    if (count >= MAX_TERMINALS) {
        error_fill(err, ERROR_BUSY, "This session has %d terminals already; close one first.",
                   MAX_TERMINALS);
        return NULL;
    }
    struct terminal *terminal = xmalloc(sizeof(*terminal));

    *terminal = (struct terminal){++last_id, xstrdup(session_id), xstrdup(command),
                                  xstrdup(spec->directory)};
    *VEC_PUSH(terminals) = terminal;
    terminal->process = process_start_terminal(spec, columns, rows, &events, terminal, err);
    if (terminal->process) {
        terminal->pid = process_id(terminal->process);
        return terminal;
    }
    terminal_free(terminal);
    return NULL;
}

struct terminal *terminals_find(const char *session_id, int64_t id)
{
    VEC_EACH (each, terminals)
        if ((*each)->id == id && belongs(*each, session_id))
            return *each;
    return NULL;
}

void terminals_close(struct terminal *terminal)
{
    if (terminal->process) {
        terminal->closed = true;
        process_stop(terminal->process);
    } else if (!terminal->closed) {
        terminal_free(terminal);
    }
}

void terminals_close_session(const char *session_id)
{
    for (size_t i = terminals.len; i--;)
        if (belongs(terminals.at[i], session_id))
            terminals_close(terminals.at[i]);
}

json *terminals_list(const char *session_id)
{
    json *list = json_array();

    VEC_EACH (each, terminals)
        if (belongs(*each, session_id))
            json_append(list, json_build("{id:I, sessionID:s, command:s, directory:s, running:b}",
                                         (*each)->id, (*each)->session_id, (*each)->command,
                                         (*each)->directory, (*each)->process != NULL));
    return list;
}
