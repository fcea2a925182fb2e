#include "provider/demo.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

static const struct {
    const char *name, *text;
} files[] = {
    {"README.md", "# Stopwatch\n\nA scratch project for the demo. `sh test.sh` runs its tests.\n"},
    {"duration.sh", "# Prints a number of seconds as H:MM:SS.\n"
                    "stopwatch_format() {\n"
                    "    hours=$(($1 / 3600))\n"
                    "    minutes=$(($1 / 60))\n"
                    "    seconds=$(($1 % 60))\n"
                    "    printf '%d:%02d:%02d\\n' \"$hours\" \"$minutes\" \"$seconds\"\n"
                    "}\n"},
    {"test.sh", ". ./duration.sh\n\n"
                "failed=0\n"
                "check() {\n"
                "    got=$(stopwatch_format \"$1\")\n"
                "    if [ \"$got\" = \"$2\" ]; then\n"
                "        echo \"ok    $1 -> $got\"\n"
                "    else\n"
                "        echo \"FAIL  $1 -> $got, expected $2\"\n"
                "        failed=1\n"
                "    fi\n"
                "}\n\n"
                "check 59 0:00:59\n"
                "check 61 0:01:01\n"
                "check 3725 1:02:05\n"
                "[ \"$failed\" = 0 ] && echo \"all tests passed\"\n"},
};

/* A step is played only if the last tool result holds `needs`. So the script claims no success that
 * did not happen, and runs nothing in a project that is not its own. */
static const struct step {
    const char *needs, *text, *tool, *input;
} steps[] = {
    {"",
     "*This is a scripted demo: no model is answering, but the tools are real.*\n\n"
     "First I'll look for the code under test.",
     "grep", "{\"pattern\":\"stopwatch_format\"}"},
    {"duration.sh", "It is defined in `duration.sh`.", "read", "{\"filePath\":\"duration.sh\"}"},
    {"minutes=$(($1 / 60))", "Now the tests, to see which case fails.", "bash",
     "{\"command\":\"sh test.sh\"}"},
    {"1:62:05", "62 minutes: the whole hours are counted again in the minutes.", "edit",
     "{\"filePath\":\"duration.sh\",\"oldString\":\"minutes=$(($1 / 60))\","
     "\"newString\":\"minutes=$(($1 % 3600 / 60))\"}"},
    {"", "Running the tests again.", "bash", "{\"command\":\"sh test.sh\"}"},
    {"all tests passed",
     "## Fixed\n\n"
     "`stopwatch_format` took its minutes from the **whole** duration, so anything from one hour "
     "up came out wrong. It now drops the hours first:\n\n"
     "```sh\nminutes=$(($1 % 3600 / 60))\n```\n\n"
     "| Seconds | Before | After |\n| --- | --- | --- |\n"
     "| 61 | 0:01:01 | 0:01:01 |\n| 3725 | 1:62:05 | 1:02:05 |\n\n"
     "All three tests pass."},
};

char *demo_make_project(struct error *err)
{
    const char *temporary = env_get("TMPDIR");
    char *draft = xasprintf("%s/%s-demo-XXXXXX", str_starts(temporary, "/") ? temporary : "/tmp",
                            identity()->name);
    int rc = mkdtemp(draft) ? 0 : error_errno(err, "cannot create %s", draft);

    for (size_t i = 0; i < ARRAY_LEN(files) && rc == 0; i++) {
        char *path = path_join(draft, files[i].name);

        rc = file_replace(path, slice_of(files[i].text), 0644, err);
        if (rc < 0)
            folder_remove(draft, NULL);
        free(path);
    }
    char *folder = rc < 0 ? NULL : path_real(draft);

    free(draft);
    return folder;
}

static json *closing_words(const char *reason)
{
    char *text = xasprintf("%s I am a fixed script, so I cannot improvise. For a real model, run "
                           "`%s auth login` and start a new session.",
                           reason, identity()->name);
    json *answer = json_build("{text:s}", text);

    free(text);
    return answer;
}

json *demo_answer(const json *request)
{
    const char *result = "";
    size_t played = 0;
    bool ended = false;

    if (!json_first(json_get(request, "tools")))
        return json_build("{text:'Demo: fix the failing test'}");
    JSON_EACH (message, json_get(request, "messages")) {
        if (json_is(message, "role", "tool")) {
            result = json_str_or(message, "content", "");
            played++;
        }
        ended |= json_is(message, "role", "assistant") && !json_get(message, "tool_calls");
    }
    if (ended || played >= ARRAY_LEN(steps))
        return closing_words("The demo is over.");
    const struct step *step = &steps[played];

    if (!strstr(result, step->needs))
        return closing_words("That step did not go as the demo expects, so it stops here.");
    return json_build("{text:s, tool:s, input:s}", step->text, step->tool, step->input);
}
