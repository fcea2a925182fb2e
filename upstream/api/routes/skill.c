#include "session/skill.h"
#include "api/route.h"
#include "config/skill_index.h"

static void reply_with_skills(void *arg)
{
    struct api_request *request = arg;
    const struct skills *skills = skills_of(request->instance);
    json *rows = json_array();

    VEC_EACH (skill, skills->list)
        json_append(rows, json_build("{name:s, description:s, location:s, content:s}", skill->name,
                                     skill->description, skill->location, skill->content));
    api_reply(request, rows);
}

static void list(struct api_request *request)
{
    skill_index_update(request->instance->config, reply_with_skills, request);
}

static void list_warnings(struct api_request *request)
{
    struct strv warnings = {0};

    skills_add_warnings(&warnings, skills_of(request->instance), request->instance->config);
    api_reply(request, json_strings(&warnings));
    strv_release(&warnings);
}

const struct api_route routes_skill[] = {
    {"GET", "/skill", list, "List skills"},
    {"GET", "/skill/warnings", list_warnings, "Why skills were skipped"},
    {0},
};
