/* The one tool behind which the rare ones sit. It only ever searches: a call that names a tool is
 * unwrapped before it runs, and from then on is a call like any other. */
#include "base/text.h"
#include "mcp/mcp.h"
#include "session/calls.h"
#include "session/servers.h"
#include "session/tools.h"

enum { MAX_SCHEMAS = 5, MAX_SCHEMA_BYTES = 8000, MAX_NAME_BYTES = 6000 };
enum { SCORE_TEXT = 1, SCORE_NAME = 3, SCORE_EXACT = 100 };

struct match {
    const json *spec;
    const char *server;
    int score;
    size_t place;
};

json *finder_unwrap(struct context *context, struct slice text)
{
    json *input = json_parse_exact(text, NULL), *inner = NULL;
    const char *name = json_str(input, "name");
    const struct tool *tool = name ? tools_offered(context, name) : NULL;

    if (tool && tool != &tool_finder &&
        (json_get(input, "arguments") || str_blank(json_str(input, "find")))) {
        const json *given = json_get(input, "arguments");
        char *own = json_text(input), *arguments = given ? json_text(given) : xstrdup("{}");

        inner = json_build("{name:s, arguments:s, own:s}", tool->name,
                           json_str_or(given, NULL, arguments), own);
        free(arguments);
        free(own);
    }
    json_free(input);
    return inner;
}

void finder_explain(const struct tool *tool, struct error *err)
{
    error_fill_prefix(err, "Invalid arguments for %s", tool->name);
    if (!(tool->flags & TOOL_RARE))
        return;
    json *spec = tool_describe(tool);
    char *text = json_text(spec), *message = xasprintf("%s\n%s", err->message, text);

    free(err->message);
    err->message = message;
    free(text);
    json_free(spec);
}

static void split_keywords(struct strv *words, const char *query)
{
    while (*query) {
        size_t len = strcspn(query, " \t\n,;:*\"'");

        if (len)
            strv_take(words, xstrndup(query, len));
        query += len ? len : 1;
    }
}

static int score(const json *spec, const struct strv *words)
{
    const char *name = json_str(spec, "name");
    int total = 0;

    for (size_t i = 0; i < words->len; i++) {
        char *stem = xstrdup(words->at[i]);

        if (strlen(stem) > 3 && str_ends(stem, "s"))
            stem[strlen(stem) - 1] = '\0';
        total += str_is(name, words->at[i]) ? SCORE_EXACT : str_holds(name, stem) ? SCORE_NAME : 0;
        total += str_holds(json_str(spec, "description"), stem) ? SCORE_TEXT : 0;
        free(stem);
    }
    return total;
}

static int best_first(const void *left, const void *right)
{
    const struct match *a = left, *b = right;

    return a->score != b->score ? b->score - a->score : a->place < b->place ? -1 : 1;
}

static void add_names(struct buf *out, const char *label, const struct match *matches, size_t count)
{
    size_t start = out->len, i = 0;

    for (; i < count && out->len - start < MAX_NAME_BYTES; i++)
        buf_printf(out, "%s %s", i ? "" : label, json_str(matches[i].spec, "name"));
    if (i < count)
        buf_printf(out, " and %zu more", count - i);
}

/* Adds the schemas of the best matches and their servers' instructions. */
static void add_schemas(struct buf *out, const struct context *context, const struct match *ranked,
                        size_t count)
{
    struct strv servers = {0};
    size_t shown = 0;

    for (; shown < MIN_OF(count, (size_t)MAX_SCHEMAS) && out->len < MAX_SCHEMA_BYTES; shown++) {
        if (ranked[0].score >= SCORE_EXACT && ranked[shown].score < SCORE_EXACT)
            break;
        json_write(out, ranked[shown].spec);
        buf_add_char(out, '\n');
        if (ranked[shown].server)
            strv_add_once(&servers, ranked[shown].server);
    }
    add_names(out, "Also matching:", ranked + shown, count - shown);
    for (size_t i = 0; i < servers.len; i++)
        servers_add_instructions(out, context, servers.at[i]);
    strv_release(&servers);
}

static char *report(const struct context *context, const struct match *ranked, size_t count)
{
    struct buf text = {0};
    size_t matching = 0;

    while (matching < count && ranked[matching].score)
        matching++;
    if (matching)
        add_schemas(&text, context, ranked, matching);
    else if (count)
        add_names(&text, "No match. The tools:", ranked, count);
    else
        buf_add_str(&text, "No more tools are available now.");
    MCP_EACH(server, context->instance->project->directory)
    if (server->status == MCP_CONNECTING)
        buf_printf(&text, "\nThe MCP server %s is still connecting.", server->name);
    return buf_detach(&text);
}

static char *search(const struct context *context, const char *query)
{
    json *specs = tools_findable(context);
    struct match *matches = xcalloc(json_count(specs), sizeof(*matches));
    struct strv words = {0};
    size_t count = 0;

    split_keywords(&words, query);
    JSON_EACH (found, specs) {
        const json *spec = json_get(found, "spec");

        matches[count] =
            (struct match){spec, json_str(found, "server"), score(spec, &words), count};
        count++;
    }
    qsort(matches, count, sizeof(*matches), best_first);
    char *text = report(context, matches, count);

    strv_release(&words);
    free(matches);
    json_free(specs);
    return text;
}

static int finder_prepare(struct call *call, struct error *err)
{
    (void)err;
    str_set(&call->title, json_str_or(call->input, "find", json_str(call->input, "name")));
    return 0;
}

static void finder_run(struct call *call)
{
    const char *name = json_str(call->input, "name"), *query = json_str(call->input, "find");
    bool calls = str_blank(query) && !str_blank(name);
    char *text = search(call_step(call)->turn->context, calls ? name : query ? query : "");

    if (calls) {
        call_fail(call, "There is no tool \"%s\".\n%s", name, text);
        free(text);
    } else {
        call_succeed(call, text);
    }
}

const struct tool tool_finder = {
    .name = "more_tools",
    .description =
        "`find` a tool's schema by keywords, then call it with `name` and `arguments`. Has: ",
    .permission = "more_tools",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_KEPT_IN_TURN,
    .params =
        (const struct tool_param[]){
            {"find", "string"}, {"name", "string"}, {"arguments", "object"}, {0}},
    .prepare = finder_prepare,
    .run = finder_run,
};
