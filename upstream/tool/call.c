#include <inttypes.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/worker.h"
#include "tool/tool.h"

static void end(struct call *call, char *output, bool failed)
{
    free(call->output);
    call->output = output;
    call->failed = failed;
    call->host->ended(call);
}

void call_succeed(struct call *call, char *output)
{
    end(call, output, false);
}

void call_fail(struct call *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *message = xvasprintf(format, args);
    va_end(args);
    end(call, message, true);
}

void call_fail_with(struct call *call, struct error *err)
{
    char *message = xstrdup(err->message ? err->message : "The tool failed.");

    error_release(err);
    end(call, message, true);
}

struct job {
    struct call *call;
    char *(*work)(struct call *call, struct error *err);
    char *output;
    struct error err;
};

static void job_work(void *arg)
{
    struct job *job = arg;

    job->output = job->work(job->call, &job->err);
}

static void job_done(void *arg)
{
    struct job *job = arg;

    if (job->output)
        call_succeed(job->call, job->output);
    else
        call_fail_with(job->call, &job->err);
    error_release(&job->err);
    free(job);
}

void call_on_worker(struct call *call, char *(*work)(struct call *call, struct error *err))
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){call, work};
    worker_submit(job_work, job_done, job);
}

static void add_to(json **list, json *item)
{
    if (!*list)
        *list = json_array();
    json_append(*list, item);
}

void call_attach(struct call *call, const char *mime, struct slice bytes)
{
    struct buf url = {0};

    buf_printf(&url, "data:%s;base64,", mime);
    base64_encode(&url, bytes);
    add_to(&call->attachments, json_build("{type:'file', mime:s, url:s}", mime, url.data));
    buf_release(&url);
}

void call_saw_file(struct call *call, const char *path, uint64_t hash, int64_t first_line,
                   int64_t last_line)
{
    /* As text, since a JSON number holds only 53 bits. */
    char *digits = xasprintf("%" PRIx64, hash);

    add_to(&call->files,
           json_build("{path:s, hash:s, first:I, last:I}", path, digits, first_line, last_line));
    free(digits);
}

char *call_reach(struct call *call, const char *path, bool is_folder)
{
    char *written = path_resolve(call->project->directory, path), *real = path_real(written);

    free(written);
    if (project_holds(call->project, real))
        return real;
    char *folder = is_folder ? xstrdup(real) : path_parent(real), *pattern = path_join(folder, "*");

    needs_add(&call->needs, "external_directory", pattern, pattern,
              json_build("{filepath:s, parentDir:s}", real, folder));
    free(pattern);
    free(folder);
    return real;
}

char *call_reach_to_read(struct call *call, const char *path)
{
    char *literal = path_resolve(call->project->directory, path);
    char *real = call_reach(call, path, folder_exists(literal));
    struct need *need =
        needs_add(&call->needs, "read", call_path_pattern(call, real), NULL, json_object());

    /* A rule on a name such as .env also holds where that name is a symlink. */
    if (!str_is(path_name(literal), path_name(real)))
        strv_add(&need->patterns, call_path_pattern(call, literal));
    free(literal);
    return real;
}

bool call_may_read(const struct call *call, const char *path)
{
    return policy_decide(call->policy, "read", call_path_pattern(call, path)) == ACTION_ALLOW;
}

const char *call_path_pattern(const struct call *call, const char *path)
{
    const struct project *project = call->project;

    return path_shorten(project->git_dir ? project->root : project->directory, path);
}

void call_release(struct call *call)
{
    if (call->tool && call->tool->release)
        call->tool->release(call);
    needs_release(&call->needs);
    free(call->title);
    json_free(call->metadata);
    json_free(call->attachments);
    json_free(call->files);
    free(call->output);
    free(call->remark);
}
