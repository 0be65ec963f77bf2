/* Editing a command's JSON as text, which keeps its numbers digit for digit. The text must be valid
 * JSON. Results are in the arena. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

/* A member of an object or an item of a list, at any depth. All are offsets into the text. */
struct json_part {
    size_t start;      /* of the member's key, or else the same as `value` */
    size_t value, end; /* of the value */
};

struct json_parts {
    struct json_part *items; /* in the order of their starts */
    size_t count;
};

struct json_parts command_parts(const char *json, struct arena *arena);
/* Returns the first member with this key, or NULL. */
const struct json_part *command_member(const char *json, struct json_parts parts, const char *key);
const char *command_without(const char *json, struct json_part part, struct arena *arena);
/* `value` is JSON. */
const char *command_with(const char *json, struct json_part part, const char *value,
                         struct arena *arena);

/* A text value that is read as the name of a copy, such as "guest_3" or "guest_3.hand". */
struct copy_name {
    const char *stem; /* "guest": not terminated, and still escaped */
    size_t stem_size;
    int64_t number; /* 0 if it has none */
    size_t size;    /* of "guest_3" */
};

/* Returns false if the part is not a text. */
bool command_name_at(const char *json, struct json_part part, struct copy_name *name);
/* Renumbers the copies that have the stem of `like`: those from `like->number` up to `last` are
 * lowered by `less`. A copy whose number reaches `bare` loses its number. Returns `json` itself if
 * it names none of them. */
const char *command_renumber(const char *json, const struct copy_name *like, int64_t last,
                             int64_t less, int64_t bare, struct arena *arena);
