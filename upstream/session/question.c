#include "session/ask.h"
#include "session/calls.h"
#include "session/tools.h"

static char *describe_answers(const json *questions, const json *answers)
{
    const json *answer = json_first(answers);
    struct buf text = {0};

    buf_add_str(&text, "The user answered:");
    JSON_EACH (question, questions) {
        buf_printf(&text, "\n%s ", json_str(question, "question"));
        JSON_EACH (label, answer)
            buf_printf(&text, "%s%s", json_str(label, NULL), json_next(label) ? ", " : "");
        if (!json_first(answer))
            buf_add_str(&text, "(no answer)");
        answer = json_next(answer);
    }
    return buf_detach(&text);
}

static void on_reply(void *arg, const json *reply)
{
    struct call *call = arg;
    const json *answers = json_get(reply, "answers");

    call->state = NULL;
    if (!answers) {
        call_step(call)->rejected = true;
        call_fail(call, "The user dismissed the question.");
        return;
    }
    json_set(call->metadata, "answers", json_copy(answers));
    call_succeed(call, describe_answers(json_get(call->input, "questions"), answers));
}

static void run(struct call *call)
{
    const json *questions = json_get(call->input, "questions");
    size_t count = json_count(questions);

    call->title = xasprintf("Asked %zu question%s", count, count == 1 ? "" : "s");
    if (count)
        call->state = ask_question(call_step(call)->turn->context->session, questions,
                                   call_reference(call), on_reply, call);
    else
        call_fail(call, "Give at least one question.");
}

static void cancel(struct call *call)
{
    ask_withdraw(call->state);
    call_fail(call, "Interrupted before the user answered.");
}

static const struct tool_param option_members[] = {
    {"label", "string", true}, {"description", "string", true}, {0}};

static const struct tool_param question_members[] = {
    {"question", "string", true},
    {"header", "string", true, "Up to 30 characters"},
    {"options", "array", true, .members = option_members},
    {"multiple", "boolean"},
    {0},
};

const struct tool tool_question = {
    .name = "question",
    .description = "Ask the user to choose, when you cannot decide well alone. Put the option you "
                   "advise first; they can also type their own.",
    .permission = "question",
    .flags = TOOL_READ_ONLY | TOOL_NEVER_PRUNED,
    .params =
        (const struct tool_param[]){{"questions", "array", true, .members = question_members}, {0}},
    .run = run,
    .cancel = cancel,
};
