#include "session/item.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/codec.h"
#include "base/text.h"
#include "store/store.h"

#define PLACEHOLDER "[Tool output pruned: %zu chars; read_tool_result #%" PRId64 "]"

uint64_t call_key(const char *tool, const json *input)
{
    struct buf text = {0};

    buf_add_str(&text, tool);
    json_write(&text, input);
    uint64_t key = hash_bytes(buf_slice(&text));
    buf_release(&text);
    return key;
}

json *digest_json(uint64_t digest)
{
    char digits[17];

    snprintf(digits, sizeof(digits), "%" PRIx64, digest);
    return json_string(digits);
}

uint64_t note_digest(const json *note, const char *name)
{
    return strtoull(json_str_or(note, name, "0"), NULL, 16);
}

static void add_file(struct block *block, const json *file)
{
    const char *mime = json_str(file, "mime"), *url = json_str(file, "url");

    if (!str_starts(url, "data:") ||
        !(str_starts(mime, "image/") || str_is(mime, "application/pdf")))
        return;
    if (!block->files)
        block->files = json_array();
    json_append(block->files, json_build("{mime:s, url:s}", mime, url));
}

static void set_result(struct item *item, const json *part, const json *note)
{
    const json *state = json_get(part, "state");
    const char *remark = json_str(note, "remark");
    bool completed = json_is(state, "status", "completed");
    struct buf text = {0};

    buf_add_str(&text, completed ? json_str(state, "output")
                                 : json_str_or(state, "error", INTERRUPTED_RESULT));
    item->chars = utf8_count(buf_slice(&text));
    if (remark)
        buf_printf(&text, "%s%s", !text.len || slice_ends(buf_slice(&text), "\n") ? "" : "\n",
                   remark);
    str_set(&item->block.text, text.len ? text.data : "(no output)");
    item->block.failed = !completed || json_is(part, "tool", "invalid");
    JSON_EACH (file, json_get(state, "attachments"))
        add_file(&item->block, file);
    item->weight = item->chars + IMAGE_WEIGHT * json_count(item->block.files);
    if (!item->loaded)
        item->weight += utf8_count(slice_of(remark));
    if (json_bool(note, "no_images", false))
        item_drop_images(item, "the provider refused it");
    buf_release(&text);
}

static void init_call(struct item *item, const json *part, const json *note)
{
    const json *input = json_at(part, "state.input"),
               *loaded = json_at(part, "state.metadata.loaded");
    struct block *block = &item->block;
    char *arguments = json_kind(input) == JSON_OBJECT ? json_text(input) : NULL;

    block->type = BLOCK_CALL;
    block->call_id = xstrdup(json_str_or(part, "callID", item->part_id));
    block->name = xstrdup(json_str_or(note, "call.name", json_str_or(part, "tool", "invalid")));
    block->arguments = xstrdup(json_str_or(note, "call.arguments", arguments ? arguments : "{}"));
    free(arguments);
    item->tool = xstrdup(json_str_or(part, "tool", "invalid"));
    item->key = call_key(item->tool, input);
    item->again = json_bool(note, "again", false);
    if (json_first(loaded)) {
        item->loaded = json_copy(loaded);
        item->kept = xstrdup(json_str(note, "remark"));
    }
    /* OpenCode marks what it pruned in the part itself. */
    item->dropped = json_bool(note, "dropped", json_at(part, "state.time.compacted") != NULL);
    set_result(item, part, note);
}

static void init_reasoning(struct item *item, const json *part, const json *note)
{
    char *replay = json_text(item->block.replay);

    item->block.type = BLOCK_REASONING;
    item->block.text = xstrdup(json_str_or(part, "text", ""));
    item->chars = utf8_count(slice_of(item->block.text));
    /* Where the text is a summary, the encrypted form is nearer to what is billed. */
    item->weight = item->block.replay ? MAX_OF(item->chars, strlen(replay)) : item->chars;
    item->key = note_digest(note, "prefix");
    free(replay);
}

static bool init_block(struct item *item, const json *part, const json *note)
{
    if (json_is(part, "type", "tool")) {
        init_call(item, part, note);
    } else if (json_is(part, "type", "reasoning")) {
        init_reasoning(item, part, note);
    } else if (json_is(part, "type", "text") && !json_bool(part, "ignored", false)) {
        item->block.text = xstrdup(json_str_or(part, "text", ""));
    } else if (json_is(part, "type", "subtask")) {
        item->block.text =
            xasprintf("Have the %s agent do this:\n%s", json_str_or(part, "agent", "general"),
                      json_str_or(part, "prompt", ""));
    } else if (json_is(part, "type", "file")) {
        item->block.type = BLOCK_IMAGE;
        add_file(&item->block, part);
        if (!item->block.files)
            return false;
        if (json_bool(note, "no_images", false))
            item_drop_images(item, "the provider refused it");
    } else {
        return false;
    }
    return true;
}

bool item_init(struct item *item, const json *part, const json *note, int64_t spare_handle)
{
    item->part_id = xstrdup(json_str(part, "id"));
    item->block.replay = json_copy(json_get(part, "metadata"));
    item->files = json_copy(json_get(note, "files"));
    if (!init_block(item, part, note)) {
        item_release(item);
        return false;
    }
    if (item->block.type == BLOCK_CALL)
        item->handle = json_int(note, "handle", spare_handle);
    item->pinned = json_bool(note, "pinned", false);
    item->mark = json_int(note, "pruned", 0);
    item->pruned_at = (size_t)json_int(note, "pruned_at", 0);
    if (item->dropped || json_get(note, "pruned"))
        item_prune(item);
    return true;
}

void item_release(struct item *item)
{
    block_release(&item->block);
    free(item->part_id);
    free(item->tool);
    free(item->kept);
    json_free(item->files);
    json_free(item->loaded);
    *item = (struct item){0};
}

size_t item_placeholder_size(const struct item *item)
{
    return item->block.type == BLOCK_CALL
               ? (size_t)snprintf(NULL, 0, PLACEHOLDER, item->chars, item->handle)
               : 0;
}

void item_prune(struct item *item)
{
    struct block *block = &item->block;

    item->pruned = true;
    json_free(block->files);
    block->files = NULL;
    str_set(&block->text, NULL);
    if (block->type == BLOCK_CALL) {
        block->text = xasprintf(PLACEHOLDER "%s%s", item->chars, item->handle,
                                item->kept ? "\n" : "", item->kept ? item->kept : "");
    } else {
        json_free(block->replay);
        block->replay = NULL;
    }
}

int item_restore(struct item *item, const char *session_id, struct error *err)
{
    json *part = store_get_part(session_id, item->part_id, err);

    if (!part)
        return -1;
    json *note = store_get_note(session_id, item->part_id, NULL);

    set_result(item, part, note);
    item->pruned = false;
    json_free(note);
    json_free(part);
    return 0;
}

bool item_drop_images(struct item *item, const char *reason)
{
    struct block *block = &item->block;

    if (!block->files)
        return false;
    char *text = xasprintf("%s%s[An image or PDF was left out here: %s.]",
                           block->text ? block->text : "", block->text ? "\n" : "", reason);

    free(block->text);
    block->text = text;
    json_free(block->files);
    block->files = NULL;
    if (block->type == BLOCK_IMAGE)
        block->type = BLOCK_TEXT;
    return true;
}

bool item_is_sent(const struct item *item)
{
    return !item->pruned || item->block.type == BLOCK_CALL;
}
