/* The whole account of one tool call. */
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"
#include "tui/dialog/picker.h"
#include "tui/dialog/sheet.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/terminal.h"
#include "tui/view/call.h"
#include "tui/view/widgets.h"

enum { MAX_SAVED_BYTES = 32 << 20 };

static int64_t wanted;

static void add_section(struct buf *out, const char *title, struct slice text)
{
    if (!text.len)
        return;
    buf_printf(out, "\n── %s ──\n", title);
    text_for_terminal(out, text);
    buf_add_str(out, slice_ends(text, "\n") ? "" : "\n");
}

/* A long output is kept whole in the data root. A session from elsewhere may name any path. */
static bool read_saved(struct buf *out, const char *path)
{
    char *root = root_path(ROOT_DATA, "tool-output"), *folder = path_real(root);
    char *real = path && *path == '/' ? path_real(path) : NULL;
    bool found =
        real && path_within(folder, real) && file_read(out, real, MAX_SAVED_BYTES, NULL) == 0;

    free(real);
    free(folder);
    free(root);
    return found;
}

static void write_report(struct buf *out, const json *part)
{
    const json *state = json_get(part, "state");
    const char *saved_path = json_str(state, "metadata.outputPath");
    char *label = call_label(part);
    struct buf text = {0};
    struct line outcome = {0};

    call_outcome(&outcome, part);
    buf_printf(&text, "%s\n%s · %s · %s%s%s\n", label, json_str_or(part, "tool", ""),
               json_str_or(state, "status", ""), brief_time(json_int(state, "time.start", 0)).text,
               outcome.width ? " · " : "", buf_str(&outcome.text));
    text_for_terminal(out, buf_slice(&text));
    if (json_is(part, "tool", "bash"))
        add_section(out, "Command", slice_of(json_str(state, "input.command")));
    add_section(out, "Diff", slice_of(json_str(state, "metadata.diff")));
    buf_set_len(&text, 0);
    json_write_pretty(&text, json_get(state, "input"));
    add_section(out, "Arguments", buf_slice(&text));
    add_section(out, "Error", slice_of(json_str(state, "error")));
    buf_set_len(&text, 0);
    if (read_saved(&text, saved_path))
        add_section(out, "Output, whole; the model saw a part", buf_slice(&text));
    else
        add_section(out, saved_path ? "Output, as far as the model saw it" : "Output",
                    slice_of(json_str_or(state, "output", json_str(state, "metadata.output"))));
    if (json_bool(state, "metadata.condensed", false))
        add_section(out, "Output before it was condensed",
                    slice_of(json_str(state, "metadata.output")));
    line_release(&outcome);
    buf_release(&text);
    free(label);
}

static char *write_temporary(struct slice text)
{
    char *path = path_join(env_get("TMPDIR") ? env_get("TMPDIR") : "/tmp", "call-XXXXXX");
    int fd = mkstemp(path);

    if (fd < 0 || fd_write_all(fd, text) < 0) {
        if (fd >= 0)
            unlink(path);
        str_set(&path, NULL);
    }
    if (fd >= 0)
        close(fd);
    return path;
}

static void pager_ended(void *path, int status)
{
    if (status && !app.done)
        app_notice(ROLE_ERROR, "The pager failed; check $PAGER");
    unlink(path);
    free(path);
}

static void pane_output(void *path, struct slice bytes)
{
    (void)path;
    if (!app.done)
        app_notice(ROLE_ERROR, "tmux: %.*s", SLICE_ARGS(slice_trim(bytes)));
}

static void pane_opened(void *path, int code, int signal)
{
    if (code || signal)
        unlink(path);
    free(path);
}

/* The pane removes the file once it has it open. LESS=-F would close it on a short report. */
static bool open_pane(char *path, const char *pager)
{
    static const struct process_events events = {pane_output, pane_opened};
    const char *argv[] = {
        "tmux", "split-window", terminal_columns() >= 120 ? "-h" : "-v",
        "sh",   "-c",           "{ rm -f -- \"$1\"; export LESS=R; eval \"$2\"; } <\"$1\"",
        "sh",   path,           pager,
        NULL};

    return process_start(&(struct process_spec){argv}, &events, path, NULL);
}

static bool show_outside(struct slice report)
{
    char *less = process_which("less");
    const char *pager = env_get("PAGER")          ? env_get("PAGER")
                        : env_get("TMUX") && less ? "less"
                                                  : NULL;
    char *path = pager && !str_is(path_name(pager), "cat") ? write_temporary(report) : NULL;

    if (path && !(env_get("TMUX") && open_pane(path, pager)))
        terminal_run(pager, path, pager_ended, path);
    free(less);
    return path != NULL;
}

static void have_call(void *owner, struct api_result *result)
{
    char *title = xasprintf("Call #%d", (int)wanted);
    struct buf report = {0};

    (void)owner;
    write_report(&report, result->body);
    if (!show_outside(buf_slice(&report)))
        sheet_show_text(title, report.data);
    buf_release(&report);
    free(title);
}

static void open_call(int64_t handle)
{
    char *number = xasprintf("%d", (int)handle);

    wanted = handle;
    REQUEST(&app.session, have_call, NULL, "GET /session/%s/result/%s", sync_id(), number);
    free(number);
}

static void call_picked(const json *item, const json *context)
{
    (void)context;
    open_call(json_int(item, "value", 0));
}

static void list_calls(void)
{
    json *items = json_array();

    for (size_t i = chat_end(); i--;) {
        const struct card *card = chat.cards.at[i];

        if (card->kind != CARD_CALL)
            continue;
        char *what = call_label(card->data), *label = xasprintf("#%d %s", chat_handle(card), what);
        struct line outcome = {0};

        call_outcome(&outcome, card->data);
        json_append(items,
                    json_build("{label:s, detail:s, tone:s, value:i}", label, outcome.text.data,
                               call_failed(card->data) ? "bad" : NULL, chat_handle(card)));
        line_release(&outcome);
        free(label);
        free(what);
    }
    picker_open(&(struct picker_spec){"Tool calls", items, call_picked});
}

static void calls(const char *arguments)
{
    int64_t handle;

    if (!*arguments)
        chat_load_older(true, list_calls);
    else if (str_to_int(arguments + (*arguments == '#'), &handle) && handle > 0 &&
             handle < INT32_MAX)
        open_call(handle);
    else
        app_notice(ROLE_ERROR, "/call takes the number of a call, such as 3; /calls lists them");
}

const struct slash slash_calls[] = {
    {"calls", NULL, calls, true},
    {"call", NULL, calls, true},
    {0},
};
