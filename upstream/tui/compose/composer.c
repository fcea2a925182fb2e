#include "tui/compose/composer.h"

#include <strings.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "tui/compose/complete.h"
#include "tui/compose/outbox.h"
#include "tui/dialog/picker.h"
#include "tui/edit/recall.h"
#include "tui/slash.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/term/clipboard.h"
#include "tui/term/keymap.h"
#include "tui/view/viewport.h"

enum { MAX_IMAGE_BYTES = 20 << 20, MAX_PATH_BYTES = 4096 };

static struct {
    struct editor *editor;
    struct recall *recall;
    char *rewind_id;
    json *withdrawn; /* the queued prompt that is being taken back */
    int images;
    int64_t typed_ms;
    bool recalled;
} composer;

void composer_init(void)
{
    char *path = root_path(ROOT_STATE, "prompt-history.jsonl");

    composer.editor = editor_new(0);
    composer.recall = recall_new(path);
    free(path);
}

void composer_release(void)
{
    editor_free(composer.editor);
    recall_free(composer.recall);
    free(composer.rewind_id);
    json_free(composer.withdrawn);
    complete_release();
    memset(&composer, 0, sizeof(composer));
}

struct editor *composer_editor(void)
{
    return composer.editor;
}

bool composer_is_empty(void)
{
    return !*editor_text(composer.editor);
}

int64_t composer_typed_ms(void)
{
    return composer.typed_ms;
}

void composer_set(const char *text)
{
    editor_set(composer.editor, text);
}

void composer_discard(void)
{
    recall_add(composer.recall, composer.editor);
    composer_set(NULL);
    composer.images = 0;
}

/* Takes `part`. */
static void attach(json *part)
{
    char *label = xasprintf("[Image %d]", ++composer.images);

    editor_attach(composer.editor, label, part);
    editor_insert(composer.editor, slice_of(" "));
    free(label);
}

/* An image's label is in the text already; it becomes a mark again where it stands. */
static void restore_image(const json *part, int number)
{
    char *label = xasprintf("[Image %d]", number);
    const char *text = editor_text(composer.editor), *found = strstr(text, label);
    size_t at = found ? (size_t)(found - text) : strlen(text);

    editor_replace(composer.editor, at, found ? at + strlen(label) : at, slice_of(""));
    editor_attach(composer.editor, label,
                  json_build("{type:'file', mime:c, filename:c, url:c}", json_get(part, "mime"),
                             json_get(part, "filename"), json_get(part, "url")));
    composer.images = MAX_OF(composer.images, number);
    free(label);
}

void composer_restore(const json *parts)
{
    char *text = parts_text(parts);
    int images = 0;

    if (!composer_is_empty())
        editor_replace(composer.editor, 0, 0, slice_of("\n"));
    editor_replace(composer.editor, 0, 0, slice_of(text));
    JSON_EACH (part, parts)
        if (str_starts(json_str(part, "url"), "data:image/"))
            restore_image(part, ++images);
    size_t end = strlen(editor_text(composer.editor));

    editor_replace(composer.editor, end, end, slice_of(""));
    free(text);
}

static void attach_image(const char *name, const char *mime, struct slice bytes)
{
    struct buf url = {0};

    buf_printf(&url, "data:%s;base64,", mime);
    base64_encode(&url, bytes);
    attach(json_build("{type:'file', mime:s, filename:s, url:s}", mime, name, url.data));
    buf_release(&url);
}

static const char *image_mime(const char *path)
{
    static const char *const types[][2] = {{".png", "image/png"},
                                           {".jpg", "image/jpeg"},
                                           {".jpeg", "image/jpeg"},
                                           {".gif", "image/gif"},
                                           {".webp", "image/webp"}};

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (!strcasecmp(path_extension(path), types[i][0]))
            return types[i][1];
    return NULL;
}

/* Terminals quote or escape the path of a dropped file, or give its URL. */
static char *dropped_path(struct slice text)
{
    struct buf path = {0};

    text = slice_trim(text);
    if (slice_starts(text, "file://"))
        return url_decode(slice_part(text, strlen("file://"), SIZE_MAX), false);
    if (text.len > 2 && strchr("'\"", text.data[0]) && text.data[text.len - 1] == text.data[0])
        return slice_dup(slice_part(text, 1, text.len - 1));
    for (size_t i = 0; i < text.len; i++)
        buf_add_char(&path, text.data[text.data[i] == '\\' && i + 1 < text.len ? ++i : i]);
    return buf_detach(&path);
}

static bool attach_path(struct slice text)
{
    char *given = dropped_path(text);
    char *path = path_resolve(json_str_or(app.paths, "directory", "/"), given);
    const char *mime = image_mime(path);
    struct buf bytes = {0};
    struct error err = {0};
    bool attached = mime && file_read(&bytes, path, MAX_IMAGE_BYTES, &err) == 0;

    if (attached)
        attach_image(path_name(path), mime, buf_slice(&bytes));
    else if (err.message && err.kind != ERROR_NOT_FOUND)
        app_notice(ROLE_ERROR, "%s", err.message);
    error_release(&err);
    buf_release(&bytes);
    free(path);
    free(given);
    return attached;
}

void composer_paste(struct slice text)
{
    char first = *editor_text(composer.editor);

    if (json_get(app.session, "parentID"))
        return;
    composer.typed_ms = clock_steady_ms();
    if (text.len > MAX_PATH_BYTES || first == '!' || first == '/' || !attach_path(text))
        editor_paste(composer.editor, text);
}

static void have_clipboard(void *arg, const char *mime, struct slice bytes)
{
    (void)arg;
    if (!composer.editor)
        return;
    if (!mime)
        app_notice(
            ROLE_WARNING,
            "The clipboard is empty or cannot be read; an image's path can be pasted instead");
    else if (str_starts(mime, "image/"))
        attach_image("clipboard.png", mime, bytes);
    else
        composer_paste(bytes);
    app_paint_now();
}

void composer_paste_clipboard(void)
{
    clipboard_read(have_clipboard, NULL);
}

static void send_message(const char *text)
{
    json *parts = json_build("[{type:'text', text:s}]", text),
         *files = editor_attachments(composer.editor);

    while (json_first(files))
        json_append(parts, json_detach(files, json_first(files)));
    outbox_prompt(parts, composer.rewind_id);
    composer_stop_rewinding();
    composer_discard();
    json_free(files);
}

static void note_saved(void *owner, struct api_result *result)
{
    (void)owner;
    app_notice(ROLE_SUCCESS, "Noted in %s",
               path_shorten(json_str_or(app.paths, "directory", "/"),
                            json_str_or(result->body, "path", "")));
}

static void save_note(const json *item, const json *context)
{
    const char *text = json_str(context, NULL), *scope = json_str(item, "scope");

    if (!scope) {
        send_message(text);
        return;
    }
    REQUEST(NULL, note_saved,
            json_build("{text:S, scope:s}", slice_trim(slice_of(text + 1)), scope),
            "POST /instructions/note");
    composer_discard();
}

static void ask_about_note(const char *text)
{
    picker_open(&(struct picker_spec){
        .title = "Remember this note",
        .items = json_build("[{label:'For this project', scope:'project'},"
                            " {label:'For every project', scope:'global'},"
                            " {label:'No, send it as a message'}]"),
        .choose = save_note,
        .context = json_string(text),
    });
}

/* A path such as /usr/bin/env starts a message. */
static bool run_command(const char *text)
{
    size_t len = strcspn(text + 1, " \t\n");
    char *name = xstrndup(text + 1, len),
         *arguments = slice_dup(slice_trim(slice_of(text + 1 + len)));
    json *draft = editor_save(composer.editor);
    bool is_path = strchr(name, '/');

    recall_add(composer.recall, composer.editor);
    composer_set(NULL);
    bool found = slash_run(name, arguments);

    if (!found)
        editor_restore(composer.editor, draft);
    if (!found && !is_path && fetch_waits(&app.commands))
        app_notice(ROLE_WARNING, "The server's commands are still loading; try again in a moment");
    else if (!found && !is_path)
        app_notice(ROLE_ERROR, "There is no command /%s; /help lists them", name);
    json_free(draft);
    free(arguments);
    free(name);
    return found || !is_path;
}

void composer_submit(void)
{
    char *whole = editor_expanded(composer.editor);
    /* A paste that happens to start with a prefix is still only text. */
    char prefix = *editor_text(composer.editor);
    size_t len = strlen(whole);

    while (len && strchr(" \t\n", whole[len - 1]))
        whole[--len] = '\0';
    app_clear_notice();
    composer.typed_ms = 0;
    if (!len || (len == 1 && strchr("/!#", prefix))) {
        viewport_follow();
    } else if (prefix == '!') {
        outbox_shell(whole + 1 + strspn(whole + 1, " "));
        composer_discard();
    } else if (prefix == '#' && whole[1] != '#' && !strchr(whole, '\n')) {
        ask_about_note(whole);
    } else if (prefix != '/' || !run_command(whole)) {
        send_message(whole);
    }
    free(whole);
}

static void took_back(void *owner, struct api_result *result)
{
    (void)owner;
    if (result->error)
        app_notice(ROLE_WARNING, "That message has been sent already");
    else
        outbox_give_back(composer.withdrawn);
}

void composer_take_back(const json *queued)
{
    if (fetch_waits(&composer.withdrawn))
        return;
    slot_set(&composer.withdrawn, json_copy(queued));
    REQUEST_OR_FAIL(&composer.withdrawn, took_back, NULL, "DELETE /session/%s/queue/%s", sync_id(),
                    json_str(composer.withdrawn, "id"));
}

static void step_back(void)
{
    if (!composer_is_empty() || !json_first(app.queue)) {
        recall_older(composer.recall, composer.editor);
        composer.recalled = true;
    } else {
        composer_take_back(json_last(app.queue));
    }
}

bool composer_is_recalled(void)
{
    return composer.recalled;
}

bool composer_key(struct key key)
{
    composer.recalled = false;
    if (key_does(key, "input_submit"))
        composer_submit();
    else if (key_does(key, "input_paste"))
        composer_paste_clipboard();
    else if (editor_key(composer.editor, key))
        composer.typed_ms = clock_steady_ms();
    else if (key_does(key, "history_previous"))
        step_back();
    else if (key_does(key, "history_next"))
        composer.recalled = recall_newer(composer.recall, composer.editor);
    else
        return false;
    return true;
}

void composer_rewind(const struct card *message)
{
    if (!composer_is_empty())
        composer_discard();
    composer_restore(message->parts);
    str_set(&composer.rewind_id, message->id);
}

void composer_rewind_last(void)
{
    const struct card *message = chat_prompt_before(chat_end());

    if (message)
        composer_rewind(message);
    else if (chat.cursor)
        chat_load_older(false, composer_rewind_last);
}

bool composer_is_rewinding(void)
{
    return composer.rewind_id != NULL;
}

void composer_stop_rewinding(void)
{
    str_set(&composer.rewind_id, NULL);
}
