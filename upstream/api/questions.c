#include "api/questions.h"

const json *questions_next(const json *method, const json *answers)
{
    JSON_EACH (prompt, json_get(method, "prompts")) {
        const json *when = json_get(prompt, "when");
        bool equal = json_equal(json_get(answers, json_str(when, "key")), json_get(when, "value"));

        if (!json_get(answers, json_str(prompt, "key")) &&
            (!when || equal == json_is(when, "op", "eq")))
            return prompt;
    }
    return NULL;
}
