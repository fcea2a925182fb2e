/* A session as its model is sent it.
 *
 * The stored messages and their notes are the truth, and a history is a function of them: the same
 * code adds a message when it is made and when it is loaded, so a resumed session sends the same
 * bytes. It holds nothing from before the last summary, and no text of what is pruned.
 *
 * Notes on parts:
 *   handle, remark, call{name, arguments}, files[], again, points_to     facts about a call
 *   pruned (the policy's mark), pruned_at, pinned, dropped, no_images    what is sent of it
 *   prefix                  on reasoning: a digest of all that its signature covers
 *   reminder, told          text appended after a message, and what the model then knew
 *   bytes, saved, ...       on a step's last part: its request's size, and what pruning spared
 *   carried                 on a compaction: text that follows the summary word for word */
#pragma once

#include "base/map.h"
#include "provider/request.h"

/* What an image counts for among characters of text. */
enum { IMAGE_WEIGHT = 6000 };

/* One part. */
struct item {
    struct block block; /* as it is sent */
    char *part_id;      /* NULL for text of our own */
    char *tool;         /* that ran; the block names the one that the model called */
    int64_t handle;
    size_t chars;  /* of its result or reasoning, before any pruning */
    size_t weight; /* the same, with images and signatures */
    size_t step;   /* the step that made it, or the latest that pointed to it */
    uint64_t key;  /* a digest: of a call's tool and input, or reasoning's `prefix` */
    int64_t mark;
    size_t pruned_at; /* the history's step count then */
    json *files;      /* as in struct call */
    json *loaded;     /* the paths of the instruction files that came with it */
    char *kept;       /* their text, which outlives pruning */
    bool pruned, pinned, dropped;
    bool again; /* it fetches what was pruned */
};

/* One message. */
struct entry {
    struct message message; /* its blocks are borrowed from the items */
    VEC(struct item) items;
    char *id; /* NULL for a reminder between steps */
    size_t turn, step;
    size_t bytes;  /* roughly, on the wire */
    uint64_t hash; /* of all but its reasoning; 0 until asked for */
    bool starts_turn, is_summary;
};

/* What the model knows of one file. */
struct known_file {
    uint64_t hash;
    struct item *source;    /* the read or write that showed its content, if still in the history */
    struct item *last_read; /* likewise */
    size_t changed_turn;
};

struct history {
    VEC(struct entry *) entries;
    char *provider_id, *model_id;
    bool sees_images;
    size_t turn, step; /* counts so far */
    size_t seen_step;  /* the results of steps before this one have reached the model */
    int64_t last_handle;
    struct map files; /* by path */
    char *request;    /* the words of the user's latest message, which outlast a summary */
    json *told;       /* the latest such note */
    json *compaction; /* one whose summary has not come yet */
    /* The provider's count for the latest request, and our measure of it. */
    int64_t counted_tokens;
    size_t counted_bytes;
    size_t refused_bytes;   /* of a request that the provider found too long */
    struct strv unfinished; /* the ids of steps that were interrupted and never closed */
};

/* Without what a revert has set aside. A session with no id gives an empty history. */
struct history *history_load(const json *session, const struct model *model, struct error *err);
void history_free(struct history *history);
void history_add(struct history *history, const json *info, const json *parts, const json *notes);
/* Whether it was loaded for a model that is sent the same. */
bool history_suits(const struct history *history, const struct model *model);

/* Each item, with its entry. */
#define HISTORY_EACH(entry, item, history)                                                         \
    for (struct entry **entry##_at = (history)->entries.at, *entry;                                \
         entry##_at && entry##_at < (history)->entries.at + (history)->entries.len &&              \
         (entry = *entry##_at);                                                                    \
         entry##_at++)                                                                             \
        VEC_EACH (item, entry->items)

struct item *history_find_handle(const struct history *history, int64_t handle);

/* Whether the model has answered a request that held it. */
bool entry_was_seen(const struct history *history, const struct entry *entry);
/* Whether it is a step whose results the model has yet to see. */
bool entry_is_open(const struct history *history, const struct entry *entry);
/* Call it after changing an entry's items. */
void entry_refresh(struct entry *entry);
uint64_t entry_hash(struct entry *entry);
