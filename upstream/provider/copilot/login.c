/* GitHub's device flow (RFC 8628), in which waiting is an "error" with status 200. */
#include <ctype.h>

#include "base/text.h"
#include "provider/copilot/copilot.h"

enum { SLOW_DOWN_MS = 5000, USUAL_LIFE_SECONDS = 900 };

static void fill_in_domain(json *login, const char *key, const char *pattern_key,
                           const char *domain)
{
    const char *pattern = json_str_or(login, pattern_key, ""), *gap = strstr(pattern, "{domain}");
    char *address =
        gap ? xasprintf("%.*s%s%s", (int)(gap - pattern), pattern, domain, gap + strlen("{domain}"))
            : xstrdup(pattern);

    json_set_str(login, key, address);
    free(address);
}

char *copilot_use_enterprise(json *login, const char *text, struct error *err)
{
    struct slice rest = slice_trim(slice_of(text)), host = {0};
    const char *scheme_end = slice_find(rest, slice_of("://"));

    if (scheme_end)
        rest = slice_part(rest, scheme_end + 3 - rest.data, rest.len);
    bool valid = slice_split(&rest, '/', &host) && host.len;

    for (size_t i = 0; i < host.len; i++)
        valid &= isalnum((unsigned char)host.data[i]) || strchr(".-:", host.data[i]);
    if (!valid) {
        error_fill(err, ERROR_INVALID, "\"%s\" is not a domain such as company.ghe.com",
                   text ? text : "");
        return NULL;
    }
    char *domain = slice_dup(host);

    if (!str_is(domain, "github.com")) {
        fill_in_domain(login, "issuer", "enterpriseIssuer", domain);
        fill_in_domain(login, "api", "enterpriseApi", domain);
    }
    return domain;
}

static void on_polled(void *arg, int status, const json *answer, const char *failure)
{
    struct signin *signin = arg;
    const char *token = json_str(answer, "access_token");
    bool slower = json_is(answer, "error", "slow_down");

    signin->request = NULL;
    signin->interval_ms += slower ? SLOW_DOWN_MS : 0;
    if (!failure && !str_blank(token))
        signin_succeed(signin,
                       json_build("{type:'oauth', refresh:s, access:s, expires:0, enterpriseUrl:s}",
                                  token, token, json_str(signin->facts, "domain")));
    else if (slower || json_is(answer, "error", "authorization_pending") || signin_may_pass(status))
        signin_poll_later(signin, answer);
    else
        signin_fail(signin, "GitHub refused the login: %s", failure ? failure : "no token came");
}

static void poll_for_token(struct signin *signin)
{
    signin_post(signin, "/login/oauth/access_token",
                json_build("{client_id:c, device_code:c, grant_type:s}",
                           json_get(signin->settings, "clientId"),
                           json_get(signin->facts, "device_code"),
                           "urn:ietf:params:oauth:grant-type:device_code"),
                on_polled);
}

static void on_code(void *arg, int status, const json *answer, const char *failure)
{
    struct signin *signin = arg;

    (void)status;
    signin->request = NULL;
    if (failure || !json_str(answer, "device_code") || !json_str(answer, "user_code")) {
        signin_fail(signin, "cannot start the GitHub login: %s",
                    failure ? failure : "no code came");
        return;
    }
    json_set_str(signin->facts, "device_code", json_str(answer, "device_code"));
    signin->poll = poll_for_token;
    signin_poll_later(signin, answer);
    signin_show(signin, json_str(answer, "verification_uri"), json_str(answer, "user_code"),
                json_int(answer, "expires_in", USUAL_LIFE_SECONDS));
}

int copilot_sign_in(struct signin *signin, struct error *err)
{
    char *domain = NULL;

    if (json_is(signin->facts, "deploymentType", "enterprise")) {
        domain =
            copilot_use_enterprise(signin->settings, json_str(signin->facts, "enterpriseUrl"), err);
        if (!domain)
            return -1;
    }
    json_set_str(signin->facts, "domain", domain);
    free(domain);
    signin_post(
        signin, "/login/device/code",
        json_build("{client_id:c, scope:'read:user'}", json_get(signin->settings, "clientId")),
        on_code);
    return 0;
}
