#include "tui/state/chat.h"

#include <stdio.h>

#include "base/id.h"
#include "base/map.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"

enum { OLDER_PAGE = 200 };

struct chat chat;

static struct map by_id;
static struct map handles; /* by part id, as integers */
static json *held;         /* events that came while the last page was on its way */
static void (*after_older)(void);

static void card_free(struct card *card)
{
    markdown_free(card->stream);
    lines_release(&card->rows);
    buf_release(&card->text);
    json_free(card->parts);
    json_free(card->data);
    free(card->message_id);
    free(card->id);
    free(card);
}

static void renumber(size_t from)
{
    for (size_t i = from; i < chat.cards.len; i++)
        chat.cards.at[i]->index = i;
    chat.revision++;
}

static struct card *insert(size_t at, enum card_kind kind, const char *id, const char *message_id)
{
    struct card *card = xmalloc(sizeof(*card));

    *card = (struct card){kind, .id = xstrdup(id), .message_id = xstrdup(message_id)};
    *VEC_PUSH(chat.cards) = NULL;
    memmove(&chat.cards.at[at + 1], &chat.cards.at[at], (chat.cards.len - 1 - at) * sizeof(card));
    chat.cards.at[at] = card;
    map_put(&by_id, id, card);
    renumber(at);
    return card;
}

static void remove_card(struct card *card)
{
    size_t at = card->index;

    map_remove(&by_id, card->id);
    VEC_REMOVE(chat.cards, at);
    card_free(card);
    renumber(at);
}

static void touch(struct card *card)
{
    card->stale = true;
    chat.revision++;
}

struct card *chat_find(const char *id)
{
    return id ? map_get(&by_id, id) : NULL;
}

/* Takes `info`. */
static void put_message(json *info)
{
    const char *id = json_str_or(info, "id", "");
    struct card *card = chat_find(id);

    if (!card) {
        card =
            insert(chat.cards.len, json_is(info, "role", "user") ? CARD_USER : CARD_ENDING, id, id);
        card->parts = card->kind == CARD_USER ? json_array() : NULL;
    }
    slot_set(&card->data, info);
    touch(card);
}

static void drop_user_part(struct card *card, const char *id)
{
    JSON_EACH (part, card->parts) {
        if (json_is(part, "id", id)) {
            json_free(json_detach(card->parts, part));
            break;
        }
    }
    touch(card);
}

static void set_text(struct card *card, struct slice text)
{
    if (!slice_equal(slice_part(text, 0, card->text.len), buf_slice(&card->text))) {
        markdown_free(card->stream);
        card->stream = NULL;
        buf_set_len(&card->text, 0);
    }
    buf_add_slice(&card->text, slice_part(text, card->text.len, SIZE_MAX));
}

/* Takes `part`. */
static void put_part(json *part)
{
    struct card *message = chat_find(json_str(part, "messageID"));
    const char *id = json_str_or(part, "id", "");
    struct card *card = chat_find(id);
    enum card_kind kind = json_is(part, "type", "text")        ? CARD_TEXT
                          : json_is(part, "type", "reasoning") ? CARD_REASONING
                          : json_is(part, "type", "tool")      ? CARD_CALL
                                                               : CARD_NOTE;

    if (message && message->kind == CARD_USER) {
        drop_user_part(message, id);
        json_append(message->parts, part);
        return;
    }
    if (!message || kind == CARD_NOTE || (card && card->kind != kind)) {
        json_free(part);
        return;
    }
    card = card ? card : insert(message->index, kind, id, message->id);
    set_text(card, slice_of(json_str(part, "text")));
    json_set(part, "text", NULL);
    json_set(part, "metadata", NULL);
    slot_set(&card->data, part);
    touch(card);
}

static size_t message_start(const struct card *message)
{
    size_t at = message->index;

    while (at && str_is(chat.cards.at[at - 1]->message_id, message->id))
        at--;
    return at;
}

static void remove_message(struct card *message)
{
    size_t start = message_start(message);

    for (size_t i = message->index + 1; i-- > start;)
        remove_card(chat.cards.at[i]);
}

static void have_handles(void *owner, struct api_result *result)
{
    (void)owner;
    JSON_EACH (entry, result->error ? NULL : result->body) {
        struct card *card = chat_find(json_key(entry));
        void *handle = (void *)(intptr_t)json_int(entry, NULL, 0);

        if (map_put(&handles, json_key(entry), handle) != handle && card)
            touch(card);
    }
}

/* Asks only for those that follow the last known one among the first `known` cards. */
static void load_handles(size_t known)
{
    while (known && !chat_handle(chat.cards.at[known - 1]))
        known--;
    if (!fetch_waits(&handles))
        REQUEST_OR_FAIL(&handles, have_handles, NULL, "GET /session/%s/result?since=%s", sync_id(),
                        known ? chat.cards.at[known - 1]->id : "");
}

int chat_handle(const struct card *card)
{
    return (int)(intptr_t)map_get(&handles, card->id);
}

bool chat_awaits_handles(void)
{
    return fetch_waits(&handles);
}

static void add_page(struct api_result *result)
{
    __typeof__(chat.cards) newer = chat.cards;

    memset(&chat.cards, 0, sizeof(chat.cards));
    JSON_EACH (message, result->body) {
        json *parts = json_get(message, "parts");

        if (!json_str(message, "info.id") || chat_find(json_str(message, "info.id")))
            continue;
        put_message(json_detach(message, json_get(message, "info")));
        while (json_first(parts))
            put_part(json_detach(parts, json_first(parts)));
    }
    VEC_EACH (card, newer)
        *VEC_PUSH(chat.cards) = *card;
    free(newer.at);
    renumber(0);
    str_set(&chat.cursor, json_str(result->headers, "x-next-cursor"));
}

/* Text streamed into a part that the page holds may be in the page already, so it is left to the
 * part's last update. */
static void replay_held(void)
{
    json *events = held, *restated = json_object();

    held = NULL;
    JSON_EACH (event, events) {
        const json *properties = json_get(event, "properties");

        if (json_str(properties, "part.id"))
            json_set_bool(restated, json_str(properties, "part.id"), true);
        if (!json_get(properties, "delta") || json_get(restated, json_str(properties, "partID")))
            chat_event(json_str(event, "type"), properties);
    }
    json_free(restated);
    json_free(events);
}

static void have_last_page(void *owner, struct api_result *result)
{
    (void)owner;
    chat.loading = false;
    if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    else
        add_page(result);
    replay_held();
    if (chat.cards.len)
        load_handles(0);
}

void chat_open(void)
{
    char limit[16];

    chat_release();
    chat.loading = app.session != NULL;
    if (!app.session)
        return;
    held = json_array();
    snprintf(limit, sizeof(limit), "%d", app.page_size);
    REQUEST_OR_FAIL(&chat, have_last_page, NULL, "GET /session/%s/message?limit=%s", sync_id(),
                    limit);
}

static void have_older(void *owner, struct api_result *result)
{
    void (*then)(void) = after_older;

    (void)owner;
    after_older = NULL;
    if (result->error) {
        /* Or each frame would ask again. */
        str_set(&chat.cursor, NULL);
        app_notice(ROLE_ERROR, "Cannot load earlier messages: %s", result->error);
        return;
    }
    add_page(result);
    if (then)
        then();
}

void chat_load_older(bool all, void (*then)(void))
{
    char limit[16];

    if (!chat.cursor && then)
        then();
    if (!chat.cursor || (!all && fetch_waits(&chat.cursor)))
        return;
    fetch_drop(&chat.cursor);
    after_older = then;
    snprintf(limit, sizeof(limit), "%d", all ? 0 : OLDER_PAGE);
    REQUEST_OR_FAIL(&chat.cursor, have_older, NULL, "GET /session/%s/message?limit=%s&before=%s",
                    sync_id(), limit, chat.cursor);
}

void chat_note(const char *level, const char *text)
{
    struct card *last = chat.cards.len ? chat.cards.at[chat.cards.len - 1] : NULL;
    bool within = last && last->kind == CARD_ENDING && card_is_live(last);
    char *id = id_ascending("note");
    struct card *card = insert(chat.cards.len - within, CARD_NOTE, id, within ? last->id : "");

    card->data = json_build("{level:s}", level);
    buf_add_str(&card->text, text);
    free(id);
}

static void on_part(const json *part)
{
    put_part(json_copy(part));
    struct card *card = chat_find(json_str(part, "id"));

    if (card && card->kind == CARD_CALL && !chat_handle(card))
        load_handles(card->index);
}

void chat_event(const char *type, const json *properties)
{
    struct card *part = chat_find(json_str(properties, "partID"));
    struct card *message = chat_find(json_str(properties, "messageID"));

    if (held) {
        json_append(held, json_build("{type:s, properties:c}", type, properties));
    } else if (str_is(type, "message.part.delta") && part) {
        buf_add_str(&part->text, json_str(properties, "delta"));
        part->stale = true;
    } else if (str_is(type, "message.part.updated")) {
        on_part(json_get(properties, "part"));
    } else if (str_is(type, "message.updated") && json_str(properties, "info.id")) {
        put_message(json_copy(json_get(properties, "info")));
    } else if (str_is(type, "message.part.removed") && part) {
        remove_card(part);
    } else if (str_is(type, "message.part.removed") && message) {
        drop_user_part(message, json_str(properties, "partID"));
    } else if (str_is(type, "message.removed") && message) {
        remove_message(message);
    } else if (str_is(type, "session.notice")) {
        chat_note(json_str_or(properties, "level", "info"), json_str(properties, "message"));
    }
}

void chat_release(void)
{
    fetch_drop(&chat);
    fetch_drop(&chat.cursor);
    fetch_drop(&handles);
    VEC_EACH (card, chat.cards)
        card_free(*card);
    free(chat.cards.at);
    free(chat.cursor);
    map_release(&by_id, NULL);
    map_release(&handles, NULL);
    slot_set(&held, NULL);
    chat = (struct chat){.revision = chat.revision + 1};
}

size_t chat_end(void)
{
    const char *id = json_str(app.session, "revert.messageID");
    const struct card *first_undone = chat_find(id);

    if (first_undone)
        return message_start(first_undone);
    return id && chat.cursor ? 0 : chat.cards.len;
}

static bool is_typed(const json *part)
{
    return json_is(part, "type", "text") && !json_bool(part, "synthetic", false) &&
           !json_bool(part, "ignored", false);
}

struct card *chat_prompt_before(size_t index)
{
    while (index--)
        JSON_EACH (part, chat.cards.at[index]->parts)
            if (is_typed(part) || json_is(part, "type", "subtask"))
                return chat.cards.at[index];
    return NULL;
}

char *parts_text(const json *parts)
{
    struct buf text = {0};

    JSON_EACH (part, parts) {
        if (is_typed(part))
            buf_printf(&text, "%s%s", text.len ? "\n" : "", json_str_or(part, "text", ""));
        else if (json_is(part, "type", "subtask"))
            buf_add_str(&text, json_str(part, "prompt"));
    }
    return buf_detach(&text);
}

int64_t chat_tokens(void)
{
    static const char *const counts[] = {"input", "output", "reasoning", "cache.read",
                                         "cache.write"};

    for (size_t i = chat_end(); i--;) {
        const json *info = chat.cards.at[i]->data, *tokens = json_get(info, "tokens");
        int64_t sum = 0;

        for (size_t j = 0; tokens && j < ARRAY_LEN(counts); j++)
            sum += json_int(tokens, counts[j], 0);
        /* What a summary's request read is gone from the window. */
        if (sum)
            return json_bool(info, "summary", false) ? json_int(tokens, "output", 0) : sum;
    }
    return 0;
}

bool card_is_live(const struct card *card)
{
    const struct card *message = chat_find(card->message_id);

    if (card->kind == CARD_USER || card->kind == CARD_NOTE || !message ||
        json_at(card->data, card->kind == CARD_CALL ? "state.time.end" : "time.end") ||
        json_at(message->data, "time.completed"))
        return false;
    /* A crash leaves messages open for good. */
    return sync_is_busy(sync_id()) && message->index + 1 == chat.cards.len;
}
