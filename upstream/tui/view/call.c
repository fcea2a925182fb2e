#include "tui/view/call.h"

#include "base/path.h"
#include "tui/text/diff.h"
#include "tui/text/highlight.h"
#include "tui/text/wrap.h"
#include "tui/view/frame.h"
#include "tui/view/widgets.h"

enum { MAX_SUBJECT_CHARS = 300, NOTABLE_MS = 1000, GUTTER = 4, MAX_ROW_BYTES = 2000 };

struct manner {
    const char *tool, *verb, *subject; /* the last is a key of the input */
    const char *tally;                 /* its word in a folded row */
};

static const struct manner manners[] = {
    {"read", "Read", "filePath", "read"},
    {"grep", "Search", "pattern", "searched"},
    {"glob", "Find", "pattern", "searched"},
    {"websearch", "Search the web for", "query", "searched"},
    {"edit", "Edit", "filePath", "edited"},
    {"write", "Write", "filePath", "edited"},
    {"apply_patch", "Patch", NULL, "edited"},
    {"bash", "Run", "command", "ran"},
    {"webfetch", "Fetch", "url", "fetched"},
    {"task", "Delegate", "description", "delegated"},
    {"skill", "Load the skill", "name"},
    {"todowrite", "Update the to-do list", ""},
    {"question", "Ask", NULL},
    {"invalid", "Unknown tool", "tool"},
};

/* How many lines of each thing a depth shows. */
struct allowance {
    size_t diff, content, output, failure;
};

static const struct allowance allowances[] = {
    [DEPTH_LIST] = {16, 8, 0, 6},
    [DEPTH_OPEN] = {200, 40, 20, 20},
    [DEPTH_WHOLE] = {5000, 5000, 5000, 5000},
};

static const struct manner *manner_of(const json *part)
{
    for (size_t i = 0; i < ARRAY_LEN(manners); i++)
        if (json_is(part, "tool", manners[i].tool))
            return &manners[i];
    return NULL;
}

static const char *verb_of(const json *part)
{
    return manner_of(part) ? manner_of(part)->verb : json_str_or(part, "tool", "");
}

static char *subject_of(const json *part)
{
    const struct manner *manner = manner_of(part);
    const json *input = json_at(part, "state.input");
    const char *subject = manner && manner->subject
                              ? json_str(json_get(input, manner->subject), NULL)
                              : json_str(part, "state.title");

    JSON_EACH (member, manner ? NULL : input)
        subject = str_blank(subject) ? json_str(member, NULL) : subject;
    if (subject && manner && str_is(manner->subject, "filePath"))
        subject = path_shorten(json_str_or(app.paths, "directory", "/"), subject);
    return text_one_line(subject ? subject : "", MAX_SUBJECT_CHARS);
}

char *call_label(const json *part)
{
    char *subject = subject_of(part);
    char *label = xasprintf("%s%s%s", verb_of(part), *subject ? " " : "", subject);

    free(subject);
    return label;
}

static bool was_killed(const json *part)
{
    return json_is(part, "tool", "bash") && json_is(part, "state.status", "completed") &&
           !json_at(part, "state.metadata.exit");
}

bool call_failed(const json *part)
{
    return json_is(part, "state.status", "error") || json_is(part, "tool", "invalid") ||
           json_int(part, "state.metadata.exit", 0) || was_killed(part);
}

struct slice call_output(const json *part)
{
    const char *text = json_str_or(part, "state.metadata.output", json_str(part, "state.output"));
    const char *note = text ? strstr(text, "<shell_metadata>") : NULL;
    struct slice output = note ? (struct slice){text, note - text} : slice_of(text);

    while (slice_ends(output, "\n"))
        output.len--;
    return output;
}

static const char *diff_of(const json *part)
{
    return json_str_or(part, "state.metadata.diff",
                       json_str(part, "state.metadata.filediff.patch"));
}

static void put_count(struct line *out, int64_t count, const char *one, const char *many)
{
    line_printf(out, STYLE(ROLE_MUTED), "%d %s", (int)count, count == 1 ? one : many);
}

static void put_change(struct line *out, const json *metadata)
{
    int added = (int)json_int(metadata, "filediff.additions", 0);
    int removed = (int)json_int(metadata, "filediff.deletions", 0);

    JSON_EACH (file, json_get(metadata, "filediff") ? NULL : json_get(metadata, "files")) {
        added += (int)json_int(file, "additions", 0);
        removed += (int)json_int(file, "deletions", 0);
    }
    line_printf(out, STYLE(ROLE_ADDED), "+%d", added);
    line_printf(out, STYLE(ROLE_REMOVED), " −%d", removed);
}

static int64_t count_lines(struct slice text)
{
    return (int64_t)slice_count(text, '\n') + (text.len && !slice_ends(text, "\n"));
}

static void put_extent(struct line *out, const json *display)
{
    int first = (int)json_int(display, "lineStart", 1), last = (int)json_int(display, "lineEnd", 0);

    if (json_get(display, "totalEntries"))
        put_count(out, json_int(display, "totalEntries", 0), "entry", "entries");
    else if (first > 1 || last < json_int(display, "totalLines", 0))
        line_printf(out, STYLE(ROLE_MUTED), "lines %d–%d", first, last);
    else
        put_count(out, last, "line", "lines");
}

void call_outcome(struct line *out, const json *part)
{
    const json *metadata = json_at(part, "state.metadata");
    int64_t took = json_int(part, "state.time.end", 0) - json_int(part, "state.time.start", 0);

    if (json_int(metadata, "exit", 0))
        line_printf(out, STYLE(ROLE_ERROR), "exit %d", (int)json_int(metadata, "exit", 0));
    else if (call_failed(part))
        line_str(out, STYLE(ROLE_ERROR), was_killed(part) ? "stopped" : "failed");
    else if (!json_is(part, "state.status", "completed"))
        return;
    else if (json_get(metadata, "filediff") || json_get(metadata, "files"))
        put_change(out, metadata);
    else if (json_get(metadata, "display"))
        put_extent(out, json_get(metadata, "display"));
    else if (json_get(metadata, "matches"))
        put_count(out, json_int(metadata, "matches", 0), "match", "matches");
    else if (json_get(metadata, "count"))
        put_count(out, json_int(metadata, "count", 0), "file", "files");
    else if (json_is(part, "tool", "write"))
        put_count(out, count_lines(slice_of(json_str(part, "state.input.content"))), "line",
                  "lines");
    else if (json_is(part, "tool", "bash") && call_output(part).len)
        put_count(out, count_lines(call_output(part)), "line", "lines");
    if (json_bool(metadata, "condensed", false))
        line_printf(out, STYLE(ROLE_MUTED), "%scondensed", out->width ? " · " : "");
    if (took >= NOTABLE_MS)
        line_printf(out, STYLE(ROLE_MUTED), "%s%s", out->width ? " · " : "",
                    brief_duration(took).text);
}

static void draw_head(struct line *row, const struct card *card, int width)
{
    const json *part = card->data;
    char *subject = subject_of(part);
    struct line right = {0};

    if (call_failed(part))
        line_str(row, STYLE(ROLE_ERROR), "✗ ");
    else if (json_is(part, "state.status", "completed"))
        line_str(row, STYLE(ROLE_SUCCESS), "✓ ");
    else
        line_str(row, STYLE(ROLE_WARNING), "◌ ");
    line_printf(row, STYLE(ROLE_MUTED), "%s ", verb_of(part));
    line_str(row, STYLE(ROLE_TEXT), subject);
    if (json_str(part, "state.input.subagent_type"))
        line_printf(row, STYLE(ROLE_MUTED), " @%s", json_str(part, "state.input.subagent_type"));
    call_outcome(&right, part);
    if (chat_handle(card))
        line_printf(&right, STYLE(ROLE_MUTED), "  #%d", chat_handle(card));
    if (right.width < width / 2) {
        line_truncate(row, width - right.width - 2);
        line_str(row, STYLE(ROLE_TEXT), right.width && *right.text.data != ' ' ? "  " : "");
        line_append(row, &right);
    }
    line_truncate(row, width);
    line_release(&right);
    free(subject);
}

static void put_omission(struct lines *out, int64_t count, const char *which, int handle)
{
    struct line *row = lines_push(out);

    line_printf(row, STYLE(ROLE_MUTED), "… %d %s line%s", (int)count, which, count == 1 ? "" : "s");
    if (handle)
        line_printf(row, STYLE(ROLE_MUTED), " · /call %d", handle);
}

/* At most `most` lines, from the start or the end. Only a whole view folds long ones. */
static void put_excerpt(struct lines *out, const struct card *card, struct slice text, size_t most,
                        bool tail, int width)
{
    int64_t omitted = MAX_OF(count_lines(text) - (int64_t)most, 0), skipped = 0;
    struct slice line;

    if (omitted && tail)
        put_omission(out, omitted, "earlier", chat_handle(card));
    for (size_t shown = 0; shown < most && slice_line(&text, &line);) {
        if (tail && skipped++ < omitted)
            continue;
        shown++;
        if (card->depth == DEPTH_WHOLE && line.len) {
            wrap_text(out, STYLE(ROLE_MUTED), line, &(struct wrap){width, .anywhere = true});
            continue;
        }
        struct line *row = lines_push(out);

        line_add(row, STYLE(ROLE_MUTED),
                 slice_part(line, 0, utf8_boundary(line, MIN_OF(line.len, MAX_ROW_BYTES))));
        line_truncate(row, width);
    }
    if (omitted && !tail)
        put_omission(out, omitted, "more", chat_handle(card));
}

static void put_content(struct lines *out, const struct card *card, size_t most, int width)
{
    struct slice whole = slice_of(json_str(card->data, "state.input.content")), rest = whole, line;

    for (size_t i = 0; i < most; i++)
        slice_line(&rest, &line);
    highlight_code(out, slice_part(whole, 0, whole.len - rest.len),
                   json_str(card->data, "state.input.filePath"), 1, width);
    if (rest.len)
        put_omission(out, count_lines(rest), "more", chat_handle(card));
}

static void put_answers(struct lines *out, const json *state, int width)
{
    const json *answers = json_first(json_at(state, "metadata.answers"));

    JSON_EACH (question, json_at(state, "input.questions")) {
        put_text(out, STYLE(ROLE_MUTED), json_str(question, "question"), width, 0);
        JSON_EACH (answer, answers)
            put_text(out, STYLE(ROLE_TEXT), json_str(answer, NULL), width, 2);
        answers = answers ? json_next(answers) : NULL;
    }
}

static void put_arguments(struct lines *out, const struct card *card, size_t most, int width)
{
    const json *input = json_at(card->data, "state.input");
    const char *command = json_str(input, "command");
    struct buf text = {0};

    if (json_is(card->data, "tool", "bash") && command &&
        (strchr(command, '\n') || (int)strlen(command) > width / 2))
        highlight_code(out, slice_of(command), "sh", 0, width);
    if (manner_of(card->data) || !json_first(input))
        return;
    json_write_pretty(&text, input);
    put_excerpt(out, card, buf_slice(&text), most, false, width);
    buf_release(&text);
}

/* The user's own !command is run for the sake of its output. */
static bool is_by_user(const struct card *card)
{
    const struct card *message = chat_find(card->message_id);
    const struct card *prompt = message ? chat_find(json_str(message->data, "parentID")) : NULL;

    return prompt && json_is(card->data, "tool", "bash") && json_count(prompt->parts) == 1 &&
           json_bool(json_first(prompt->parts), "synthetic", false) &&
           !json_int(message->data, "tokens.output", 0);
}

static void draw_body(struct lines *out, const struct card *card, enum depth depth, int width)
{
    const json *part = card->data, *state = json_get(part, "state");
    const struct allowance *allowed = &allowances[depth];
    const char *why = json_str_or(
        state, "error", json_is(part, "tool", "invalid") ? json_str(state, "input.error") : NULL);
    const char *child = json_str(state, "metadata.sessionId");
    bool is_command = json_is(part, "tool", "bash");

    if (depth >= DEPTH_OPEN)
        put_arguments(out, card, allowed->output, width);
    if (why) {
        char *text = depth == DEPTH_WHOLE ? xstrdup(why) : text_one_line(why, 4 * (size_t)width);

        put_text(out, STYLE(ROLE_ERROR), text, width, 0);
        free(text);
    } else if (!json_is(state, "status", "completed")) {
        if (child)
            put_text(out, STYLE(ROLE_MUTED),
                     json_str_or(json_get(app.activities, child), NULL, "Starting"), width, 0);
        lines_truncate(out, child ? MIN_OF(out->len, 1) : out->len);
        put_excerpt(out, card, call_output(part), allowed->failure, true, width);
    } else if (!str_blank(diff_of(part))) {
        diff_render(out, slice_of(diff_of(part)),
                    &(struct diff_view){json_str(state, "input.filePath"), width, allowed->diff,
                                        json_count(json_at(state, "metadata.files")) > 1});
    } else if (json_is(part, "tool", "write")) {
        put_content(out, card, allowed->content, width);
    } else if (json_is(part, "tool", "todowrite")) {
        if (!frame_has_sidebar() || depth >= DEPTH_OPEN)
            put_todos(out, json_at(state, "input.todos"), width);
    } else if (json_is(part, "tool", "question")) {
        put_answers(out, state, width);
    } else if (call_failed(part) || depth >= DEPTH_OPEN) {
        put_excerpt(out, card, call_output(part),
                    call_failed(part) ? allowed->failure : allowed->output, is_command, width);
    }
}

void call_draw(struct lines *out, const struct card *card, enum depth depth, int width)
{
    struct lines body = {0};

    draw_head(lines_push(out), card, width);
    draw_body(&body, card, depth < DEPTH_OPEN && is_by_user(card) ? DEPTH_OPEN : depth,
              MAX_OF(width - GUTTER, 4));
    put_behind(out, &body, STYLE(ROLE_BORDER), "  │ ");
}

void call_draw_folded(struct lines *out, struct card *const *cards, size_t count, int width)
{
    struct line *row = lines_push(out);
    json *tallies = json_object();
    int calls = 0, failures = 0;

    for (size_t i = 0; i < count; i++) {
        if (cards[i]->kind != CARD_CALL)
            continue;
        const struct manner *manner = manner_of(cards[i]->data);

        calls++;
        failures += call_failed(cards[i]->data);
        if (manner && manner->tally)
            json_set_num(tallies, manner->tally, json_num(tallies, manner->tally, 0) + 1);
    }
    line_printf(row, STYLE(ROLE_MUTED), "▸ %d action%s", calls, calls == 1 ? "" : "s");
    JSON_EACH (tally, tallies)
        line_printf(row, STYLE(ROLE_MUTED), " · %s %d", json_key(tally),
                    (int)json_int(tally, NULL, 0));
    if (failures)
        line_printf(row, STYLE(ROLE_ERROR), " · %d failed", failures);
    line_truncate(row, width);
    json_free(tallies);
}
