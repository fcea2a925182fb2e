#include "session/wording.h"

#include "base/embedded.h"

extern const struct embedded_file builtin_prompts[];

const char *wording(const char *name)
{
    const struct embedded_file *file = embedded_find(builtin_prompts, name);

    if (!file)
        abort();
    return file->data;
}

void wording_add_reminder(struct buf *out, const char *text)
{
    buf_printf(out, "%s<system-reminder>\n%.*s\n</system-reminder>", out->len ? "\n" : "",
               SLICE_ARGS(slice_trim(slice_of(text))));
}
