#include "session/inspect.h"

#include <inttypes.h>

#include "base/text.h"
#include "session/assemble.h"
#include "session/compact.h"
#include "session/input.h"
#include "session/item.h"
#include "session/servers.h"
#include "session/sessions.h"
#include "store/store.h"

struct listing {
    json *segments;
    bool with_text;
};

static json *add_segment(struct listing *listing, const char *kind, const char *id,
                         const char *origin, const char *text, size_t bytes)
{
    json *segment =
        json_build("{kind:s, id:s, origin:s, size:z, tokens:I, text:s}", kind, id ? id : "",
                   origin ? origin : "", utf8_count(slice_of(text)), estimate_tokens(bytes),
                   listing->with_text ? text ? text : "" : NULL);

    json_append(listing->segments, segment);
    return segment;
}

static const char *origin_of(const struct context *context, const json *spec)
{
    JSON_EACH (entry, json_get(servers_settled(context), "tools"))
        if (json_is(entry, "spec.name", json_str(spec, "name")))
            return json_str(entry, "server");
    return "built-in";
}

static void add_head(struct listing *listing, const struct context *context,
                     const struct assembly *assembly)
{
    VEC_EACH (segment, assembly->plan.segments)
        add_segment(listing, segment->kind, segment->id, segment->origin, segment->text,
                    strlen(segment->text));
    JSON_EACH (spec, assembly->request.tools) {
        char *text = json_text(spec);

        add_segment(listing, "tool", json_str(spec, "name"), origin_of(context, spec), text,
                    strlen(text));
        free(text);
    }
}

static const char *kind_of(const struct entry *entry, const struct item *item)
{
    if (item->block.type == BLOCK_CALL)
        return "result";
    if (item->block.type == BLOCK_REASONING)
        return "reasoning";
    if (entry->is_summary)
        return "summary";
    if (!item->part_id)
        return "reminder";
    return entry->message.from_model          ? "assistant"
           : item->files || item->block.files ? "attachment"
                                              : "user";
}

static void add_item(struct listing *listing, const struct entry *entry, const struct item *item)
{
    const struct block *block = &item->block;
    const char *id = item->tool ? item->tool : item->part_id;
    size_t bytes = block->type == BLOCK_REASONING && !item->pruned
                       ? item->weight
                       : slice_of(block->text).len + IMAGE_WEIGHT * json_count(block->files);

    if (block->type == BLOCK_CALL)
        json_set_num(
            add_segment(listing, "call", id, entry->id, block->arguments, strlen(block->arguments)),
            "handle", (double)item->handle);
    json *segment = add_segment(listing, kind_of(entry, item), id,
                                entry->id ? entry->id : "built-in", block->text, bytes);
    char *preview = text_one_line(block->arguments ? block->arguments : block->text, 80);

    json_set_str(segment, "preview", preview);
    json_set_str(segment, "partID", item->part_id);
    free(preview);
    if (item->handle)
        json_set_num(segment, "handle", (double)item->handle);
    if (!item->handle && block->type != BLOCK_REASONING)
        return;
    json_set_num(segment, "fullSize", (double)item->chars);
    json_set_bool(segment, "pruned", item->pruned);
    json_set_bool(segment, "pinned", item->pinned);
    json_set_bool(segment, "dropped", item->dropped);
}

static json *describe(const struct context *context, const struct assembly *assembly,
                      const struct inspection *wanted)
{
    struct listing listing = {json_array(), wanted->with_text};
    bool sends_reasoning = request_reasoning_rule(context->model) != REASONING_UNSENT;
    int64_t usable = compact_usable_tokens(context);
    struct buf body = {0};

    add_head(&listing, context, assembly);
    HISTORY_EACH (entry, item, context->history)
        if (item->block.type != BLOCK_REASONING || (sends_reasoning && !entry->message.foreign))
            add_item(&listing, entry, item);
    if (wanted->with_request)
        request_encode(&body, &assembly->request);
    json *report =
        json_build("{model:o, agent:s, variant:s, tokens:I, prunedChars:z, limit:{context:I, "
                   "usable:I}, segments:o, request:s}",
                   context_describe_model(context->model), context->agent->name, context->variant,
                   assembly->tokens, assembly->pruning.saved_chars, context->model->context_limit,
                   usable == INT64_MAX ? 0 : usable, listing.segments, body.data);
    buf_release(&body);
    return report;
}

json *inspect_request(struct context *context, const struct inspection *wanted, struct error *err)
{
    struct assembly assembly;

    if (wanted->message)
        input_remember(context, wanted->message);
    json *report =
        assemble(&assembly, context, false, err) < 0 ? NULL : describe(context, &assembly, wanted);

    assembly_release(&assembly);
    return report;
}

void inspect_add_usage(json *total, const json *info, const json *saved)
{
    json *tokens = json_ensure(total, "tokens"), *cache = json_ensure(tokens, "cache");

    json_increase(total, "steps", info != NULL);
    json_increase(total, "cost", json_num(info, "cost", 0));
    json_increase(tokens, "input", json_num(info, "tokens.input", 0));
    json_increase(tokens, "output", json_num(info, "tokens.output", 0));
    json_increase(tokens, "reasoning", json_num(info, "tokens.reasoning", 0));
    json_increase(cache, "read", json_num(info, "tokens.cache.read", 0));
    json_increase(cache, "write", json_num(info, "tokens.cache.write", 0));
    json_increase(json_ensure(total, "saved"), "tokens", json_num(saved, "tokens", 0));
    json_increase(json_ensure(total, "saved"), "cost", json_num(saved, "cost", 0));

    double hits = json_num(cache, "read", 0),
           sent = hits + json_num(cache, "write", 0) + json_num(tokens, "input", 0);
    json_set_num(total, "cacheHit", sent > 0 ? hits / sent : 0);
}

static int add_step_usage(void *usage, json *info, json *parts, json *notes, struct error *err)
{
    const json *saved = NULL;
    bool asked = false;

    (void)err;
    JSON_EACH (part, parts)
        asked |= json_is(part, "type", "step-finish");
    if (!asked)
        return 0;
    json *step = json_build("{messageID:s, providerID:s, modelID:s, summary:c}",
                            json_str(info, "id"), json_str(info, "providerID"),
                            json_str(info, "modelID"), json_get(info, "summary"));

    JSON_EACH (note, notes)
        saved = saved ? saved : json_get(note, "saved");
    inspect_add_usage(step, info, saved);
    json_set(step, "steps", NULL);
    json_append(json_get(usage, "steps"), step);
    inspect_add_usage(json_get(usage, "total"), info, saved);
    return 0;
}

json *inspect_usage(const char *session_id, struct error *err)
{
    json *usage = json_build("{steps:[], total:{}}");

    inspect_add_usage(json_get(usage, "total"), NULL, NULL);
    if (store_each_message(session_id, NULL, add_step_usage, usage, err) == 0)
        return usage;
    json_free(usage);
    return NULL;
}

int inspect_set_result(const char *session_id, int64_t handle, const char *state, struct error *err)
{
    if (!str_among(state, (const char *const[]){"pinned", "dropped", "auto", NULL}))
        return error_set_kind(err, ERROR_INVALID, "\"state\" must be pinned, dropped or auto");
    char *id = store_find_handle(session_id, handle, NULL);
    json *part = id ? store_get_part(session_id, id, NULL) : NULL;
    int rc;

    if (json_at(part, "state.time.end"))
        rc = session_note(session_id, id,
                          json_build("{pinned:b, dropped:b, pruned:o}", str_is(state, "pinned"),
                                     str_is(state, "dropped"),
                                     str_is(state, "pinned") ? json_null() : NULL),
                          err);
    else
        rc = error_set_kind(err, ERROR_NOT_FOUND, "the session has no result #%" PRId64, handle);
    json_free(part);
    free(id);
    return rc;
}
