#include "provider/signin.h"

#include "base/log.h"
#include "base/text.h"
#include "provider/chatgpt/chatgpt.h"
#include "provider/copilot/copilot.h"
#include "provider/credentials.h"
#include "provider/lookup.h"

enum { USUAL_INTERVAL_MS = 5000, MIN_INTERVAL_MS = 100, MAX_WAIT_SECONDS = 3600 };

/* `method` counts in the provider's "methods". */
static const struct flow {
    const char *provider_id;
    int method;
    int (*start)(struct signin *signin, struct error *err);
} flows[] = {
    {COPILOT_ID, 0, copilot_sign_in},
    {CHATGPT_ID, 0, chatgpt_sign_in_by_browser},
    {CHATGPT_ID, 1, chatgpt_sign_in_by_code},
};

static VEC(struct signin *) attempts;

static void change_state(struct signin *signin, enum signin_state state)
{
    __typeof__(signin->watchers) watchers = signin->watchers;

    signin->state = state;
    memset(&signin->watchers, 0, sizeof(signin->watchers));
    if (state >= SIGNIN_DONE) {
        oauth_cancel(signin->request);
        oauth_callback_free(signin->callback);
        signin->request = NULL;
        signin->callback = NULL;
        timer_stop(signin->poll_timer);
        timer_stop(signin->deadline);
    }
    VEC_EACH (watcher, watchers)
        watcher->changed(watcher->arg, signin);
    free(watchers.at);
}

void signin_fail(struct signin *signin, const char *format, ...)
{
    va_list args;

    if (signin->state >= SIGNIN_DONE)
        return;
    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    signin->failure = log_mask(text);
    free(text);
    change_state(signin, SIGNIN_FAILED);
}

void signin_succeed(struct signin *signin, json *credential)
{
    struct error err = {0};

    if (credentials_save(signin->provider_id, credential, &err) < 0)
        signin_fail(signin, "cannot store the login: %s", err.message);
    else
        change_state(signin, SIGNIN_DONE);
    error_release(&err);
    json_free(credential);
}

void signin_show(struct signin *signin, const char *url, const char *user_code, int64_t seconds)
{
    signin->url = url ? url_resolve(NULL, url) : NULL;
    if (!signin->url) {
        signin_fail(signin, "cannot start the login: there is no web address to open");
        return;
    }
    signin->user_code = xstrdup(user_code);
    timer_start(signin->deadline, MIN_OF(MAX_OF(seconds, 1), MAX_WAIT_SECONDS) * 1000);
    change_state(signin, SIGNIN_WAITING);
}

void signin_poll_later(struct signin *signin, const json *answer)
{
    const char *text = json_str(answer, "interval");
    double seconds = text ? strtod(text, NULL) : json_num(answer, "interval", -1);

    if (seconds >= 0 && seconds <= MAX_WAIT_SECONDS)
        signin->interval_ms = MAX_OF((int64_t)(seconds * 1000), MIN_INTERVAL_MS);
    timer_start(signin->poll_timer, signin->interval_ms);
}

bool signin_may_pass(int status)
{
    return !status || status == 408 || status == 429 || status >= 500;
}

void signin_post(struct signin *signin, const char *path, json *body, oauth_fn done)
{
    char *url = xasprintf("%s%s", json_str_or(signin->settings, "issuer", ""), path);
    json *headers = json_build("{Content-Type:'application/json'}");
    char *text = json_text(body);

    signin->request =
        oauth_fetch(&(struct http_spec){"POST", url, headers, slice_of(text)}, done, signin);
    free(text);
    json_free(headers);
    json_free(body);
    free(url);
}

int signin_paste(struct signin *signin, const char *text, struct error *err)
{
    if (!signin->callback)
        return error_set_kind(err, ERROR_INVALID, "this login is not waiting for a code");
    char *code = oauth_pasted_code(text, json_str(signin->facts, "state"), err);

    if (!code)
        return -1;
    signin->take_code(signin, code);
    free(code);
    return 0;
}

void signin_watch(struct signin *signin, signin_fn changed, void *arg)
{
    *VEC_PUSH(signin->watchers) = (struct signin_watcher){changed, arg};
}

struct signin *signin_find(const char *provider_id)
{
    VEC_EACH (signin, attempts)
        if (str_is((*signin)->provider_id, provider_id))
            return *signin;
    return NULL;
}

static void discard(struct signin *signin, const char *reason)
{
    if (!signin)
        return;
    for (size_t i = 0; i < attempts.len; i++)
        if (attempts.at[i] == signin)
            VEC_REMOVE(attempts, i);
    signin_fail(signin, "%s", reason);
    timer_free(signin->poll_timer);
    timer_free(signin->deadline);
    json_free(signin->settings);
    json_free(signin->facts);
    free(signin->provider_id);
    free(signin->url);
    free(signin->user_code);
    free(signin->failure);
    free(signin);
}

void signins_stop(void)
{
    while (attempts.len)
        discard(attempts.at[0], "the program ended during the login");
}

static void on_poll_due(void *arg)
{
    struct signin *signin = arg;

    signin->poll(signin);
}

static void on_deadline(void *arg)
{
    signin_fail(arg, "the login was not approved in time; start it again");
}

static json *settings_of(const json *config, const char *provider_id)
{
    struct lookup lookup = {config};
    struct provider *provider = provider_load(&lookup, provider_id, NULL);
    json *settings = json_copy(json_get(provider->spec, "login"));

    provider_free(provider);
    lookup_release(&lookup);
    return settings;
}

struct signin *signin_start(const json *config, const char *provider_id, int64_t method,
                            const json *answers, struct error *err)
{
    const struct flow *flow = NULL;

    for (size_t i = 0; i < ARRAY_LEN(flows); i++)
        if (str_is(flows[i].provider_id, provider_id) && flows[i].method == method)
            flow = &flows[i];
    if (!flow) {
        error_fill(err, ERROR_INVALID, "%s has no OAuth login with that method number",
                   provider_id);
        return NULL;
    }
    discard(signin_find(provider_id), "a newer login took the place of this one");
    struct signin *signin = xmalloc(sizeof(*signin));

    *signin = (struct signin){
        .provider_id = xstrdup(provider_id),
        .settings = settings_of(config, provider_id),
        .facts = json_kind(answers) == JSON_OBJECT ? json_copy(answers) : json_object(),
        .interval_ms = USUAL_INTERVAL_MS,
        .poll_timer = timer_new(on_poll_due, signin),
        .deadline = timer_new(on_deadline, signin),
    };
    *VEC_PUSH(attempts) = signin;
    if (flow->start(signin, err) == 0)
        return signin;
    discard(signin, "");
    return NULL;
}
