#include "tui/review/desk.h"

#include "tui/state/fetch.h"
#include "tui/state/sync.h"

const json *desk_file(const struct desk *desk)
{
    return desk->files.len ? desk->files.at[desk->file].info : NULL;
}

const struct stop *desk_stop(const struct desk *desk)
{
    return desk->page.stops.len ? &desk->page.stops.at[desk->cursor] : NULL;
}

bool desk_is_running(const struct desk *desk)
{
    return json_is(desk->review, "run.status", "running");
}

json *desk_body(const struct desk *desk, json *fields)
{
    json_set_str(fields, "target", desk->target);
    if (!json_get(fields, "version"))
        json_set_str(fields, "version", json_str(desk->review, "version"));
    return fields;
}

static void have_patch(void *slot, struct api_result *result)
{
    struct desk *desk = (struct desk *)((char *)slot - offsetof(struct desk, patch));

    if (result->status == 409)
        desk_reload(desk);
    else if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    else
        str_set(&desk->patch, json_str_or(json_first(result->body), "patch", ""));
    desk->stale = true;
    app_paint_now();
}

static void load_patch(struct desk *desk)
{
    fetch_drop(&desk->patch);
    str_set(&desk->patch, NULL);
    if (desk_file(desk))
        REQUEST_OR_FAIL(
            &desk->patch, have_patch,
            desk_body(desk, json_build("{paths:[s]}", json_str(desk_file(desk), "path"))),
            "POST /review/patches?directory=%s", desk->directory);
}

void desk_select(struct desk *desk, int file, int seek)
{
    desk->file = file;
    desk->seek = seek;
    desk->cursor = desk->top = 0;
    desk->stale = true;
    filepage_release(&desk->page);
    load_patch(desk);
}

static struct desk_file *find_file(const struct desk *desk, const char *path)
{
    VEC_EACH (file, desk->files)
        if (json_is(file->info, "path", path))
            return file;
    return NULL;
}

static void list_files(struct desk *desk)
{
    desk->files.len = 0;
    slot_set(&desk->departed, json_array());
    JSON_EACH (info, json_get(desk->review, "files"))
        VEC_PUSH(desk->files)->info = info;
    JSON_EACH (comment, json_get(desk->review, "comments")) {
        const char *path = json_str_or(comment, "path", "");
        struct desk_file *file = find_file(desk, path);

        if (!file) {
            json_append(desk->departed, json_build("{path:s}", path));
            file = VEC_PUSH(desk->files);
            file->info = json_last(desk->departed);
        }
        file->comments++;
    }
    JSON_EACH (path, json_get(desk->review, "viewed")) {
        struct desk_file *file = find_file(desk, json_str(path, NULL));

        if (file)
            file->viewed = true;
    }
}

/* Takes `review`. One without files keeps the present ones. */
static void set_review(struct desk *desk, json *review)
{
    char *path = xstrdup(json_str(desk_file(desk), "path"));
    bool reloaded = json_get(review, "files");

    if (!reloaded)
        json_set(review, "files", json_detach(desk->review, json_get(desk->review, "files")));
    slot_set(&desk->review, review);
    str_set(&desk->target, json_str_or(review, "target", ""));
    list_files(desk);

    const struct desk_file *same = find_file(desk, path);
    desk->file = same ? (int)(same - desk->files.at) : 0;
    desk->stale = true;
    if (!same)
        desk_select(desk, 0, 0);
    else if (reloaded)
        load_patch(desk);
    free(path);
}

void desk_take_state(void *self, struct api_result *result)
{
    struct desk *desk = self;

    if (result->status == 409 && !desk_is_running(desk))
        desk_reload(desk);
    if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    else if (json_is(result->body, "version", json_str(desk->review, "version")))
        set_review(desk, fetch_take(result));
}

static void have_review(void *self, struct api_result *result)
{
    struct desk *desk = self;

    desk->loading = false;
    if (!result->error)
        set_review(desk, fetch_take(result));
    else if (!desk->review)
        layer_close(desk);
    if (result->error)
        app_notice(ROLE_ERROR, "%s", result->error);
    app_paint_now();
}

void desk_reload(struct desk *desk)
{
    if (!desk->loading)
        REQUEST_OR_FAIL(desk, have_review, NULL, "GET /review?directory=%s&target=%s",
                        desk->directory, desk->target);
    desk->loading = true;
}

static void on_event(void *self, const char *type, const json *properties)
{
    struct desk *desk = self;
    const char *version = json_str(desk->review, "version");
    bool ours = str_is(type, "review.updated") && json_is(properties, "target", desk->target) &&
                json_is(properties, "root", json_str(desk->review, "root"));

    if (version && (ours || str_is(type, "server.connected")))
        REQUEST_OR_FAIL(desk, desk_take_state, NULL,
                        "GET /review?directory=%s&target=%s&version=%s&have=%s", desk->directory,
                        desk->target, version, version);
}

static void on_free(void *self)
{
    struct desk *desk = self;

    fetch_drop(&desk->patch);
    if (desk->editor)
        editor_free(desk->editor);
    filepage_release(&desk->page);
    json_free(desk->draft);
    json_free(desk->departed);
    json_free(desk->review);
    free(desk->files.at);
    free(desk->patch);
    free(desk->target);
    free(desk->directory);
    free(desk);
}

void desk_open(const char *target)
{
    static const struct layer_kind kind = {PLACE_SCREEN, desk_draw, desk_input, on_free, on_event};
    struct desk *desk = xmalloc(sizeof *desk);

    *desk = (struct desk){xstrdup(sync_folder()), xstrdup(target)};
    layer_open(&kind, desk);
    desk_reload(desk);
}
