#include <inttypes.h>

#include "base/console.h"
#include "base/text.h"
#include "cli/resume.h"

static const struct flag show_flags[] = {
    MODEL_FLAGS,
    RESUME_FLAGS,
    {"interactive", 'i', NULL, "With the tools that `run` leaves out"},
    {"text", 0, NULL, "Print each segment's text too"},
    {"json", 0, NULL, "Print JSON, with the texts"},
    {"request", 0, NULL, "Print the request's body instead"},
    {0},
};

static const char *state_of(const json *segment)
{
    return json_bool(segment, "dropped", false)  ? "dropped"
           : json_bool(segment, "pruned", false) ? "pruned"
           : json_bool(segment, "pinned", false) ? "pinned"
                                                 : "";
}

static json *segment_row(const json *segment)
{
    const char *preview = json_str(segment, "preview"), *id = json_str(segment, "id");
    char *name = json_get(segment, "handle")
                     ? xasprintf("#%" PRId64 " %s", json_int(segment, "handle", 0), id)
                 : preview ? text_one_line(preview, 40)
                           : xstrdup(id);
    char *size = xasprintf("%6" PRId64, json_int(segment, "size", 0)),
         *tokens = xasprintf("%6" PRId64, json_int(segment, "tokens", 0));
    json *row = json_build("[s, s, s, s, s, s]", json_str(segment, "kind"), name, size, tokens,
                           state_of(segment), json_str(segment, "origin"));

    free(tokens);
    free(size);
    free(name);
    return row;
}

static void print_report(const json *report, bool with_text)
{
    json *rows = json_build("[['KIND', 'NAME', ' CHARS', 'TOKENS', 'STATE', 'ORIGIN']]");

    JSON_EACH (segment, json_get(report, "segments")) {
        json_append(rows, segment_row(segment));
        if (with_text)
            console_printf("── %s %s (%s)\n%s\n\n", json_str(segment, "kind"),
                           json_str(segment, "id"), json_str(segment, "origin"),
                           json_str_or(segment, "text", ""));
    }
    console_table(rows);
    console_printf("\n%s · %s/%s · about %" PRId64 " tokens", json_str(report, "agent"),
                   json_str(report, "model.providerID"), json_str(report, "model.id"),
                   json_int(report, "tokens", 0));
    if (json_int(report, "limit.context", 0))
        console_printf(" of %" PRId64, json_int(report, "limit.context", 0));
    if (json_int(report, "prunedChars", 0))
        console_printf(" · %" PRId64 " characters pruned", json_int(report, "prunedChars", 0));
    console_printf("\n");
    json_free(rows);
}

static json *inspect(struct api_client *client, const struct args *args, struct error *err)
{
    const json *flags = args->flags;
    json *body = resume_choice(flags, err),
         *metadata = body ? resume_metadata(client, flags, err) : NULL;
    json *session = metadata ? resume_find(client, flags, err) : NULL, *report = NULL;
    char *message = strv_join(&args->words, " ");

    if (session) {
        const char *id = json_str(session, "id");

        json_set(body, "metadata", json_copy(metadata));
        json_set_bool(body, "text", json_get(flags, "text") || json_get(flags, "json"));
        json_set_bool(body, "request", json_get(flags, "request") != NULL);
        if (!id || json_get(flags, "interactive"))
            json_set(body, "tools",
                     json_build("{question:b}", json_get(flags, "interactive") != NULL));
        if (!str_blank(message))
            json_set(body, "parts", json_build("[{type:'text', text:s}]", message));
        report = id ? api_wait(client, err, json_copy(body), "POST /session/%s/context", id)
                    : api_wait(client, err, json_copy(body), "POST /context");
    }
    free(message);
    json_free(session);
    json_free(metadata);
    json_free(body);
    return report;
}

static int show(const struct args *args)
{
    struct api_client *client = api_client_local(NULL);
    struct error err = {0};
    json *report = inspect(client, args, &err);

    api_client_free(client);
    if (!report)
        return console_fail(&err);
    if (json_get(args->flags, "request"))
        console_printf("%s\n", json_str(report, "request"));
    else if (json_get(args->flags, "json"))
        console_json(report);
    else
        print_report(report, json_get(args->flags, "text") != NULL);
    json_free(report);
    return 0;
}

const struct command command_prompt = {
    .name = "prompt",
    .summary = "See what the model is sent",
    .subcommands =
        (const struct command[]){
            {.name = "show",
             .usage = "[MESSAGE...]",
             .summary = "List each part of the next request, without sending it",
             .flags = show_flags,
             .run = show,
             .max_words = -1,
             .options = COMMAND_SESSION_FLAGS},
            {0},
        },
};
