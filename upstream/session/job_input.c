/* From the text of a call to a tool, its input and what it needs leave for. */
#include "base/text.h"
#include "session/item.h"
#include "session/job.h"
#include "session/tools.h"

enum { DOOM_LOOP_CALLS = 3 };

const struct tool *job_find_tool(const struct job *job, const char *name)
{
    const struct step *step = job->calls->step;

    return step->scripted ? tools_find(name) : tools_offered(step->turn->context, name);
}

void job_unwrap(struct job *job)
{
    struct draft *draft = job->draft;
    json *inner = job_find_tool(job, json_str(draft->part, "tool")) == &tool_finder
                      ? finder_unwrap(job->calls->step->turn->context, buf_slice(&draft->text))
                      : NULL;

    if (!inner)
        return;
    json_set(job_note(job), "call",
             json_build("{name:s, arguments:s}", tool_finder.name, json_str(inner, "own")));
    json_set_str(draft->part, "tool", json_str(inner, "name"));
    buf_set_len(&draft->text, 0);
    buf_add_str(&draft->text, json_str(inner, "arguments"));
    json_free(inner);
}

void job_reject_unknown(struct job *job, const char *name)
{
    struct buf text = {0};
    char *arguments = json_text(job->input);

    buf_printf(&text, "There is no tool \"%s\". The tools are:", name);
    VEC_EACH (tool, job->calls->step->turn->context->tools)
        buf_printf(&text, " %s", (*tool)->name);
    json_set(job_note(job), "call", json_build("{name:s, arguments:s}", name, arguments));
    json_free(job->input);
    job->call.input = job->input = json_build("{tool:s, error:s}", name, text.data);
    json_set_str(job->draft->part, "tool", "invalid");
    str_set(&job->call.title, "Invalid tool");
    free(arguments);
    call_succeed(&job->call, buf_detach(&text));
}

int job_read_input(struct job *job, struct error *err)
{
    struct slice text = slice_trim(buf_slice(&job->draft->text));
    bool maybe_cut = job->calls->step->finish == FINISH_LENGTH &&
                     job == &job->calls->jobs[job->calls->count - 1];
    json *input = text.len ? json_parse_exact(text, err) : maybe_cut ? NULL : json_object();
    bool usable = json_kind(input) == JSON_OBJECT;

    job->call.input = job->input = usable ? input : json_object();
    job->key = call_key(json_str(job->draft->part, "tool"), job->input);
    if (usable)
        return 0;
    if (input)
        error_fill(err, ERROR_INVALID, "expected an object");
    json_free(input);
    if (maybe_cut)
        return error_set(err,
                         "Not run: the reply hit the output limit inside this call's arguments.");
    return error_prefix(err, "Not run: the arguments are not valid JSON");
}

static void guard_repeats(struct job *job)
{
    struct turn *turn = job->calls->step->turn;
    const char *name = json_str(job->draft->part, "tool");

    turn->repeats = turn->last_call == job->key ? turn->repeats + 1 : 1;
    turn->last_call = job->key;
    if (turn->repeats >= DOOM_LOOP_CALLS)
        needs_add(&job->call.needs, "doom_loop", name, name,
                  json_build("{tool:s, input:c}", name, job->input));
}

void job_prepare(struct job *job)
{
    struct call *call = &job->call;
    const struct tool *tool = job_find_tool(job, json_str(job->draft->part, "tool"));
    struct error err = {0};

    job->phase = PHASE_PREPARED;
    if (tool)
        json_set_str(job->draft->part, "tool", tool->name);
    int rc = job_read_input(job, &err);

    guard_repeats(job);
    if (rc == 0 && tool && (rc = tool_check_input(tool, job->input, &err)) < 0)
        finder_explain(tool, &err);
    if (rc == 0 && tool) {
        call->tool = tool;
        if (tool->prepare)
            rc = tool->prepare(call, &err);
        else
            needs_add(&call->needs, tool->permission, "*", "*", json_object());
    }
    if (rc < 0)
        str_set(&call->output, err.message);
    error_release(&err);
}
