#include "session/attach.h"

#include "base/codec.h"
#include "base/loop.h"
#include "base/path.h"
#include "base/text.h"
#include "mcp/content.h"
#include "mcp/mcp.h"
#include "session/input.h"
#include "session/knowledge.h"
#include "tool/image.h"

struct attachment {
    struct call call;
    const struct context *context;
    json *message, *part, *input;
    struct error err;
    void (*done)(void *arg, int rc, struct error *err);
    void *arg;
};

static void add_text(struct attachment *file, const char *name, struct slice body, json *note)
{
    struct buf text = {0};

    buf_printf(&text, "The user attached %s:\n", name);
    utf8_repair(&text, body);
    input_add_part(file->message, json_build("{type:'text', text:s, synthetic:true}", text.data),
                   note);
    buf_release(&text);
}

static void conclude(void *arg)
{
    struct attachment *file = arg;
    const char *name =
        json_str_or(file->part, "filename", json_str_or(file->input, "filePath", "a file"));

    if (file->err.message) {
        error_fill_prefix(&file->err, "cannot attach %s", name);
        file->err.kind = ERROR_INVALID;
        json_free(file->part);
    } else {
        input_add_part(file->message, file->part, NULL);
    }
    call_release(&file->call);
    json_free(file->input);
    file->done(file->arg, file->err.message ? -1 : 0, &file->err);
    error_release(&file->err);
    free(file);
}

static void read_ended(struct call *call)
{
    struct attachment *file = call->host_data;
    const json *image = json_first(call->attachments);

    if (call->failed) {
        error_fill(&file->err, ERROR_INVALID, "%s", call->output);
    } else if (image) {
        json_update(file->part, image);
    } else {
        char *body = xasprintf("%s%s%s", call->output, call->remark ? "\n" : "",
                               call->remark ? call->remark : "");

        add_text(file, path_shorten(call->project->directory, json_str(file->input, "filePath")),
                 slice_of(body),
                 json_build("{files:o}", call->files ? json_copy(call->files) : json_array()));
        free(body);
    }
    loop_defer(conclude, file);
}

static void ignore_progress(struct call *call)
{
    (void)call;
}

static struct sighting never_seen(struct call *call, const char *path)
{
    (void)call, (void)path;
    return (struct sighting){0};
}

/* The user asked for the content itself, so a pointer to an earlier result will not do. */
static int64_t never_shown(struct call *call, const char *path, uint64_t hash, int64_t first,
                           int64_t last)
{
    (void)call, (void)path, (void)hash, (void)first, (void)last;
    return 0;
}

static bool instructed(struct call *call, const char *path)
{
    return knowledge_instructed(((struct attachment *)call->host_data)->context, path);
}

static int64_t query_number(const char *query, const char *name)
{
    const char *at = strstr(query, name);

    return at ? strtol(at + strlen(name), NULL, 10) : 0;
}

static void read_file(struct attachment *file, const char *location)
{
    static const struct call_host host = {read_ended, ignore_progress, never_seen, never_shown,
                                          instructed};
    const char *query = location + strcspn(location, "?");
    int64_t first = query_number(query, "start="), last = query_number(query, "end=");
    char *path = url_decode((struct slice){location, query - location}, false);
    struct error err = {0};

    file->input = json_build("{filePath:s}", path);
    free(path);
    if (first > 0)
        json_set_num(file->input, "offset", (double)first);
    if (first > 0 && last >= first)
        json_set_num(file->input, "limit", (double)(last - first + 1));
    knowledge_init_call(&file->call, file->context, &host, file);
    file->call.tool = &tool_read;
    file->call.input = file->input;
    file->call.for_user = true;
    /* The image is kept for a later model that can see it. */
    file->call.sees_images = true;
    if (tool_read.prepare(&file->call, &err) < 0)
        call_fail_with(&file->call, &err);
    else
        tool_read.run(&file->call);
}

static int take_bytes(struct attachment *file, struct slice bytes)
{
    const char *mime = image_type(bytes);
    struct buf url = {0};

    if (!mime) {
        if (bytes.len && memchr(bytes.data, 0, bytes.len))
            return error_set(&file->err,
                             "it is neither text nor a PNG, JPEG, GIF, WebP or PDF file");
        json_set_str(file->part, "mime", "text/plain");
        add_text(file, json_str_or(file->part, "filename", "a file"), slice_skip_bom(bytes),
                 json_build("{files:[]}"));
        return 0;
    }
    if (image_check(bytes, context_config(file->context), &file->err) < 0)
        return -1;
    /* Providers refuse an image whose stated type is not its own. */
    buf_printf(&url, "data:%s;base64,", mime);
    base64_encode(&url, bytes);
    json_set_str(file->part, "mime", mime);
    json_set_str(file->part, "url", url.data);
    buf_release(&url);
    return 0;
}

static void read_data(struct attachment *file, const char *url)
{
    const char *comma = strchr(url, ',');
    struct buf bytes = {0};

    if (comma && !slice_ends((struct slice){url, comma - url}, ";base64")) {
        char *text = url_decode(slice_of(comma + 1), false);

        take_bytes(file, slice_of(text));
        free(text);
    } else if (comma && base64_decode(&bytes, slice_of(comma + 1))) {
        take_bytes(file, buf_slice(&bytes));
    } else {
        error_fill(&file->err, ERROR_INVALID, "its data: URL is malformed");
    }
    buf_release(&bytes);
}

static void have_resource(void *arg, const json *result, const char *failure)
{
    struct attachment *file = arg;
    struct mcp_content content = {0};

    mcp_content_add(&content, result);
    if (failure)
        error_fill(&file->err, ERROR_INVALID, "%s", failure);
    else
        take_bytes(file, buf_slice(content.files.len && !content.text.len ? content.files.at
                                                                          : &content.text));
    mcp_content_release(&content);
    conclude(file);
}

static void read_resource(struct attachment *file, const json *source)
{
    struct mcp_server *server =
        mcp_find(file->context->instance->project->directory, json_str(source, "clientName"));

    if (server) {
        mcp_request(server, "resources/read", json_build("{uri:s}", json_str(source, "uri")),
                    have_resource, file);
        return;
    }
    error_fill(&file->err, ERROR_INVALID, "there is no MCP server \"%s\"",
               json_str_or(source, "clientName", ""));
    loop_defer(conclude, file);
}

void attach_file(const struct context *context, json *message, const json *part,
                 void (*done)(void *arg, int rc, struct error *err), void *arg)
{
    struct attachment *file = xmalloc(sizeof(*file));
    const char *url = json_str(part, "url");

    *file = (struct attachment){
        .context = context, .message = message, .part = json_copy(part), .done = done, .arg = arg};
    if (json_is(part, "source.type", "resource")) {
        read_resource(file, json_get(part, "source"));
        return;
    }
    if (str_starts(url, "file://")) {
        read_file(file, url + strlen("file://"));
        return;
    }
    if (str_starts(url, "data:"))
        read_data(file, url);
    else
        error_fill(&file->err, ERROR_INVALID, "its URL must start with file:// or data:");
    loop_defer(conclude, file);
}
