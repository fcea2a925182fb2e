/* "#note": one more line in the instruction file. */
#include <fcntl.h>
#include <unistd.h>

#include "api/job.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "config/instructions.h"

enum { MAX_FILE_BYTES = 4 << 20 };

/* The file that is in force, since a new AGENTS.md would hide it. */
static char *project_file(const struct project *project)
{
    const char *folder = project->git_dir ? project->root : project->directory;

    for (const char *const *name = instruction_names; *name; name++) {
        char *path = path_join(folder, *name);

        if (file_exists(path))
            return path;
        free(path);
    }
    return path_join(folder, instruction_names[0]);
}

static int append(const char *path, struct slice bytes, struct error *err)
{
    char *folder = path_parent(path);
    bool existed = file_exists(path);
    int rc = folder_make(folder, 0777, err);

    free(folder);
    int fd = rc < 0 ? -1 : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return rc < 0 ? -1 : error_errno(err, "cannot write %s", path);
    off_t size = lseek(fd, 0, SEEK_END);

    /* Half a note would be an instruction, and an empty file would hide the next in line. */
    if (fd_write_all(fd, bytes) < 0) {
        rc = error_errno(err, "cannot write %s", path);
        if (ftruncate(fd, size) == 0 && !existed)
            unlink(path);
    }
    close(fd);
    return rc;
}

static int add_bullet(const char *path, const char *note, bool is_global, struct error *err)
{
    struct buf old = {0}, text = {0};
    char *hidden = path_join(path_home(), ".claude/CLAUDE.md");

    /* A first global file takes the place of Claude's, so it starts with that one's text. */
    if (file_read(&old, path, MAX_FILE_BYTES, NULL) < 0 && is_global && !file_exists(path) &&
        file_read(&old, hidden, MAX_FILE_BYTES, NULL) == 0)
        buf_add_slice(&text, buf_slice(&old));
    const char *line_end = strstr(buf_str(&old), "\r\n") ? "\r\n" : "\n";

    buf_printf(&text, "%s- %s%s", old.len && !slice_ends(buf_slice(&old), "\n") ? line_end : "",
               note, line_end);
    int rc = append(path, buf_slice(&text), err);
    free(hidden);
    buf_release(&text);
    buf_release(&old);
    return rc;
}

static json *save_note(struct api_request *request, struct error *err)
{
    bool is_global = json_is(request->body, "scope", "global");
    char *note = text_one_line(json_str(request->body, "text"), SIZE_MAX);
    char *path =
        is_global ? root_path(ROOT_CONFIG, "AGENTS.md") : project_file(api_project(request));
    char *real = path_real(path);
    json *reply = NULL;

    if (!*note)
        error_fill(err, ERROR_INVALID, "the note is empty");
    else if (!is_global && !project_holds(api_project(request), real))
        error_fill(err, ERROR_INVALID, "%s is a link to %s, outside the project", path, real);
    else if (add_bullet(path, note, is_global, err) == 0)
        reply = json_build("{path:s}", path);
    free(real);
    free(path);
    free(note);
    return reply;
}

static void add_note(struct api_request *request)
{
    api_on_worker(request, save_note);
}

const struct api_route routes_note[] = {
    {"POST", "/instructions/note", add_note,
     "Add a line to the project's or the global instructions"},
    {0},
};
