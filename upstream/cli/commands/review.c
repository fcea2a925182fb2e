#include "base/console.h"
#include "base/text.h"
#include "cli/resume.h"

static const struct flag flags[] = {
    {"format", 0, "FORMAT", "markdown (the default) or json"},
    {"model", 'm', "PROVIDER/MODEL", "The model to use"},
    {"variant", 0, "NAME", "The reasoning effort, such as high"},
    {"dir", 0, "PATH", "Work in that folder"},
    {"attach", 0, "URL", "Use a running server"},
    LOGIN_FLAGS,
    {0},
};

/* The review, after the agent has been through it. */
static json *have_reviewed(struct api_client *client, const struct args *args, struct error *err)
{
    json *choice = resume_choice(args->flags, err);
    char *target = strv_join(&args->words, " ");
    json *review = choice ? api_wait(client, err, NULL, "GET /review?target=%s", target) : NULL;

    if (json_first(json_get(review, "files"))) {
        console_note("Reviewing: %s", json_str(review, "title"));

        json *state =
            api_wait(client, err,
                     json_build("{target:s, version:s, choice:c, wait:true}",
                                json_str(review, "target"), json_str(review, "version"), choice),
                     "POST /review/run");
        json_set(review, "summary", NULL);
        json_update(review, state);
        json_free(state);
    } else if (review) {
        console_note("There are no changes to review.");
        json_free(json_detach(review, json_get(review, "run")));
        json_set(review, "summary", NULL);
        json_set(review, "comments", json_array());
    }
    json_free(choice);
    free(target);
    return review;
}

static void print_markdown(struct api_client *client, const json *review, struct error *err)
{
    json *export = api_wait(client, err, NULL, "GET /review/export?target=%s&version=%s",
                            json_str(review, "target"), json_str(review, "version"));

    console_write(slice_of(json_str(export, "markdown")));
    json_free(export);
}

static int review_main(const struct args *args)
{
    const char *format = json_str_or(args->flags, "format", "markdown");

    if (!str_is(format, "markdown") && !str_is(format, "json"))
        return console_error("--format must be markdown or json, not \"%s\"", format);

    struct api_client *client =
        resume_connect(args->flags, json_str(args->flags, "attach"), json_str(args->flags, "dir"));
    struct error err = {0};
    json *review = have_reviewed(client, args, &err);
    bool finished = json_is(review, "run.status", "done") || !json_get(review, "run");

    if (!err.message && str_is(format, "json"))
        console_json(review);
    else if (!err.message && finished && json_get(review, "run"))
        print_markdown(client, review, &err);
    if (!err.message && !finished)
        error_fill(&err, ERROR_FAILED, "the review did not finish: %s",
                   json_str_or(review, "run.error", "it was stopped"));
    json_free(review);
    api_client_free(client);
    return err.message ? console_fail(&err) : 0;
}

const struct command command_review = {
    .name = "review",
    .usage = "[TARGET]",
    .summary = "Review uncommitted changes, a branch, a commit or a pull request",
    .flags = flags,
    .run = review_main,
    .max_words = 2,
};
