/* Finds files by name, or their lines by content. It blocks, so it is for workers. The hits are the
 * first ones in the order of path and line, however the threads ran. Lines of our own credential
 * files are never among them. */
#pragma once

#include "project/glob.h"
#include "project/regex.h"
#include "project/walk.h"

struct search_spec {
    const struct project *project;
    const char *path;          /* resolved: a folder, or with `regex` also a file */
    const struct glob *glob;   /* picks among a folder's files */
    const struct regex *regex; /* NULL lists the files */
    size_t max_hits;
    size_t max_text_bytes; /* a longer line is cut around its first match */
    const atomic_bool *cancelled;
    /* Optional: whether a file may be opened. Called on several threads. */
    bool (*may_read)(const void *arg, const char *path);
    const void *arg;
};

struct hit {
    char *path;
    int64_t line, offset; /* `offset` is that of `text` in the file */
    char *text;           /* the file's own bytes */
    bool cut_before, cut_after;
};

struct search_result {
    VEC(struct hit) hits;
    bool more;         /* there are hits beyond max_hits */
    struct strv gaps;  /* a sentence for each other reason why hits may be missing */
    bool some_ignored; /* ignore rules left something out */
};

/* The caller releases *out whatever the result. */
int search_run(struct search_result *out, const struct search_spec *spec, struct error *err);
void search_result_release(struct search_result *result);
