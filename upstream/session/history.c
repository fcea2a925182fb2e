#include "session/history.h"

#include "base/codec.h"
#include "base/text.h"
#include "session/item.h"
#include "session/revert_part.h"
#include "store/store.h"

/* What the protocol's framing adds to a block, roughly. */
enum { BLOCK_OVERHEAD_BYTES = 24 };

/* Of the borrowed blocks, only what the encoder added is the message's own. */
static void clear_message(struct message *message)
{
    VEC_EACH (block, message->blocks)
        free(block->wire_id);
    message->blocks.len = 0;
    buf_release(&message->encoded);
}

void entry_refresh(struct entry *entry)
{
    struct message *message = &entry->message;

    clear_message(message);
    entry->bytes = entry->hash = 0;
    VEC_EACH (item, entry->items) {
        const struct block *block = &item->block;

        if (!item_is_sent(item))
            continue;
        *VEC_PUSH(message->blocks) = *block;
        if (block->type == BLOCK_REASONING)
            entry->bytes += message->foreign ? 0 : item->weight;
        else
            entry->bytes += BLOCK_OVERHEAD_BYTES + slice_of(block->text).len +
                            slice_of(block->arguments).len +
                            IMAGE_WEIGHT * json_count(block->files);
    }
}

uint64_t entry_hash(struct entry *entry)
{
    struct buf text = {0};

    if (entry->hash)
        return entry->hash;
    VEC_EACH (block, entry->message.blocks) {
        if (block->type == BLOCK_REASONING)
            continue;
        buf_add_str(&text, block->text);
        buf_add_str(&text, block->arguments);
        json_write(&text, block->files);
    }
    entry->hash = hash_bytes(buf_slice(&text)) | 1;
    buf_release(&text);
    return entry->hash;
}

bool entry_was_seen(const struct history *history, const struct entry *entry)
{
    return entry->step < history->seen_step;
}

bool entry_is_open(const struct history *history, const struct entry *entry)
{
    VEC_EACH (item, entry->items)
        if (item->handle)
            return !entry_was_seen(history, entry);
    return false;
}

static void entry_free(struct entry *entry)
{
    VEC_EACH (item, entry->items)
        item_release(item);
    free(entry->items.at);
    clear_message(&entry->message);
    free(entry->message.blocks.at);
    free(entry->id);
    free(entry);
}

static void add_text(struct entry *entry, const char *text)
{
    if (text)
        VEC_PUSH(entry->items)->block.text = xstrdup(text);
}

static struct entry *entry_new(const struct history *history, const char *id)
{
    struct entry *entry = xcalloc(1, sizeof(*entry));

    entry->id = xstrdup(id);
    entry->turn = history->turn;
    entry->step = history->step;
    return entry;
}

static void learn_files(struct history *history, struct item *item)
{
    JSON_EACH (file, item->files) {
        const char *path = json_str_or(file, "path", "");
        struct known_file *known = map_get(&history->files, path);
        bool is_read = json_int(file, "first", 0) > 0 || str_is(item->tool, "read");

        if (!known) {
            known = xcalloc(1, sizeof(*known));
            known->source = item;
            map_put(&history->files, path, known);
        }
        known->hash = note_digest(file, "hash");
        if (is_read || str_is(item->tool, "write"))
            known->source = item;
        if (is_read)
            known->last_read = item;
        else
            known->changed_turn = history->turn;
    }
}

static void append(struct history *history, struct entry *entry)
{
    if (!entry->items.len) {
        entry_free(entry);
        return;
    }
    VEC_EACH (item, entry->items)
        learn_files(history, item);
    entry_refresh(entry);
    *VEC_PUSH(history->entries) = entry;
}

static void forget_entry(struct history *history, struct entry *entry)
{
    VEC_EACH (item, entry->items) {
        JSON_EACH (file, item->files) {
            struct known_file *known = map_get(&history->files, json_str_or(file, "path", ""));

            known->source = known->source == item ? NULL : known->source;
            known->last_read = known->last_read == item ? NULL : known->last_read;
        }
    }
    entry_free(entry);
}

static void set_told(struct history *history, const json *told)
{
    if (!told)
        return;
    json_free(history->told);
    history->told = json_copy(told);
}

/* Puts a summary in place of all that precedes the compaction's tail. */
static void apply_summary(struct history *history, const json *info, const json *parts)
{
    __typeof__(history->entries) old = history->entries;
    const char *tail_id = json_str(history->compaction, "tail");
    struct buf text = {0};
    bool in_tail = false;

    JSON_EACH (part, parts)
        buf_add_str(&text, json_is(part, "type", "text") ? json_str(part, "text") : NULL);
    if (json_get(info, "error") || !json_get(info, "finish") || str_blank(text.data)) {
        buf_release(&text);
        return;
    }
    struct entry *summary = entry_new(history, json_str(info, "id"));

    buf_splice(&text, 0, 0, slice_of("The conversation so far was replaced by this summary:\n\n"));
    add_text(summary, text.data);
    add_text(summary, json_str(history->compaction, "note.carried"));
    buf_release(&text);
    summary->is_summary = true;
    memset(&history->entries, 0, sizeof(history->entries));
    append(history, summary);
    VEC_EACH (entry, old) {
        in_tail |= tail_id && str_is((*entry)->id, tail_id);
        if (!in_tail) {
            forget_entry(history, *entry);
            continue;
        }
        /* The ids under which its calls are sent depend on what precedes it. */
        entry_refresh(*entry);
        *VEC_PUSH(history->entries) = *entry;
    }
    free(old.at);
    set_told(history, json_at(history->compaction, "note.told"));
    history->counted_tokens = 0;
}

static void add_part(struct history *history, struct entry *entry, const json *part,
                     const json *note)
{
    struct item item = {.step = history->step};
    struct item *target = history_find_handle(history, json_int(note, "points_to", 0));

    if (!item_init(&item, part, note, history->last_handle + 1))
        return;
    history->last_handle = MAX_OF(history->last_handle, item.handle);
    /* A result that only points to an earlier one is worthless without it. */
    if (target)
        target->step = history->step;
    if (!history->sees_images)
        item_drop_images(&item, "this model cannot see it");
    *VEC_PUSH(entry->items) = item;
}

static void set_request(struct history *history, const json *parts)
{
    struct buf text = {0};

    JSON_EACH (part, parts)
        if (json_is(part, "type", "subtask") ||
            (json_is(part, "type", "text") && !json_bool(part, "synthetic", false) &&
             !json_bool(part, "ignored", false)))
            buf_printf(&text, "%s%s", text.len ? "\n" : "",
                       json_str_or(part, "text", json_str_or(part, "prompt", "")));
    /* Also when there are no words: an earlier request would be taken up again. */
    str_set(&history->request, text.data);
    buf_release(&text);
}

static void add_user_message(struct history *history, const json *info, const json *parts,
                             const json *notes)
{
    JSON_EACH (part, parts) {
        if (!json_is(part, "type", "compaction"))
            continue;
        json_free(history->compaction);
        history->compaction = json_build("{tail:s, note:c}", json_str(part, "tail_start_id"),
                                         json_get(notes, json_str(part, "id")));
        return;
    }
    history->turn++;
    struct entry *entry = entry_new(history, json_str(info, "id"));

    entry->starts_turn = true;
    set_request(history, parts);
    JSON_EACH (part, parts)
        add_part(history, entry, part, json_get(notes, json_str(part, "id")));
    JSON_EACH (note, notes) {
        add_text(entry, json_str(note, "reminder"));
        set_told(history, json_get(note, "told"));
    }
    append(history, entry);
}

static bool has_content(const json *parts)
{
    JSON_EACH (part, parts)
        if (json_is(part, "type", "tool") ||
            (json_is(part, "type", "text") && !str_blank(json_str(part, "text"))))
            return true;
    return false;
}

static void add_step(struct history *history, const json *info, const json *parts,
                     const json *notes)
{
    const json *closing = json_get(notes, json_str(json_last(parts), "id"));
    bool own = json_is(info, "providerID", history->provider_id) &&
               json_is(info, "modelID", history->model_id);

    JSON_EACH (note, notes)
        closing = json_get(note, "bytes") ? note : closing;
    if (has_content(parts)) {
        history->step++;
        /* A step that no model was asked for shows the model nothing. */
        if (!json_bool(closing, "scripted", false) && !json_get(info, "error"))
            history->seen_step = history->step;
        struct entry *entry = entry_new(history, json_str(info, "id"));

        entry->message.from_model = true;
        entry->message.foreign = !own || json_bool(closing, "scripted", false);
        JSON_EACH (part, parts)
            add_part(history, entry, part, json_get(notes, json_str(part, "id")));
        append(history, entry);
    }
    struct entry *reminder = entry_new(history, NULL);

    add_text(reminder, json_str(closing, "reminder"));
    set_told(history, json_get(closing, "told"));
    append(history, reminder);
    if (own && json_int(closing, "bytes", 0)) {
        history->counted_bytes = json_int(closing, "bytes", 0);
        history->counted_tokens = json_int(info, "tokens.input", 0) +
                                  json_int(info, "tokens.cache.read", 0) +
                                  json_int(info, "tokens.cache.write", 0);
    }
}

void history_add(struct history *history, const json *info, const json *parts, const json *notes)
{
    if (json_is(info, "role", "user")) {
        add_user_message(history, info, parts, notes);
        return;
    }
    if (!json_at(info, "time.completed"))
        strv_add(&history->unfinished, json_str(info, "id"));
    if (json_bool(info, "summary", false))
        apply_summary(history, info, parts);
    else
        add_step(history, info, parts, notes);
}

struct loading {
    struct history *history;
    struct revert_point undone;
};

static int add_stored(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    struct loading *loading = arg;

    (void)err;
    if (revert_point_keeps(&loading->undone, info, parts, notes))
        history_add(loading->history, info, parts, notes);
    return 0;
}

struct history *history_load(const json *session, const struct model *model, struct error *err)
{
    const char *session_id = json_str(session, "id");
    struct history *history = xcalloc(1, sizeof(*history));
    struct loading loading = {history, revert_point_of(session)};

    history->provider_id = xstrdup(model->provider_id);
    history->model_id = xstrdup(model->id);
    history->sees_images = model->sees_images;
    if (session_id && ((history->last_handle = store_last_handle(session_id, err)) < 0 ||
                       store_each_message(session_id, NULL, add_stored, &loading, err) < 0)) {
        history_free(history);
        return NULL;
    }
    return history;
}

bool history_suits(const struct history *history, const struct model *model)
{
    return str_is(history->provider_id, model->provider_id) &&
           str_is(history->model_id, model->id) && history->sees_images == model->sees_images;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    VEC_EACH (entry, history->entries)
        entry_free(*entry);
    free(history->entries.at);
    free(history->provider_id);
    free(history->model_id);
    free(history->request);
    map_release(&history->files, free);
    json_free(history->told);
    json_free(history->compaction);
    strv_release(&history->unfinished);
    free(history);
}

struct item *history_find_handle(const struct history *history, int64_t handle)
{
    for (size_t i = history->entries.len; handle && i--;)
        VEC_EACH (item, history->entries.at[i]->items)
            if (item->handle == handle)
                return item;
    return NULL;
}
