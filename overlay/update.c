/* The steps run in the order from the bottom of this file to its top. */
#include "update.h"

#include "base/checksum.h"
#include "base/download.h"
#include "base/installed.h"
#include "base/releases.h"
#include "base/semver.h"
#include "base/text.h"
#include "base/worker.h"
#include "build.h"
#include "overlay.h"
#include "swap.h"

#if defined(__aarch64__)
#define CPU "arm64"
#elif defined(__x86_64__)
#define CPU "x64"
#else
#define CPU "other"
#endif
#ifdef __APPLE__
#define ASSET OVERLAY_NAME "-darwin-" CPU ".zip"
#else
#define ASSET OVERLAY_NAME "-linux-" CPU ".tar.gz"
#endif
#define MAX_ASSET_BYTES ((int64_t)2 << 30)

struct update {
    struct update_wish wish;
    update_fn on_event;
    void *arg;
    struct release_source source;
    char *tag;       /* the one asked for, if any */
    char *installed; /* the version of the file, which may have changed since this process began */
    json *release;
    struct buf sums;
    struct swap swap;
    struct update_event event;
    struct error err;
};

static int64_t own_number(struct semver *version, const char *text)
{
    static const char mark[] = OVERLAY_NAME ".";
    int64_t number;

    return semver_parse(version, text) && slice_starts(version->build, mark) &&
                   str_to_int(version->build.data + strlen(mark), &number)
               ? number
               : -1;
}

bool update_version_is_valid(const char *text)
{
    return own_number(&(struct semver){0}, text) >= 0;
}

int update_version_compare(const char *a, const char *b)
{
    struct semver left, right;
    int64_t left_number = own_number(&left, a), right_number = own_number(&right, b);
    int order = semver_compare(&left, &right);

    return order ? order : (left_number > right_number) - (left_number < right_number);
}

char *update_progress_text(const struct update_event *event)
{
    double done = (double)event->done / 1e6, total = (double)event->total / 1e6;

    return event->total > 0 ? xasprintf("%.1f MB / %.1f MB, %d%%", done, total,
                                        (int)(100 * event->done / event->total))
                            : xasprintf("%.1f MB", done);
}

/* A last event frees the update. */
PRINTF_LIKE(3, 4)
static void emit(struct update *update, enum update_stage stage, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    update->event.stage = stage;
    update->event.text = text;
    update->event.version = update->swap.version;
    update->on_event(update->arg, &update->event);
    free(text);
    if (!update_has_ended(stage))
        return;
    swap_release(&update->swap);
    error_release(&update->err);
    buf_release(&update->sums);
    json_free(update->release);
    free(update->installed);
    free(update->tag);
    free(update);
}

static void fail(struct update *update, struct error *err)
{
    char *message = err->message;

    err->message = NULL;
    emit(update, UPDATE_FAILED, "%s", message);
    free(message);
}

static void install(void *arg)
{
    struct update *update = arg;

    swap_install(&update->swap, &update->err);
}

static void on_installed(void *arg)
{
    struct update *update = arg;

    if (update->err.message)
        fail(update, &update->err);
    else
        emit(update, UPDATE_INSTALLED,
             "Updated from %s to %s. Restart " OVERLAY_NAME " where it is running.",
             update->installed, update->swap.version);
}

static void on_progress(void *arg, int64_t done, int64_t total)
{
    struct update *update = arg;

    update->event.done = done;
    update->event.total = total;
    emit(update, UPDATE_DOWNLOADING, "Downloading %s", update->swap.version);
}

static void on_downloaded(void *arg, const char *failure)
{
    struct update *update = arg;

    if (failure) {
        emit(update, UPDATE_FAILED,
             "cannot download " ASSET
             ": %s. Nothing was replaced; another update goes on from here",
             failure);
        return;
    }
    emit(update, UPDATE_INSTALLING, "Verifying and installing");
    worker_submit(install, on_installed, update);
}

static void download(struct update *update)
{
    json *request = release_asset(&update->source, update->release, ASSET, &update->err);

    update->swap.sum = checksum_listed(buf_slice(&update->sums), ASSET);
    if (request && !update->swap.sum)
        error_fill(&update->err, ERROR_INVALID, "the release's SHA256SUMS does not list " ASSET);
    if (!update->err.message && swap_prepare(&update->swap, &update->err) == 0)
        download_start(&(struct download_spec){json_str(request, "url"),
                                               json_get(request, "headers"), update->swap.archive,
                                               MAX_ASSET_BYTES, on_progress, on_downloaded, update},
                       &update->err);
    json_free(request);
    if (update->err.message)
        fail(update, &update->err);
    else
        on_progress(update, 0, -1);
}

static void fetch_asset(struct update *update, const char *name, release_fn done)
{
    json *request = release_asset(&update->source, update->release, name, &update->err);

    if (request)
        release_fetch(&update->source, request, done, update);
    else
        fail(update, &update->err);
    json_free(request);
}

static void on_signature(void *arg, struct slice body, struct error *err)
{
    struct update *update = arg;

    if (err->message)
        fail(update, err);
    else if (checksum_signed_by(buf_slice(&update->sums), body, build_key))
        download(update);
    else
        emit(update, UPDATE_FAILED,
             "release %s is not signed with the key of this build's publisher",
             update->swap.version);
}

static void on_sums(void *arg, struct slice body, struct error *err)
{
    struct update *update = arg;

    buf_add_slice(&update->sums, body);
    if (err->message)
        fail(update, err);
    else if (*build_key)
        fetch_asset(update, "SHA256SUMS.sig", on_signature);
    else
        download(update);
}

static void decide(struct update *update)
{
    const char *offered = update->swap.version, *installed = update->installed;
    int order = update_version_compare(offered, installed);

    if (update->tag && update_version_compare(offered, update->tag) != 0)
        emit(update, UPDATE_FAILED, "asked for %s, the release service sent %s", update->tag,
             offered);
    else if (order == 0 && (!update->wish.force || update->wish.check_only))
        emit(update, UPDATE_NOT_NEEDED,
             update->tag ? "%s is already installed." : "%s is up to date.", installed);
    else if (order < 0 && !update->tag)
        emit(update, UPDATE_NOT_NEEDED,
             "%s is newer than the latest release, %s. To go back, name that version.", installed,
             offered);
    else if (update->wish.check_only)
        emit(update, UPDATE_AVAILABLE, "%s is available; %s is installed.", offered, installed);
    else
        fetch_asset(update, "SHA256SUMS", on_sums);
}

static void on_release(void *arg, struct slice body, struct error *err)
{
    struct update *update = arg;
    bool absent = err->message && err->kind == ERROR_NOT_FOUND;

    if (absent)
        error_release(err);
    update->release = json_parse(body, NULL);
    const char *tag = json_str_or(update->release, "tag_name", "");

    if (absent && update->tag && *update->tag != 'v') {
        char *plain = update->tag;

        update->tag = xasprintf("v%s", plain);
        free(plain);
        release_find(&update->source, update->tag, on_release, update);
    } else if (absent) {
        emit(update, UPDATE_FAILED, "%s has no release %s, or is private and needs %s",
             update->source.repo, update->tag ? update->tag + 1 : "yet",
             update->source.token_variable);
    } else if (err->message) {
        fail(update, err);
    } else if (!update_version_is_valid(tag)) {
        emit(update, UPDATE_FAILED, "%s offers \"%.60s\", which is no release of " OVERLAY_NAME,
             update->source.repo, tag);
    } else {
        update->swap.version = xstrdup(tag + (*tag == 'v'));
        decide(update);
    }
}

static void inspect(void *arg)
{
    struct update *update = arg;

    update->swap.program = installed_path(NULL);
    update->installed = update->swap.program ? swap_version_of(update->swap.program, NULL) : NULL;
    if (!update_version_is_valid(update->installed))
        str_set(&update->installed, build_version);
}

static void on_inspected(void *arg)
{
    struct update *update = arg;

    emit(update, UPDATE_CHECKING, "Checking the releases of %s", update->source.repo);
    release_find(&update->source, update->tag, on_release, update);
}

/* A config that does not load stops nothing: the update may be its cure. */
static void on_config(void *arg, int status, json *config, const json *headers)
{
    struct update *update = arg;
    const char *off =
        env_is_on(env_get("OPENCODE_DISABLE_AUTOUPDATE")) ? "OPENCODE_DISABLE_AUTOUPDATE"
        : !json_bool(config, "autoupdate", true)          ? "\"autoupdate\": false in your config"
                                                          : NULL;

    (void)status, (void)headers;
    json_free(config);
    if (!*update->source.repo)
        emit(update, UPDATE_FAILED,
             "this build has no release source; rebuild it to update, or name one as OWNER/REPO in "
             "OPENCODEZ_RELEASE_REPO");
    else if (release_source_check(&update->source, &update->err) < 0)
        fail(update, &update->err);
    else if (update->tag && !update_version_is_valid(update->tag))
        emit(update, UPDATE_FAILED, "\"%s\" is not a release version; one looks like %s",
             update->tag, build_version);
    else if (off && !update->wish.check_only && !update->wish.force)
        emit(update, UPDATE_FAILED,
             "updates are turned off by %s; `" OVERLAY_NAME " update --force` overrides that", off);
    else
        worker_submit(inspect, on_inspected, update);
}

static void read_config(void *arg)
{
    api_dispatch("GET", "/global/config", NULL, NULL, on_config, arg);
}

void update_start(const struct update_wish *wish, update_fn on_event, void *arg)
{
    struct update *update = xmalloc(sizeof(*update));
    const char *api = env_own("RELEASE_API"), *repo = env_own("RELEASE_REPO");

    *update = (struct update){
        .wish = *wish,
        .on_event = on_event,
        .arg = arg,
        .source = {api ? api : "https://api.github.com", repo ? repo : build_repo,
                   env_own("RELEASE_TOKEN"), "OPENCODEZ_RELEASE_TOKEN"},
        .tag = xstrdup(wish->version ? wish->version + (*wish->version == 'v') : NULL),
    };
    loop_defer(read_config, update);
}
