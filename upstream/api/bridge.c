#include "api/bridge.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "extension.h"

enum { KEY_BYTES = 32, NONCE_BYTES = 12, TAG_BYTES = 16, MAX_SKEW_MS = 5 * 60 * 1000 };

struct login {
    const struct cookie_site *site;
    const char *plugin;
    const char *state;
    uint64_t digest; /* of the cookies last handed over; 0 if there are none */
};

static VEC(struct login) logins;
static int64_t seen_ms;   /* our time of the last request */
static int64_t newest_ms; /* the extension's time of its last delivery */

static void list_logins(void)
{
    if (logins.len)
        return;
    for (const struct extension *const *each = extensions(); *each; each++)
        for (const struct cookie_site *site = (*each)->cookie_sites; site && site->url; site++)
            *VEC_PUSH(logins) = (struct login){site, (*each)->name, "waiting"};
}

void cookie_site_report(const struct cookie_site *site, bool works)
{
    VEC_EACH (login, logins)
        if (login->site == site && login->digest)
            login->state = works ? "works" : "failed";
}

static json *describe_sites(void)
{
    json *sites = json_array();

    list_logins();
    VEC_EACH (login, logins) {
        json *names = json_array();

        for (const char *const *name = login->site->cookies; *name; name++)
            json_append(names, json_string(*name));
        json_append(sites, json_build("{plugin:s, url:s, cookies:o, keepAliveMinutes:i, state:s}",
                                      login->plugin, login->site->url, names,
                                      login->site->keep_alive_minutes, login->state));
    }
    return sites;
}

/* Only what the plugin named, and only what can stand in a Cookie header. */
static json *wanted_cookies(const struct login *login, const json *deliveries)
{
    json *cookies = json_object();

    JSON_EACH (delivery, deliveries) {
        if (!json_is(delivery, "plugin", login->plugin) ||
            !json_is(delivery, "url", login->site->url))
            continue;
        for (const char *const *name = login->site->cookies; *name; name++) {
            const char *value = json_str(json_get(json_get(delivery, "cookies"), *name), NULL);

            log_add_secret(value);
            if (value && !strpbrk(value, "\r\n;"))
                json_set_str(cookies, *name, value);
        }
    }
    return cookies;
}

static void deliver(const json *deliveries)
{
    list_logins();
    VEC_EACH (login, logins) {
        json *cookies = wanted_cookies(login, deliveries);
        char *text = json_text(cookies);
        uint64_t digest = json_first(cookies) ? hash_bytes(slice_of(text)) : 0;

        if (digest != login->digest) {
            login->digest = digest;
            login->state = digest ? "received" : "waiting";
            login->site->receive(login->site, cookies);
        }
        free(text);
        json_free(cookies);
    }
}

static char *key_path(void)
{
    return root_path(ROOT_STATE, "server/browser-pairing");
}

static bool read_key(struct buf *key)
{
    char *path = key_path();
    bool found = file_read(key, path, KEY_BYTES, NULL) == 0 && key->len == KEY_BYTES;

    free(path);
    return found;
}

int bridge_unpair(struct error *err)
{
    char *path = key_path();
    int rc = unlink(path) < 0 && errno != ENOENT ? error_errno(err, "cannot remove %s", path) : 0;

    seen_ms = 0;
    deliver(NULL);
    free(path);
    return rc;
}

char *bridge_pair(struct error *err)
{
    char *path = key_path();
    struct buf key = {0};

    random_word(&key, KEY_BYTES);
    log_add_secret(key.data);
    if (bridge_unpair(err) < 0 || file_replace(path, buf_slice(&key), 0600, err) < 0)
        buf_release(&key);
    free(path);
    return key.data;
}

json *bridge_status(void)
{
    struct buf key = {0};
    json *status = json_build("{paired:b, sites:o}", read_key(&key), describe_sites());

    if (seen_ms)
        json_set_num(status, "seen", (double)seen_ms);
    buf_release(&key);
    return status;
}

struct cipher {
    const char *key, *nonce;
    struct slice associated;
    bool seals;
    char tag[TAG_BYTES]; /* made when sealing, else checked */
};

static bool run_cipher(struct buf *out, struct cipher *cipher, struct slice input)
{
    typedef unsigned char *bytes;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    bytes room = (bytes)buf_reserve(out, input.len + TAG_BYTES);
    int len;
    bool ok = EVP_CipherInit_ex(context, EVP_aes_256_gcm(), NULL, (bytes)cipher->key,
                                (bytes)cipher->nonce, cipher->seals) &&
              EVP_CipherUpdate(context, NULL, &len, (bytes)cipher->associated.data,
                               (int)cipher->associated.len) &&
              EVP_CipherUpdate(context, room, &len, (bytes)input.data, (int)input.len) &&
              (cipher->seals ||
               EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, TAG_BYTES, cipher->tag)) &&
              EVP_CipherFinal_ex(context, room + len, &len) &&
              (!cipher->seals ||
               EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, TAG_BYTES, cipher->tag));

    buf_set_len(out, out->len + (ok ? input.len : 0));
    EVP_CIPHER_CTX_free(context);
    return ok;
}

static json *open_request(const char *key, struct slice message)
{
    struct cipher cipher = {key, message.data, slice_of("")};
    struct buf plain = {0};

    if (message.len <= NONCE_BYTES + TAG_BYTES)
        return NULL;
    memcpy(cipher.tag, message.data + message.len - TAG_BYTES, TAG_BYTES);
    bool opened =
        run_cipher(&plain, &cipher, slice_part(message, NONCE_BYTES, message.len - TAG_BYTES));
    json *request = opened ? json_parse(buf_slice(&plain), NULL) : NULL;

    buf_release(&plain);
    return request;
}

static char *seal_reply(const char *key, struct slice request_nonce, struct error *err)
{
    char nonce[NONCE_BYTES];
    struct cipher cipher = {key, nonce, request_nonce, .seals = true};
    json *reply = json_build("{sites:o}", describe_sites());
    char *plain = json_text(reply);
    struct buf message = {0}, sealed = {0};
    bool is_random = RAND_bytes((unsigned char *)nonce, NONCE_BYTES) == 1;

    buf_add(&message, nonce, NONCE_BYTES);
    if (is_random && run_cipher(&message, &cipher, slice_of(plain))) {
        buf_add(&message, cipher.tag, TAG_BYTES);
        base64_encode(&sealed, buf_slice(&message));
    } else {
        error_fill(err, ERROR_FAILED, "cannot encrypt the reply");
    }
    buf_release(&message);
    free(plain);
    json_free(reply);
    return sealed.data;
}

static int take_request(const json *request, struct error *err)
{
    int64_t now_ms = clock_now_ms(), sent_ms = json_int(request, "time", 0);
    const json *deliveries = json_get(request, "deliveries");

    if (sent_ms < now_ms - MAX_SKEW_MS || sent_ms > now_ms + MAX_SKEW_MS)
        return error_set_kind(err, ERROR_BUSY, "the request is too old, or a clock is wrong");
    seen_ms = now_ms;
    if (deliveries && sent_ms >= newest_ms) {
        newest_ms = sent_ms;
        deliver(deliveries);
    }
    return 0;
}

char *bridge_exchange(const char *sealed, struct error *err)
{
    struct buf key = {0}, message = {0};
    bool is_readable = read_key(&key) && base64_decode(&message, slice_of(sealed));
    json *request = is_readable ? open_request(key.data, buf_slice(&message)) : NULL;
    char *reply = NULL;

    if (!request)
        error_fill(err, ERROR_INVALID, "this browser extension is not paired with the server");
    else if (take_request(request, err) == 0)
        reply = seal_reply(key.data, slice_part(buf_slice(&message), 0, NONCE_BYTES), err);
    json_free(request);
    buf_release(&message);
    buf_release(&key);
    return reply;
}
