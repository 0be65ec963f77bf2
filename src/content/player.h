/* The compiled `player`: the commands that a player can give.
 *
 * Each entry is a **pattern**: the tree of a command, with **holes** where a value is drawn. A
 * **pick** is the value of one hole, so an entry and a pick for each of its holes make one command.
 * apps/player/ draws picks, reads them back from a command, and simplifies them. No session reads
 * any of this. */
#pragma once

#include "content/content.h"

/* The entities of one kind that can fill a hole, or one part of each. */
struct candidate {
    const struct kind *kind;
    const struct part *part; /* NULL for the whole entity */
    size_t first, count;     /* those in the cast */
    bool spawned;            /* a step or the rules may make more */
};

enum pattern_form {
    PATTERN_TEXT, /* the scalar `text` */
    PATTERN_LIST, /* of `items` */
    PATTERN_MAP,  /* `items` are keys and values in turn */
    PATTERN_SAME, /* the entity in the earlier hole number `hole`, and then `text` */
    /* The holes: */
    PATTERN_NAMED,    /* the entity `text`; no other hole takes it */
    PATTERN_ENTITY,   /* one of `candidates`, and then `text` */
    PATTERN_ONE_OF,   /* one of `items` */
    PATTERN_SOME,     /* a list of the first few `items` */
    PATTERN_NUMBER,   /* low + n * step, up to `high` */
    PATTERN_POINT,    /* in `zone` if it is set; within `high` of the actor if that is not 0 */
    PATTERN_VELOCITY, /* no faster than the actor's `speed` */
};

struct pattern {
    enum pattern_form form;
    struct position written;
    const char *text;
    bool quoted; /* a TEXT that is never a number, a boolean or null */
    bool whole;  /* a SAME leaves out the part that was picked */
    struct pattern *items;
    size_t count;

    size_t hole;                  /* a hole's own index in its entry */
    const struct pattern *parent; /* the ONE_OF or SOME that it is inside, or NULL */
    size_t option;                /* which item of that */
    const char *word;             /* what was written for it, such as "random" or a tag; or NULL */
    LIST_OF(struct candidate) candidates;
    const struct kind *kind; /* of a NAMED, if it is known */
    int64_t low, high, step; /* in thousandths */
    const struct zone *zone;
};

struct pick {
    int64_t number; /* a NUMBER; the index of a ONE_OF; the length of a SOME */
    struct cast_member entity;
    const struct part *part;
    struct point at; /* a POINT or a VELOCITY */
};

struct player_entry {
    struct pattern pattern;
    struct {
        const struct pattern *const *items;
        size_t count;
    } holes;               /* a parent comes before the holes inside it */
    int64_t weight_until;  /* its weight plus those of the entries before it */
    const char *why_never; /* NULL unless it can never be drawn; its weight is then 0 */
};

/* The format of a message about `why_never`. */
#define PLAYER_NEVER_DRAWN "this entry of \"player\" can never be drawn: %s"

struct player_def {
    LIST_OF(struct player_entry) entries;
    int64_t total_weight;
    size_t most_holes; /* of any entry */
};

/* Returns whether the hole is in the command: its parents' picks do not leave it out. */
bool pattern_is_used(const struct pattern *hole, const struct pick *picks);
/* Returns whether the pick's entity and part are also those of a hole in use that is NAMED, or that
 * comes before `hole`. */
bool player_entry_has_taken(const struct player_entry *entry, const struct pick *picks, size_t hole,
                            const struct pick *pick);
/* Compiles the command that the picks make, as inputs_compile_command does. Only the picks of the
 * holes in use are read. */
enum status player_entry_compile(const struct content *content, const struct player_entry *entry,
                                 const struct pick *picks, struct pool *pool,
                                 struct command *command, struct error *error);
