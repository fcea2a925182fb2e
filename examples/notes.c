/* opencodez with a plugin that keeps notes while it runs. docs/extending.md says how to build it.
 */
#include "api/ui.h"
#include "base/http.h"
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

/* The team's notice board, at $BOARD_URL, wants the login that the user has in their browser. */
static void take_cookies(const struct cookie_site *site, const json *cookies);

static struct cookie_site board[] = {
    {.cookies = (const char *const[]){"session", NULL},
     .keep_alive_minutes = 10,
     .receive = take_cookies},
    {0},
};
static char *board_cookie;

/* `call` is NULL if this was only to try the login. */
static void board_answered(void *call, struct http_reply *reply)
{
    struct error err = {0};

    if (!reply->failure)
        cookie_site_report(board, reply->status == 200);
    if (!call)
        return;
    if (reply->failure || reply->status != 200)
        error_fill(&err, ERROR_FAILED, "The board cannot be read. Ask the user to log in to it.");
    extension_call_end(call, err.message ? NULL : buf_detach(&reply->body), &err);
}

static void read_board(struct extension_call *call)
{
    json *headers = json_build("{Cookie:s}", board_cookie);
    struct http_spec spec = {
        .url = board->url ? board->url : "", .headers = headers, .timeout_ms = 5000};

    http_fetch(&spec, 1 << 20, board_answered, call);
    json_free(headers);
}

static void take_cookies(const struct cookie_site *site, const json *cookies)
{
    const char *session = json_str(cookies, "session");

    (void)site;
    free(board_cookie);
    board_cookie = session ? xasprintf("session=%s", session) : NULL;
    if (session)
        read_board(NULL);
}

static const struct extension_tool tools[] = {
    {.name = "note",
     .description = "Leave the user a note to read later.",
     .parameters = "{\"type\": \"object\", \"properties\": {\"text\": {\"type\": \"string\"}},"
                   " \"required\": [\"text\"]}",
     .read_only = true,
     .run = take_note},
    {.name = "board",
     .description = "Read the team's notice board.",
     .parameters = "{\"type\": \"object\", \"properties\": {}}",
     .read_only = true,
     .run = read_board},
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
    .skin =
        "{\"colors\": {\"editor.background\": \"#fffdf5\", \"button.background\": \"#92400e\"}}",
    .cookie_sites = board,
};

int main(int argc, char **argv)
{
    const struct extension *const list[] = {&opencodez_extension, &plugin, NULL};

    board->url = env_get("BOARD_URL");
    return agent_main(argc, argv, list);
}
