/* Going back in a conversation, branching it, and shortening it. */
#include "tui/compose/composer.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/picker.h"
#include "tui/slash.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/view/viewport.h"
#include "tui/view/widgets.h"

static const struct card *first_undone(void)
{
    return chat_find(json_str(app.session, "revert.messageID"));
}

/* The composer holds the first undone message, unless the user has written something else. */
static void reverted(const char *verb, const json *reply)
{
    sync_learn(reply);
    outbox_report_revert(verb, reply);
    sync_load_changes();
    viewport_follow();
    if (composer_is_empty() && first_undone())
        composer_restore(first_undone()->parts);
}

static void undone(void *owner, struct api_result *result)
{
    (void)owner;
    reverted("Undone", result->body);
}

static void redone(void *owner, struct api_result *result)
{
    (void)owner;
    reverted("Redone", result->body);
}

static void clear_restored_draft(void)
{
    char *restored = parts_text(first_undone() ? first_undone()->parts : NULL);

    if (str_is(restored, editor_text(composer_editor())))
        composer_set(NULL);
    free(restored);
}

static void revert_to(const struct card *message, fetch_fn done)
{
    clear_restored_draft();
    if (message)
        REQUEST(&app.session, done, json_build("{messageID:s}", message->id),
                "POST /session/%s/revert", sync_id());
    else
        REQUEST(&app.session, done, json_object(), "POST /session/%s/unrevert", sync_id());
}

static void undo_last(void)
{
    const struct card *message = chat_prompt_before(chat_end());

    if (message)
        revert_to(message, undone);
    else if (chat.cursor)
        chat_load_older(false, undo_last);
    else
        app_notice(ROLE_INFO, "There is nothing to undo");
}

static void stopped(void *owner, struct api_result *result)
{
    (void)owner;
    (void)result;
    undo_last();
}

static void undo(const char *arguments)
{
    (void)arguments;
    if (sync_is_busy(sync_id()))
        REQUEST(&app.session, stopped, NULL, "POST /session/%s/abort", sync_id());
    else
        undo_last();
}

static void redo(const char *arguments)
{
    const struct card *next = NULL;

    (void)arguments;
    if (!json_get(app.session, "revert")) {
        app_notice(ROLE_INFO, "There is nothing to redo");
        return;
    }
    for (const struct card *each = chat_prompt_before(chat.cards.len);
         each && each->index > chat_end(); each = chat_prompt_before(each->index))
        next = each;
    revert_to(next, redone);
}

static void forked(void *owner, struct api_result *result)
{
    (void)owner;
    sync_show(result->body);
    app_notice(ROLE_INFO, "This is the copy; the original is under /sessions");
}

/* With a message, the copy ends before it. */
static void fork_at(const char *message_id)
{
    REQUEST(&app.session, forked, json_build("{messageID:s}", message_id), "POST /session/%s/fork",
            sync_id());
}

static void fork_whole(const char *arguments)
{
    (void)arguments;
    fork_at(NULL);
}

static void deed_picked(const json *item, const json *id)
{
    const struct card *message = chat_find(json_str(id, NULL));

    if (!message)
        return;
    if (json_is(item, "value", "show")) {
        viewport_reveal(message, 0);
    } else if (json_is(item, "value", "edit")) {
        composer_rewind(message);
    } else if (json_is(item, "value", "undo")) {
        revert_to(message, undone);
    } else {
        composer_restore(message->parts);
        fork_at(message->id);
    }
}

static void message_picked(const json *item, const json *context)
{
    json *deeds = json_build(
        "[{label:'Scroll to it', value:'show'},"
        " {label:'Edit it', detail:'sending rewinds the conversation and files', value:'edit'},"
        " {label:'Undo it and all after it', detail:'files too; /redo brings them back', "
        "value:'undo'},"
        " {label:'Fork before it', detail:'this session stays as it is', value:'fork'}]");

    (void)context;
    if (app.mini)
        json_free(json_detach(deeds, json_first(deeds)));
    picker_open(&(struct picker_spec){json_str(item, "label"), deeds, deed_picked,
                                      json_copy(json_get(item, "value"))});
}

static void list_messages(void)
{
    json *items = json_array();

    for (const struct card *card = chat_prompt_before(chat_end()); card;
         card = chat_prompt_before(card->index)) {
        char *text = parts_text(card->parts), *label = text_one_line(text, 200);

        json_append(items,
                    json_build("{label:s, detail:s, value:s}", label,
                               brief_time(json_int(card->data, "time.created", 0)).text, card->id));
        free(label);
        free(text);
    }
    picker_open(&(struct picker_spec){"Your messages", items, message_picked});
}

static void timeline(const char *arguments)
{
    (void)arguments;
    chat_load_older(true, list_messages);
}

static void compact(const char *arguments)
{
    json *fields = choice_fields();

    (void)arguments;
    viewport_follow();
    REQUEST(NULL, NULL, json_copy(json_get(fields, "model")), "POST /session/%s/summarize",
            sync_id());
    json_free(fields);
}

const struct slash slash_history[] = {
    {"undo", "messages_undo", undo, true},         {"redo", "messages_redo", redo, true},
    {"fork", "session_fork", fork_whole, true},    {"timeline", "session_timeline", timeline, true},
    {"compact", "session_compact", compact, true}, {0},
};
