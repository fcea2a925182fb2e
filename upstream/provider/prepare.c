/* Does the waiting that providers_find must not do. A job takes the steps below in order; each
 * looks at what is known by then, and most find nothing to wait for. */
#include "provider/providers.h"

#include "base/text.h"
#include "provider/builtin.h"
#include "provider/chatgpt/renewal.h"
#include "provider/copilot/copilot.h"
#include "provider/credentials.h"
#include "provider/demo.h"
#include "provider/discovery.h"
#include "provider/entry.h"
#include "provider/lookup.h"
#include "provider/refresh.h"

enum { DOWNLOAD_WAIT_MS = 5000 };

extern char **environ;

struct job {
    const json *config;
    json *config_copy; /* made on the first wait, since the caller's may not last */
    char *provider_id, *model_id;
    bool for_list;
    size_t step;
    int waits;
    bool running, wanted_catalog;
    void (*done)(void *arg); /* NULL once it has been hurried */
    void *arg;
};

static VEC(struct job *) jobs;
static bool stopping;

static void advance(struct job *job);

static void resume(void *arg)
{
    struct job *job = arg;

    if (--job->waits == 0 && !job->running)
        advance(job);
}

static void on_refreshed(void *arg, const char *failure)
{
    (void)failure; /* refresh_failure keeps it for whoever misses the catalog */
    resume(arg);
}

static void set_name(struct job *job, const char *name)
{
    const char *slash = name ? strchr(name, '/') : NULL;

    if (str_blank(name))
        return;
    job->provider_id = slash ? xstrndup(name, slash - name) : xstrdup("");
    job->model_id = xstrdup(slash ? slash + 1 : "");
    job->config = providers_config_for(job->config, job->provider_id);
}

static bool has_some_key(void)
{
    json *stored = credentials_load(NULL);
    bool found = json_first(stored) != NULL;

    for (char **variable = environ; *variable && !found; variable++)
        found = slice_ends((struct slice){*variable, strcspn(*variable, "=")}, "_API_KEY");
    json_free(stored);
    return found;
}

static void import_catalog_file(struct job *job, struct lookup *lookup)
{
    if (job->provider_id)
        provider_free(provider_load(lookup, job->provider_id, job->model_id));
    if ((!job->provider_id || lookup->wanted_catalog) && refresh_source_is_file() &&
        refresh_file_changed(lookup_catalog(lookup))) {
        job->waits++;
        refresh_now(0, on_refreshed, job);
    }
}

static void discover(struct job *job, struct lookup *lookup, const char *id, const char *model_id)
{
    const json *models = json_get(json_get(json_get(job->config, "provider"), id), "models");
    const char *sample = model_id ? model_id : json_key(json_first(models));
    struct provider *provider =
        lookup_allows(lookup, id) ? provider_load(lookup, id, sample) : NULL;
    char *address = provider && provider_wants_discovery(provider, model_id)
                        ? provider_address(provider, NULL, NULL)
                        : NULL;

    if (provider && provider->plan == PLAN_COPILOT && provider_is_set_up(provider)) {
        job->waits++;
        copilot_prepare(provider, json_str_or(json_get(models, model_id), "id", model_id), resume,
                        job);
    } else if (address) {
        job->waits++;
        discovery_start(address, provider->key, json_at(provider->spec, "options.headers"),
                        json_str_or(json_get(models, model_id), "id", model_id), resume, job);
    }
    free(address);
    provider_free(provider);
}

static void ask_configured_servers(struct job *job, struct lookup *lookup)
{
    if (job->provider_id)
        return;
    JSON_EACH (section, json_get(job->config, "provider"))
        discover(job, lookup, json_key(section), NULL);
    if (!json_get(json_get(job->config, "provider"), COPILOT_ID))
        discover(job, lookup, COPILOT_ID, NULL);
}

static void choose_default(struct job *job, struct lookup *lookup)
{
    if (job->provider_id || job->for_list)
        return;
    char *name = providers_default_name(lookup, NULL);

    set_name(job, name);
    free(name);
}

static void ask_default_servers(struct job *job, struct lookup *lookup)
{
    for (const char *const *id = builtin_local_ids; *id && !job->provider_id; id++)
        if (!json_get(json_get(job->config, "provider"), *id))
            discover(job, lookup, *id, NULL);
}

/* Waits for the first download only where the run would otherwise fail at once. */
static void download_if_lost(struct job *job, struct lookup *lookup)
{
    if (job->for_list || !refresh_may_fetch())
        return;
    if (job->provider_id) {
        struct provider *provider = provider_load(lookup, job->provider_id, job->model_id);
        bool lost = *job->provider_id && lookup_allows(lookup, job->provider_id) &&
                    (!provider || !entry_address(provider->spec, NULL));

        provider_free(provider);
        if (!lost)
            return;
    } else if (!has_some_key()) {
        return;
    }
    if (!catalog_stamp(lookup_catalog(lookup))) {
        job->waits++;
        refresh_now(DOWNLOAD_WAIT_MS, on_refreshed, job);
    }
}

static void ask_chosen_server(struct job *job, struct lookup *lookup)
{
    if (job->provider_id)
        discover(job, lookup, job->provider_id, job->model_id);
}

static void refresh_if_used(struct job *job, struct lookup *lookup)
{
    if (lookup->wanted_catalog || job->wanted_catalog || !job->provider_id)
        refresh_in_background(lookup_catalog(lookup));
}

static void (*const steps[])(struct job *job, struct lookup *lookup) = {
    import_catalog_file, ask_configured_servers, choose_default,    ask_default_servers,
    choose_default,      download_if_lost,       ask_chosen_server, refresh_if_used,
};

static void advance(struct job *job)
{
    struct lookup lookup = {0};

    job->running = true;
    while (!job->waits && job->done && !stopping && job->step < ARRAY_LEN(steps)) {
        lookup.config = job->config;
        steps[job->step++](job, &lookup);
    }
    job->running = false;
    job->wanted_catalog |= lookup.wanted_catalog;
    lookup_release(&lookup);
    if (job->waits) {
        if (!job->config_copy)
            job->config = job->config_copy = json_copy(job->config);
        return;
    }
    for (size_t i = 0; i < jobs.len; i++)
        if (jobs.at[i] == job)
            VEC_REMOVE(jobs, i);
    if (job->done && !stopping)
        job->done(job->arg);
    json_free(job->config_copy);
    free(job->provider_id);
    free(job->model_id);
    free(job);
}

void providers_prepare(const json *config, const char *name, void (*done)(void *arg), void *arg)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){.config = config, .done = done, .arg = arg};
    set_name(job, name ? name : json_str(config, "model"));
    *VEC_PUSH(jobs) = job;
    advance(job);
}

void providers_hurry(const void *arg)
{
    VEC_EACH (job, jobs)
        if ((*job)->arg == arg && (*job)->done) {
            loop_defer((*job)->done, (*job)->arg);
            (*job)->done = NULL;
        }
}

void providers_prepare_list(const json *config, const char *provider_id, void (*done)(void *arg),
                            void *arg)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){.config = config,
                        .provider_id = xstrdup(provider_id),
                        .for_list = true,
                        .done = done,
                        .arg = arg};
    advance(job);
}

void providers_stop(void)
{
    stopping = true;
    discovery_stop();
    copilot_stop();
    signins_stop();
    refresh_stop();
    renewal_stop();
    demo_stop();
    stopping = false;
}
