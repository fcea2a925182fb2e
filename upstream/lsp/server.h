/* One language server's process, and what it has been told. For lsp/ alone; loop thread only.
 *
 * The disk is the only truth: before each question, every open document is compared with it. */
#pragma once

#include "base/jsonrpc.h"
#include "base/map.h"
#include "project/project.h"

struct document {
    char *path, *uri;
    uint64_t stamp, hash;
    int64_t version;  /* 0 until the server has it */
    bool is_answered; /* diagnostics have been published since that version was sent */
};

/* The diagnostics last published for a file. */
struct report {
    json *list;
    int64_t serial; /* the server's count of changes when they last differed */
};

struct lsp_server {
    struct project *project;
    json *program;
    char *root;

    json *capabilities; /* NULL unless it is ready */
    char *failure;      /* NULL while it starts or runs */
    int starts;
    int64_t serial, used_ms;
    bool names_versions; /* in its diagnostics */
    bool is_warm;        /* it has given diagnostics before */
    bool is_mute;        /* it has given none since it let a deadline pass */

    struct jsonrpc *rpc;
    struct process *process;
    struct buf last_words;
    VEC(struct document) documents; /* the least recently used first */
    struct map reports;             /* by path */
    bool is_retired;
};

/* Defined by the owner. Comes when a server is ready or has failed (`status_changed`), and when it
 * has published diagnostics. It must not retire the server. */
void lsp_server_progressed(struct lsp_server *server, bool status_changed);

/* Takes `project` and `root`. */
NEVER_NULL struct lsp_server *lsp_server_new(struct project *project, const json *program,
                                             char *root);
/* Starts it unless it runs. False if it has failed too often. */
bool lsp_server_start(struct lsp_server *server);
/* Asks it to end, kills it and all that it started if need be, and frees it. */
void lsp_server_retire(struct lsp_server *server);

/* Brings the open documents up to date, and opens `path` unless that is NULL. For a server that is
 * ready. */
void lsp_server_sync(struct lsp_server *server, const char *path);
/* Lent until the next sync; NULL if the file is not open. */
struct document *lsp_server_document(struct lsp_server *server, const char *path);
