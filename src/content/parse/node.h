/* A document as a tree that remembers where everything was written, and its values, checked.
 *
 * Everything here runs inside pool_run, and leaves through it with FILE:LINE:COLUMN on bad input.
 * A map's keys are distinct scalars, in the order written. No node is shared, even by an alias, so
 * reading one can note on it what it turned out to mean, for node_put_json. */
#ifndef TROUPE_CONTENT_PARSE_NODE_H
#define TROUPE_CONTENT_PARSE_NODE_H

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "content/limits.h"
#include "content/misreadings.h"
#include "content/step.h"

/* A map cannot be iterated, so its names are listed too, to offer the nearest. */
struct name_list {
    const char **items;
    size_t count, capacity;
};

struct reader {
    struct pool *pool;
    const char *file;        /* the first; reader_place knows which one a position is in */
    struct sources *sources; /* NULL unless it reads a scenario */
    struct arena scratch;    /* the tree, and whatever else does not outlast compiling */
    struct arena kept;
    size_t nodes, effort;
    struct misreadings *misreadings; /* NULL, unless it reads as content_restore_as_recorded does */
};

enum node_form { NODE_SCALAR, NODE_LIST, NODE_MAP };
enum node_style { NODE_PLAIN, NODE_QUOTED, NODE_BLOCK };
/* NODE_CELL is what a spreadsheet gave, and has not been read yet; the order of such a
 * map means nothing. NODE_NO_COLON is the empty value
 * of `b` in {a: 1, b}. */
enum node_meaning { NODE_TEXT, NODE_NUMBER, NODE_BOOLEAN, NODE_NOTHING, NODE_CELL, NODE_NO_COLON };

struct node {
    uint8_t form, style, meaning;
    unsigned places : 7; /* of a number */
    bool composed : 1;   /* composing changed the text; what was written follows its NUL */
    uint32_t rank;       /* of a key, in canonical order */
    struct position at;
    size_t count; /* bytes, items, or pairs of key and value */
    union {
        const char *text;
        struct node *items;
    };
};

/* Building a tree. */

/* YAML or JSON, as text_clean leaves it. */
struct node *node_read_document(struct reader *in, const char *text);
/* The same, for text that begins at `origin`: a further file, or a cell of one. */
struct node *node_read_within(struct reader *in, const char *text, struct position origin);
/* NULL, with the problem and its place, if it is not JSON. The text begins on `line`. */
struct node *node_try_json(struct reader *in, struct span text, uint32_t line,
                           struct position *failed_at, struct error *problem);
/* Its text is composed: see base/normal.h. */
struct node node_scalar(struct reader *in, struct position at, const char *text, size_t size,
                        enum node_style style);
/* A scalar's text before it was composed, which is what a file's name needs. */
const char *node_as_written(const struct node *node);
/* Counts nodes against the limits. */
void node_admit(struct reader *in, struct position at, size_t nodes, size_t depth);
struct position position_after(struct position at, const char *text, size_t size);

/* Refuses a map that has a key twice. `seen` is left with the keys. */
void node_check_distinct(struct reader *in, const struct node *map, struct map *seen);

/* Canonical JSON for a tree that has been read, which is left in canonical order. */
void node_put_json(struct bytes *out, struct node *node);

/* Failing, and memory. */

_Noreturn void reader_fail(struct reader *in, struct position at, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* True, after noting it, if this restores a recording that was made in spite of such a mistake. */
bool reader_overlooks_slip(struct reader *in);
/* The line within its own file. */
uint32_t reader_line(const struct reader *in, struct position at);
/* As "FILE:LINE:COLUMN". */
const char *reader_place(struct reader *in, struct position at);
/* As `unknown clip "wav"; did you mean "wave"?` */
_Noreturn void reader_fail_unknown(struct reader *in, const struct node *node, const char *what,
                                   const struct nearest *nearest);
/* Users' text, short and without control characters, for a message. */
const char *reader_show(struct reader *in, const char *text);
const char *reader_join(struct reader *in, const char *first, char between, const char *second);
void reader_spend(struct reader *in, struct position at, size_t effort);
void *reader_keep(struct reader *in, struct position at, size_t count, size_t size)
    __attribute__((returns_nonnull));
const char *reader_keep_text(struct reader *in, struct position at, const char *text);

/* Lists and maps. A NULL node is one that was left out. */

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

/* Whether it is one of the words, which end with NULL, without quotes. */
bool node_is_plain(const struct node *node, const char *const *words);
/* Left out, blank, `~` or `null`. */
bool node_is_nothing(const struct node *node);
/* Whether a value is blank, `~` or `null`, where text could stand too. */
bool node_take_null(struct reader *in, struct node *node);
bool node_is_word(const struct node *node, const char *word);
/* NULL unless `map` is a map with that key. */
struct node *node_get(const struct node *map, const char *key);
struct node *node_require(struct reader *in, const struct node *map, const char *key,
                          const char *owner);
/* How many pairs a map has. For these three, nothing is empty. */
size_t node_pairs(struct reader *in, struct node *map, const char *what);
struct nodes node_list(struct reader *in, struct node *list, const char *what);
struct nodes node_one_or_list(struct node *node);

/* The keys that a map may have, ending with NULL, and then those of `more`. */
struct keys {
    const char *owner; /* as a message calls it */
    const char *const *words;
    const struct keys *more;
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

void node_check_keys(struct reader *in, struct node *map, const struct keys *keys);

/* Scalars. `what` is the key, for messages. */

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
/* These two give the tree's own text. A name is one that is being defined. Null is neither. */
const char *node_text(struct reader *in, const struct node *node, const char *what);
const char *node_name(struct reader *in, const struct node *node, const char *what);

/* The value of a key, if the map has it. */
int64_t node_number_or(struct reader *in, const struct node *map, const char *key,
                       const struct range *range, int64_t otherwise);
bool node_boolean_or(struct reader *in, const struct node *map, const char *key, bool otherwise);
struct maybe_int node_maybe_angle(struct reader *in, struct node *node, const char *what);
struct maybe_point node_maybe_point(struct reader *in, const struct node *map, const char *key);

#endif
