/* The project's files. Nothing outside it is served, whatever links lead there. */
#include <strings.h>

#include "api/job.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/secrets.h"
#include "project/ignore.h"
#include "project/search.h"

enum { CONTENT_MAX_BYTES = 32 << 20, FIND_HITS = 10, FIND_MAX_HITS = 1000, FIND_TEXT_BYTES = 2000 };

/* The resolved "path" parameter. */
static char *requested_path(const struct api_request *request, struct error *err)
{
    const struct project *project = api_project(request);
    const char *given = api_query_required(request, "path", err);

    if (!given)
        return NULL;

    char *written = path_resolve(project->directory, given), *real = path_real(written);
    free(written);
    if (!project_holds(project, real)) {
        error_fill(err, ERROR_INVALID,
                   project_file_is_secret(real) ? "%s can hold credentials, so it is not served"
                                                : "%s lies outside the project",
                   given);
        str_set(&real, NULL);
    }
    return real;
}

static json *describe_entry(const struct project *project, const char *path, bool is_folder,
                            bool ignored)
{
    char *relative =
        xasprintf("%s%s", path_shorten(project->directory, path), is_folder ? "/" : "");
    json *node = json_build("{name:s, path:s, absolute:s, type:s, ignored:b}", path_name(path),
                            relative, path, is_folder ? "directory" : "file", ignored);

    free(relative);
    return node;
}

/* Folders come first. A link is listed as a file, unless it leads to a folder of the project. */
static json *describe_folder(const struct project *project, const char *folder,
                             const struct strv *names)
{
    json *list = json_array(), *files = json_array();
    bool all_ignored;
    struct ignore *ignore = ignore_open(folder, project->root, &all_ignored);

    for (size_t i = 0; i < names->len; i++) {
        char *path = path_join(folder, names->at[i]);
        char *real = folder_exists(path) ? path_real(path) : NULL;
        bool is_folder = real && project_holds(project, real);
        bool ignored = all_ignored || ignore_matches(ignore, path, str_is(real, path));
        json_append(is_folder ? list : files, describe_entry(project, path, is_folder, ignored));
        free(real);
        free(path);
    }
    while (json_first(files))
        json_append(list, json_detach(files, json_first(files)));
    json_free(files);
    ignore_drop(ignore);
    return list;
}

static json *list_folder(struct api_request *request, struct error *err)
{
    char *folder = requested_path(request, err);
    struct strv names = {0};
    json *list = NULL;

    if (folder && folder_list(&names, folder, err) == 0)
        list = describe_folder(api_project(request), folder, &names);
    strv_release(&names);
    free(folder);
    return list;
}

static const char *media_type(const char *path)
{
    static const char *const types[][2] = {
        {".png", "image/png"},  {".jpg", "image/jpeg"},   {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},  {".webp", "image/webp"},  {".avif", "image/avif"},
        {".bmp", "image/bmp"},  {".ico", "image/x-icon"}, {".pdf", "application/pdf"},
        {".mp3", "audio/mpeg"}, {".wav", "audio/wav"},    {".ogg", "audio/ogg"},
        {".mp4", "video/mp4"},  {".webm", "video/webm"},
    };

    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (!strcasecmp(path_extension(path), types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

static json *describe_content(const char *path, struct slice bytes, bool trimmed)
{
    if (!memchr(bytes.data, '\0', bytes.len) && utf8_valid(bytes))
        return json_build("{type:'text', content:S}",
                          trimmed ? slice_trim(slice_skip_bom(bytes)) : bytes);

    struct buf encoded = {0};
    base64_encode(&encoded, bytes);
    json *body = json_build("{type:'binary', content:s, encoding:'base64', mimeType:s}",
                            buf_str(&encoded), media_type(path));
    buf_release(&encoded);
    return body;
}

/* OpenCode's clients expect the text trimmed, and a missing file to be empty. */
static json *read_content(struct api_request *request, struct error *err)
{
    char *path = requested_path(request, err);
    struct buf bytes = {0};
    json *body = NULL;

    if (path && (!file_exists(path) || file_read(&bytes, path, CONTENT_MAX_BYTES, err) == 0)) {
        secrets_mask_file(&bytes, path);
        body = describe_content(path, buf_slice(&bytes), !json_is(request->query, "trim", "false"));
    }
    buf_release(&bytes);
    free(path);
    return body;
}

static json *describe_hit(const struct project *project, const struct hit *hit,
                          struct regex_cursor *cursor)
{
    struct buf line = {0};
    json *matches = json_array();

    buf_add_str(&line, hit->text);
    secrets_mask_file(&line, hit->path);
    struct slice text = buf_slice(&line), match;

    for (size_t from = 0;
         from <= text.len && regex_find(cursor, text, from, &match) == REGEX_FOUND;) {
        size_t start = (size_t)(match.data - text.data), end = start + match.len;
        json_append(matches, json_build("{match:{text:S}, start:z, end:z}", match, start, end));
        from = match.len ? end : end + MAX_OF(utf8_char_len(slice_part(text, end, text.len)), 1);
    }

    buf_add_char(&line, '\n');
    json *record = json_build(
        "{path:{text:s}, lines:{text:s}, line_number:I, absolute_offset:I, submatches:o}",
        path_shorten(project->directory, hit->path), line.data, hit->line, hit->offset, matches);
    buf_release(&line);
    return record;
}

static json *describe_hits(struct api_request *request, const struct search_result *result,
                           const struct regex *regex)
{
    struct regex_cursor *cursor = regex_cursor_new(regex);
    json *list = json_array();

    VEC_EACH (hit, result->hits)
        json_append(list, describe_hit(api_project(request), hit, cursor));
    if (result->gaps.len || result->more)
        api_mark_partial(request,
                         result->gaps.len ? result->gaps.at[0] : "There are more matches.");
    regex_cursor_free(cursor);
    return list;
}

static json *find_text(struct api_request *request, struct error *err)
{
    const char *pattern = api_query_required(request, "pattern", err);
    struct regex *regex = pattern ? regex_new(pattern, err) : NULL;
    int64_t limit = api_query_int(request, "limit", FIND_HITS);
    struct search_spec spec = {.project = api_project(request),
                               .path = api_project(request)->directory,
                               .glob = &(struct glob){.negated = false},
                               .regex = regex,
                               .max_hits = (size_t)MIN_OF(MAX_OF(limit, 1), FIND_MAX_HITS),
                               .max_text_bytes = FIND_TEXT_BYTES};
    struct search_result result = {0};
    json *list = NULL;

    if (regex && search_run(&result, &spec, err) == 0)
        list = describe_hits(request, &result, regex);
    search_result_release(&result);
    regex_free(regex);
    return list;
}

static void get_folder(struct api_request *request)
{
    api_on_worker(request, list_folder);
}

static void get_content(struct api_request *request)
{
    api_on_worker(request, read_content);
}

static void get_matches(struct api_request *request)
{
    api_on_worker(request, find_text);
}

const struct api_route routes_file[] = {
    {"GET", "/file", get_folder, "The entries of a folder"},
    {"GET", "/file/content", get_content, "A file's content; trim=false keeps white space"},
    {"GET", "/find", get_matches, "Lines that match a regular expression"},
    {0},
};
