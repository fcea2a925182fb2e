/* Logging in to a server: discovery, registration, the browser, the token. A client that the config
 * does not name is registered anew each time, with the port that this login listens on. */
#include "base/browser.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/net.h"
#include "base/text.h"
#include "mcp/discover.h"
#include "mcp/internal.h"
#include "mcp/tokens.h"
#include "provider/entry.h"

/* Where OpenCode listens, and so what clients that were registered by hand expect. */
#define CALLBACK_PATH "/mcp/oauth/callback"
enum { CALLBACK_PORT = 19876, PATIENCE_MS = 10 * 60 * 1000 };

struct mcp_login {
    struct mcp_server *server;
    const json *settings; /* the server's "oauth" */
    bool opens_browser;
    struct mcp_discovery *discovery;
    struct oauth_request *request;
    struct oauth_callback *callback;
    struct timer *patience;
    struct pkce pkce;
    char *redirect_uri;
    json *found;  /* by the discovery */
    json *stored; /* in the making; see tokens.h */
};

void mcp_login_cancel(struct mcp_server *server)
{
    struct mcp_login *login = server->login;

    if (!login)
        return;
    mcp_wait_cancel(login);
    discover_cancel(login->discovery);
    oauth_cancel(login->request);
    oauth_callback_free(login->callback);
    timer_free(login->patience);
    pkce_release(&login->pkce);
    free(login->redirect_uri);
    json_free(login->found);
    json_free(login->stored);
    free(login);
    server->login = NULL;
    str_set(&server->login_url, NULL);
}

static void fail(struct mcp_login *login, const char *stage, const char *why)
{
    struct mcp_server *server = login->server;
    char *text = xasprintf("%s: %s", stage, why);

    free(server->login_error);
    server->login_error = log_mask(text);
    free(text);
    mcp_login_cancel(server);
    mcp_changed(server);
}

static void give_up(void *login)
{
    fail(login, "the login was not finished", "ten minutes have passed");
}

static void have_tokens(void *arg, int status, const json *answer, const char *failure)
{
    struct mcp_login *login = arg;
    struct mcp_server *server = login->server;
    struct error err = {0};

    (void)status;
    login->request = NULL;
    if (failure || tokens_accept(login->stored, answer, &err) < 0 ||
        tokens_save(server, login->stored, &err) < 0) {
        fail(login, "cannot get a token", failure ? failure : err.message);
        error_release(&err);
        return;
    }
    mcp_login_cancel(server);
    mcp_connect(server);
}

static void have_code(void *arg, const char *code, const char *failure)
{
    struct mcp_login *login = arg;

    if (login->request)
        return;
    if (failure) {
        fail(login, "no code came", failure);
        return;
    }
    login->request = tokens_request(
        login->stored,
        json_build("{grant_type:'authorization_code', code:s, redirect_uri:s, code_verifier:s}",
                   code, login->redirect_uri, login->pkce.verifier),
        have_tokens, login);
}

static void add_words(struct strv *words, const char *text)
{
    struct strv given = {0};

    text_split_words(&given, text ? text : "");
    for (size_t i = 0; i < given.len; i++)
        strv_add_once(words, given.at[i]);
    strv_release(&given);
}

/* The least that is known to do, and whatever the server has refused a request for since. */
static void choose_scope(struct mcp_login *login)
{
    char *challenged = challenge_value(login->server->challenge, "scope");
    json *before = tokens_load(login->server);
    struct strv words = {0};

    if (json_str(before, "wanted")) {
        add_words(&words, json_str(before, "scope"));
        add_words(&words, json_str(before, "wanted"));
    }
    add_words(&words, json_str_or(login->settings, "scope", challenged));
    JSON_EACH (scope, words.len ? NULL : json_get(login->found, "scopes"))
        add_words(&words, json_str(scope, NULL));
    /* Many issuers give a refresh token only for this. A client registered by hand may lack it. */
    if (words.len && !json_get(login->settings, "scope") &&
        !json_get(login->settings, "clientId") &&
        json_find(json_at(login->found, "issuer.scopes_supported"), NULL, "offline_access"))
        strv_add_once(&words, "offline_access");
    char *scope = strv_join(&words, " ");

    json_set_str(login->stored, "scope", *scope ? scope : NULL);
    free(scope);
    strv_release(&words);
    json_free(before);
    free(challenged);
}

/* Whether the issuer's list holds `value`, or there is no such list. */
static bool supports(const struct mcp_login *login, const char *list, const char *value)
{
    const json *values = json_get(json_get(login->found, "issuer"), list);

    return json_find(values, NULL, value) || !json_first(values);
}

static const char *choose_method(const struct mcp_login *login, bool has_secret)
{
    const char *list = "token_endpoint_auth_methods_supported";

    if (!has_secret)
        return "none";
    return supports(login, list, "client_secret_basic")  ? "client_secret_basic"
           : supports(login, list, "client_secret_post") ? "client_secret_post"
                                                         : "none";
}

static void authorize(struct mcp_login *login, const char *id, const char *secret,
                      const char *method)
{
    struct mcp_server *server = login->server;

    json_set_str(login->stored, "clientId", id);
    json_set_str(login->stored, "clientSecret", secret);
    json_set_str(login->stored, "method", method && secret ? method : choose_method(login, secret));
    server->login_url = oauth_url(
        json_str(login->found, "issuer.authorization_endpoint"),
        json_build("{response_type:'code', client_id:s, redirect_uri:s, code_challenge:s, "
                   "code_challenge_method:'S256', state:s, scope:s, resource:s}",
                   id, login->redirect_uri, login->pkce.challenge, login->pkce.state,
                   json_str(login->stored, "scope"), json_str(login->stored, "resource")));
    if (login->opens_browser)
        browser_open(server->login_url, NULL); /* the address is shown as well */
    mcp_changed(server);
}

static void lack_client(struct mcp_login *login, const char *why)
{
    struct mcp_server *server = login->server;

    fail(login, "cannot register with it, so its config needs oauth.clientId", why);
    if (server->status == MCP_NEEDS_AUTH)
        mcp_disconnect(server, MCP_NEEDS_CLIENT, server->login_error);
}

static void have_client(void *arg, int status, const json *answer, const char *failure)
{
    struct mcp_login *login = arg;

    login->request = NULL;
    if (!status || status >= 500)
        fail(login, "cannot register with it", failure);
    else if (failure || !json_str(answer, "client_id"))
        lack_client(login, failure ? failure : "no client id came");
    else
        authorize(login, json_str(answer, "client_id"), json_str(answer, "client_secret"),
                  json_str(answer, "token_endpoint_auth_method"));
}

static void register_client(struct mcp_login *login, const char *url)
{
    bool needs_secret = !supports(login, "token_endpoint_auth_methods_supported", "none");
    json *headers = json_object();
    json *client = json_build("{client_name:s, application_type:'native', redirect_uris:[s], "
                              "grant_types:['authorization_code', 'refresh_token'],"
                              "response_types:['code'], token_endpoint_auth_method:s, scope:s}",
                              identity()->name, login->redirect_uri,
                              choose_method(login, needs_secret), json_str(login->stored, "scope"));
    char *body = json_text(client);

    json_set_str(headers, "Content-Type", "application/json");
    login->request =
        oauth_fetch(&(struct http_spec){"POST", url, headers, slice_of(body)}, have_client, login);
    free(body);
    json_free(client);
    json_free(headers);
}

static int listen_for_browser(struct mcp_login *login, struct error *err)
{
    const char *chosen = json_str(login->settings, "redirectUri");
    int port = json_str(login->settings, "clientId") ? CALLBACK_PORT : 0;
    struct origin origin = {0};

    if (chosen && !origin_parse(&origin, chosen))
        return error_set(err, "oauth.redirectUri is not an http address");
    const char *rest = chosen
                           ? strchr(strstr(chosen, "//") ? strstr(chosen, "//") + 2 : chosen, '/')
                           : CALLBACK_PATH;
    char *path = rest ? xstrndup(rest, strcspn(rest, "?#")) : xstrdup("/");

    port = chosen && origin_is_loopback(&origin)
               ? origin.port
               : (int)json_int(login->settings, "callbackPort", port);
    login->callback = oauth_callback_open(port, path, login->pkce.state, have_code, login, err);
    if (login->callback)
        login->redirect_uri =
            chosen ? xstrdup(chosen)
                   : xasprintf("http://127.0.0.1:%d%s", oauth_callback_port(login->callback), path);
    origin_release(&origin);
    free(path);
    return login->callback ? 0 : -1;
}

static void discovered(void *arg, const json *found, const char *failure)
{
    struct mcp_login *login = arg;
    const char *id = json_str(login->settings, "clientId"),
               *registry = json_str(found, "issuer.registration_endpoint");
    struct error err = {0};

    login->discovery = NULL;
    login->found = json_copy(found);
    if (!failure && !supports(login, "code_challenge_methods_supported", "S256"))
        failure = "its authorization server does not support PKCE with S256";
    if (failure || listen_for_browser(login, &err) < 0) {
        fail(login, "cannot start a login", failure ? failure : err.message);
        error_release(&err);
        return;
    }
    login->stored = json_build("{tokenUrl:s, resource:s}", json_str(found, "issuer.token_endpoint"),
                               json_str(found, "resource"));
    choose_scope(login);
    if (id)
        authorize(login, id, json_str(login->settings, "clientSecret"), NULL);
    else if (registry)
        register_client(login, registry);
    else
        lack_client(login, "it offers no registration");
}

static void discover(void *arg)
{
    struct mcp_login *login = arg;

    login->discovery = discover_start(json_str(login->server->config, "url"),
                                      login->server->challenge, discovered, login);
}

int mcp_login_start(struct mcp_server *server, bool opens_browser, struct error *err)
{
    if (!mcp_uses_oauth(server->config))
        return error_set_kind(
            err, ERROR_INVALID,
            "%s has no login: it is local, has an Authorization header, or has oauth turned off",
            server->name);
    if (server->login)
        return 0;
    struct mcp_login *login = xmalloc(sizeof(*login));

    *login = (struct mcp_login){server, json_get(server->config, "oauth"), opens_browser,
                                .patience = timer_new(give_up, login)};
    server->login = login;
    str_set(&server->login_error, NULL);
    pkce_init(&login->pkce);
    timer_start(login->patience, PATIENCE_MS);
    /* Its refusal says where to log in. */
    if (!server->link && !server->challenge)
        mcp_connect(server);
    mcp_wait(server->directory, server->name, MCP_SETTLED, 0, discover, login);
    return 0;
}

int mcp_login_paste(struct mcp_server *server, const char *text, struct error *err)
{
    if (!server->login_url)
        return error_set_kind(err, ERROR_INVALID, "no login to %s is waiting for a code",
                              server->name);
    char *code = oauth_pasted_code(text, server->login->pkce.state, err);

    if (!code)
        return -1;
    have_code(server->login, code, NULL);
    free(code);
    return 0;
}

const char *mcp_login_state(const struct mcp_server *server)
{
    return server->login ? server->login->pkce.state : NULL;
}

int mcp_logout(struct mcp_server *server, struct error *err)
{
    bool had_token = mcp_is_logged_in(server);

    if (had_token && tokens_save(server, NULL, err) < 0)
        return -1;
    mcp_login_cancel(server);
    if (had_token && server->hello)
        mcp_disconnect(server, MCP_NEEDS_AUTH, NULL);
    else
        mcp_changed(server);
    return 0;
}
