#include <ctype.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "session/agent.h"
#include "session/command.h"
#include "session/sessions.h"

enum { MAX_MENTIONS = 100 };

/* Cuts a final :12 or :12-18 (or #L12-18) off `name`, and gives it as a URL's query. */
static char *cut_range(char *name)
{
    char *mark = strrchr(name, ':') ? strrchr(name, ':') : strrchr(name, '#'), *end = NULL;
    const char *digits = mark ? mark + 1 + (mark[1] == 'L') : "";
    long first = isdigit((unsigned char)*digits) ? strtol(digits, &end, 10) : 0, last = first;

    if (end && *end == '-' && isdigit((unsigned char)end[1]))
        last = strtol(end + 1, &end, 10);
    if (!mark || !end || *end)
        return NULL;
    *mark = '\0';
    return xasprintf("?start=%ld&end=%ld", first, last);
}

static json *file_part(struct slice written, const struct project *project)
{
    char *name = slice_dup(written), *path = path_resolve(project->directory, name);
    char *range = access(path, F_OK) < 0 ? cut_range(name) : NULL;
    json *part = NULL;

    free(path);
    path = path_resolve(project->directory, name);

    if (*name && access(path, F_OK) == 0) {
        struct buf url = {0};

        buf_add_str(&url, "file://");
        url_encode(&url, path, "/");
        buf_add_str(&url, range);
        part = json_build("{type:'file', mime:s, filename:S, url:s}",
                          folder_exists(path) ? "application/x-directory" : "text/plain", written,
                          url.data);
        buf_release(&url);
    }

    free(range);
    free(path);
    free(name);
    return part;
}

static json *agent_part(struct slice written, const struct instance *instance)
{
    char *name = slice_dup(written);
    struct agent *agent = agent_find(instance, name, NULL);
    json *part = agent && !json_is(agent->info, "mode", "primary")
                     ? json_build("{type:'agent', name:s}", name)
                     : NULL;

    agent_free(agent);
    free(name);
    return part;
}

/* Punctuation that ends a sentence is tried as part of the name first. */
static json *resolve(struct slice name, const struct instance *instance)
{
    for (; name.len; name.len--) {
        json *part = file_part(name, instance->project);

        part = part ? part : agent_part(name, instance);
        if (part || !strchr(".,;:!?)]'\"`", name.data[name.len - 1]))
            return part;
    }
    return NULL;
}

static bool is_listed(const json *parts, const json *part)
{
    JSON_EACH (each, parts)
        if (json_is(each, "url", json_str(part, "url")) ||
            json_is(each, "name", json_str(part, "name")))
            return true;
    return false;
}

void mentions_add(json *parts, const char *text, const struct instance *instance,
                  const json *session)
{
    size_t count = 0;

    for (const char *at = strchr(text, '@'); at && count <= MAX_MENTIONS;
         at = strchr(at + 1, '@')) {
        if (at > text && !isspace((unsigned char)at[-1]) && at[-1] != '(' &&
            !slice_ends((struct slice){text, at - text}, "\u00a0"))
            continue;
        bool quoted = at[1] == '"';
        struct slice name = {at + 1 + quoted,
                             strcspn(at + 1 + quoted, quoted ? "\"\n" : " \t\r\n")};
        json *part = name.len < 1024 ? resolve(name, instance) : NULL;

        if (part && !is_listed(parts, part) && ++count <= MAX_MENTIONS)
            json_append(parts, part);
        else
            json_free(part);
    }
    if (count > MAX_MENTIONS)
        session_notice(session, "warning", "Only the first %d mentions are attached.",
                       MAX_MENTIONS);
}
