#include "base/browser.h"

#include "base/identity.h"
#include "base/process.h"

static char *find_opener(void)
{
#ifdef __APPLE__
    const char *names[] = {env_get("BROWSER"), "open"};
#else
    const char *names[] = {env_get("BROWSER"), "wslview", "xdg-open"};
#endif
    char *path = NULL;

    for (size_t i = 0; i < ARRAY_LEN(names) && !path; i++)
        path = names[i] ? process_which(names[i]) : NULL;
    return path;
}

int browser_open(const char *url, struct error *err)
{
    char *opener = find_opener();

    if (!opener)
        return error_set(err, "cannot open a browser: none was found; $BROWSER can name one");
    /* The opener may be the browser itself, which outlives us. */
    const char *argv[] = {"/bin/sh", "-c", "\"$0\" \"$1\" >/dev/null 2>&1 &", opener, url, NULL};
    struct process_capture capture = {0};
    int rc = process_run(&(struct process_spec){argv}, &capture, err);

    buf_release(&capture.out);
    buf_release(&capture.errors);
    free(opener);
    return rc < 0 ? -1 : 0;
}
