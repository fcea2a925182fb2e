#include "session/instance.h"

#include "base/path.h"
#include "base/text.h"
#include "config/skills.h"
#include "lsp/lsp.h"
#include "session/bus.h"

/* How many stay loaded while nobody holds them. */
enum { MAX_LOADED = 32 };

struct loaded {
    char *asked; /* the directory as it was named */
    struct instance *instance;
};

static VEC(struct loaded) loaded;

static void announce_servers(const struct project *project)
{
    bus_publish(project, "lsp.updated", json_object());
}

static struct instance *load(const char *directory, struct error *err)
{
    struct instance *instance = xcalloc(1, sizeof(*instance));

    lsp_watch(announce_servers);
    instance->holders = 1;
    instance->project = project_open(directory, err);
    instance->config = instance->project ? config_load(instance->project, err) : NULL;
    if (instance->config)
        return instance;
    instance_drop(instance);
    return NULL;
}

static void unload(size_t index)
{
    free(loaded.at[index].asked);
    instance_drop(loaded.at[index].instance);
    VEC_REMOVE(loaded, index);
}

static struct instance *get(const char *directory, struct error *err)
{
    for (size_t i = loaded.len; i--;) {
        if (!str_is(loaded.at[i].asked, directory))
            continue;
        if (!config_is_stale(loaded.at[i].instance->config))
            return instance_hold(loaded.at[i].instance);
        unload(i);
    }

    struct instance *instance = load(directory, err);
    if (!instance)
        return NULL;
    if (loaded.len == MAX_LOADED)
        unload(0);
    *VEC_PUSH(loaded) = (struct loaded){xstrdup(directory), instance_hold(instance)};
    return instance;
}

struct instance *instance_get(const char *directory, struct error *err)
{
    if (directory && *directory == '/')
        return get(directory, err);
    char *cwd = path_cwd(err), *path = cwd ? path_resolve(cwd, directory ? directory : ".") : NULL;
    struct instance *instance = path ? get(path, err) : NULL;

    free(path);
    free(cwd);
    return instance;
}

struct instance *instance_hold(struct instance *instance)
{
    instance->holders++;
    return instance;
}

void instance_drop(struct instance *instance)
{
    if (!instance || --instance->holders)
        return;
    skills_free(instance->skills);
    config_free(instance->config);
    project_free(instance->project);
    free(instance);
}

void instance_forget(const char *directory)
{
    char *wanted = xstrdup(directory); /* it may belong to one of them */

    for (size_t i = loaded.len; i--;)
        if (!wanted || str_is(loaded.at[i].instance->project->directory, wanted))
            unload(i);
    free(wanted);
}
