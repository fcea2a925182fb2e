/* The declarations in a source file, found from its tokens and brackets alone, so broken code has
 * an outline too. Linear in time, and safe on any thread. */
#pragma once

#include "project/lexer.h"

enum { OUTLINE_MAX_BYTES = 4 << 20 /* of a file that is worth reading for it */ };

/* The slices point into the text. */
struct declaration {
    struct slice name;
    struct slice signature; /* from its first word to its body */
    struct slice doc;       /* the comment above it, or its docstring */
    uint32_t first_line, last_line;
    uint32_t parent; /* the enclosing one's index plus 1, or 0 */
    uint32_t depth;
    bool is_named_last; /* after its body, and so not in the signature */
};

struct outline {
    VEC(struct declaration) list; /* in the order of the text */
};

/* By the extension. */
enum language language_of(const char *path);
/* A pattern for glob_parse that picks the files with a language. */
NEVER_NULL char *language_glob(void);

/* The caller frees list.at. */
struct outline outline_scan(enum language language, struct slice text);
/* The innermost declaration that starts above a line and holds it, or NULL. */
const struct declaration *outline_enclosing(const struct outline *outline, uint32_t line);

/* Appends its name behind those of the enclosing ones: "Parser.next". */
void outline_add_name(struct buf *out, const struct outline *outline,
                      const struct declaration *declaration);
/* Appends its signature as one short line. */
void outline_add_signature(struct buf *out, const struct declaration *declaration);
/* Appends a line "FIRST-LAST signature" for each declaration that ends at or after `from_line`. To
 * stay near `max_bytes` it leaves out the innermost and last ones, says so, and returns false. */
bool outline_add_map(struct buf *out, const struct outline *outline, uint32_t from_line,
                     size_t max_bytes);
