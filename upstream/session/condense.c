#include "session/condense.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "base/worker.h"
#include "provider/providers.h"
#include "session/wording.h"
#include "tool/output.h"

enum {
    DEFAULT_MIN_TOKENS = 2000,
    DEFAULT_TIMEOUT_MS = 45000,
    BYTES_PER_TOKEN = 4,
    MAX_SAVED_BYTES = 32 << 20,
    MAX_ASKED_BYTES = 120000,
    MAX_QUOTED_CHARS = 1000,
    MAX_ERROR_BYTES = 6000,
    MAX_ERROR_LINE_BYTES = 1000,
    ALWAYS_SHOWN_BYTES = 1500, /* of those, for the last lines, where a summary usually is */
};

struct condenser {
    struct step *step;
    struct call *call;
    struct model *model;
    size_t min_bytes, whole_bytes;
    char *path;
    struct buf asked, ends, errors; /* made on a worker */
    struct stream *stream;
    struct timer *timer; /* NULL until then */
    bool hurried;
    loop_fn done;
    void *arg;
};

/* Each counts at the end of a word: "TypeError" reports an error, and "error_count" does not. */
static bool reports_error(struct slice line)
{
    static const char *const endings[] = {
        "error",        "errors",    "err!",   "fail",     "failed",    "failure",
        "failures",     "fatal",     "panic",  "panicked", "fault",     "aborted",
        "exception",    "traceback", "denied", "not ok",   "not found", "undefined reference",
        "no such file", "timed out",
    };

    for (size_t end = 1; end <= line.len; end++) {
        unsigned char next = end < line.len ? line.data[end] : ' ';

        if (isalnum(next) || next == '_')
            continue;
        for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
            size_t len = strlen(endings[i]);

            if (len <= end && strncasecmp(line.data + end - len, endings[i], len) == 0)
                return !(end >= 7 && strncasecmp(line.data + end - 7, "default", 7) == 0);
        }
    }
    return slice_starts(line, "E   "); /* pytest's account of a failed assertion */
}

static void add_ends(struct buf *out, struct slice text, size_t max_bytes)
{
    size_t head = text.len > max_bytes ? utf8_boundary(text, max_bytes / 2) : text.len;
    size_t tail = text.len > max_bytes ? utf8_boundary(text, text.len - max_bytes / 2) : text.len;

    buf_add_slice(out, slice_part(text, 0, head));
    if (tail > head)
        buf_printf(out, "\n[%zu bytes left out]\n", tail - head);
    buf_add_slice(out, slice_part(text, tail, text.len));
}

/* Numbered as read_tool_result does. Of too many, the first and the last are kept. */
static void copy_errors(struct buf *out, struct slice text)
{
    struct buf last = {0};
    struct slice line;
    size_t left_out = 0;

    for (size_t number = 1; slice_line(&text, &line); number++) {
        if (!reports_error(line))
            continue;
        struct slice shown = slice_part(line, 0, utf8_boundary(line, MAX_ERROR_LINE_BYTES));

        buf_printf(out->len < MAX_ERROR_BYTES - ALWAYS_SHOWN_BYTES ? out : &last, "%zu: %.*s%s\n",
                   number, SLICE_ARGS(shown), shown.len < line.len ? "…" : "");
        for (; last.len > ALWAYS_SHOWN_BYTES; left_out++)
            buf_splice(&last, 0, strcspn(last.data, "\n") + 1, slice_of(""));
    }
    if (left_out)
        buf_printf(out, "[%zu more such lines]\n", left_out);
    buf_add_slice(out, buf_slice(&last));
    buf_release(&last);
}

static void examine(void *arg)
{
    struct condenser *condenser = arg;
    const struct model *model = condenser->model;
    /* Half the window, at a pessimistic three bytes a token. */
    int64_t room = model->context_limit ? model->context_limit * 3 / 2 : MAX_ASKED_BYTES;
    struct buf saved = {0};
    struct slice whole = file_read(&saved, condenser->path, MAX_SAVED_BYTES, NULL) == 0
                             ? buf_slice(&saved)
                             : slice_of(condenser->call->output);

    condenser->whole_bytes = whole.len;
    add_ends(&condenser->asked, whole, MIN_OF(room, MAX_ASKED_BYTES));
    add_ends(&condenser->ends, slice_of(condenser->call->output), condenser->min_bytes / 2);
    copy_errors(&condenser->errors, whole);
    buf_release(&saved);
}

static void rewrite(struct condenser *condenser, const char *digest, const char *failure)
{
    struct call *call = condenser->call;
    struct buf text = {0};

    buf_printf(&text, "[%s %zu bytes; read_tool_result #%" PRId64 " has the original]\n%s",
               digest ? "A smaller model's digest of" : "The start and end of",
               condenser->whole_bytes, call->handle, digest ? digest : buf_str(&condenser->ends));
    if (condenser->errors.len)
        buf_printf(&text, "\n\nLines that may report errors, word for word:\n%s",
                   condenser->errors.data);
    json_set(call->metadata, "condenseError", json_string(failure));
    if (text.len < strlen(call->output)) {
        str_set(&call->output, text.data);
        json_set_bool(call->metadata, "truncated", true);
        json_set(call->metadata, "condensed", digest ? json_boolean(true) : NULL);
    }
    buf_release(&text);
}

static void finish(struct condenser *condenser, const char *digest, const char *failure)
{
    loop_fn done = condenser->done;
    void *arg = condenser->arg;

    rewrite(condenser, digest, failure);
    stream_cancel(condenser->stream);
    timer_free(condenser->timer);
    model_free(condenser->model);
    buf_release(&condenser->asked);
    buf_release(&condenser->ends);
    buf_release(&condenser->errors);
    free(condenser->path);
    free(condenser);
    done(arg);
}

static void on_timeout(void *arg)
{
    struct condenser *condenser = arg;

    finish(condenser, NULL, condenser->hurried ? "interrupted" : "timed out");
}

static void on_end(void *arg, const struct reply *reply, const struct failure *failure)
{
    struct condenser *condenser = arg;
    struct buf text = {0};

    condenser->stream = NULL;
    condenser->step->cost += reply->cost;
    json_set_num(condenser->call->metadata, "condenseCost", reply->cost);
    VEC_EACH (block, reply->blocks)
        if (block->type == BLOCK_TEXT)
            buf_add_slice(&text, buf_slice(&block->text));
    const char *thought =
        str_starts(text.data, "<think>") ? strstr(buf_str(&text), "</think>") : NULL;
    char *digest =
        slice_dup(slice_trim(slice_of(thought ? thought + strlen("</think>") : text.data)));
    const char *trouble = failure                          ? failure->message
                          : reply->finish == FINISH_LENGTH ? "the digest was cut off"
                          : !*digest                       ? "the digest was empty"
                                                           : NULL;

    finish(condenser, trouble ? NULL : digest, trouble);
    free(digest);
    buf_release(&text);
}

static char *question(const struct condenser *condenser)
{
    const struct call *call = condenser->call;
    const char *words = condenser->step->turn->context->history->request;
    char *input = json_text(call->input), *arguments = text_one_line(input, MAX_QUOTED_CHARS);
    char *request = text_one_line(words ? words : "", MAX_QUOTED_CHARS);
    char *text = xasprintf("The user's request: %s\nThe call: %s %s\n<output>\n%s\n</output>\n%s",
                           request, call->tool->name, arguments, buf_str(&condenser->asked),
                           call->remark ? call->remark : "");

    free(request);
    free(arguments);
    free(input);
    return text;
}

static void ask(void *arg)
{
    static const struct stream_events events = {.end = on_end};
    struct condenser *condenser = arg;
    const struct call *call = condenser->call;

    if (condenser->hurried) {
        on_timeout(condenser);
        return;
    }
    condenser->stream = stream_ask(condenser->model, call->session_id, wording("agent/condense.md"),
                                   question(condenser), &events, condenser);
    condenser->timer = timer_new(on_timeout, condenser);
    timer_start(condenser->timer,
                json_int(call->config->values, "tool_output.condense_timeout", DEFAULT_TIMEOUT_MS));
}

/* A command that only reads, such as cat or git diff, is run for its exact text. */
static bool is_wanted(const struct step *step, const struct call *call, size_t min_bytes)
{
    return call->tool && call->tool->flags & TOOL_CONDENSED && !step->scripted && !call->failed &&
           !call->cancelled && !(call->tool == &tool_bash && call->read_only) &&
           json_bool(call->config->values, "tool_output.condense", true) &&
           strlen(call->output) > min_bytes;
}

struct condenser *condense_start(struct step *step, struct call *call, loop_fn done, void *arg)
{
    const json *config = call->config->values;
    const char *name = json_str(config, "small_model");
    size_t min_bytes =
        BYTES_PER_TOKEN * json_int(config, "tool_output.condense_min_tokens", DEFAULT_MIN_TOKENS);
    struct model *model = !str_blank(name) && is_wanted(step, call, min_bytes)
                              ? providers_find(config, name, NULL)
                              : NULL;
    const char *path = model ? output_save(call) : NULL;

    if (!path) {
        model_free(model);
        return NULL;
    }
    struct condenser *condenser = xmalloc(sizeof(*condenser));

    *condenser = (struct condenser){
        step, call, model, min_bytes, .path = xstrdup(path), .done = done, .arg = arg};
    worker_submit(examine, ask, condenser);
    return condenser;
}

void condense_hurry(struct condenser *condenser)
{
    condenser->hurried = true;
    if (condenser->timer)
        timer_start(condenser->timer, 0);
}
