#include "lsp/format.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "lsp/programs.h"
#include "project/save.h"

enum { TIMEOUT_MS = 10000, MAX_FILE_BYTES = 32 << 20, MAX_COMPLAINT_CHARS = 300 };

/* The folder to run it in, or NULL if it is not for this file. */
static char *folder_for(const json *formatter, const struct project *project, const char *path)
{
    if (!json_get(formatter, "markers"))
        return xstrdup(project->directory);
    return program_marked_folder(formatter, project, path);
}

static int run(const json *formatter, const struct project *project, const char *folder,
               const char *path, struct error *err)
{
    struct process_capture capture = {.max_bytes = MAX_FILE_BYTES, .timeout_ms = TIMEOUT_MS};
    struct strv argv = {0}, env = {0};
    int rc = program_command(&argv, &env, formatter, project, path, err);

    if (rc == 0)
        rc = process_run(&(struct process_spec){(const char *const *)argv.at, folder,
                                                (const char *const *)env.at},
                         &capture, err);
    if (rc > 0)
        rc = error_set(err, "exit status %d. %s", rc,
                       buf_str(capture.errors.len ? &capture.errors : &capture.out));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    strv_release(&argv);
    strv_release(&env);
    return rc;
}

/* Returns whether it changed the file. */
static bool apply(struct buf *content, struct buf *notes, const json *formatter,
                  const struct project *project, const char *folder, const char *path)
{
    struct error err = {0};
    struct buf now = {0};
    int rc = run(formatter, project, folder, path, &err);
    bool is_missing = err.kind == ERROR_NOT_FOUND;

    if (file_read(&now, path, MAX_FILE_BYTES, rc < 0 ? NULL : &err) < 0)
        rc = -1;
    else if (rc == 0 && !now.len && slice_trim(buf_slice(content)).len)
        rc = error_set(&err, "it emptied the file");
    bool changed = !slice_equal(buf_slice(&now), buf_slice(content));

    if (rc < 0 && changed) {
        struct save undo = {file_exists(path) ? SAVE_REPLACE : SAVE_CREATE, path, buf_slice(&now),
                            buf_slice(content)};

        changed = save_files(&undo, 1, NULL) < 0;
    }
    if (changed) {
        buf_release(content);
        buf_add_slice(content, buf_slice(&now));
    }
    if (rc < 0 && !is_missing) {
        char *why = text_one_line(err.message, MAX_COMPLAINT_CHARS);

        buf_printf(notes, "\n%s did not format %s: %s", json_str(formatter, "id"),
                   path_shorten(project->directory, path), why);
        free(why);
    }
    error_release(&err);
    buf_release(&now);
    return changed;
}

char *format_file(struct buf *content, struct buf *notes, const struct config *config,
                  const struct project *project, const char *path)
{
    json *formatters = programs_formatters(config);
    struct buf names = {0};

    JSON_EACH (formatter, formatters) {
        bool applies = program_handles(formatter, path) && project_holds(project, path);
        char *folder = applies ? folder_for(formatter, project, path) : NULL;

        if (folder && apply(content, notes, formatter, project, folder, path))
            buf_printf(&names, "%s%s", names.len ? ", " : "", json_str(formatter, "id"));
        free(folder);
    }
    json_free(formatters);
    return names.data;
}

json *format_status(const struct config *config, const struct project *project)
{
    json *formatters = programs_formatters(config), *list = json_array();
    char *any_file = path_join(project->directory, "file");

    JSON_EACH (formatter, formatters) {
        const json *extensions = json_get(formatter, "extensions");
        char *program = program_locate(formatter, project);
        char *folder = folder_for(formatter, project, any_file);

        json_append(list, json_build("{name:s, extensions:o, enabled:b}", json_str(formatter, "id"),
                                     extensions ? json_copy(extensions) : json_array(),
                                     program && folder));
        free(folder);
        free(program);
    }
    free(any_file);
    json_free(formatters);
    return list;
}
