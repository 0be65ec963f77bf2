/* Finding the parts of a command's JSON, and splicing its text. */
#include "apps/shrink/command_json.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COPY_DIGITS = 9 };

static const char separators[] = " \t\r\n,:";

static size_t end_of_text(const char *json, size_t at) {
    for (at++; json[at] != '"'; at++)
        at += json[at] == '\\';
    return at + 1;
}

/* Adds the parts inside the value at `at`, and returns the value's end. */
static size_t scan(const char *json, size_t at, struct json_parts *parts) {
    if (json[at] == '"')
        return end_of_text(json, at);
    if (json[at] != '{' && json[at] != '[')
        return at + strcspn(json + at, " \t\r\n,]}");
    bool has_keys = json[at++] == '{';
    while (at += strspn(json + at, separators), json[at] != '}' && json[at] != ']') {
        struct json_part *part = &parts->items[parts->count++];
        part->start = at;
        at = has_keys ? end_of_text(json, at) : at;
        part->value = at + strspn(json + at, separators);
        at = part->end = scan(json, part->value, parts);
    }
    return at + 1;
}

struct json_parts command_parts(const char *json, struct arena *arena) {
    size_t most = 1;
    for (const char *at = json; *at; at++)
        most += *at == ',' || *at == '{' || *at == '[';
    struct json_parts parts = {arena_alloc(arena, most, sizeof *parts.items), 0};
    scan(json, strcspn(json, "{"), &parts);
    return parts;
}

const struct json_part *command_member(const char *json, struct json_parts parts, const char *key) {
    for (size_t i = 0; i < parts.count; i++) {
        const struct json_part *part = &parts.items[i];
        if (part->start < part->value && !strncmp(json + part->start + 1, key, strlen(key)) &&
            json[part->start + 1 + strlen(key)] == '"')
            return part;
    }
    return NULL;
}

static const char *splice(const char *json, size_t from, size_t to, const char *text,
                          struct arena *arena) {
    size_t size = from + strlen(text) + strlen(json + to) + 1;
    char *result = arena_alloc(arena, size, 1);
    (void)snprintf(result, size, "%.*s%s%s", (int)from, json, text, json + to);
    return result;
}

const char *command_without(const char *json, struct json_part part, struct arena *arena) {
    size_t next = part.end + strspn(json + part.end, separators);
    bool is_last = json[next] == '}' || json[next] == ']';
    while (is_last && strchr(separators, json[part.start - 1]))
        part.start--;
    return splice(json, part.start, next, "", arena);
}

const char *command_with(const char *json, struct json_part part, const char *value,
                         struct arena *arena) {
    return splice(json, part.value, part.end, value, arena);
}

bool command_name_at(const char *json, struct json_part part, struct copy_name *name) {
    const char *text = json + part.value + 1;
    if (json[part.value] != '"')
        return false;
    size_t size = strcspn(text, ".\"");
    size_t digits = 0;
    while (digits < size && strchr("0123456789", text[size - 1 - digits]))
        digits++;
    *name = (struct copy_name){.stem = text, .stem_size = size, .size = size};
    if (digits && digits <= MOST_COPY_DIGITS && digits + 1 < size &&
        text[size - digits - 1] == '_') {
        name->stem_size -= digits + 1;
        name->number = strtoll(text + size - digits, NULL, 10);
    }
    return true;
}

/* It goes from the last part to the first, so that each splice leaves the other offsets right. */
const char *command_renumber(const char *json, const struct copy_name *like, int64_t last,
                             int64_t less, int64_t bare, struct arena *arena) {
    struct json_parts parts = command_parts(json, arena);
    for (size_t i = parts.count; i--;) {
        struct copy_name name;
        char suffix[24] = "";
        if (!command_name_at(json, parts.items[i], &name) || name.number < like->number ||
            name.number > last || name.stem_size != like->stem_size ||
            memcmp(name.stem, like->stem, name.stem_size) != 0)
            continue;
        if (name.number - less > bare)
            (void)snprintf(suffix, sizeof suffix, "_%" PRId64, name.number - less);
        size_t at = (size_t)(name.stem - json);
        json = splice(json, at + name.stem_size, at + name.size, suffix, arena);
    }
    return json;
}
