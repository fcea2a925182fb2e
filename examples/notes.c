/* opencodez with a plugin that keeps notes while it runs. docs/extending.md says how to build it.
 */
#include "api/ui.h"
#include "base/text.h"
#include "opencodez.h"

static struct strv notes;

static void take_note(struct extension_call *call)
{
    const char *text = json_str(call->input, "text");
    struct error err = {0};

    if (str_blank(text)) {
        error_fill(&err, ERROR_INVALID, "The note has no text.");
        extension_call_end(call, NULL, &err);
        return;
    }
    strv_add(&notes, text);
    extension_call_end(call, xasprintf("Saved as note %zu.", notes.len), NULL);
}

static const struct extension_tool tools[] = {
    {.name = "note",
     .description = "Leave the user a note to read later.",
     .parameters = "{\"type\": \"object\", \"properties\": {\"text\": {\"type\": \"string\"}},"
                   " \"required\": [\"text\"]}",
     .read_only = true,
     .run = take_note},
    {0},
};

static json *show_notes(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    json *rows = json_array();

    (void)scope;
    (void)err;
    if (str_is(arguments, "clear"))
        strv_release(&notes);
    for (size_t i = 0; i < notes.len; i++)
        json_append(rows, json_build("{label:s}", notes.at[i]));
    if (!notes.len)
        json_append(rows, json_build("{label:'No notes yet', tone:'muted'}"));
    return json_build("{panel:{title:'Notes', sections:[{rows:o}],"
                      "actions:[{key:'c', label:'Clear', arguments:'clear'}]}}",
                      rows);
}

static const struct ui_command commands[] = {
    {"notes", "[clear]", "Show the agent's notes", show_notes},
    {0},
};

static void add_footer_item(const struct ui_scope *scope, json *controls)
{
    char *label = xasprintf("notes: %zu", notes.len);

    (void)scope;
    json_append(controls,
                json_build("{label:s, title:'Notes', command:'notes', isState:true}", label));
    free(label);
}

static void add_variable(const char *directory, const char *session_id, struct strv *changes)
{
    (void)directory;
    (void)session_id;
    strv_take(changes, xasprintf("NOTE_COUNT=%zu", notes.len));
}

static const struct extension plugin = {
    .abi = EXTENSION_ABI,
    .name = "notes",
    .config =
        "{\"provider\": {\"gateway\": {"
        "  \"npm\": \"@ai-sdk/openai-compatible\","
        "  \"options\": {\"baseURL\": \"{env:GATEWAY_URL}\", \"apiKey\": \"{env:GATEWAY_KEY}\"},"
        "  \"models\": {\"house\": {\"limit\": {\"context\": 128000, \"output\": 8000}}}}}}",
    .tools = tools,
    .ui_commands = commands,
    .ui_controls = add_footer_item,
    .shell_env = add_variable,
};

int main(int argc, char **argv)
{
    const struct extension *const list[] = {&opencodez_extension, &plugin, NULL};

    return agent_main(argc, argv, list);
}
