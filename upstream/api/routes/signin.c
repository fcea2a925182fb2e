/* OpenCode's two steps of an OAuth login: start it, then wait for its end. */
#include "provider/signin.h"

#include "api/route.h"

static void refuse(struct api_request *request, const char *name, const char *message)
{
    api_reply_status(request, 400,
                     json_build("{name:s, data:{providerID:s, message:s}}", name,
                                json_str(request->params, "providerID"), message));
}

static void answer_start(void *arg, struct signin *signin)
{
    if (signin->state == SIGNIN_STARTING) {
        signin_watch(signin, answer_start, arg);
    } else if (signin->state == SIGNIN_FAILED) {
        refuse(arg, "BadRequest", signin->failure);
    } else {
        char *advice = signin->user_code ? xasprintf("Enter code: %s", signin->user_code)
                                         : xstrdup("Approve the login in your browser.");

        api_reply(arg, json_build("{url:s, method:'auto', instructions:s}", signin->url, advice));
        free(advice);
    }
}

static void authorize(struct api_request *request)
{
    struct error err = {0};
    struct signin *signin = signin_start(
        api_config(request), json_str(request->params, "providerID"),
        json_int(request->body, "method", -1), json_get(request->body, "inputs"), &err);

    if (signin)
        answer_start(request, signin);
    else
        refuse(request, err.kind == ERROR_INVALID ? "ProviderAuthValidationFailed" : "BadRequest",
               err.message);
    error_release(&err);
}

static void answer_end(void *arg, struct signin *signin)
{
    if (signin->state == SIGNIN_DONE)
        api_reply(arg, json_boolean(true));
    else if (signin->state == SIGNIN_FAILED)
        refuse(arg, "ProviderAuthOauthCallbackFailed", signin->failure);
    else
        signin_watch(signin, answer_end, arg);
}

static void await_end(struct api_request *request)
{
    struct signin *signin = signin_find(json_str(request->params, "providerID"));
    const char *code = json_str(request->body, "code");
    struct error err = {0};

    if (!signin)
        refuse(request, "ProviderAuthOauthMissing", "no login has been started");
    else if (code && signin->callback && signin_paste(signin, code, &err) < 0)
        refuse(request, "ProviderAuthOauthCallbackFailed", err.message);
    else
        answer_end(request, signin);
    error_release(&err);
}

const struct api_route routes_signin[] = {
    {"POST", "/provider/{providerID}/oauth/authorize", authorize, "Start a login"},
    {"POST", "/provider/{providerID}/oauth/callback", await_end,
     "Wait for the end of a login, which stores its credential", ROUTE_GLOBAL},
    {0},
};
