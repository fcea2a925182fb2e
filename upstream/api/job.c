#include "api/job.h"

#include "base/codec.h"
#include "base/worker.h"
#include "session/instance.h"

struct job {
    struct api_request *request;
    api_work_fn work;
    void (*finish)(struct api_request *request, json *body, struct error *err);
    json *body;
    struct error err;
};

static void job_work(void *arg)
{
    struct job *job = arg;

    job->body = job->work(job->request, &job->err);
}

static void job_done(void *arg)
{
    struct job *job = arg;

    job->finish(job->request, job->body, &job->err);
    error_release(&job->err);
    free(job);
}

void api_on_worker_then(struct api_request *request, api_work_fn work,
                        void (*finish)(struct api_request *request, json *body, struct error *err))
{
    struct job *job = xmalloc(sizeof *job);

    *job = (struct job){request, work, finish};
    worker_submit(job_work, job_done, job);
}

void api_on_worker(struct api_request *request, api_work_fn work)
{
    api_on_worker_then(request, work, api_conclude);
}

const struct project *api_project(const struct api_request *request)
{
    return request->instance->project;
}

const char *api_query_required(const struct api_request *request, const char *name,
                               struct error *err)
{
    const char *value = json_str(json_get(request->query, name), NULL);

    if (!value)
        error_fill(err, ERROR_INVALID, "the query parameter \"%s\" is missing", name);
    return value;
}

void api_mark_partial(struct api_request *request, const char *why)
{
    struct buf value = {0};

    /* It can name a file. */
    url_encode(&value, why, " ,:;/*+");
    api_set_header(request, "X-Partial", buf_str(&value));
    buf_release(&value);
}

json *api_location(const struct api_request *request)
{
    const struct project *project = api_project(request);

    return json_build("{directory:s, project:{id:s, directory:s}}", project->directory, project->id,
                      project->root);
}
