/* The tree that YAML, JSON and CSV are parsed into, and typed access to its values. The compiler
 * reads scenarios and commands through this header, and `ctl` reads its requests.
 *
 * Call everything here inside pool_run. On bad input a function does not return: it fails the pool
 * with FILE:LINE:COLUMN and the cause.
 *
 * A map's keys are distinct scalars, in the order written. Aliases are copied, so no node is
 * shared. Reading a node (as with node_number) records its type on the node, for node_put_json and
 * the content hash. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "base/sort.h"
#include "content/limits.h"
#include "content/misreadings.h"
#include "content/step.h"

/* The keys of a `struct map`, which cannot be iterated. They serve for "did you mean". */
struct name_list {
    const char **items;
    size_t count, capacity;
};

/* The state of parsing and compiling one scenario, inputs file or command. */
struct reader {
    struct pool *pool;
    const char *file;        /* the first file; reader_place finds the file of any position */
    struct sources *sources; /* NULL unless a scenario is being read */
    struct arena scratch;    /* for the tree and all else that is freed after compiling */
    struct arena kept;       /* for the results */
    size_t nodes, effort;    /* used so far, of LIMIT_NODES and LIMIT_EFFORT */
    struct misreadings *misreadings; /* NULL except under content_restore_as_recorded */
};

enum node_form { NODE_SCALAR, NODE_LIST, NODE_MAP };
enum node_style { NODE_PLAIN, NODE_QUOTED, NODE_BLOCK };
/* What a node was read as. NODE_CELL came from a CSV file and has not been read yet; the order of
 * such a map's keys is not significant. NODE_NO_COLON is the empty value of `b` in {a: 1, b}. */
enum node_meaning { NODE_TEXT, NODE_NUMBER, NODE_BOOLEAN, NODE_NOTHING, NODE_CELL, NODE_NO_COLON };

struct node {
    uint8_t form, style, meaning;
    unsigned places : 7; /* a number's decimal places */
    bool composed : 1;   /* NFC changed the text; the original is stored after its NUL */
    uint32_t rank;       /* a key's index in canonical order */
    struct position at;
    size_t count; /* bytes, items, or pairs of key and value */
    union {
        const char *text;
        struct node *items;
    };
};

/* ---- Building a tree. */

/* Parses YAML or JSON that has been through text_clean. */
struct node *node_read_document(struct reader *in, const char *text);
/* Does the same for text that begins at `origin`: an included file, or a CSV cell. */
struct node *node_read_within(struct reader *in, const char *text, struct position origin);
/* Parses JSON that begins on `line`. On a syntax error, returns NULL and sets `failed_at` and
 * `problem`. */
struct node *node_try_json(struct reader *in, struct span text, uint32_t line,
                           struct position *failed_at, struct error *problem);
/* Returns a scalar with a copy of the text, normalised to NFC (see base/normal.h). */
struct node node_scalar(struct reader *in, struct position at, const char *text, size_t size,
                        enum node_style style);
/* Returns a scalar's text before normalising. Use it for a file's name. */
const char *node_as_written(const struct node *node);
/* Counts new nodes, and fails if they exceed LIMIT_NODES or LIMIT_DEPTH. */
void node_admit(struct reader *in, struct position at, size_t nodes, size_t depth);
/* Returns the position after `size` bytes of text that begins at `at`. */
struct position position_after(struct position at, const char *text, size_t size);

/* Fails if the map has a duplicate key. Adds every key to `seen`. */
void node_check_distinct(struct reader *in, const struct node *map, struct map *seen);

/* Appends a compiled tree as canonical JSON. This sorts the tree's maps in place. */
void node_put_json(struct bytes *out, struct node *node);

/* Returns -1, 0 or 1, for sort_items. */
/* ---- Errors and memory. */

_Noreturn void reader_fail(struct reader *in, struct position at, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Returns true if the mistake that the caller has found must be ignored, because sequencer 1 did
 * not report it (see misreadings.h). Notes that in `misreadings`. */
bool reader_ignores_old_mistake(struct reader *in);
/* Returns the position's line number within its own file. */
uint32_t reader_line(const struct reader *in, struct position at);
/* Returns "FILE:LINE:COLUMN". */
const char *reader_place(struct reader *in, struct position at);
/* Fails with a message such as `unknown clip "wav"; did you mean "wave"?` */
_Noreturn void reader_fail_unknown(struct reader *in, const struct node *node, const char *what,
                                   const struct nearest *nearest);
/* Returns a user's text for a message: shortened, and without control characters. */
const char *reader_show(struct reader *in, const char *text);
/* Returns the joined text, in scratch memory. */
const char *reader_join(struct reader *in, const char *first, char between, const char *second);
/* Counts work, and fails if the total exceeds LIMIT_EFFORT. */
void reader_spend(struct reader *in, struct position at, size_t effort);
/* These allocate zeroed memory that outlives compiling, and count it as work. */
void *reader_keep(struct reader *in, struct position at, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *reader_keep_copy(struct reader *in, struct position at, const void *items, size_t count,
                       size_t size);
const char *reader_keep_text(struct reader *in, struct position at, const char *text);
/* Moves a buffer's content into one of the reader's arenas, with a NUL after it. Releases the
 * buffer, even if memory runs out. */
char *reader_take_bytes(struct arena *arena, struct bytes *bytes);

/* ---- Lists and maps. A NULL node stands for a missing key. */

struct nodes {
    struct node *items;
    size_t count;
};

static inline struct node *node_key(const struct node *map, size_t index) {
    return &map->items[2 * index];
}

static inline struct node *node_value(const struct node *map, size_t index) {
    return &map->items[2 * index + 1];
}

/* Returns whether the node is one of `words`, unquoted. The list ends with NULL. */
bool node_is_plain(const struct node *node, const char *const *words);
/* Returns whether the node is missing, blank, `~` or `null`. */
bool node_is_nothing(const struct node *node);
/* For a value that may be text or null: returns whether it is blank, `~` or `null`, and if so marks
 * it as null. */
bool node_take_null(struct reader *in, struct node *node);
bool node_is_word(const struct node *node, const char *word);
/* Returns the key's value, or NULL if it is missing or `map` is not a map. */
struct node *node_get(const struct node *map, const char *key);
/* Returns the key's value, or fails with `OWNER needs "KEY"`. */
struct node *node_require(struct reader *in, const struct node *map, const char *key,
                          const char *owner);
/* These three return a map's size, a list's items, or the items of a list that may be written as
 * one value. A missing or null node counts as empty. */
size_t node_pairs(struct reader *in, struct node *map, const char *what);
struct nodes node_list(struct reader *in, struct node *list, const char *what);
struct nodes node_one_or_list(struct node *node);

/* The keys that a map may have: `words`, which ends with NULL, and those of `more`. */
struct keys {
    const char *owner; /* the map's name in messages, such as "a clip" */
    const char *const *words;
    const struct keys *more;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Fails on an unknown key, with the nearest valid one. Sets each key's `rank`. */
void node_check_keys(struct reader *in, struct node *map, const struct keys *keys);

/* ---- Scalars. Each reader fails on a wrong type or range. `what` names the key in the message. */

/* A number is read as an integer, multiplied by 10^places. The bounds are scaled likewise. */
struct range {
    int places;
    int64_t least, most;
    const char *unit;
};

extern const struct range range_time, range_duration, range_length, range_coordinate, range_speed,
    range_angle, range_variable;

bool node_is_number(const struct node *node);
bool node_is_boolean(const struct node *node);
int64_t node_number(struct reader *in, struct node *node, const char *what,
                    const struct range *range);
bool node_boolean(struct reader *in, struct node *node, const char *what);
struct point node_point(struct reader *in, struct node *node, const char *what);
/* These two return the node's text without copying it, and refuse null. node_name also enforces
 * the rules for names. */
const char *node_text(struct reader *in, const struct node *node, const char *what);
const char *node_name(struct reader *in, const struct node *node, const char *what);

/* Returns a kept copy of node_name, or NULL if `node` is NULL. */
const char *node_keep_name(struct reader *in, const struct node *node, const char *what);
/* Returns the index of a scalar's text in `words`, or fails and suggests the nearest. */
size_t node_choice(struct reader *in, const struct node *node, const char *what,
                   const char *const *words, size_t count);
/* Reads the numbers into kept memory, and sorts them. */
int64_t *node_sorted_numbers(struct reader *in, struct position at, struct nodes list,
                             const char *what, const struct range *range);

/* Optional keys. A missing one gives `otherwise`, or a result that is not set. */
int64_t node_number_or(struct reader *in, const struct node *map, const char *key,
                       const struct range *range, int64_t otherwise);
bool node_boolean_or(struct reader *in, const struct node *map, const char *key, bool otherwise);
struct maybe_int node_maybe_number(struct reader *in, const struct node *map, const char *key,
                                   const struct range *range);
struct maybe_int node_maybe_angle(struct reader *in, struct node *node, const char *what);
struct maybe_point node_maybe_point(struct reader *in, const struct node *map, const char *key);
