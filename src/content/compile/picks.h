/* Deciding which of a condition's names are picks, and where each is made.
 *
 * A tag, or an entry with copies, stands for one of its bearers: a pick. A CONDITION_SOME makes the
 * pick, and the refs under it are REF_PICKs. Each `who` and `near` makes its own, unless terms are
 * tied together: by a name from `as`, or because one term of an `all` reads a variable of the tag
 * and another mentions the tag too. A tied pick is made round just the terms that name it. */
#pragma once

#include "content/compile/compiler.h"
#include "content/tags.h"

/* The picks in hand while a part of a condition is read. An index here is a REF_PICK's `role`. */
struct picks {
    struct pick {
        const char *name; /* NULL if nothing else can name it */
        const struct tag *tag;
        bool is_near; /* a `near` of that name means this pick, and not another bearer */
    } items[LIMIT_PICKS];
    size_t count;
    struct map spawned; /* name -> the tag that `is_of_spawns`, once the condition has named it */
};

struct terms {
    const struct condition *items;
    size_t count;
};

/* Returns true, and sets `ref`, if the node names a pick that is in hand, or a part of one. */
bool picks_resolve(struct scope *scope, const struct node *node, const char *what, unsigned allows,
                   struct ref *ref);
/* Returns the kind of a REF_PICK's entity, or NULL if more than one is possible. */
const struct kind *picks_kind(const struct scope *scope, const struct ref *ref);
/* Offers the names that could be picks, for "did you mean". */
void picks_offer(const struct scope *scope, struct nearest *nearest);

/* ---- These take picks in hand. Note `scope->picks->count` before, for picks_make. */

/* Takes those that tie the terms of an `all` or an `any`. */
void picks_take_tied(struct scope *scope, enum condition_kind kind, struct nodes terms);
/* Takes those of a single test that nothing ties, apart from its `near`. */
void picks_take_own(struct scope *scope, struct node *test);
/* Takes the one that {all: TERM} ranges over. Returns false if there is none. */
bool picks_take_every(struct scope *scope, struct node *term);
/* These two read a test's `who`, and then its `near`. */
struct ref picks_read_who(struct scope *scope, struct node *test);
struct ref picks_read_near(struct scope *scope, struct node *test);

/* Returns the ref's bit in `struct condition`'s `picks`, or 0. */
uint32_t picks_bit(const struct ref *ref);
/* Joins terms as an `all` or an `any`, and makes the picks from index `first` on. Those are then no
 * longer in hand. */
struct condition picks_make(struct scope *scope, struct position at, size_t first,
                            enum condition_kind kind, struct terms terms);
