/* A probe goes through stages, each a set of requests sent together:
 *
 *   1. /v1/models, which every server has
 *   2. each maker's own description; those that a server does not know simply fail
 *   3. for Ollama, each model's settings, and loading the one that is wanted
 *   4. for Ollama, the size that it was loaded with */
#include "provider/discovery.h"

#include "base/clock.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/text.h"

enum {
    REPLY_MAX_BYTES = 8 << 20,
    REQUEST_TIMEOUT_MS = 1500,
    LOAD_TIMEOUT_MS = 300000,
    WAIT_MS = 8000, /* for a load; it goes on after that, and the next turn sees its outcome */
    FRESH_MS = 3000,
    DETAILS_MAX = 64,
    OLLAMA_SMALLEST_CONTEXT = 4096,
};

struct probe;
typedef void (*reader_fn)(struct probe *probe, const char *model_id, const json *body);

struct question {
    struct probe *probe;
    struct http *http;
    reader_fn read;
    char *model_id;
};

struct probe {
    char *address, *wanted;
    json *headers, *report;
    int stage;
    VEC(struct question *) questions;
    struct timer *deadline;
    loop_fn done;
    void *arg;
};

static struct map reports; /* by address */
static VEC(struct probe *) probes;

static void next_stage(struct probe *probe);

static void free_report(void *report)
{
    json_free(report);
}

const json *discovery_report(const char *address)
{
    return map_get(&reports, address);
}

static json *entry_of(struct probe *probe, const char *model_id)
{
    return json_get(json_get(probe->report, "models"), model_id);
}

static void set_context(json *entry, int64_t tokens)
{
    if (entry && tokens > 0)
        json_set(entry, "limit", json_build("{context:I, output:0}", tokens));
}

static void read_models(struct probe *probe, const char *model_id, const json *body)
{
    (void)model_id;
    if (json_kind(json_get(body, "data")) != JSON_ARRAY && !json_is(body, "object", "list"))
        return;
    json *models = json_ensure(probe->report, "models");

    JSON_EACH (item, json_get(body, "data")) {
        const char *id = json_str(item, "id");

        if (!id || str_holds(id, "embed"))
            continue;
        json *entry = json_object();

        set_context(entry, json_int(item, "max_model_len", json_int(item, "context_length", 0)));
        json_add(models, id, entry);
    }
}

static void read_llama_cpp(struct probe *probe, const char *model_id, const json *body)
{
    (void)model_id;
    if (!json_get(body, "default_generation_settings"))
        return;
    json_set_str(probe->report, "kind", "llama.cpp");
    JSON_EACH (entry, json_get(probe->report, "models")) {
        set_context(entry, json_int(body, "default_generation_settings.n_ctx", 0));
        json_set_bool(entry, "attachment", json_bool(body, "modalities.vision", false));
    }
}

static void read_lm_studio(struct probe *probe, const char *model_id, const json *body)
{
    (void)model_id;
    JSON_EACH (item, json_get(body, "data")) {
        json *entry = entry_of(probe, json_str(item, "id"));

        if (!entry || !json_str(item, "state"))
            continue;
        json_set_str(probe->report, "kind", "lmstudio");
        /* A model that is not loaded will get the size in its own settings, which nothing tells. */
        set_context(entry, json_int(item, "loaded_context_length", 0));
        json_set_bool(entry, "loaded", json_is(item, "state", "loaded"));
        json_set_bool(entry, "attachment", json_is(item, "type", "vlm"));
        if (json_is(item, "type", "embeddings"))
            json_set(json_get(probe->report, "models"), json_str(item, "id"), NULL);
    }
}

static void read_ollama_loaded(struct probe *probe, const char *model_id, const json *body)
{
    (void)model_id;
    if (json_kind(json_get(body, "models")) != JSON_ARRAY || json_get(body, "data"))
        return;
    json_set_str(probe->report, "kind", "ollama");
    JSON_EACH (item, json_get(body, "models")) {
        json *entry = entry_of(probe, json_str(item, "name"));

        if (entry && json_int(item, "context_length", 0) > 0) {
            set_context(entry, json_int(item, "context_length", 0));
            json_set_bool(entry, "loaded", true);
        }
    }
}

/* What a model that is not loaded will get: its own setting, else the server's, which we can only
 * guess, and never more than it was trained for. */
static int64_t ollama_expected_context(const json *details)
{
    const char *setting = strstr(json_str_or(details, "parameters", ""), "num_ctx");
    const char *size = setting ? setting + strlen("num_ctx") : env_get("OLLAMA_CONTEXT_LENGTH");
    int64_t tokens = size ? strtoll(size, NULL, 10) : OLLAMA_SMALLEST_CONTEXT;

    JSON_EACH (fact, json_get(details, "model_info"))
        if (str_ends(json_key(fact), ".context_length"))
            tokens = MIN_OF(tokens, json_int(fact, NULL, tokens));
    return tokens;
}

static void read_ollama_details(struct probe *probe, const char *model_id, const json *body)
{
    const json *capabilities = json_get(body, "capabilities");
    json *entry = entry_of(probe, model_id);

    if (!entry)
        return;
    if (!json_bool(entry, "loaded", false))
        set_context(entry, ollama_expected_context(body));
    if (capabilities)
        json_set_bool(entry, "tool_call", false);
    JSON_EACH (capability, capabilities) {
        if (json_is(capability, NULL, "tools"))
            json_set_bool(entry, "tool_call", true);
        else if (json_is(capability, NULL, "vision"))
            json_set_bool(entry, "attachment", true);
        else if (json_is(capability, NULL, "thinking"))
            json_set_bool(entry, "reasoning", true);
    }
}

static void question_free(struct question *question)
{
    free(question->model_id);
    free(question);
}

static void on_answer(void *arg, struct http_reply *reply)
{
    struct question *question = arg;
    struct probe *probe = question->probe;
    json *body =
        !reply->failure && reply->status == 200 ? json_parse(buf_slice(&reply->body), NULL) : NULL;

    if (body && question->read)
        question->read(probe, question->model_id, body);
    if (!json_get(probe->report, "models")) {
        char *status = xasprintf("it gave no list of models (status %d)", reply->status);

        json_set_str(probe->report, "failure", reply->failure ? reply->failure : status);
        free(status);
    }
    json_free(body);
    for (size_t i = 0; i < probe->questions.len; i++)
        if (probe->questions.at[i] == question)
            VEC_REMOVE(probe->questions, i);
    question_free(question);
    if (!probe->questions.len)
        next_stage(probe);
}

/* A path with a leading slash starts at the server's root. With `model_id` it is a POST. */
static void ask(struct probe *probe, const char *path, const char *model_id, reader_fn read)
{
    struct question *question = xmalloc(sizeof(*question));
    bool from_root = *path == '/';
    size_t len = strlen(probe->address) - (from_root && str_ends(probe->address, "/v1") ? 3 : 0);
    char *url = xasprintf("%.*s/%s", (int)len, probe->address, path + from_root);
    json *body = json_build("{model:s, stream:false}", model_id);
    char *text = model_id ? json_text(body) : NULL;
    struct http_spec spec = {.method = model_id ? "POST" : NULL,
                             .url = url,
                             .headers = probe->headers,
                             .body = slice_of(text),
                             .timeout_ms = read ? REQUEST_TIMEOUT_MS : LOAD_TIMEOUT_MS};

    if (read && !http_is_loopback(url))
        spec.timeout_ms *= 3;
    *question = (struct question){probe, NULL, read, xstrdup(model_id)};
    question->http = http_fetch(&spec, REPLY_MAX_BYTES, on_answer, question);
    *VEC_PUSH(probe->questions) = question;
    free(text);
    json_free(body);
    free(url);
}

/* The wanted model's entry, if Ollama has it and has not loaded it. */
static const json *entry_to_load(const json *report, const char *wanted)
{
    const json *models = json_get(report, "models"), *entry = json_get(models, wanted);

    if (!wanted || !json_is(report, "kind", "ollama"))
        return NULL;
    if (!entry) {
        char *tagged = xasprintf("%s:latest", wanted);

        entry = json_get(models, tagged);
        free(tagged);
    }
    return json_bool(entry, "loaded", false) ? NULL : entry;
}

static void ask_ollama(struct probe *probe)
{
    const json *wanted = entry_to_load(probe->report, probe->wanted);
    int count = 0;

    if (wanted)
        ask(probe, "/api/generate", json_key(wanted), NULL);
    JSON_EACH (entry, json_get(probe->report, "models"))
        if (entry == wanted || count++ < DETAILS_MAX)
            ask(probe, "/api/show", json_key(entry), read_ollama_details);
}

static void publish(void *arg)
{
    struct probe *probe = arg;
    loop_fn done = probe->done;

    json_set_num(probe->report, "time", (double)clock_steady_ms());
    json_free(map_put(&reports, probe->address, json_copy(probe->report)));
    probe->done = NULL;
    if (done)
        done(probe->arg);
}

static void finish(struct probe *probe)
{
    for (size_t i = 0; i < probes.len; i++)
        if (probes.at[i] == probe)
            VEC_REMOVE(probes, i);
    VEC_EACH (question, probe->questions) {
        http_cancel((*question)->http);
        question_free(*question);
    }
    timer_free(probe->deadline);
    publish(probe);
    free(probe->questions.at);
    json_free(probe->report);
    json_free(probe->headers);
    free(probe->wanted);
    free(probe->address);
    free(probe);
}

static void next_stage(struct probe *probe)
{
    int stage = ++probe->stage;

    if (stage == 1) {
        ask(probe, "models", NULL, read_models);
    } else if (stage == 2 && json_get(probe->report, "models")) {
        ask(probe, "/props", NULL, read_llama_cpp);
        ask(probe, "/api/v0/models", NULL, read_lm_studio);
        ask(probe, "/api/ps", NULL, read_ollama_loaded);
    } else if (stage == 3 && json_is(probe->report, "kind", "ollama")) {
        ask_ollama(probe);
    } else if (stage == 4 && entry_to_load(probe->report, probe->wanted)) {
        ask(probe, "/api/ps", NULL, read_ollama_loaded);
    }
    if (!probe->questions.len)
        finish(probe);
}

void discovery_start(const char *address, const char *key, const json *headers,
                     const char *model_id, loop_fn done, void *arg)
{
    const json *report = discovery_report(address);
    bool fresh = report && clock_steady_ms() - json_int(report, "time", 0) < FRESH_MS;

    if (env_is_on(env_own("DISABLE_LOCAL_DISCOVERY")) ||
        (fresh && !entry_to_load(report, model_id))) {
        done(arg);
        return;
    }
    struct probe *probe = xmalloc(sizeof(*probe));
    char *bearer = key ? xasprintf("Bearer %s", key) : NULL;

    *probe = (struct probe){
        .address = xstrdup(address),
        .wanted = xstrdup(model_id),
        .headers = json_build("{Content-Type:'application/json', Authorization:s}", bearer),
        .report = json_object(),
        .deadline = timer_new(publish, probe),
        .done = done,
        .arg = arg,
    };
    free(bearer);
    json_merge(probe->headers, headers);
    timer_start(probe->deadline, WAIT_MS);
    *VEC_PUSH(probes) = probe;
    next_stage(probe);
}

void discovery_stop(void)
{
    while (probes.len)
        finish(probes.at[0]);
    map_release(&reports, free_report);
}
