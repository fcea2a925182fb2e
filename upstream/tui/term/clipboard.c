#include "tui/term/clipboard.h"

#include "base/codec.h"
#include "base/identity.h"
#include "base/process.h"
#include "base/text.h"
#include "base/worker.h"
#include "tui/term/terminal.h"

enum { TIMEOUT_MS = 4000, READ_MAX_BYTES = 64 << 20 };

#define POWERSHELL "powershell.exe", "-NoProfile", "-NonInteractive", "-Command"

struct helper {
    const char *variable; /* set where it applies; NULL for a program found only where it does */
    const char *argv[8];
    bool is_remote_over_ssh; /* it would reach the server's clipboard, not the user's */
    bool prints_base64;
};

static const struct helper copiers[] = {
    {"WAYLAND_DISPLAY", {"wl-copy"}},
    {NULL, {"pbcopy"}, true},
    {"WSL_DISTRO_NAME",
     {POWERSHELL, "[Console]::InputEncoding = [Text.Encoding]::UTF8; "
                  "Set-Clipboard -Value ([Console]::In.ReadToEnd())"},
     true},
    {"DISPLAY", {"xclip", "-selection", "clipboard"}},
    {"DISPLAY", {"xsel", "--clipboard", "--input"}},
    {0},
};

/* By default tmux drops an application's OSC 52, but passes on what it is given this way. */
static const struct helper tmux_copier = {"TMUX", {"tmux", "load-buffer", "-w", "-"}};

static const struct helper image_readers[] = {
    {"WSL_DISTRO_NAME",
     {POWERSHELL, "$i = Get-Clipboard -Format Image; if ($i) { $s = [IO.MemoryStream]::new(); "
                  "$i.Save($s, 'Png'); [Convert]::ToBase64String($s.ToArray()) }"},
     true,
     true},
    {"WAYLAND_DISPLAY", {"wl-paste", "--type", "image/png"}},
    {NULL,
     {"osascript", "-l", "JavaScript", "-e",
      "ObjC.import('AppKit'); const d = $.NSPasteboard.generalPasteboard.dataForType('public.png');"
      "d.isNil() ? '' : d.base64EncodedStringWithOptions(0).js"},
     true,
     true},
    {"DISPLAY", {"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}},
    {0},
};

static const struct helper text_readers[] = {
    {"WAYLAND_DISPLAY", {"wl-paste", "--no-newline", "--type", "text"}},
    {NULL, {"pbpaste"}, true},
    {"WSL_DISTRO_NAME",
     {POWERSHELL, "[Console]::OutputEncoding = [Text.Encoding]::UTF8; "
                  "[Console]::Out.Write((Get-Clipboard -Raw))"},
     true},
    {"DISPLAY", {"xclip", "-selection", "clipboard", "-out"}},
    {"DISPLAY", {"xsel", "--clipboard", "--output"}},
    {0},
};

struct job {
    struct buf bytes;
    const char *mime;
    bool confirmed;
    void (*copied)(void *arg, bool confirmed);
    void (*read)(void *arg, const char *mime, struct slice bytes);
    void *arg;
};

/* `output` may be NULL. */
static bool run_helper(const struct helper *helper, struct slice input, struct buf *output)
{
    if ((helper->variable && !env_get(helper->variable)) ||
        (helper->is_remote_over_ssh && env_get("SSH_CONNECTION")))
        return false;
    struct process_capture capture = {input, READ_MAX_BYTES, TIMEOUT_MS};
    char *program = process_which(helper->argv[0]);
    const char *argv[ARRAY_LEN(helper->argv)];

    memcpy(argv, helper->argv, sizeof(argv));
    argv[0] = program;
    bool worked = program && process_run(&(struct process_spec){argv}, &capture, NULL) == 0;

    if (worked && output && helper->prints_base64)
        worked = base64_decode(output, slice_trim(buf_slice(&capture.out)));
    else if (worked && output)
        buf_add_slice(output, buf_slice(&capture.out));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    free(program);
    return worked;
}

static void copy_on_worker(void *arg)
{
    struct job *job = arg;

    for (const struct helper *helper = copiers; *helper->argv && !job->confirmed; helper++)
        job->confirmed = run_helper(helper, buf_slice(&job->bytes), NULL);
    run_helper(&tmux_copier, buf_slice(&job->bytes), NULL);
}

static bool read_from(struct job *job, const struct helper *helper, const char *signature)
{
    for (; *helper->argv; helper++) {
        if (run_helper(helper, slice_of(""), &job->bytes) && job->bytes.len &&
            slice_starts(buf_slice(&job->bytes), signature))
            return true;
        buf_release(&job->bytes);
    }
    return false;
}

static void read_on_worker(void *arg)
{
    struct job *job = arg;

    if (read_from(job, image_readers, "\x89PNG"))
        job->mime = "image/png";
    else if (read_from(job, text_readers, ""))
        job->mime = "text/plain";
}

static void finish(void *arg)
{
    struct job *job = arg;

    if (job->copied)
        job->copied(job->arg, job->confirmed);
    if (job->read)
        job->read(job->arg, job->mime, buf_slice(&job->bytes));
    buf_release(&job->bytes);
    free(job);
}

void clipboard_copy(struct slice text, void (*done)(void *arg, bool confirmed), void *arg)
{
    struct job *job = xmalloc(sizeof(*job));
    struct buf command = {0};

    buf_add_str(&command, "\033]52;c;");
    base64_encode(&command, text);
    buf_add_char(&command, '\a');
    terminal_write(buf_slice(&command));
    buf_release(&command);

    *job = (struct job){.copied = done, .arg = arg};
    buf_add_slice(&job->bytes, text);
    worker_submit(copy_on_worker, finish, job);
}

void clipboard_read(void (*done)(void *arg, const char *mime, struct slice bytes), void *arg)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){.read = done, .arg = arg};
    worker_submit(read_on_worker, finish, job);
}
