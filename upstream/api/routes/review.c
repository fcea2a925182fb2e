/* Code review; docs/api.md has the shapes. */
#include "api/job.h"
#include "base/loop.h"
#include "review/lines.h"
#include "review/report.h"
#include "review/reviewer.h"

struct visit {
    struct api_request *request;
    json *input; /* the query, the body and the path's names in one */
    struct review *review;
    void (*answer)(struct visit *visit);
    record_edit_fn edit;
};

static void conclude(struct visit *visit, json *body, struct error *err)
{
    if (!body && err->kind == ERROR_BUSY)
        api_refuse(visit->request, 409, "%s", err->message);
    else
        api_conclude(visit->request, body, err);
    error_release(err);
    review_drop(visit->review);
    json_free(visit->input);
    free(visit);
}

static void opened(void *arg, struct review *review, struct error *err)
{
    struct visit *visit = arg;

    if (!review) {
        conclude(visit, NULL, err);
        return;
    }
    visit->review = review_hold(review);
    visit->answer(visit);
}

static void with_review(struct api_request *request, void (*answer)(struct visit *visit),
                        record_edit_fn edit)
{
    struct visit *visit = xmalloc(sizeof *visit);

    *visit = (struct visit){request, json_object(), NULL, answer, edit};
    json_update(visit->input, request->query);
    json_update(visit->input, json_kind(request->body) == JSON_OBJECT ? request->body : NULL);
    json_update(visit->input, request->params);
    review_open(api_project(request), visit->input, opened, visit);
}

static void answer_state(void *arg)
{
    struct visit *visit = arg;
    struct error err = {0};

    conclude(visit, reviewer_state(visit->review, &err), &err);
}

static void answer_review(struct visit *visit)
{
    const struct review_diff *diff = visit->review->shown;
    struct error err = {0};
    json *state = reviewer_state(visit->review, &err);

    if (state) {
        json_set_str(state, "base", diff->target.from_nothing ? NULL : diff->target.base);
        json_set_str(state, "head", diff->target.head);
    }
    if (state && !json_is(visit->input, "have", visit->review->version)) {
        json *files = json_array();

        VEC_EACH (change, diff->changes.list)
            json_append(files, review_file(change));
        json_add(state, "files", files);
        json_add(state, "commits", json_copy(visit->review->whole.target.commits));
    }
    conclude(visit, state, &err);
}

static void answer_patches(struct visit *visit)
{
    json *patches = json_array();

    JSON_EACH (path, json_get(visit->input, "paths")) {
        const struct change *change = review_find(visit->review->shown, json_str(path, NULL));
        struct buf text = {0};

        if (!change)
            continue;

        struct patch_lines lines = lines_of(change);
        VEC_EACH (line, lines.list) {
            buf_add_slice(&text, line->text);
            buf_add_char(&text, '\n');
        }
        json_append(patches, json_build("{path:c, patch:S}", path, buf_slice(&text)));
        free(lines.list.at);
        buf_release(&text);
    }
    conclude(visit, patches, &(struct error){0});
}

static void answer_edit(struct visit *visit)
{
    struct error err = {0};

    if (reviewer_change(visit->review, visit->edit, visit->input, &err) < 0)
        conclude(visit, NULL, &err);
    else
        answer_state(visit);
}

static void ran(void *visit, struct review *review, struct error *err)
{
    if (review)
        answer_state(visit);
    else
        conclude(visit, NULL, err);
}

static void answer_run(struct visit *visit)
{
    reviewer_start(visit->request->instance, visit->review, visit->input, ran, visit);
}

/* The run's outcome is recorded just after its turn has ended. */
static void stopped(void *visit)
{
    loop_defer(answer_state, visit);
}

static void answer_stop(struct visit *visit)
{
    reviewer_stop(visit->review, stopped, visit);
}

static void answer_send(struct visit *visit)
{
    struct error err = {0};
    json *before = record_whole_state(visit->review, &err), *state = NULL;
    char *text = before ? report_request(before, json_str(visit->input, "note"),
                                         api_project(visit->request)->directory)
                        : NULL;

    if (before && !text)
        error_fill(&err, ERROR_INVALID, "no comment is agreed yet");
    if (text && reviewer_change(visit->review, record_mark_sent, before, &err) == 0 &&
        (state = reviewer_state(visit->review, &err)))
        json_set_str(state, "text", text);
    free(text);
    json_free(before);
    conclude(visit, state, &err);
}

static void answer_export(struct visit *visit)
{
    struct error err = {0};
    json *state = record_whole_state(visit->review, &err);
    char *text = state ? report_markdown(state) : NULL;

    conclude(visit, text ? json_build("{markdown:s}", text) : NULL, &err);
    free(text);
    json_free(state);
}

static void get_review(struct api_request *request)
{
    with_review(request, answer_review, NULL);
}

static void get_patches(struct api_request *request)
{
    with_review(request, answer_patches, NULL);
}

static void add_comment(struct api_request *request)
{
    with_review(request, answer_edit, record_add_own);
}

static void amend_comment(struct api_request *request)
{
    with_review(request, answer_edit, record_amend);
}

static void remove_comment(struct api_request *request)
{
    with_review(request, answer_edit, record_remove);
}

static void tick_file(struct api_request *request)
{
    with_review(request, answer_edit, record_tick);
}

static void start_run(struct api_request *request)
{
    with_review(request, answer_run, NULL);
}

static void stop_run(struct api_request *request)
{
    with_review(request, answer_stop, NULL);
}

static void send_agreed(struct api_request *request)
{
    with_review(request, answer_send, NULL);
}

static void export_review(struct api_request *request)
{
    with_review(request, answer_export, NULL);
}

const struct api_route routes_review[] = {
    {"GET", "/review", get_review, "A target's changed files, commits and comments"},
    {"POST", "/review/patches", get_patches, "The hunks of some of those files"},
    {"POST", "/review/comment", add_comment, "Comment on lines of the diff, or on a file"},
    {"PATCH", "/review/comment/{id}", amend_comment, "Give a verdict on a comment, or reword it"},
    {"DELETE", "/review/comment/{id}", remove_comment, "Delete a comment"},
    {"PUT", "/review/viewed", tick_file, "Tick a file as viewed"},
    {"POST", "/review/run", start_run, "Have the review agent comment"},
    {"POST", "/review/stop", stop_run, "Stop the review agent"},
    {"POST", "/review/send", send_agreed, "The agreed comments as a prompt; marks them as sent"},
    {"GET", "/review/export", export_review, "The review as Markdown"},
    {0},
};
