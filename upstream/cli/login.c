#include "cli/login.h"

#include <unistd.h>

#include "api/questions.h"
#include "base/browser.h"
#include "base/console.h"
#include "base/identity.h"
#include "base/text.h"

/* The item that `answer` names by its number, its type, its value or part of its label. */
static const json *find_item(const json *items, const char *answer, struct error *err)
{
    struct buf labels = {0};
    int64_t number = 0, place = 0;
    bool numbered = str_to_int(answer, &number);

    JSON_EACH (item, items)
        if (numbered ? ++place == number
                     : json_is(item, "type", answer) || json_is(item, "value", answer) ||
                           str_holds(json_str(item, "label"), answer))
            return item;
    JSON_EACH (item, items)
        buf_printf(&labels, "%s%s", labels.len ? "; " : "", json_str_or(item, "label", ""));
    error_fill(err, ERROR_INVALID, "\"%s\" is none of these: %s", answer, buf_str(&labels));
    buf_release(&labels);
    return NULL;
}

/* No answer takes the first. */
static const json *pick(const json *items, const char *question, struct error *err)
{
    int place = 0;

    console_say("%s", question);
    JSON_EACH (item, items)
        console_say("%3d  %s", ++place, json_str_or(item, "label", ""));
    char *answer = console_ask("Number [1]:", false);
    const json *item = find_item(items, str_blank(answer) ? "1" : answer, err);

    free(answer);
    return item;
}

static const json *choose_method(const json *methods, const char *wanted, struct error *err)
{
    if (wanted)
        return find_item(methods, wanted, err);
    if (json_count(methods) == 1)
        return json_first(methods);
    /* What is piped in is a key. */
    return isatty(STDIN_FILENO) ? pick(methods, "How do you want to log in?", err)
                                : find_item(methods, "api", err);
}

static char *answer_to(const json *prompt, struct error *err)
{
    const char *message = json_str_or(prompt, "message", "");

    if (json_is(prompt, "type", "select"))
        return xstrdup(json_str(pick(json_get(prompt, "options"), message, err), "value"));
    char *question =
        xasprintf("%s (such as %s):", message, json_str_or(prompt, "placeholder", "a name"));
    char *answer = console_ask(question, false);

    if (str_blank(answer)) {
        error_fill(err, ERROR_INVALID, "no answer was given");
        str_set(&answer, NULL);
    }
    free(question);
    return answer;
}

static int ask_all(json *answers, const json *method, struct error *err)
{
    for (const json *prompt; (prompt = questions_next(method, answers));) {
        char *answer = answer_to(prompt, err);

        if (!answer)
            return -1;
        json_set_str(answers, json_str(prompt, "key"), answer);
        free(answer);
    }
    return 0;
}

static json *store_key(struct api_client *client, const char *id, const json *answers,
                       struct error *err)
{
    char *question = xasprintf("API key for %s:", id), *key = console_ask(question, true);
    json *done = NULL;

    if (str_blank(key))
        error_fill(err, ERROR_INVALID, "no key was given");
    else
        done = api_wait(client, err,
                        json_build("{type:'api', key:s, metadata:c}", key,
                                   json_first(answers) ? answers : NULL),
                        "PUT /auth/%s", id);
    if (done)
        console_say("Stored the key for %s. `%s doctor` checks the set-up.", id, identity()->name);
    free(key);
    free(question);
    return done;
}

static json *authorize(struct api_client *client, const char *id, int number, const json *answers,
                       struct error *err)
{
    json *start = api_wait(client, err, json_build("{method:i, inputs:c}", number, answers),
                           "POST /provider/%s/oauth/authorize", id);
    const char *url = json_str_or(start, "url", ""), *advice = json_str(start, "instructions");

    if (!start)
        return NULL;
    console_say("Open %s", url);
    console_say("%s", advice ? advice : "");
    /* A code has to be read here first. */
    if (!str_holds(advice, "code:"))
        browser_open(url, NULL);
    json *done = api_wait(client, err, json_build("{method:i}", number),
                          "POST /provider/%s/oauth/callback", id);

    if (done)
        console_say("Logged in. `%s models %s` lists the models.", identity()->name, id);
    json_free(start);
    return done;
}

int log_in(struct api_client *client, const char *id, const json *methods, const char *wanted)
{
    json *plain = json_build("[{type:'api', label:'API key'}]"), *answers = json_object();
    struct error err = {0};
    const json *method = choose_method(methods ? methods : plain, wanted, &err);
    json *done = NULL;
    int number = 0;

    for (const json *each = json_first(methods); each && each != method; each = json_next(each))
        number++;
    if (method && ask_all(answers, method, &err) == 0)
        done = json_is(method, "type", "api") ? store_key(client, id, answers, &err)
                                              : authorize(client, id, number, answers, &err);
    int status = done ? 0 : console_fail(&err);

    json_free(done);
    json_free(answers);
    json_free(plain);
    return status;
}
