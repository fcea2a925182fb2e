/* The logins that take more than a key. The arguments carry all that has been chosen so far:
 * "PROVIDER METHOD ANSWER..."; or, for a login under way, "PROVIDER wait|open|cancel|paste TEXT".
 */
#include "provider/signin.h"

#include "api/questions.h"
#include "api/ui.h"
#include "base/browser.h"
#include "base/text.h"
#include "provider/builtin.h"
#include "provider/credentials.h"
#include "session/bus.h"
#include "session/instance.h"

enum { POLL_MS = 300 };

struct dialogue {
    const struct ui_scope *scope;
    const char *arguments, *id;
    struct strv words;
    json *provider;
    char *title;
};

/* Takes `text`. */
static json *owned_string(char *text)
{
    json *value = json_string(text);

    free(text);
    return value;
}

static json *extended(const char *arguments, const char *word)
{
    return owned_string(xasprintf("%s %s", arguments, word));
}

static json *pick_provider(void)
{
    json *items = json_array();

    for (const char *const *id = builtin_ids; *id; id++) {
        json *provider = builtin_provider(*id);

        if (json_get(provider, "methods"))
            json_append(items,
                        json_build("{label:s, arguments:s}", json_str(provider, "name"), *id));
        json_free(provider);
    }
    return json_build("{picker:{title:'Log in', items:o}}", items);
}

static json *pick_method(const struct dialogue *dialogue)
{
    json *items = json_array();

    JSON_EACH (method, json_get(dialogue->provider, "methods"))
        json_append(items,
                    json_build("{label:s, arguments:o}", json_str(method, "label"),
                               owned_string(xasprintf("%s %zu", dialogue->id, json_count(items)))));
    return json_build("{picker:{title:s, items:o}}", dialogue->title, items);
}

static json *ask_for_text(const struct dialogue *dialogue, const char *label, const char *example,
                          bool masked)
{
    return json_build(
        "{panel:{title:s, sections:[{rows:[{label:s, detail:o}]}],"
        "actions:[{key:'e', label:'Enter it', arguments:s, input:{label:s, masked:b}}]}}",
        dialogue->title, label, example ? extended("Such as", example) : NULL, dialogue->arguments,
        label, masked);
}

static json *ask(const struct dialogue *dialogue, const json *prompt)
{
    if (json_is(prompt, "type", "text"))
        return ask_for_text(dialogue, json_str(prompt, "message"), json_str(prompt, "placeholder"),
                            false);
    json *items = json_array();

    JSON_EACH (option, json_get(prompt, "options"))
        json_append(items, json_build("{label:s, arguments:o}", json_str(option, "label"),
                                      extended(dialogue->arguments, json_str(option, "value"))));
    return json_build("{picker:{title:s, items:o}}", json_str(prompt, "message"), items);
}

/* This is the event on which clients load the providers again. */
static void announce(const char *directory)
{
    bus_publish(NULL, "server.instance.disposed", json_build("{directory:s}", directory));
}

/* The user may approve the login after they have closed the panel. */
static void announce_when_done(void *directory, struct signin *signin)
{
    if (signin->state == SIGNIN_DONE)
        announce(directory);
    if (signin->state < SIGNIN_DONE)
        signin_watch(signin, announce_when_done, directory);
    else
        free(directory);
}

static json *connected(const struct dialogue *dialogue)
{
    return ui_notice("%s is connected; /models lists its models.",
                     json_str(dialogue->provider, "name"));
}

static json *progress(const struct dialogue *dialogue, const struct signin *signin)
{
    if (signin->state == SIGNIN_DONE)
        return connected(dialogue);
    if (signin->state == SIGNIN_FAILED)
        return json_build("{panel:{title:s, sections:[{rows:[{label:s, tone:'bad'}]}],"
                          "actions:[{key:'r', label:'Try again', arguments:s}]}}",
                          dialogue->title, signin->failure, dialogue->id);
    json *rows = json_array(), *actions = json_array();

    if (signin->url) {
        json_append(rows, json_build("{label:'Open', value:s, link:true}", signin->url));
        json_append(actions, json_build("{key:'o', label:'Open the browser', arguments:o}",
                                        extended(dialogue->id, "open")));
    }
    if (signin->user_code)
        json_append(
            rows, json_build("{label:'Enter the code', value:s, tone:'good'}", signin->user_code));
    if (signin->callback)
        json_append(actions, json_build("{key:'p', label:'Paste the final address', arguments:o,"
                                        "input:{label:'The address that the browser ended at'}}",
                                        extended(dialogue->id, "paste")));
    json_append(rows, json_build("{label:s, tone:'muted'}",
                                 signin->url ? "Waiting for your approval…" : "Starting…"));
    json_append(actions, json_build("{key:'c', label:'Cancel', arguments:o}",
                                    extended(dialogue->id, "cancel")));
    return json_build("{panel:{title:s, sections:[{rows:o}], actions:o, poll:{ms:i, arguments:o}}}",
                      dialogue->title, rows, actions, POLL_MS, extended(dialogue->id, "wait"));
}

static json *attend(const struct dialogue *dialogue, const char *verb, struct error *err)
{
    struct signin *signin = signin_find(dialogue->id);

    if (!signin) {
        error_fill(err, ERROR_INVALID, "no login to %s is under way", dialogue->id);
        return NULL;
    }
    if (str_is(verb, "cancel") && signin->state != SIGNIN_DONE) {
        signin_fail(signin, "the login was cancelled");
        return ui_notice("The login was cancelled.");
    }
    if (str_is(verb, "open") && signin->url && browser_open(signin->url, err) < 0)
        return NULL;
    if (str_is(verb, "paste") &&
        signin_paste(signin, dialogue->words.len > 2 ? dialogue->words.at[2] : "", err) < 0)
        return NULL;
    return progress(dialogue, signin);
}

static json *store_key(const struct dialogue *dialogue, const char *key, const json *answers,
                       struct error *err)
{
    json *credential =
        json_build("{type:'api', key:s, metadata:c}", key, json_first(answers) ? answers : NULL);
    int rc = credentials_save(dialogue->id, credential, err);

    json_free(credential);
    if (rc < 0)
        return NULL;
    announce(dialogue->scope->request->instance->project->directory);
    return connected(dialogue);
}

static json *start(const struct dialogue *dialogue, int64_t number, const json *answers,
                   struct error *err)
{
    const struct api_request *request = dialogue->scope->request;
    struct signin *signin = signin_start(api_config(request), dialogue->id, number, answers, err);

    if (!signin)
        return NULL;
    announce_when_done(xstrdup(request->instance->project->directory), signin);
    return progress(dialogue, signin);
}

static json *follow_method(const struct dialogue *dialogue, int64_t number, struct error *err)
{
    const struct strv *words = &dialogue->words;
    const json *method = json_first(json_get(dialogue->provider, "methods")), *prompt = NULL;
    json *answers = json_object(), *reply = NULL;
    size_t used = 2;

    for (int64_t i = 0; i != number && method; i++)
        method = json_next(method);
    while ((prompt = questions_next(method, answers)) && used < words->len)
        json_set_str(answers, json_str(prompt, "key"), words->at[used++]);
    bool takes_key = json_is(method, "type", "api");

    if (!method)
        error_fill(err, ERROR_INVALID, "Usage: /signin [PROVIDER]");
    else if (words->len > used + takes_key)
        error_fill(err, ERROR_INVALID, "the answer must be one word");
    else if (prompt)
        reply = ask(dialogue, prompt);
    else if (!takes_key)
        reply = start(dialogue, number, answers, err);
    else if (used == words->len)
        reply = ask_for_text(dialogue, "API key", NULL, true);
    else
        reply = store_key(dialogue, words->at[used], answers, err);
    json_free(answers);
    return reply;
}

static json *converse(struct dialogue *dialogue, struct error *err)
{
    static const char *const verbs[] = {"wait", "open", "cancel", "paste", NULL};
    const char *second = dialogue->words.len > 1 ? dialogue->words.at[1] : NULL;
    int64_t number = -1;

    if (!second)
        return pick_method(dialogue);
    if (str_among(second, verbs))
        return attend(dialogue, second, err);
    return follow_method(dialogue, str_to_int(second, &number) ? number : -1, err);
}

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    struct dialogue dialogue = {scope};
    json *reply = NULL;

    text_split_words(&dialogue.words, arguments);
    if (!dialogue.words.len)
        return pick_provider();
    dialogue.id = dialogue.words.at[0];
    dialogue.provider = builtin_provider(dialogue.id);
    if (dialogue.words.len == 1 && json_count(json_get(dialogue.provider, "methods")) == 1)
        strv_add(&dialogue.words, "0");
    char *whole = strv_join(&dialogue.words, " ");

    dialogue.arguments = whole;
    dialogue.title = xasprintf("Log in to %s", json_str_or(dialogue.provider, "name", ""));
    if (json_get(dialogue.provider, "methods"))
        reply = converse(&dialogue, err);
    else
        error_fill(err, ERROR_INVALID, "%s has no login of its own; /connect takes a key",
                   dialogue.id);
    free(dialogue.title);
    free(whole);
    json_free(dialogue.provider);
    strv_release(&dialogue.words);
    return reply;
}

const struct ui_command panel_signin = {"signin", "[PROVIDER]",
                                        "Log in to Copilot, ChatGPT or Azure", run};
