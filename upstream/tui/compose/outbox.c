#include "tui/compose/outbox.h"

#include "tui/compose/composer.h"
#include "tui/state/choice.h"
#include "tui/state/fetch.h"
#include "tui/state/sync.h"
#include "tui/view/viewport.h"

/* Each is {body, sessionID?, metadata?, rewindID?, isFirst?, hasFiles}. Only the first is under
 * way. */
static json *letters;
/* What `run --interactive` was given for the first message and the first session. */
static bool files_used, title_used;

static void send_next(void);

char *outbox_typed(const json *body)
{
    if (json_str(body, "shell"))
        return xasprintf("!%s", json_str(body, "shell"));
    if (json_str(body, "command") && !json_is(json_first(json_get(body, "parts")), "type", "text"))
        return xasprintf("/%s %s", json_str(body, "command"), json_str_or(body, "arguments", ""));
    if (json_is(json_first(json_get(body, "parts")), "type", "compaction"))
        return xstrdup("/compact");
    return parts_text(json_get(body, "parts"));
}

void outbox_give_back(const json *body)
{
    char *text = outbox_typed(body);
    json *parts = json_build("[{type:'text', text:s}]", text);

    JSON_EACH (part, json_get(body, "parts"))
        if (json_is(part, "type", "file"))
            json_append(parts, json_copy(part));
    composer_restore(parts);
    json_free(parts);
    free(text);
}

/* An empty session would be the one that --continue finds. */
static void return_to_draft(const json *letter)
{
    const char *id = json_str(letter, "sessionID");

    title_used = false;
    if (str_is(id, sync_id())) {
        slot_set(&app.session, NULL);
        slot_set(&app.metadata, json_copy(json_get(letter, "metadata")));
    }
    REQUEST_OR_FAIL(NULL, NULL, NULL, "DELETE /session/%s", id);
}

static void finish(void *owner, struct api_result *result)
{
    json *letter = json_detach(letters, json_first(letters));

    (void)owner;
    if (result && result->error) {
        app_notice(ROLE_ERROR, "%s", result->error);
        outbox_give_back(json_get(letter, "body"));
        files_used &= !json_bool(letter, "hasFiles", false);
        if (json_get(letter, "isFirst") && result->status && !json_first(letters))
            return_to_draft(letter);
    }
    json_free(letter);
    send_next();
}

static void created(void *owner, struct api_result *result)
{
    if (result->error) {
        finish(owner, result);
        return;
    }
    if (!app.session)
        sync_adopt(result->body);
    title_used = true;
    json_set_bool(json_first(letters), "isFirst", true);
    JSON_EACH (letter, letters)
        if (!json_get(letter, "sessionID"))
            json_set_str(letter, "sessionID", json_str_or(result->body, "id", ""));
    send_next();
}

static void rewound(void *owner, struct api_result *result)
{
    if (result->error) {
        finish(owner, result);
        return;
    }
    json_set(json_first(letters), "rewindID", NULL);
    if (json_first(json_get(result->body, "left")))
        outbox_report_revert("Rewound", result->body);
    send_next();
}

void outbox_report_revert(const char *verb, const json *reply)
{
    size_t restored = json_count(json_get(reply, "restored"));
    const json *left = json_get(reply, "left");
    struct buf text = {0};

    buf_add_str(&text, verb);
    if (restored)
        buf_printf(&text, "; restored %zu file%s", restored, restored == 1 ? "" : "s");
    JSON_EACH (why, left)
        buf_printf(&text, "\n%s", json_str_or(why, NULL, ""));
    app_notice(json_first(left) ? ROLE_WARNING : ROLE_SUCCESS, "%s", text.data);
    buf_release(&text);
}

/* One that was taken back from the queue, or left there by a stop, has not failed. */
static void shell_done(void *owner, struct api_result *result)
{
    (void)owner;
    if (result->error && result->status != 409)
        app_notice(ROLE_ERROR, "%s", result->error);
}

static void send_next(void)
{
    const json *letter = json_first(letters), *body = json_get(letter, "body");
    const char *id = json_str(letter, "sessionID");

    if (!letter)
        return;
    if (!id) {
        REQUEST_OR_FAIL(&letters, created,
                        json_build("{metadata:c, title:s}", json_get(letter, "metadata"),
                                   title_used ? NULL : json_str(app.flags, "title")),
                        "POST /session");
    } else if (json_get(letter, "rewindID")) {
        REQUEST_OR_FAIL(&letters, rewound,
                        json_build("{messageID:s}", json_str(letter, "rewindID")),
                        "POST /session/%s/revert", id);
    } else if (json_get(body, "shell")) {
        /* It is answered only when the command ends, which nothing here should wait for. */
        json *shell = json_copy(body);

        json_set_str(shell, "command", json_str(body, "shell"));
        REQUEST_OR_FAIL(NULL, shell_done, shell, "POST /session/%s/shell", id);
        finish(NULL, NULL);
    } else if (json_get(body, "command")) {
        REQUEST_OR_FAIL(&letters, finish, json_copy(body), "POST /session/%s/command?async=true",
                        id);
    } else {
        REQUEST_OR_FAIL(&letters, finish, json_copy(body), "POST /session/%s/prompt_async", id);
    }
}

static bool add_given_files(json *body)
{
    const json *files = json_get(app.flags, "parts");

    if (files_used || !json_first(files) || json_get(body, "shell"))
        return false;
    if (!json_get(body, "parts"))
        json_set(body, "parts", json_array());
    JSON_EACH (file, files)
        json_append(json_get(body, "parts"), json_copy(file));
    return files_used = true;
}

/* Takes `body`. */
static void post(json *body, const char *rewind_id)
{
    if (!letters)
        letters = json_array();
    json_set_bool(body, "afterTurn", true);
    json_set(body, "maxCost", json_copy(json_get(app.flags, "maxCost")));
    bool has_files = add_given_files(body);

    json_append(letters, json_build("{body:o, sessionID:s, metadata:c, rewindID:s, hasFiles:b}",
                                    body, sync_id(), app.metadata, rewind_id, has_files));
    viewport_follow();
    if (json_count(letters) == 1)
        send_next();
}

void outbox_prompt(json *parts, const char *rewind_id)
{
    json *body = choice_fields();

    json_set(body, "parts", parts);
    json_set_bool(body, "mentions", true);
    post(body, rewind_id);
}

void outbox_verbatim(const char *text)
{
    json *body = choice_fields();

    json_set(body, "parts", json_build("[{type:'text', text:s}]", text));
    post(body, NULL);
}

void outbox_command(const char *name, const char *arguments)
{
    json *body = choice_fields();

    json_set_str(body, "command", name);
    json_set_str(body, "arguments", arguments);
    json_set_str(body, "model", choice_model());
    post(body, NULL);
}

void outbox_shell(const char *command)
{
    json *body = choice_fields();

    json_set_str(body, "shell", command);
    post(body, NULL);
}

void outbox_release(void)
{
    fetch_drop(&letters);
    slot_set(&letters, NULL);
}
