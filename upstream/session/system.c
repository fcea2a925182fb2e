#include "session/system.h"

#include <assert.h>

#include "base/embedded.h"
#include "base/map.h"
#include "base/text.h"

#define INCLUDE "@include "
#define FOLDER "system/"
#define EXTENSION ".md"

extern const struct embedded_file builtin_prompts[];

const char *system_id_for(const char *provider_id, const char *api_id)
{
    if (str_holds(api_id, "muse"))
        return "meta";
    if (str_holds(api_id, "gpt-4") || str_holds(api_id, "o1") || str_holds(api_id, "o3"))
        return "beast";
    if (str_holds(api_id, "gpt-6"))
        return "gpt-astra";
    if (str_holds(api_id, "gpt"))
        return str_holds(api_id, "codex") ? "codex" : "gpt";
    if (str_holds(api_id, "gemini-"))
        return "gemini";
    if (str_holds(api_id, "claude"))
        return "anthropic";
    if (str_holds(api_id, "trinity"))
        return "trinity";
    if (str_holds(api_id, "kimi") || str_holds(provider_id, "kimi") ||
        str_holds(provider_id, "moonshot"))
        return "kimi";
    return "default";
}

static const struct embedded_file *find(const char *folder, struct slice name)
{
    char *path = xasprintf("%s%.*s" EXTENSION, folder, SLICE_ARGS(name));
    const struct embedded_file *file = embedded_find(builtin_prompts, path);

    free(path);
    return file;
}

void system_expand(struct buf *out, struct slice source)
{
    struct slice rest = slice_trim(source), line;

    while (slice_line(&rest, &line)) {
        if (slice_starts(line, INCLUDE)) {
            const struct embedded_file *file =
                find("common/", slice_part(line, strlen(INCLUDE), line.len));

            assert(file);
            line = slice_trim((struct slice){file->data, file->len});
        }
        buf_add_slice(out, line);
        if (rest.len)
            buf_add_char(out, '\n');
    }
}

const char *system_text(const char *id)
{
    static struct map texts;
    const struct embedded_file *file;

    if (!map_get(&texts, id) && (file = find(FOLDER, slice_of(id)))) {
        struct buf text = {0};

        system_expand(&text, (struct slice){file->data, file->len});
        map_put(&texts, id, buf_detach(&text));
    }
    return map_get(&texts, id);
}

void system_ids(struct strv *out)
{
    for (const struct embedded_file *file = builtin_prompts; file->name; file++)
        if (str_starts(file->name, FOLDER))
            strv_take(out, slice_dup(slice_part(slice_of(file->name), strlen(FOLDER),
                                                strlen(file->name) - strlen(EXTENSION))));
}
