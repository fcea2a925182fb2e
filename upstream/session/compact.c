#include "session/compact.h"

#include <inttypes.h>

#include "base/text.h"
#include "provider/providers.h"
#include "session/input.h"
#include "session/news.h"
#include "session/sessions.h"
#include "session/skill.h"
#include "session/step.h"
#include "session/tools.h"
#include "session/wording.h"
#include "store/store.h"

enum {
    TAIL_TURNS = 2,
    MAX_TAIL_TOKENS = 15000,
    MAX_SKILL_TOKENS = 8000,
    RESERVED_TOKENS = 20000,
    MAX_QUOTED_BYTES = 2000, /* of one result or one call's arguments */
    /* Less than the usual estimate, since this request has no second chance. */
    SAFE_BYTES_PER_TOKEN = 3,
};

static int64_t usable_tokens(const struct model *model, const json *config)
{
    int64_t output = model_max_output(model),
            window = model->input_limit ? model->input_limit : model->context_limit;
    int64_t reserved = json_int(config, "compaction.reserved",
                                model->input_limit ? MIN_OF(output, RESERVED_TOKENS) : output);

    return window ? MAX_OF(window - reserved, window / 2) : INT64_MAX;
}

int64_t compact_usable_tokens(const struct context *context)
{
    return usable_tokens(context->model, context_config(context));
}

bool compact_is_automatic(const struct context *context)
{
    return json_bool(context_config(context), "compaction.auto", true) &&
           !env_is_on(env_get("OPENCODE_DISABLE_AUTOCOMPACT"));
}

/* The bytes before entry `end` that are not a summary already. */
static size_t head_bytes(const struct history *history, size_t end)
{
    size_t bytes = 0;

    for (size_t i = 0; i < end; i++)
        bytes += history->entries.at[i]->is_summary ? 0 : history->entries.at[i]->bytes;
    return bytes;
}

/* The latest whole turns that fit the budget, else the latest steps; never the whole history. */
static size_t fitting_tail(const struct context *context)
{
    const struct history *history = context->history;
    const json *settings = json_get(context_config(context), "compaction");
    int64_t budget = json_int(settings, "preserve_recent_tokens",
                              MIN_OF(compact_usable_tokens(context) / 4, MAX_TAIL_TOKENS));
    int64_t turns_left = json_int(settings, "tail_turns", TAIL_TURNS);
    size_t start = history->entries.len, first = start && history->entries.at[0]->is_summary;
    bool whole_turn = false;

    for (size_t i = history->entries.len; i-- > first + 1 && turns_left > 0;) {
        const struct entry *entry = history->entries.at[i];

        budget -= estimate_tokens(entry->bytes);
        if (budget < 0)
            break;
        if (entry->starts_turn || (entry->id && !whole_turn))
            start = i;
        whole_turn |= entry->starts_turn;
        turns_left -= entry->starts_turn;
    }
    return start;
}

/* The index of the first entry that is kept word for word. */
static size_t tail_start(const struct turn *turn, enum compaction why)
{
    const struct history *history = turn->context->history;
    size_t count = history->entries.len, last = count;

    if (why == COMPACT_ASKED)
        return fitting_tail(turn->context);
    while (last && !history->entries.at[--last]->id)
        ;
    /* What the model has yet to see is kept, unless it has proved too large by itself. */
    if (why == COMPACT_OVERFLOW && turn->compactions && count &&
        history->entries.at[last]->message.from_model)
        return count;
    if (why == COMPACT_OVERFLOW && turn->compactions)
        return last;
    /* A message that cut in, or that follows an abort, has unseen results before it. */
    while (last > 1 && entry_is_open(history, history->entries.at[last - 1]) &&
           !history->entries.at[last]->message.from_model)
        last--;
    return MIN_OF(fitting_tail(turn->context), last);
}

bool compact_can_help(const struct turn *turn, enum compaction why)
{
    size_t bytes = head_bytes(turn->context->history, tail_start(turn, why));

    if (why == COMPACT_NEAR_LIMIT)
        return estimate_tokens(bytes) >= compact_usable_tokens(turn->context) / 10;
    return bytes > 0;
}

/* Keeps both ends of a long text, a third of the room for its start. */
static void add_trimmed(struct buf *out, struct slice text, size_t max_bytes)
{
    if (text.len <= max_bytes) {
        buf_add_slice(out, text);
        return;
    }
    size_t head = utf8_boundary(text, max_bytes / 3),
           tail = utf8_boundary(text, text.len - max_bytes * 2 / 3);

    buf_add_slice(out, slice_part(text, 0, head));
    buf_printf(out, "\n[%zu bytes left out]\n", tail - head);
    buf_add_slice(out, slice_part(text, tail, text.len));
}

static void add_entry(struct buf *out, const struct entry *entry)
{
    VEC_EACH (item, entry->items) {
        const struct block *block = &item->block;

        if (block->type == BLOCK_TEXT && !str_blank(block->text)) {
            buf_printf(out, "[%s]\n", entry->message.from_model ? "agent" : "user");
            add_trimmed(out, slice_of(block->text), item->files ? MAX_QUOTED_BYTES : SIZE_MAX);
        } else if (block->type == BLOCK_CALL) {
            buf_printf(out, "[call #%" PRId64 "] %s ", item->handle, block->name);
            add_trimmed(out, slice_of(block->arguments), MAX_QUOTED_BYTES);
            buf_printf(out, "\n[%s]\n", block->failed ? "error" : "result");
            add_trimmed(out, slice_of(block->text), MAX_QUOTED_BYTES);
        } else {
            continue;
        }
        buf_add_str(out, "\n\n");
    }
}

static void add_todos(struct buf *out, const struct context *context)
{
    json *todos = todos_get(context->id, NULL);
    struct buf list = {0};

    JSON_EACH (todo, todos)
        buf_printf(&list, "%s\n- [%s] %s",
                   list.len ? "" : "Your to-do list:", json_str_or(todo, "status", ""),
                   json_str_or(todo, "content", ""));
    if (list.len)
        wording_add_reminder(out, list.data);
    buf_release(&list);
    json_free(todos);
}

/* What must survive whatever the summary says. */
static json *carried_note(const struct context *context, size_t tail, enum compaction why)
{
    const struct history *history = context->history;
    const char *request = history->request;
    json *note = news_after_summary(context);
    struct buf text = {0};

    for (size_t i = tail; i < history->entries.len; i++)
        request = history->entries.at[i]->starts_turn ? NULL : request;
    if (!str_blank(request))
        buf_printf(&text, "The user's latest request%s, word for word:\n\n%s\n",
                   why == COMPACT_ASKED ? " before this summary"
                                        : ", which you are in the middle of",
                   request);
    add_todos(&text, context);
    skills_carry(&text, context, tail,
                 MIN_OF(compact_usable_tokens(context) / 10, MAX_SKILL_TOKENS) *
                     SAFE_BYTES_PER_TOKEN);
    buf_add_str(&text, json_str(note, "reminder"));
    json_set(note, "reminder", NULL);
    json_set_str(note, "carried", text.data);
    buf_release(&text);
    return note;
}

static int64_t room_bytes(const struct model *model, const struct context *context,
                          const char *system)
{
    int64_t tokens = MIN_OF(usable_tokens(model, NULL), INT32_MAX);

    /* The provider has just refused a request, so its window is smaller than that, whatever we
     * think. */
    if (context->history->refused_bytes && str_is(model->id, context->model->id))
        tokens = MIN_OF(tokens, estimate_tokens(context->history->refused_bytes) / 2);
    return MAX_OF(tokens * SAFE_BYTES_PER_TOKEN - (int64_t)strlen(system), 1000);
}

static struct model *summary_model(const struct turn *turn, const char *system, size_t bytes)
{
    const struct context *context = turn->context;
    const json *config = context_config(context);
    const char *name = json_str(config, "agent.compaction.model");
    struct model *model =
        name ? providers_find(config, name, NULL) : providers_find_small(config, context->model);

    if (model && !turn->small_model_failed && (int64_t)bytes <= room_bytes(model, context, system))
        return model;
    model_free(model);
    return model_copy(context->model);
}

static int store_marker(const struct context *context, const json *marker, struct error *err)
{
    if (store_begin(err) < 0 || store_end(input_store(context, marker, err), err) < 0)
        return -1;
    input_remember(context, marker);
    return 0;
}

void compact_start(struct turn *turn, enum compaction why, void (*done)(struct step *step))
{
    const struct context *context = turn->context;
    const struct history *history = context->history;
    const char *system = agent_prompt(context->instance, "compaction");
    size_t tail = tail_start(turn, why);
    json *marker = input_new_message(context, NULL);
    struct buf whole = {0}, text = {0};
    struct message message = {0}, *messages[] = {&message};
    struct error err = {0};

    for (size_t i = 0; i < tail; i++)
        add_entry(&whole, history->entries.at[i]);
    struct model *model = summary_model(turn, system, whole.len);

    buf_add_str(&text, "<conversation>\n");
    add_trimmed(&text, buf_slice(&whole), (size_t)room_bytes(model, context, system));
    buf_add_str(&text, "</conversation>\n\nWrite the summary now.");
    VEC_PUSH(message.blocks)->text = buf_detach(&text);
    input_add_part(marker,
                   json_build("{type:'compaction', auto:b, overflow:b, tail_start_id:s}",
                              why != COMPACT_ASKED, why == COMPACT_OVERFLOW,
                              tail < history->entries.len ? history->entries.at[tail]->id : NULL),
                   carried_note(context, tail, why));
    int rc = store_marker(context, marker, &err);
    struct step *step = step_new(turn, model, json_str(marker, "info.id"), done);

    step_check(step, rc, &err);
    json_set_str(step->info, "agent", "compaction");
    json_set_str(step->info, "mode", "compaction");
    json_set_bool(step->info, "summary", true);
    step_ask(step, &(struct request){.model = model,
                                     .session_id = context->id,
                                     .system = system,
                                     .messages = messages,
                                     .message_count = 1});
    message_release(&message);
    model_free(model);
    buf_release(&whole);
    json_free(marker);
}

int compact_close(struct step *step)
{
    struct context *context = step->turn->context;
    char *text = step_text(step);

    if (str_blank(text))
        step_set_error(step, turn_error("UnknownError", "The summary came back empty."));
    if (step->finish == FINISH_LENGTH)
        step_set_error(step, turn_error("MessageOutputLengthError",
                                        "The summary was cut off at the model's output limit."));
    free(text);
    if (step_close(step, NULL) < 0)
        return -1;
    /* The cache is lost anyway, so the system prompt can catch up with the news. */
    if (store_put_value(context->id, "preamble", context->present, NULL) == 0) {
        json_free(context->preamble);
        context->preamble = json_copy(context->present);
        tools_offer(context);
    }
    session_publish(context->session, "session.compacted", NULL);
    return 0;
}

char *compact_explain(const struct context *context, const struct assembly *assembly)
{
    const struct prompt_segment *largest = NULL;
    struct buf text = {0};

    buf_printf(&text, "The request does not fit the context window of %s/%s",
               context->model->provider_id, context->model->id);
    if (context->model->context_limit)
        buf_printf(&text, " (%" PRId64 " tokens)", context->model->context_limit);
    buf_printf(&text,
               ", and compacting does not help. The system prompt and tools take about %" PRId64
               " tokens",
               estimate_tokens(assembly->fixed_bytes));
    VEC_EACH (segment, assembly->plan.segments)
        largest = largest && strlen(largest->text) >= strlen(segment->text) ? largest : segment;
    if (largest)
        buf_printf(&text, " (%" PRId64 " of them for %s %s)",
                   estimate_tokens(strlen(largest->text)), largest->kind, largest->id);
    buf_printf(&text,
               ", and the latest messages about %" PRId64 ". `%s prompt show` lists every part.",
               estimate_tokens(assembly->bytes - assembly->fixed_bytes), identity()->name);
    return buf_detach(&text);
}
