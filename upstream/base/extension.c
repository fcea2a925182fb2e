#include "extension.h"

#include "base/text.h"

static const struct extension *const none[] = {NULL};
static const struct extension *const *installed = none;

void extensions_set(const struct extension *const *list)
{
    installed = list ? list : none;
    for (list = installed; *list; list++)
        if ((*list)->identity)
            identity_set((*list)->identity);
}

const struct extension *const *extensions(void)
{
    return installed;
}

void prompt_plan_set(struct prompt_plan *plan, const char *kind, const char *id, const char *origin,
                     const char *text)
{
    struct prompt_segment *segment = NULL;

    VEC_EACH (each, plan->segments)
        if (!segment && str_is(each->kind, kind))
            segment = each;
    if (!segment)
        segment = VEC_PUSH(plan->segments);
    str_set(&segment->kind, kind);
    str_set(&segment->id, id);
    str_set(&segment->origin, origin);
    str_set(&segment->text, text ? text : "");
}

void prompt_plan_release(struct prompt_plan *plan)
{
    VEC_EACH (segment, plan->segments) {
        free(segment->kind);
        free(segment->id);
        free(segment->origin);
        free(segment->text);
    }
    free(plan->segments.at);
    *plan = (struct prompt_plan){0};
}
