/* Finding the entities, tags and entries that a condition names, before it is compiled. Whatever is
 * malformed is passed over, since compiling reports it. */
#pragma once

#include "content/compile/compiler.h"
#include "content/tags.h"

struct mention {
    enum mention_kind {
        MENTION_WHO,
        MENTION_NEAR,
        MENTION_VALUE, /* it owns a variable, or is an {entity: ...} */
        MENTION_ALIAS, /* an `as` gives this name to a `who`, which is then no mention itself */
    } kind;
    const char *name;      /* without a part or a variable */
    const struct tag *tag; /* NULL unless it may stand for several, or is an alias for one */
    struct position at;
    size_t term; /* the index of the term that it is in */
};

struct mentions {
    struct mention *items;
    size_t count, capacity;
};

/* Returns the mentions in the terms, in order, and in each test its `who` first. It leaves out what
 * an inner {all: TERM} ranges over. Free `items` in the reader's pool. */
struct mentions mentions_find(struct scope *scope, struct nodes terms);
/* Returns the mention that {all: TERM} ranges over. Its `tag` is NULL if there is none. */
struct mention mentions_find_range(struct scope *scope, struct node *term);
/* Returns the mention in a `who` or a `near` that is a scalar. */
struct mention mention_of(struct scope *scope, const struct node *node, enum mention_kind kind);
/* Returns whether the mention by itself stands for any of several. NAME.VAR does so only in an
 * invariant, and not if NAME is one entity of the cast. */
bool mention_ranges(const struct scope *scope, const struct mention *mention);
