/* Checks what a run needs. The route is global, so that a broken config is a finding like any
 * other. The answer is a list of {name, status: ok|warning|failed, detail}. */
#include <sys/stat.h>
#include <time.h>

#include "api/route.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/process.h"
#include "base/text.h"
#include "provider/credentials.h"
#include "provider/providers.h"
#include "provider/refresh.h"
#include "provider/shape.h"
#include "session/instance.h"
#include "store/store.h"
#include "tool/bash.h"

enum { REACH_TIMEOUT_MS = 10000, REPLY_MAX_BYTES = 16 << 20, SMALL_CONTEXT = 16384 };

struct visit {
    struct api_request *request;
    json *findings;
    char *address; /* safe to show */
};

PRINTF_LIKE(4, 5)
static void note(struct visit *visit, const char *name, const char *status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args), *detail = log_mask(text);
    va_end(args);
    json_append(visit->findings, json_build("{name:s, status:s, detail:s}", name, status, detail));
    free(detail);
    free(text);
}

static void note_failure(struct visit *visit, const char *name, struct error *err)
{
    note(visit, name, "failed", "%s", err->message);
    error_release(err);
}

static void conclude(struct visit *visit)
{
    api_reply(visit->request, visit->findings);
    free(visit->address);
    free(visit);
}

static void check_config(struct visit *visit)
{
    struct api_request *request = visit->request;
    struct error err = {0};

    request->instance = instance_get(json_str(request->query, "directory"), &err);
    if (!request->instance) {
        note_failure(visit, "config", &err);
        return;
    }
    const struct strv *warnings = &request->instance->config->warnings;

    for (size_t i = 0; i < warnings->len; i++)
        note(visit, "config", "warning", "%s", warnings->at[i]);
    if (!warnings->len)
        note(visit, "config", "ok", "loads for %s", request->instance->project->directory);
}

static void check_store(struct visit *visit)
{
    struct error err = {0};
    struct buf list = {0};

    if (store_begin(&err) < 0 ||
        store_end(store_list_sessions(&list, &(struct session_query){.limit = 1}, &err), &err) < 0)
        note_failure(visit, "store", &err);
    else
        note(visit, "store", "ok", "opens for writing");
    buf_release(&list);
}

static void check_credentials(struct visit *visit)
{
    struct error err = {0};
    json *entries = credentials_load(&err);
    char *path = credentials_path();
    struct stat info;

    if (!entries)
        note_failure(visit, "credentials", &err);
    else if (stat(path, &info) == 0 && info.st_mode & 077)
        note(visit, "credentials", "warning", "other users can read %s; run chmod 600 on it", path);
    else
        note(visit, "credentials", "ok", "%zu stored", json_count(entries));
    free(path);
    json_free(entries);
}

static void check_catalog(struct visit *visit)
{
    char *path = refresh_catalog_path();
    struct stat info;

    if (refresh_failure())
        note(visit, "catalog", "warning", "%s", refresh_failure());
    else if (stat(path, &info) == 0)
        note(visit, "catalog", "ok", "loaded %ld hours ago",
             (long)(time(NULL) - info.st_mtime) / 3600);
    else
        note(visit, "catalog", "ok", "not loaded; built-in and configured models work without it");
    free(path);
}

static void check_program(struct visit *visit, const char *name, const char *program,
                          const char *status_if_missing)
{
    char *path = process_which(program);

    if (path)
        note(visit, name, "ok", "%s", path);
    else
        note(visit, name, status_if_missing, "%s was not found", program);
    free(path);
}

static void on_reached(void *arg, struct http_reply *reply)
{
    struct visit *visit = arg;
    /* Gemini answers a wrong key with 400. */
    bool refused = reply->status == 401 || str_holds(buf_str(&reply->body), "API_KEY_INVALID");

    if (reply->failure)
        note(visit, "provider", "failed", "%s", reply->failure);
    else if (refused)
        note(visit, "provider", "failed", "%s refuses the key (status %d)", visit->address,
             reply->status);
    else if (reply->status == 200)
        note(visit, "provider", "ok", "%s answers", visit->address);
    else
        note(visit, "provider", "warning", "%s is reachable, but its list of models gave status %d",
             visit->address, reply->status);
    conclude(visit);
}

/* Asks for the list of models, which costs nothing. */
static void reach(struct visit *visit, const struct model *model)
{
    char *url = xasprintf("%s/models", model->base_url);
    json *headers = model_headers(model);

    visit->address = shape_address(model->base_url);
    http_fetch(&(struct http_spec){.url = url, .headers = headers, .timeout_ms = REACH_TIMEOUT_MS},
               REPLY_MAX_BYTES, on_reached, visit);
    json_free(headers);
    free(url);
}

static void check_model(void *arg)
{
    struct visit *visit = arg;
    struct error err = {0};
    struct model *model =
        providers_find(api_config(visit->request), json_str(visit->request->query, "model"), &err);

    check_catalog(visit);
    if (!model) {
        note_failure(visit, "model", &err);
        conclude(visit);
        return;
    }
    if (model->context_limit)
        note(visit, "model", model->context_limit < SMALL_CONTEXT ? "warning" : "ok",
             "%s/%s over %s, with a context of %lld tokens%s", model->provider_id, model->id,
             protocol_name(model->protocol), (long long)model->context_limit,
             model->context_limit < SMALL_CONTEXT ? ", which is too small for most tasks" : "");
    else
        note(visit, "model", "warning", "%s/%s has no known context size; set its limit.context",
             model->provider_id, model->id);
    if (model->plan == PLAN_CHATGPT) {
        note(visit, "provider", "ok", "a ChatGPT login is stored; only a prompt can check it");
        conclude(visit);
    } else {
        reach(visit, model);
    }
    model_free(model);
}

static void examine(struct api_request *request)
{
    struct visit *visit = xmalloc(sizeof(*visit));

    *visit = (struct visit){request, json_array()};
    note(visit, "version", "ok", "%s %s", identity()->name, identity()->version);
    check_config(visit);
    check_store(visit);
    check_credentials(visit);
    check_program(visit, "git", "git", "warning");
    check_program(visit, "shell", bash_shell(request->instance ? api_config(request) : NULL),
                  "failed");
    if (request->instance)
        providers_prepare(api_config(request), json_str(request->query, "model"), check_model,
                          visit);
    else
        conclude(visit);
}

const struct api_route routes_doctor[] = {
    {"GET", "/doctor", examine, "Check the set-up, and that the provider of ?model answers",
     ROUTE_GLOBAL},
    {0},
};
