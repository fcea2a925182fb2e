/* Both ways end in a code and its PKCE verifier, which are exchanged for the tokens. */
#include "base/identity.h"
#include "base/text.h"
#include "provider/chatgpt/chatgpt.h"

#define CALLBACK_PATH "/auth/callback"

enum { BROWSER_SECONDS = 300, CODE_SECONDS = 900 };

static char *at_issuer(const struct signin *signin, const char *path)
{
    return xasprintf("%s%s", json_str_or(signin->settings, "issuer", ""), path);
}

static void on_tokens(void *arg, int status, const json *answer, const char *failure)
{
    struct signin *signin = arg;
    json *credential = failure ? NULL : chatgpt_credential(answer, NULL);

    (void)status;
    signin->request = NULL;
    if (credential)
        signin_succeed(signin, credential);
    else
        signin_fail(signin, "cannot finish the ChatGPT login: %s",
                    failure ? failure : "no token came");
}

static void exchange(struct signin *signin, const char *code)
{
    signin->request = chatgpt_ask_for_tokens(
        signin->settings,
        json_build("{grant_type:'authorization_code', code:s, redirect_uri:c, code_verifier:c}",
                   code, json_get(signin->facts, "redirect"), json_get(signin->facts, "verifier")),
        on_tokens, signin);
    oauth_callback_free(signin->callback);
    signin->callback = NULL;
}

static void on_browser_back(void *arg, const char *code, const char *failure)
{
    if (code)
        exchange(arg, code);
    else
        signin_fail(arg, "%s", failure);
}

static void show_authorization(struct signin *signin, const struct pkce *pkce)
{
    char *redirect =
        xasprintf("http://localhost:%d" CALLBACK_PATH, oauth_callback_port(signin->callback));
    char *page = at_issuer(signin, "/oauth/authorize");
    char *url = oauth_url(
        page, json_build("{response_type:'code', client_id:s, redirect_uri:s,"
                         "scope:'openid profile email offline_access', code_challenge:s,"
                         "code_challenge_method:'S256', state:s, id_token_add_organizations:'true',"
                         "codex_cli_simplified_flow:'true', originator:s}",
                         json_str(signin->settings, "clientId"), redirect, pkce->challenge,
                         pkce->state, identity()->name));

    json_set_str(signin->facts, "redirect", redirect);
    json_set_str(signin->facts, "verifier", pkce->verifier);
    json_set_str(signin->facts, "state", pkce->state);
    signin->take_code = exchange;
    signin_show(signin, url, NULL, BROWSER_SECONDS);
    free(url);
    free(page);
    free(redirect);
}

int chatgpt_sign_in_by_browser(struct signin *signin, struct error *err)
{
    struct pkce pkce;

    pkce_init(&pkce);
    signin->callback = oauth_callback_open((int)json_int(signin->settings, "port", 0),
                                           CALLBACK_PATH, pkce.state, on_browser_back, signin, err);
    bool listens = signin->callback != NULL;

    if (listens)
        show_authorization(signin, &pkce);
    pkce_release(&pkce);
    return listens ? 0 : error_prefix(err, "end any other login, or use the headless method");
}

/* This is not RFC 8628: 403 and 404 mean that the user has not approved yet. */
static void on_polled(void *arg, int status, const json *answer, const char *failure)
{
    struct signin *signin = arg;

    signin->request = NULL;
    if (!failure && json_str(answer, "authorization_code")) {
        json_set_str(signin->facts, "verifier", json_str(answer, "code_verifier"));
        exchange(signin, json_str(answer, "authorization_code"));
    } else if (status == 403 || status == 404 || signin_may_pass(status)) {
        signin_poll_later(signin, NULL);
    } else {
        signin_fail(signin, "OpenAI refused the login: %s", failure ? failure : "no code came");
    }
}

static void poll_for_code(struct signin *signin)
{
    signin_post(signin, "/api/accounts/deviceauth/token",
                json_build("{device_auth_id:c, user_code:s}", json_get(signin->facts, "device"),
                           signin->user_code),
                on_polled);
}

static void on_user_code(void *arg, int status, const json *answer, const char *failure)
{
    struct signin *signin = arg;

    (void)status;
    signin->request = NULL;
    if (failure || !json_str(answer, "device_auth_id") || !json_str(answer, "user_code")) {
        signin_fail(signin, "cannot start the ChatGPT login: %s",
                    failure ? failure : "no code came");
        return;
    }
    char *url = at_issuer(signin, "/codex/device");
    char *redirect = at_issuer(signin, "/deviceauth/callback");

    json_set_str(signin->facts, "device", json_str(answer, "device_auth_id"));
    json_set_str(signin->facts, "redirect", redirect);
    signin->poll = poll_for_code;
    signin_poll_later(signin, answer);
    signin_show(signin, url, json_str(answer, "user_code"), CODE_SECONDS);
    free(redirect);
    free(url);
}

int chatgpt_sign_in_by_code(struct signin *signin, struct error *err)
{
    (void)err;
    signin_post(signin, "/api/accounts/deviceauth/usercode",
                json_build("{client_id:s}", json_str(signin->settings, "clientId")), on_user_code);
    return 0;
}
