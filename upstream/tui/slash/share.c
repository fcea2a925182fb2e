/* Taking text out of the interface, and bringing it in. */
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "tui/compose/composer.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/terminal.h"
#include "tui/view/widgets.h"

static void copy_answer(const char *arguments)
{
    size_t end = chat_end(), start;
    struct buf text = {0};

    (void)arguments;
    while (end && (chat.cards.at[end - 1]->kind != CARD_TEXT || !chat.cards.at[end - 1]->text.len))
        end--;
    for (start = end;
         start && str_is(chat.cards.at[start - 1]->message_id, chat.cards.at[end - 1]->message_id);)
        start--;
    for (; start < end; start++)
        if (chat.cards.at[start]->kind == CARD_TEXT)
            buf_printf(&text, "%s%s", text.len ? "\n\n" : "", buf_str(&chat.cards.at[start]->text));
    if (text.len)
        copy_text(buf_slice(&text));
    else
        app_notice(ROLE_INFO, "There is no answer to copy yet");
    buf_release(&text);
}

static void copy_export(void *owner, struct api_result *result)
{
    (void)owner;
    copy_text(slice_of(json_str(result->body, NULL)));
}

static void copy_session(const char *arguments)
{
    (void)arguments;
    REQUEST(&app.session, copy_export, NULL, "GET /session/%s/export?format=markdown", sync_id());
}

static char export_path[PATH_MAX];

static void have_export(void *owner, struct api_result *result)
{
    struct error err = {0};

    (void)owner;
    if (file_replace(export_path, slice_of(json_str(result->body, NULL)), 0600, &err) < 0)
        app_notice(ROLE_ERROR, "%s", err.message);
    else
        app_notice(ROLE_SUCCESS, "Saved as %s", export_path);
    error_release(&err);
}

static void export_session(const char *arguments)
{
    char *base = app.url ? path_cwd(NULL) : xstrdup(json_str(app.paths, "directory"));
    char *name = xasprintf("%s.md", path_name(sync_id()));
    char *place =
        *arguments ? path_resolve(base ? base : "/", arguments) : root_path(ROOT_DATA, "exports");
    char *path = !*arguments || folder_exists(place) ? path_join(place, name) : xstrdup(place);

    if (str_is(path, place) && file_exists(path)) {
        app_notice(ROLE_ERROR, "%s exists already; name another file", path);
    } else if (snprintf(export_path, sizeof(export_path), "%s", path) >= (int)sizeof(export_path)) {
        app_notice(ROLE_ERROR, "That path is too long");
    } else {
        fetch_drop(export_path);
        REQUEST(export_path, have_export, NULL, "GET /session/%s/export?format=markdown",
                sync_id());
    }
    free(path);
    free(place);
    free(name);
    free(base);
}

/* The images are put back where their labels still stand. */
static void edited(void *images, const char *text, const char *failure)
{
    if (!app.done && text) {
        json *parts = json_build("[{type:'text', text:s}]", text);

        JSON_EACH (image, images)
            json_append(parts, json_copy(image));
        composer_set(NULL);
        composer_restore(parts);
        json_free(parts);
    } else if (!app.done) {
        app_notice(ROLE_ERROR, "%s", failure);
    }
    json_free(images);
}

static void open_editor(const char *arguments)
{
    char *text = editor_expanded(composer_editor());

    terminal_edit(slice_of(*arguments ? arguments : text), edited,
                  editor_attachments(composer_editor()));
    free(text);
}

static void paste(const char *arguments)
{
    (void)arguments;
    composer_paste_clipboard();
}

const struct slash slash_share[] = {
    {"copy", "messages_copy", copy_answer, true},
    {"export", "session_export", export_session, true},
    {"editor", "editor_open", open_editor},
    {"paste", NULL, paste},
    {NULL, "session_copy", copy_session, true},
    {0},
};
