#include "api/whisper.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/checksum.h"
#include "base/download.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "base/worker.h"

enum { TRANSCRIBE_MS = 10 * 60 * 1000, TEXT_MAX_BYTES = 1 << 20, REASON_CHARS = 300 };

static const char program[] = "whisper-cli";

struct model {
    const char *name;
    int megabytes;
    const char *sha1; /* as whisper.cpp publishes it */

    char *partial; /* the file that is being filled, while a download runs */
    int lock;
    int64_t done, total;
    struct error verdict; /* the worker's */
    char *problem;
};

static struct model models[] = {
    {"tiny.en", 75, "c78c86eb1a8faa21b369bcd33207cc90d64ae9df"},
    {"base.en", 142, "137c40403d78fd54d454da0f9bd998f78703390c"},
    {"small.en", 466, "db8a495a91d927739e50b3fc1cc4c6b8f6c2d022"},
    {"tiny", 75, "bd577a113a864445d4c299885e0cb97d4ba92b5f"},
    {"base", 142, "465707469ff3a37a2b9b8d8f89f2f99de7299dac"},
    {"small", 466, "55356645c2b361a969dfd0ef2c5a50d530afd8d5"},
};

static const char *source(void)
{
    const char *mirror = env_own("WHISPER_URL");

    return mirror ? mirror : "https://huggingface.co/ggerganov/whisper.cpp/resolve/main";
}

static char *model_path(const char *model)
{
    if (strchr(model, '/'))
        return path_resolve(path_home(), model);
    char *name = xasprintf("whisper/ggml-%s.bin", model), *path = root_path(ROOT_DATA, name);

    free(name);
    return path;
}

static bool is_ready(const char *model)
{
    char *path = model_path(model);
    bool ready = file_exists(path);

    free(path);
    return ready;
}

json *whisper_status(void)
{
    char *found = process_which(program);
    const char *own = env_own("WHISPER_MODEL"), *host = strstr(source(), "://");
    json *list = json_array();

    if (own && is_ready(own))
        json_append(list, json_build("{name:s, ready:true}", own));
    for (const struct model *model = models; model < models + ARRAY_LEN(models); model++) {
        json *row = json_build("{name:s, megabytes:i, ready:b, problem:s}", model->name,
                               model->megabytes, is_ready(model->name), model->problem);

        if (model->partial) {
            json_set_num(row, "done", (double)model->done);
            json_set_num(row, "total", (double)model->total);
        }
        json_append(list, row);
    }
    host = host ? host + strlen("://") : source();
    host = host[strcspn(host, "@/")] == '@' ? strchr(host, '@') + 1 : host;
    json *status = json_build("{program:s, source:S, models:o}", found,
                              (struct slice){host, strcspn(host, "/")}, list);

    free(found);
    return status;
}

static void end_download(struct model *model, const char *problem)
{
    str_set(&model->problem, problem);
    str_set(&model->partial, NULL);
    if (model->lock >= 0)
        close(model->lock);
}

static void install(void *arg)
{
    struct model *model = arg;
    const char *wanted = env_own("WHISPER_SHA1") ? env_own("WHISPER_SHA1") : model->sha1;
    char *sum = checksum_file_sha1(model->partial, &model->verdict);
    char *path = model_path(model->name);

    if (sum && !str_is(sum, wanted))
        error_fill(&model->verdict, ERROR_FAILED, "the download is damaged: its SHA-1 is %s", sum);
    else if (sum && rename(model->partial, path) < 0)
        error_fill_errno(&model->verdict, "cannot write %s", path);
    unlink(model->partial);
    free(path);
    free(sum);
}

static void installed(void *arg)
{
    struct model *model = arg;

    end_download(model, model->verdict.message);
    error_release(&model->verdict);
}

static void on_progress(void *arg, int64_t done, int64_t total)
{
    struct model *model = arg;

    model->done = done;
    model->total = total;
}

static void on_end(void *arg, const char *failure)
{
    if (failure)
        end_download(arg, failure);
    else
        worker_submit(install, installed, arg);
}

/* Servers share the folder, and two must not append to one file. */
static int claim_partial(struct model *model, struct error *err)
{
    char *path = model_path(model->name), *folder = path_parent(path);
    int rc = folder_make(folder, 0700, err);

    model->partial = xasprintf("%s.part", path);
    model->lock = rc < 0 ? -1 : open(model->partial, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (rc == 0 && model->lock < 0)
        rc = error_errno(err, "cannot write %s", model->partial);
    else if (rc == 0 && flock(model->lock, LOCK_EX | LOCK_NB) < 0)
        rc = error_set_kind(err, ERROR_BUSY, "another server is downloading %s", model->name);
    free(folder);
    free(path);
    return rc;
}

static int start_download(struct model *model, struct error *err)
{
    if (claim_partial(model, err) < 0)
        return -1;
    char *url =
        xasprintf("%s%sggml-%s.bin", source(), str_ends(source(), "/") ? "" : "/", model->name);
    int64_t max_bytes = (int64_t)model->megabytes << 21;
    int rc = download_start(
        &(struct download_spec){url, NULL, model->partial, max_bytes, on_progress, on_end, model},
        err);

    free(url);
    return rc;
}

int whisper_download(const char *name, struct error *err)
{
    struct model *model = models;

    while (!str_is(model->name, name))
        if (++model == models + ARRAY_LEN(models))
            return error_set_kind(err, ERROR_NOT_FOUND, "there is no Whisper model %s", name);
    if (model->partial || is_ready(name))
        return 0;
    str_set(&model->problem, NULL);
    on_progress(model, 0, -1);
    if (start_download(model, err) == 0)
        return 0;
    end_download(model, NULL);
    return -1;
}

/* Whisper writes a line for each stretch of speech, and such lines as [BLANK_AUDIO] for the rest.
 */
static char *spoken_words(struct slice output)
{
    struct buf words = {0};

    for (struct slice line; slice_line(&output, &line);) {
        line = slice_trim(line);
        if (!line.len || (slice_starts(line, "[") && slice_ends(line, "]")))
            continue;
        buf_add_str(&words, words.len ? " " : "");
        buf_add_slice(&words, line);
    }
    return buf_detach(&words);
}

static void explain_failure(struct slice errors, struct error *err)
{
    struct slice last = slice_of("it gave no reason");

    for (struct slice line; slice_line(&errors, &line);)
        last = slice_trim(line).len ? line : last;
    error_fill(err, ERROR_INVALID, "%s failed: %.*s", program,
               SLICE_ARGS(slice_part(last, 0, REASON_CHARS)));
}

/* The audio goes through a pipe, so it is never on disk. Reading from one, the program prints its
 * text only if it is asked for a text file. */
static char *run_whisper(struct slice wav, const char *path, const char *language,
                         struct error *err)
{
    const char *argv[] = {program, "-m",    path, "-l", language, "-nt",
                          "-np",   "-otxt", "-f", "-",  NULL};
    struct process_capture capture = {wav, TEXT_MAX_BYTES, TRANSCRIBE_MS};
    int status = process_run(&(struct process_spec){argv}, &capture, err);
    char *words = NULL;

    if (status > 0 || (status == 0 && strstr(buf_str(&capture.errors), "error:")))
        explain_failure(buf_slice(&capture.errors), err);
    else if (status == 0)
        words = spoken_words(buf_slice(&capture.out));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    return words;
}

char *whisper_transcribe(struct slice wav, const char *model, const char *language,
                         struct error *err)
{
    char *path = model_path(model), *words = NULL;

    language = str_blank(language) ? "auto" : language;
    if (language[strspn(language, "abcdefghijklmnopqrstuvwxyz")])
        error_fill(err, ERROR_INVALID, "the language must be a code such as de");
    else if (!slice_starts(wav, "RIFF"))
        error_fill(err, ERROR_INVALID, "the audio must be a WAV file in base64");
    else if (!file_exists(path))
        error_fill(err, ERROR_NOT_FOUND, "there is no Whisper model at %s", path);
    else
        words = run_whisper(wav, path, language, err);
    free(path);
    return words;
}
