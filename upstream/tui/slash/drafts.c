/* Messages that wait: drafts put aside, and the queue. */
#include "tui/compose/composer.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/picker.h"
#include "tui/slash.h"
#include "tui/view/widgets.h"

enum { LABEL_BYTES = 200 };

/* Oldest first. It lasts until exit; the text is in the history too. */
static json *stashed;

static void stash(const char *arguments)
{
    (void)arguments;
    if (composer_is_empty())
        return;
    stashed = stashed ? stashed : json_array();
    json_append(stashed, editor_save(composer_editor()));
    composer_discard();
    app_notice(ROLE_MUTED, "The draft is put aside; /stash brings it back");
}

/* What is being written takes its place. */
static void unstash(int index)
{
    json *draft = json_detach(stashed, (json *)list_item(stashed, index));

    app_clear_notice();
    stash("");
    editor_restore(composer_editor(), draft);
    json_free(draft);
}

static void pop(const char *arguments)
{
    (void)arguments;
    if (json_first(stashed))
        unstash((int)json_count(stashed) - 1);
    else
        app_notice(ROLE_INFO, "No draft is put aside");
}

static void add_item(json *items, const char *text, json *value)
{
    char *label = text_one_line(text, LABEL_BYTES);

    json_append(items, json_build("{label:s, subject:o}", label, value));
    free(label);
}

static void draft_picked(const json *item, const json *context)
{
    int index = (int)json_int(item, "subject.index", 0);

    (void)context;
    if (list_item(stashed, index))
        unstash(index);
}

static void list_drafts(const char *arguments)
{
    json *items = json_array();

    for (int i = (int)json_count(stashed); i--;)
        add_item(items, json_str_or(list_item(stashed, i), "text", ""), json_build("{index:i}", i));
    picker_open(&(struct picker_spec){"Drafts put aside", items, draft_picked, .query = arguments});
}

static void queued_picked(const json *item, const json *context)
{
    (void)context;
    composer_take_back(json_get(item, "subject"));
}

static void list_queue(const char *arguments)
{
    json *items = json_array();

    (void)arguments;
    JSON_EACH (prompt, app.queue) {
        char *typed = outbox_typed(prompt);

        add_item(items, typed, json_copy(prompt));
        free(typed);
    }
    picker_open(&(struct picker_spec){"Take back a queued message", items, queued_picked});
}

const struct slash slash_drafts[] = {
    {"stash", "prompt_stash_list", list_drafts, false, "Bring back a draft that was put aside"},
    {NULL, "prompt_stash", stash},
    {NULL, "prompt_stash_pop", pop},
    {NULL, "session_queued_prompts", list_queue, true},
    {0},
};
