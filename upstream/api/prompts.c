#include "api/prompts.h"

#include "session/system.h"

void api_prompt_ids(struct strv *out)
{
    system_ids(out);
}

const char *api_prompt_text(const char *id)
{
    return system_text(id);
}

void api_prompt_expand(struct buf *out, struct slice source)
{
    system_expand(out, source);
}
