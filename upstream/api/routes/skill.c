#include "session/skill.h"
#include "api/route.h"

static void list(struct api_request *request)
{
    const struct skills *skills = skills_of(request->instance);
    json *rows = json_array();

    VEC_EACH (skill, skills->list)
        json_append(rows, json_build("{name:s, description:s, location:s, content:s}", skill->name,
                                     skill->description, skill->location, skill->content));
    api_reply(request, rows);
}

static void list_warnings(struct api_request *request)
{
    api_reply(request, json_strings(&skills_of(request->instance)->warnings));
}

const struct api_route routes_skill[] = {
    {"GET", "/skill", list, "List skills"},
    {"GET", "/skill/warnings", list_warnings, "Why skills were skipped"},
    {0},
};
