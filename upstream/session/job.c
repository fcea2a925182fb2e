#include "session/job.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "session/condense.h"
#include "session/knowledge.h"
#include "session/sessions.h"
#include "tool/output.h"

struct step *call_step(const struct call *call)
{
    return ((const struct job *)call->host_data)->calls->step;
}

json *job_note(const struct job *job)
{
    return step_note(job->calls->step, job->draft->part);
}

json *call_reference(const struct call *call)
{
    const json *part = ((const struct job *)call->host_data)->draft->part;

    return json_build("{messageID:s, callID:s}", json_str(part, "messageID"),
                      json_str(part, "callID"));
}

void call_mark_again(struct call *call)
{
    json_set_bool(job_note(call->host_data), "again", true);
}

void job_set_running(struct job *job)
{
    json_set(job->draft->part, "state",
             json_build("{status:'running', input:c, title:s, metadata:c, time:{start:I}}",
                        job->input, job->call.title, job->call.metadata, job->started_ms));
}

static void on_progress(struct call *call)
{
    struct job *job = call->host_data;

    job_set_running(job);
    session_publish(job->calls->step->turn->context->session, "message.part.updated",
                    json_build("{part:r, time:I}", job->draft->part, clock_now_ms()));
}

static void repair(char **text)
{
    struct buf whole = {0};

    if (!*text || utf8_valid(slice_of(*text)))
        return;
    utf8_repair(&whole, slice_of(*text));
    free(*text);
    *text = buf_detach(&whole);
}

static json *final_state(struct job *job)
{
    struct call *call = &job->call;
    json *state =
        json_build("{status:s, input:c}", call->failed ? "error" : "completed", job->input);
    json *files = call->attachments ? json_array() : NULL;

    JSON_EACH (file, call->attachments)
        json_append(files, session_new_part(job->calls->step->info, json_copy(file)));
    json_set_str(state, call->failed ? "error" : "output", call->output);
    if (!call->failed)
        json_set_str(state, "title", call->title ? call->title : "");
    json_set(state, "metadata", json_copy(call->metadata));
    json_set(state, "time", json_build("{start:I, end:I}", job->started_ms, clock_now_ms()));
    json_set(state, "attachments", files);
    return state;
}

static void record_result(struct job *job)
{
    struct call *call = &job->call;
    const struct history *history = job->calls->step->turn->context->history;
    json *note = job_note(job);

    if (!json_get(call->metadata, "truncated"))
        json_set_bool(call->metadata, "truncated", false);
    json_set_str(note, "remark", call->remark);
    json_set(note, "files", json_copy(call->files));
    if (prune_was_fetched_before(history, job->key, call->files))
        call_mark_again(call);
    json_set(job->draft->part, "state", final_state(job));
    step_save(job->calls->step, job->draft->part);
    log_line(LOG_DEBUG, "%s %s after %d ms", json_str(job->draft->part, "tool"),
             call->failed ? "failed" : "completed", (int)(clock_now_ms() - job->started_ms));
}

static void conclude(void *arg)
{
    struct job *job = arg;
    struct call *call = &job->call;
    struct calls *calls = job->calls;

    job->condenser = NULL;
    if (job->phase == PHASE_RUNNING) {
        calls->running--;
        calls->exclusive = false;
    }
    job->phase = PHASE_DONE;
    record_result(job);
    JSON_EACH (file, call->files)
        if (!(call->tool->flags & TOOL_READ_ONLY))
            session_publish(calls->step->turn->context->session, "file.edited",
                            json_build("{file:s}", json_str(file, "path")));
    calls_pump(calls);
}

static void on_ended(struct call *call)
{
    struct job *job = call->host_data;

    repair(&call->output);
    repair(&call->remark);
    if (call->failed || !call->tool || !(call->tool->flags & TOOL_CUTS_OUTPUT))
        output_limit(call);
    job->condenser = condense_start(job->calls->step, call, conclude, job);
    if (!job->condenser)
        conclude(job);
}

static struct sighting on_sighting(struct call *call, const char *path)
{
    const struct calls *calls = ((struct job *)call->host_data)->calls;
    struct sighting sighting = knowledge_of(calls->step->turn->context->history, path);

    for (size_t i = 0; i < calls->count; i++)
        if (calls->jobs[i].phase == PHASE_DONE)
            knowledge_update(&sighting, &calls->jobs[i].call, path);
    return sighting;
}

static int64_t on_shown(struct call *call, const char *path, uint64_t hash, int64_t first,
                        int64_t last)
{
    int64_t handle =
        knowledge_shown(call_step(call)->turn->context->history, path, hash, first, last);

    if (handle)
        json_set_num(job_note(call->host_data), "points_to", (double)handle);
    return handle;
}

static bool on_instructed(struct call *call, const char *path)
{
    const struct step *step = call_step(call);

    for (size_t i = 0; i < step->calls->count; i++) {
        const struct job *job = &step->calls->jobs[i];

        if (job->phase == PHASE_DONE &&
            json_find(json_get(job->call.metadata, "loaded"), NULL, path))
            return true;
    }
    return knowledge_instructed(step->turn->context, path);
}

void job_init(struct job *job, struct calls *calls, struct draft *draft)
{
    static const struct call_host host = {on_ended, on_progress,   on_sighting,
                                          on_shown, on_instructed, job_on_ask};

    job->calls = calls;
    job->draft = draft;
    job->started_ms = clock_now_ms();
    knowledge_init_call(&job->call, calls->step->turn->context, &host, job);
    job->call.handle = json_int(job_note(job), "handle", 0);
    job_unwrap(job);
}
