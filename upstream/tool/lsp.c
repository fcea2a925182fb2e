#include "lsp/lsp.h"
#include "base/path.h"
#include "base/text.h"
#include "lsp/position.h"
#include "project/lexer.h"
#include "tool/diagnostics.h"
#include "tool/search_output.h"

enum { MAX_ROWS = 100, MAX_LINE_CHARS = 160, MAX_HOVER_BYTES = 4000 };

struct operation {
    const char *name;
    const char *method; /* NULL for diagnostics */
    bool at_position;
    const char *then; /* the method to which the first result goes */
};

#define PREPARE_CALLS "textDocument/prepareCallHierarchy"
#define OPERATIONS(X)                                                                              \
    X("goToDefinition", "textDocument/definition", true)                                           \
    X("findReferences", "textDocument/references", true)                                           \
    X("hover", "textDocument/hover", true)                                                         \
    X("documentSymbol", "textDocument/documentSymbol", false)                                      \
    X("workspaceSymbol", "workspace/symbol", false)                                                \
    X("goToImplementation", "textDocument/implementation", true)                                   \
    X("prepareCallHierarchy", PREPARE_CALLS, true)                                                 \
    X("incomingCalls", PREPARE_CALLS, true, "callHierarchy/incomingCalls")                         \
    X("outgoingCalls", PREPARE_CALLS, true, "callHierarchy/outgoingCalls")                         \
    X("diagnostics", NULL, false)
#define AS_ROW(...) {__VA_ARGS__},
#define AS_NAME(name, ...) name,

static const struct operation operations[] = {OPERATIONS(AS_ROW)};
static const char *const operation_names[] = {OPERATIONS(AS_NAME) NULL};

struct asking {
    const struct operation *operation;
    struct strv path; /* of one file */
    struct lsp_query *query;
    const char *then;

    struct buf out;
    size_t rows, withheld;
    char *quoted; /* the file that `text` holds */
    struct buf text;
};

static const char *kind_name(int64_t kind)
{
    static const char *const names[] = {
        "symbol",   "file",   "module",      "namespace", "package",   "class",         "method",
        "property", "field",  "constructor", "enum",      "interface", "function",      "variable",
        "constant", "string", "number",      "boolean",   "array",     "object",        "key",
        "null",     "member", "struct",      "event",     "operator",  "type parameter"};

    return names[kind > 0 && kind < (int64_t)ARRAY_LEN(names) ? kind : 0];
}

static void add_one_line(struct buf *out, struct slice text)
{
    char *copy = slice_dup(slice_trim(text)), *line = text_one_line(copy, MAX_LINE_CHARS);

    buf_printf(out, " %s", line);
    free(line);
    free(copy);
}

static void add_symbol_name(struct buf *out, const json *symbol)
{
    buf_printf(out, " %s", kind_name(json_int(symbol, "kind", 0)));
    add_one_line(out, slice_of(json_str(symbol, "name")));
}

static void add_place(struct call *call, char *path, const json *position, const json *item)
{
    struct asking *asking = call->state;
    struct slice line;

    if (!str_is(asking->quoted, path)) {
        str_set(&asking->quoted, path);
        buf_release(&asking->text);
        if (strv_has(&asking->path, path) || diagnostics_may_quote(call, path))
            document_read(&asking->text, path);
    }
    buf_add_char(&asking->out, '\n');
    search_add_path(&asking->out, call, &(struct hit){path});
    buf_printf(&asking->out, ":%lld:%zu", (long long)json_int(position, "line", 0) + 1,
               diagnostics_locate(buf_slice(&asking->text), position, &line));
    if (json_get(item, "name"))
        add_symbol_name(&asking->out, item);
    else if (line.len)
        add_one_line(&asking->out, line);
}

static const json *either(const json *object, const char *key, const json *otherwise)
{
    return json_get(object, key) ? json_get(object, key) : otherwise;
}

/* A location, a link, a symbol or a call. */
static void add_located(struct call *call, const json *result)
{
    struct asking *asking = call->state;
    const json *item = either(result, "from", either(result, "to", result));
    const json *place = either(item, "location", item);
    const json *range = either(place, "targetSelectionRange",
                               either(place, "selectionRange", json_get(place, "range")));
    char *path = uri_to_path(json_str_or(place, "targetUri", json_str(place, "uri")));

    if (!path || (!strv_has(&asking->path, path) && !call_may_read(call, path)))
        asking->withheld++;
    else if (asking->rows++ < MAX_ROWS)
        add_place(call, path, json_get(range, "start"), item);
    free(path);
}

static void add_tree(struct asking *asking, const json *symbol, size_t depth)
{
    if (asking->rows++ < MAX_ROWS) {
        buf_add_char(&asking->out, '\n');
        buf_add_repeat(&asking->out, ' ', depth);
        buf_printf(&asking->out, "%lld-%lld",
                   (long long)json_int(symbol, "range.start.line", 0) + 1,
                   (long long)json_int(symbol, "range.end.line", 0) + 1);
        add_symbol_name(&asking->out, symbol);
    }
    JSON_EACH (child, json_get(symbol, "children"))
        add_tree(asking, child, depth + 1);
}

static void add_hover(struct buf *out, const json *contents)
{
    struct slice text =
        slice_trim(slice_of(json_str_or(contents, "value", json_str(contents, NULL))));

    if (text.len > MAX_HOVER_BYTES)
        text.len = utf8_boundary(text, MAX_HOVER_BYTES);
    if (text.len)
        buf_printf(out, "\n%.*s", SLICE_ARGS(text));
    JSON_EACH (each, json_kind(contents) == JSON_ARRAY ? contents : NULL)
        add_hover(out, each);
}

static void add_results(struct call *call, const json *results)
{
    struct asking *asking = call->state;

    JSON_EACH (result, results) {
        if (json_get(result, "contents"))
            add_hover(&asking->out, json_get(result, "contents"));
        else if (json_get(result, "selectionRange") && !json_get(result, "uri"))
            add_tree(asking, result, 0);
        else
            add_located(call, result);
    }
    if (asking->rows > MAX_ROWS)
        buf_printf(&asking->out, "\n(%zu more)", asking->rows - MAX_ROWS);
    if (asking->withheld)
        buf_printf(&asking->out, "\n(%zu more in files that cannot be read unasked)",
                   asking->withheld);
}

static void ask(struct call *call, const char *method, json *params);

static void on_answer(void *arg, const json *answer, const char *trouble)
{
    struct call *call = arg;
    struct asking *asking = call->state;
    const char *then = asking->then;

    asking->query = NULL;
    asking->then = NULL;
    if (call->cancelled) {
        call_fail(call, "Interrupted.");
    } else if (trouble && !json_first(answer)) {
        call_fail(call, "Language server %s", trouble);
    } else if (then && json_first(answer)) {
        ask(call, then, json_build("{item:c}", json_first(answer)));
    } else {
        if (asking->operation->method)
            add_results(call, answer);
        else
            diagnostics_add(&asking->out, call, answer, &asking->path);
        if (!asking->out.len)
            buf_add_str(&asking->out, asking->operation->method ? "\nNo results" : "\nNo errors");
        call_succeed(call, xstrdup(asking->out.data + 1));
    }
}

static void ask(struct call *call, const char *method, json *params)
{
    struct asking *asking = call->state;
    const char *path = asking->path.at[0];

    asking->query =
        method ? lsp_request(call->config, call->project, path, method, params, on_answer, call)
               : lsp_diagnose(call->config, call->project, &asking->path, on_answer, call);
    if (!asking->query)
        call_fail(call, "No installed language server handles %s. Try outline or grep.",
                  path_shorten(call->project->directory, path));
}

/* The first place where it stands as a whole word. */
static const char *find_name(struct slice line, struct slice name)
{
    const char *end = line.data + line.len;

    for (const char *at = line.data; (at = slice_find((struct slice){at, end - at}, name)); at++)
        if ((at == line.data || !is_word_byte(at[-1])) &&
            (at + name.len == end || !is_word_byte(at[name.len])))
            return at;
    return NULL;
}

/* What precedes the place that the arguments mean. */
static int cut_at_place(struct slice *line, const json *input, struct error *err)
{
    int64_t character = json_int(input, "character", 0);
    const char *name = json_str(input, "query");
    size_t len = 0;

    if (!str_blank(name)) {
        const char *at = find_name(*line, slice_trim(slice_of(name)));

        if (at)
            line->len = at - line->data;
        if (at || character < 1)
            return at ? 0 : error_set(err, "That line does not hold %s.", name);
    }
    if (character < 1)
        return error_set(err, "Give the name on that line as query, or its character, from 1.");
    for (; character > 1 && len < line->len; character--)
        len += MAX_OF(utf8_char_len(slice_part(*line, len, line->len)), 1);
    line->len = len;
    return 0;
}

static int add_position(json *params, const struct call *call, struct slice text, struct error *err)
{
    int64_t number = MAX_OF(json_int(call->input, "line", 0), 0) - 1;
    struct slice line;

    if (!document_line(text, number, &line))
        return error_set(err, "line must be one of the file's lines, from 1.");
    if (cut_at_place(&line, call->input, err) < 0)
        return -1;
    json_set(params, "position", json_build("{line:I, character:z}", number, utf16_length(line)));
    if (json_is(call->input, "operation", "findReferences"))
        json_set(params, "context", json_build("{includeDeclaration:true}"));
    return 0;
}

static json *parameters(const struct call *call, struct slice text, struct error *err)
{
    const struct asking *asking = call->state;

    if (str_is(asking->operation->method, "workspace/symbol"))
        return json_build("{query:s}", json_str_or(call->input, "query", ""));
    char *uri = uri_from_path(asking->path.at[0]);
    json *params = json_build("{textDocument:{uri:s}}", uri);

    free(uri);
    if (!asking->operation->at_position || add_position(params, call, text, err) == 0)
        return params;
    json_free(params);
    return NULL;
}

static void lsp_run(struct call *call)
{
    struct asking *asking = call->state;
    const char *method = asking->operation->method;
    struct error err = {0};
    struct buf text = {0};
    json *params = NULL;

    if (!document_read(&text, asking->path.at[0]))
        error_fill(&err, ERROR_INVALID, "%s is missing, or is not a text file of up to 2 MB.",
                   path_shorten(call->project->directory, asking->path.at[0]));
    else if (method)
        params = parameters(call, buf_slice(&text), &err);
    buf_release(&text);
    if (err.message)
        call_fail_with(call, &err);
    else
        ask(call, method, params);
}

static int lsp_prepare(struct call *call, struct error *err)
{
    struct asking *asking = call->state = xcalloc(1, sizeof(*asking));

    (void)err;
    asking->operation = operations;
    for (size_t i = 0; i < ARRAY_LEN(operations); i++)
        if (json_is(call->input, "operation", operations[i].name))
            asking->operation = &operations[i];
    asking->then = asking->operation->then;
    needs_add(&call->needs, "lsp", "*", "*", json_copy(call->input));
    strv_take(&asking->path, call_reach_to_read(call, json_str(call->input, "filePath")));
    call->title =
        xasprintf("%s %s", asking->operation->name, call_path_pattern(call, asking->path.at[0]));
    return 0;
}

static void lsp_cancel(struct call *call)
{
    struct asking *asking = call->state;

    if (asking->query)
        lsp_hurry(asking->query);
}

static void lsp_release(struct call *call)
{
    struct asking *asking = call->state;

    if (!asking)
        return;
    strv_release(&asking->path);
    buf_release(&asking->out);
    buf_release(&asking->text);
    free(asking->quoted);
    free(asking);
}

static bool lsp_available(const struct config *config)
{
    return config->lsp_allowed;
}

static const struct tool_param params[] = {
    {"operation", "string", true, NULL, operation_names},
    {"filePath", "string", true, "For workspaceSymbol, any file in the language"},
    {"line", "integer", false, "From 1"},
    {"query", "string", false, "The name on that line, or the symbol to search for"},
    {"character", "integer", false, "From 1, in place of query"},
    {0},
};

const struct tool tool_lsp = {
    .name = "lsp",
    .description = "Ask a language server for a definition, references, a type (hover), symbols, "
                   "callers or a file's errors.",
    .permission = "lsp",
    .flags = TOOL_READ_ONLY | TOOL_PARALLEL | TOOL_RARE,
    .params = params,
    .prepare = lsp_prepare,
    .run = lsp_run,
    .cancel = lsp_cancel,
    .release = lsp_release,
    .available = lsp_available,
};
