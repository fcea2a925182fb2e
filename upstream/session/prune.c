#include "session/prune.h"

#include "base/codec.h"
#include "base/text.h"
#include "session/item.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

enum {
    IMAGE_TURNS = 2,
    /* For compaction.prune, as in OpenCode. */
    BASIC_TURNS = 2,
    BASIC_KEPT_CHARS = 160000,
    BASIC_BATCH_CHARS = 80000,
};

struct place {
    struct item *item;
    struct entry *entry;
    size_t index; /* of the entry */
};

/* The payloads, and where each stands. */
struct survey {
    VEC(struct payload) payloads;
    VEC(struct place) places;
};

static bool overlaps(const json *files, const json *others)
{
    JSON_EACH (file, files)
        JSON_EACH (other, others)
            if (json_int(file, "first", 0) && json_is(file, "hash", json_str(other, "hash")) &&
                json_is(file, "path", json_str(other, "path")) &&
                json_int(file, "first", 0) <= json_int(other, "last", 0) &&
                json_int(other, "first", 0) <= json_int(file, "last", 0))
                return true;
    return false;
}

bool prune_was_fetched_before(const struct history *history, uint64_t key, const json *files)
{
    HISTORY_EACH (entry, item, history)
        if (item->pruned && item->handle && (item->key == key || overlaps(files, item->files)))
            return true;
    return false;
}

static bool backs_an_edit(const struct history *history, const struct item *item)
{
    JSON_EACH (file, item->files) {
        const struct known_file *known = map_get(&history->files, json_str(file, "path"));

        if (known && known->last_read == item && known->changed_turn == history->turn)
            return true;
    }
    return false;
}

/* A revert or a fork has taken away the steps after which it was pruned. */
static bool pruning_is_undone(const struct history *history, const struct item *item)
{
    return item->pruned && item->pruned_at > history->step;
}

static void describe_result(struct payload *payload, const struct history *history,
                            const struct item *item)
{
    payload->tool = item->tool;
    payload->unseen = item->step >= history->seen_step;
    payload->required = item->pinned;
    payload->pruned &= !pruning_is_undone(history, item);
    /* What is pruned stays so without a closer look, which keeps a step's cost flat. */
    if (payload->pruned)
        return;
    const struct tool *tool = tools_find(item->tool);
    unsigned flags = tool ? tool->flags : 0;

    payload->placeholder_size = item_placeholder_size(item);
    payload->required |= (flags & TOOL_NEVER_PRUNED) != 0;
    payload->in_use = backs_an_edit(history, item) ||
                      (payload->turn_age == 0 && (item->again || flags & TOOL_KEPT_IN_TURN));
}

/* Of a call that is repeated, such as a test run, only the latest result is worth holding on to. */
static void release_repeats(struct survey *survey)
{
    VEC(uint64_t) later = {0};

    for (size_t i = survey->places.len; i-- && survey->payloads.at[i].turn_age == 0;) {
        const struct item *item = survey->places.at[i].item;
        bool repeated = false;

        if (!item->again || item->pruned)
            continue;
        VEC_EACH (key, later)
            repeated |= *key == item->key;
        if (repeated)
            survey->payloads.at[i].in_use = false;
        else
            *VEC_PUSH(later) = item->key;
    }
    free(later.at);
}

static void take_survey(struct survey *survey, const struct context *context)
{
    const struct history *history = context->history;
    enum reasoning_rule rule = request_reasoning_rule(context->model);

    for (size_t i = 0; i < history->entries.len; i++) {
        struct entry *entry = history->entries.at[i];
        bool sends_reasoning = rule != REASONING_UNSENT && !entry->message.foreign;

        VEC_EACH (item, entry->items) {
            bool is_reasoning = item->block.type == BLOCK_REASONING;

            if (is_reasoning ? item->pruned || !sends_reasoning : !item->handle || item->dropped)
                continue;
            struct payload *payload = VEC_PUSH(survey->payloads);

            *VEC_PUSH(survey->places) = (struct place){item, entry, i};
            *payload = (struct payload){.size = item->weight,
                                        .age = history->step - item->step,
                                        .turn_age = history->turn - entry->turn,
                                        .pruned = item->pruned,
                                        .mark = item->mark};
            if (is_reasoning)
                payload->required = rule == REASONING_ALWAYS ||
                                    (rule != REASONING_OPTIONAL &&
                                     (!payload->turn_age || entry_is_open(history, entry)));
            else
                describe_result(payload, history, item);
        }
    }
    release_repeats(survey);
}

/* The policy when no extension has one: nothing goes, unless compaction.prune is set. */
static void basic_policy(const json *config, struct payload *payloads, size_t count)
{
    bool enabled = json_bool(config, "compaction.prune", false) &&
                   !env_is_on(env_get("OPENCODE_DISABLE_PRUNE"));
    size_t kept = 0, due = 0;

    for (size_t i = count; i--;) {
        struct payload *payload = &payloads[i];

        payload->pruned &= enabled;
        if (!enabled || payload->pruned || !payload->tool || payload->required ||
            payload->turn_age < BASIC_TURNS)
            continue;
        kept += payload->size;
        payload->doomed = kept > BASIC_KEPT_CHARS;
        due += payload->doomed ? payload->size : 0;
    }
    for (size_t i = 0; i < count && due >= BASIC_BATCH_CHARS; i++)
        payloads[i].pruned |= payloads[i].doomed;
}

static void decide(struct survey *survey, const struct turn_context *about)
{
    const struct extension *const *each = extensions();

    while (*each &&
           !((*each)->prune && (*each)->prune(about, survey->payloads.at, survey->payloads.len)))
        each++;
    if (!*each)
        basic_policy(about->config, survey->payloads.at, survey->payloads.len);
    VEC_EACH (payload, survey->payloads)
        payload->pruned &= !payload->required && !payload->unseen;
}

static bool differs(const struct history *history, const struct payload *payload,
                    const struct item *item)
{
    return payload->pruned != item->pruned || (payload->pruned && payload->mark != item->mark) ||
           pruning_is_undone(history, item);
}

static int apply_one(struct context *context, const struct payload *payload,
                     const struct place *place, bool keep, struct error *err)
{
    struct item *item = place->item;

    if (!item->pruned || pruning_is_undone(context->history, item))
        item->pruned_at = context->history->step;
    json *change = payload->pruned
                       ? json_build("{pruned:I, pruned_at:z}", payload->mark, item->pruned_at)
                       : json_build("{pruned:null, pruned_at:null}");

    if (!keep)
        json_free(change);
    else if (session_note(context->id, item->part_id, change, err) < 0)
        return -1;
    item->mark = payload->mark;
    if (payload->pruned == item->pruned)
        return 0;
    if (payload->pruned)
        item_prune(item);
    else if (item_restore(item, context->id, err) < 0)
        return -1;
    if (!context->history->sees_images)
        item_drop_images(item, "this model cannot see it");
    entry_refresh(place->entry);
    return 0;
}

static int apply(struct context *context, const struct survey *survey, size_t from, bool keep,
                 struct error *err)
{
    int rc = 0;

    if (keep && store_begin(err) < 0)
        return -1;
    for (size_t i = from; i < survey->places.len && rc == 0; i++)
        if (differs(context->history, &survey->payloads.at[i], survey->places.at[i].item))
            rc = apply_one(context, &survey->payloads.at[i], &survey->places.at[i], keep, err);
    return keep ? store_end(rc, err) : rc;
}

static void age_images(const struct history *history)
{
    HISTORY_EACH (entry, item, history)
        if (item->block.files && entry->turn + IMAGE_TURNS <= history->turn && !item->pinned &&
            entry_was_seen(history, entry) &&
            item_drop_images(item, "it is more than two turns old"))
            entry_refresh(entry);
}

/* A mark before what a batch has just changed finds the earlier entry in the provider's cache, and
 * one before what the next batch will change makes the entry that it will need. */
static void mark_cache(const struct history *history, size_t changed, size_t doomed)
{
    for (size_t i = 0; i < history->entries.len; i++)
        history->entries.at[i]->message.cache_here = i + 1 == changed || i + 1 == doomed;
}

static void tally(struct pruning *out, const struct history *history, size_t changed)
{
    for (size_t i = changed; i + 1 < history->entries.len; i++)
        out->resent_bytes += history->entries.at[i]->bytes;
    HISTORY_EACH (entry, item, history)
        if (item->pruned)
            out->saved_chars += item->weight - MIN_OF(item->weight, slice_of(item->block.text).len);
}

int prune_history(struct context *context, const struct turn_context *about, bool keep,
                  struct pruning *out, struct error *err)
{
    struct survey survey = {0};
    size_t first = SIZE_MAX, changed = SIZE_MAX, doomed = SIZE_MAX;

    take_survey(&survey, context);
    decide(&survey, about);
    for (size_t i = survey.places.len; i--;) {
        const struct payload *payload = &survey.payloads.at[i];
        const struct place *place = &survey.places.at[i];

        first = differs(context->history, payload, place->item) ? i : first;
        changed = payload->pruned != place->item->pruned ? place->index : changed;
        doomed = payload->doomed && !payload->pruned ? place->index : doomed;
    }
    int rc = first == SIZE_MAX ? 0 : apply(context, &survey, first, keep, err);

    age_images(context->history);
    mark_cache(context->history, changed, doomed);
    tally(out, context->history, MIN_OF(changed, context->history->entries.len));
    free(survey.payloads.at);
    free(survey.places.at);
    return rc;
}

static bool is_own_reasoning(const struct entry *entry, const struct item *item)
{
    return item->block.type == BLOCK_REASONING && !entry->message.foreign;
}

/* Drops the reasoning of the first `count` entries. */
static int drop_reasoning(struct context *context, size_t count, bool keep, struct error *err)
{
    int dropped = 0;

    for (size_t i = 0; i < count; i++) {
        struct entry *entry = context->history->entries.at[i];

        VEC_EACH (item, entry->items) {
            if (!is_own_reasoning(entry, item) || item->pruned)
                continue;
            if (keep && session_note(context->id, item->part_id, json_build("{pruned:0}"), err) < 0)
                return -1;
            item_prune(item);
            entry_refresh(entry);
            dropped++;
        }
    }
    return dropped;
}

/* The running turn's reasoning goes back untouched to a server that drops void blocks itself. The
 * edit is then accounted for, and causes no second break in the cache later. */
static int rebind(const struct context *context, struct item *item, uint64_t prefix, bool keep,
                  struct error *err)
{
    item->key = prefix;
    return keep ? session_note(context->id, item->part_id,
                               json_build("{prefix:o}", digest_json(prefix)), err)
                : 0;
}

int prune_void_reasoning(struct context *context, uint64_t *prefix, bool keep, struct error *err)
{
    const struct history *history = context->history;
    size_t void_until = 0;

    if (request_reasoning_rule(context->model) != REASONING_BOUND)
        return 0;
    bool forgiven = request_forgives_edits(context->model);

    for (size_t i = 0; i < history->entries.len; i++) {
        struct entry *entry = history->entries.at[i];

        /* What precedes a dropped block goes too, since the run must have no gap. */
        VEC_EACH (item, entry->items) {
            if (!is_own_reasoning(entry, item) || (!item->pruned && item->key == *prefix))
                continue;
            if (item->pruned || !forgiven || entry->turn != history->turn)
                void_until = i + 1;
            else if (rebind(context, item, *prefix, keep, err) < 0)
                return -1;
        }
        uint64_t pair[] = {*prefix, entry_hash(entry)};
        *prefix = hash_bytes((struct slice){(const char *)pair, sizeof(pair)});
    }
    return drop_reasoning(context, void_until, keep, err) < 0 ? -1 : 0;
}

int prune_all_reasoning(struct context *context, struct error *err)
{
    return drop_reasoning(context, context->history->entries.len, true, err);
}

int prune_all_images(struct context *context, struct error *err)
{
    int dropped = 0;

    HISTORY_EACH (entry, item, context->history) {
        if (!item_drop_images(item, "the provider refused it"))
            continue;
        entry_refresh(entry);
        dropped++;
        if (session_note(context->id, item->part_id, json_build("{no_images:true}"), err) < 0)
            return -1;
    }
    return dropped;
}
