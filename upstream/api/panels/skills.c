#include "api/ui.h"
#include "base/text.h"
#include "session/skill.h"

enum { DESCRIPTION_CHARS = 200 };

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    const struct skills *skills = skills_of(scope->request->instance);
    json *rows = json_array();
    struct strv warnings = {0};

    (void)arguments, (void)err;
    skills_add_warnings(&warnings, skills, scope->request->instance->config);
    for (size_t i = 0; i < warnings.len; i++)
        json_append(rows,
                    json_build("{label:'Skipped', detail:s, tone:'warning'}", warnings.at[i]));
    strv_release(&warnings);
    VEC_EACH (skill, skills->list) {
        char *label = xasprintf("%s%s", skill->for_user ? "/" : "", skill->name);
        char *about = text_one_line(skill->description, DESCRIPTION_CHARS);

        json_append(rows, json_build("{label:s, detail:s}", label, about));
        free(about);
        free(label);
    }
    return json_build("{panel:{title:'Skills', sections:[{rows:o}], actions:[]}}", rows);
}

const struct ui_command panel_skills = {"skills", NULL, "List the skills", run};
