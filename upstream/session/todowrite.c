#include "base/text.h"
#include "session/calls.h"
#include "session/sessions.h"
#include "session/tools.h"
#include "store/store.h"

json *todos_get(const char *session_id, struct error *err)
{
    return session_value(session_id, "todos", json_array(), err);
}

int todos_set(const json *session, const json *todos, struct error *err)
{
    if (store_put_value(json_str(session, "id"), "todos", todos, err) < 0)
        return -1;
    session_publish(session, "todo.updated", json_build("{todos:r}", todos));
    return 0;
}

static int find_todos(void *arg, json *info, json *parts, json *notes, struct error *err)
{
    json **found = arg;

    (void)info, (void)notes, (void)err;
    JSON_EACH (part, parts) {
        const json *todos = json_at(part, "state.metadata.todos");

        if (json_is(part, "tool", tool_todowrite.name) && json_kind(todos) == JSON_ARRAY) {
            json_free(*found);
            *found = json_copy(todos);
        }
    }
    return 0;
}

int todos_rebuild(const json *session, struct error *err)
{
    const char *id = json_str(session, "id");
    json *found = json_array(), *old = todos_get(id, err);
    int rc = old ? store_each_message(id, NULL, find_todos, &found, err) : -1;

    if (rc == 0 && !json_equal(old, found))
        rc = todos_set(session, found, err);
    json_free(old);
    json_free(found);
    return rc;
}

static void run(struct call *call)
{
    json *todos = json_array();
    struct error err = {0};
    size_t open = 0;

    JSON_EACH (todo, json_get(call->input, "todos")) {
        json_append(todos,
                    json_build("{content:s, status:s, priority:s}", json_str(todo, "content"),
                               json_str(todo, "status"), json_str_or(todo, "priority", "medium")));
        open += json_is(todo, "status", "pending") || json_is(todo, "status", "in_progress");
    }
    json_set(call->metadata, "todos", todos);
    call->title = xasprintf("%zu todos", open);
    /* The model has just written the list, so repeating it would only cost tokens. */
    if (todos_set(call_step(call)->turn->context->session, todos, &err) < 0)
        call_fail_with(call, &err);
    else
        call_succeed(call, xasprintf("Saved; %zu of %zu still open.", open, json_count(todos)));
}

static const struct tool_param todo_members[] = {
    {"content", "string", true},
    {"status", "string", true, NULL,
     (const char *const[]){"pending", "in_progress", "completed", "cancelled", NULL}},
    {"priority", "string", false, NULL, (const char *const[]){"high", "medium", "low", NULL}},
    {0},
};

const struct tool tool_todowrite = {
    .name = "todowrite",
    .description = "Replace the to-do list that the user sees. Use it for work of several steps, "
                   "and keep it current.",
    .permission = "todowrite",
    .flags = TOOL_READ_ONLY,
    .params = (const struct tool_param[]){{"todos", "array", true, .members = todo_members}, {0}},
    .run = run,
};
