#include "project/glob.h"

#include "base/path.h"
#include "base/text.h"
#include "project/wildmatch.h"

enum { GLOB_MAX_BYTES = 4096, GLOB_MAX_CHOICES = 1024 };

/* The first of `stops` that stands outside any braces opened from `at` on; else the end. */
static const char *find_outside_braces(const char *at, const char *stops)
{
    for (int depth = 0; *at && (depth > 0 || !strchr(stops, *at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else
            depth += (*at == '{') - (*at == '}' && depth > 0);
    }
    return at;
}

/* Adds the patterns that the first pair of braces stands for; false if there is none. */
static bool expand_once(struct strv *out, const char *pattern)
{
    const char *open = find_outside_braces(pattern, "{");
    const char *close = *open ? find_outside_braces(open + 1, "}") : open;

    if (!*close)
        return false;
    for (const char *at = open + 1, *end; at <= close; at = end + 1) {
        end = find_outside_braces(at, ",}");
        strv_take(out, xasprintf("%.*s%.*s%s", (int)(open - pattern), pattern, (int)(end - at), at,
                                 close + 1));
    }
    return true;
}

/* Folders such as [id] are common in web projects, so a set also stands for its own spelling. */
static void add_choice(struct glob *glob, const char *pattern)
{
    struct buf spelt = {0};

    if (str_starts(pattern, "./"))
        pattern++;
    strv_add(&glob->choices, pattern);
    if (!strchr(pattern, '[') || strchr(pattern, '\\'))
        return;
    for (const char *at = pattern; *at; at++) {
        if (*at == '[')
            buf_add_char(&spelt, '\\');
        buf_add_char(&spelt, *at);
    }
    strv_take(&glob->choices, buf_detach(&spelt));
}

int glob_parse(struct glob *out, const char *pattern, struct error *err)
{
    struct strv queue = {0};
    int rc = 0;

    *out = (struct glob){.negated = *pattern == '!'};
    if (strlen(pattern) > GLOB_MAX_BYTES)
        return error_set_kind(err, ERROR_INVALID, "the glob is over %d bytes long", GLOB_MAX_BYTES);
    strv_add(&queue, pattern + out->negated);
    for (size_t i = 0; i < queue.len && rc == 0; i++) {
        if (!expand_once(&queue, queue.at[i]))
            add_choice(out, queue.at[i]);
        if (queue.len > GLOB_MAX_CHOICES)
            rc = error_set_kind(err, ERROR_INVALID, "the glob's braces give too many choices");
    }
    strv_release(&queue);
    return rc;
}

void glob_release(struct glob *glob)
{
    strv_release(&glob->choices);
}

static bool matches(const struct glob *glob, const char *path)
{
    for (size_t i = 0; i < glob->choices.len; i++) {
        const char *choice = glob->choices.at[i];
        if (wildmatch(choice + (*choice == '/'), strchr(choice, '/') ? path : path_name(path),
                      WILD_UTF8))
            return true;
    }
    return false;
}

bool glob_picks(const struct glob *glob, const char *path)
{
    return !glob->choices.len || matches(glob, path) != glob->negated;
}

/* Compares the folder with as many names of the choice as it has itself. */
static bool leads_below(const char *choice, const char *folder)
{
    if (!strchr(choice, '/'))
        return true;
    choice += *choice == '/';

    const char *end = choice;
    for (size_t depth = slice_count(slice_of(folder), '/') + 1; depth > 0; depth--) {
        if (str_starts(end, "**"))
            return true;
        if (!(end = strchr(end, '/')))
            return false;
        end++;
    }
    char *head = xstrndup(choice, (size_t)(end - choice - 1));
    bool leads = wildmatch(head, folder, WILD_UTF8);
    free(head);
    return leads;
}

bool glob_may_pick_below(const struct glob *glob, const char *folder)
{
    if (glob->negated)
        return !matches(glob, folder);
    for (size_t i = 0; i < glob->choices.len; i++)
        if (leads_below(glob->choices.at[i], folder))
            return true;
    return !glob->choices.len;
}

size_t glob_folder_len(const char *pattern)
{
    size_t len = *pattern == '!' ? 0 : strcspn(pattern, "*?[{\\");

    while (len && pattern[len - 1] != '/')
        len--;
    return len;
}
