/* What all the parsers share: error messages, memory, limits and the making of scalars. */
#include "base/normal.h"
#include "content/parse/sources.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { SHOWN_BYTES = 80 };

uint32_t reader_line(const struct reader *in, struct position at) {
    return at.line - (in->sources ? sources_holding(in->sources, at)->lines_before : 0);
}

const char *reader_place(struct reader *in, struct position at) {
    const char *path = in->sources ? sources_holding(in->sources, at)->path : in->file;
    size_t size = strlen(path) + sizeof ":4294967295:4294967295";
    char *place = arena_alloc(&in->scratch, size, 1);
    (void)snprintf(place, size, "%s:%u:%u", path, reader_line(in, at), at.column);
    return place;
}

void reader_fail(struct reader *in, struct position at, const char *format, ...) {
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    pool_fail(in->pool, STATUS_BAD_INPUT, "%s: %s", reader_place(in, at), cause.message);
}

bool reader_ignores_old_mistake(struct reader *in) {
    if (in->misreadings)
        in->misreadings->unreported = true;
    return in->misreadings;
}

/* Returns the first combining accent or invisible character, or 0 if there is none. */
static uint32_t find_unseen(const char *text) {
    uint32_t code = 0;
    for (size_t size = 0; (size = text_character(text, strnlen(text, 4), &code)); text += size) {
        const utf8proc_property_t *property = utf8proc_get_property((utf8proc_int32_t)code);
        if (property->combining_class || property->ignorable)
            return code;
    }
    return 0;
}

void reader_fail_unknown(struct reader *in, const struct node *node, const char *what,
                         const struct nearest *nearest) {
    const char *word = reader_show(in, nearest->word);
    if (!nearest->best)
        reader_fail(in, node->at, "unknown %s \"%s\"; there is none to choose from", what, word);
    uint32_t here = find_unseen(nearest->word);
    uint32_t there = find_unseen(nearest->best);
    if (!here != !there)
        reader_fail(in, node->at,
                    "unknown %s \"%s\"; did you mean \"%s\"? Only the %s has U+%04X, a separate "
                    "accent or an invisible character",
                    what, word, nearest->best, here ? "first" : "second", here | there);
    reader_fail(in, node->at, "unknown %s \"%s\"; did you mean \"%s\"?", what, word, nearest->best);
}

const char *reader_show(struct reader *in, const char *text) {
    size_t size = text_valid_prefix(text, strnlen(text, SHOWN_BYTES));
    char *shown = arena_alloc(&in->scratch, size + sizeof "...", 1);
    for (size_t i = 0; i < size; i++)
        shown[i] = (char)((uint8_t)text[i] < ' ' || text[i] == '\x7f' ? '?' : text[i]);
    if (text[size])
        memcpy(shown + size, "...", sizeof "...");
    return shown;
}

const char *reader_join(struct reader *in, const char *first, char between, const char *second) {
    size_t first_size = strlen(first);
    size_t second_size = strlen(second);
    char *joined = arena_alloc(&in->scratch, first_size + second_size + 2, 1);
    memcpy(joined, first, first_size + 1);
    joined[first_size] = between;
    memcpy(joined + first_size + 1, second, second_size + 1);
    in->effort += first_size + second_size;
    return joined;
}

void reader_spend(struct reader *in, struct position at, size_t effort) {
    if (effort > LIMIT_EFFORT || in->effort + effort > LIMIT_EFFORT)
        reader_fail(in, at, "by here the file compiles to more than %d MiB; make it smaller",
                    LIMIT_EFFORT >> 20);
    in->effort += effort;
}

void *reader_keep(struct reader *in, struct position at, size_t count, size_t size) {
    reader_spend(in, at, count > LIMIT_EFFORT / size ? SIZE_MAX : count * size);
    return arena_alloc(&in->kept, count, size);
}

void *reader_keep_copy(struct reader *in, struct position at, const void *items, size_t count,
                       size_t size) {
    return count ? memcpy(reader_keep(in, at, count, size), items, count * size) : NULL;
}

const char *reader_keep_text(struct reader *in, struct position at, const char *text) {
    return reader_keep_copy(in, at, text, strlen(text) + 1, 1);
}

char *reader_take_bytes(struct arena *arena, struct bytes *bytes) {
    char *copy = bytes->failed ? NULL : arena_try_alloc(arena, bytes->size + 1, 1);
    if (copy && bytes->size)
        memcpy(copy, bytes->data, bytes->size);
    bytes_release(bytes);
    if (!copy)
        pool_fail_no_memory(arena->pool);
    return copy;
}

void node_admit(struct reader *in, struct position at, size_t nodes, size_t depth) {
    if (depth > LIMIT_DEPTH)
        reader_fail(in, at, "lists and maps are nested more than %d deep", LIMIT_DEPTH);
    in->nodes += nodes;
    if (in->nodes > LIMIT_NODES)
        reader_fail(in, at,
                    "the file has more than %d keys and values, counting what aliases repeat and "
                    "the files read before it",
                    LIMIT_NODES);
}

/* Normalises the node's text to NFC. If that changes it, the original is kept after the NUL. */
static void compose(struct reader *in, struct node *node) {
    struct bytes both = {0};
    normal_append(&both, node->text, node->count);
    size_t size = both.size;
    bool differs =
        !span_equal(bytes_span(&both), (struct span){(const uint8_t *)node->text, node->count});
    if (!differs && !both.failed) {
        bytes_release(&both);
        return;
    }
    bytes_append(&both, "", 1);
    bytes_append(&both, node->text, node->count);
    const char *copy = reader_take_bytes(&in->scratch, &both);
    if (in->misreadings) {
        in->misreadings->normal_form = true;
        return;
    }
    node->text = copy;
    node->count = size;
    node->composed = true;
}

const char *node_as_written(const struct node *node) {
    return node->composed ? node->text + node->count + 1 : node->text;
}

struct node node_scalar(struct reader *in, struct position at, const char *text, size_t size,
                        enum node_style style) {
    if (text_valid_prefix(text, size) != size)
        reader_fail(in, at, "text cannot hold a NUL character");
    char *copy = memcpy(arena_alloc(&in->scratch, size + 1, 1), text, size);
    struct node node = {.style = (uint8_t)style, .at = at, .count = size, .text = copy};
    if (normal_may_change(text, size))
        compose(in, &node);
    return node;
}

struct position position_after(struct position at, const char *text, size_t size) {
    const char *end = text + size;
    for (const char *line_end = NULL; (line_end = memchr(text, '\n', (size_t)(end - text)));
         text = line_end + 1)
        at = (struct position){at.line + 1, 1};
    at.column += (uint32_t)text_count_characters(text, (size_t)(end - text));
    return at;
}
