/* Compiling stalls, from a scenario or an inputs file. */
#include "content/compile/command.h"

/* In both, the second key is the length. */
const struct keys keys_stall = {.owner = "a stall", .words = WORDS("at", "for", "thread")};
static const struct keys keys_line = {.owner = "a stall", .words = WORDS("at", "stall", "thread")};

/* Adds the stall's length to `*total_us`. */
static struct stall read_stall(struct reader *in, struct node *map, const struct keys *keys,
                               int64_t *total_us) {
    const char *length = keys->words[1];
    node_check_keys(in, map, keys);
    struct stall stall = {0};
    stall.at_us = node_number(in, node_require(in, map, "at", "a stall"), "at", &range_time);
    stall.for_us = node_number(in, node_require(in, map, length, "a stall"), length, &range_time);
    const struct node *thread = node_get(map, "thread");
    stall.render = thread && node_choice(in, thread, "thread", WORDS("sim", "render"), 2) == 1;
    *total_us += stall.for_us;
    if (*total_us > LIMIT_TIME_US)
        reader_fail(in, map->at, "the stalls add up to more than a year");
    return stall;
}

static int compare_stalls(const void *first, const void *second) {
    const struct stall *a = first;
    const struct stall *b = second;
    if (a->at_us != b->at_us)
        return compare_numbers(a->at_us, b->at_us);
    return a->for_us != b->for_us ? compare_numbers(a->for_us, b->for_us) : a->render - b->render;
}

struct stalls stalls_compile(struct reader *in, struct node *section) {
    struct nodes list = node_list(in, section, "stalls");
    if (!list.count)
        return (struct stalls){0};
    struct stall *stalls = reader_keep(in, section->at, list.count, sizeof *stalls);
    int64_t total_us = 0;
    for (size_t i = 0; i < list.count; i++)
        stalls[i] = read_stall(in, &list.items[i], &keys_stall, &total_us);
    sort_items(stalls, list.count, sizeof *stalls, compare_stalls);
    return (struct stalls){stalls, list.count};
}

struct stall_line {
    struct stall stall;
    size_t index;
};

static int compare_lines(const void *first, const void *second) {
    const struct stall_line *a = first;
    const struct stall_line *b = second;
    int order = compare_numbers(a->stall.at_us, b->stall.at_us);
    return order ? order : compare_numbers((int64_t)a->index, (int64_t)b->index);
}

struct stalls stalls_compile_lines(struct reader *in, struct nodes lines, struct stalls own) {
    if (!lines.count)
        return (struct stalls){0};
    int64_t total_us = 0;
    for (size_t i = 0; i < own.count; i++)
        total_us += own.items[i].for_us;
    struct stall_line *read = arena_alloc(&in->scratch, lines.count, sizeof *read);
    for (size_t i = 0; i < lines.count; i++)
        read[i] = (struct stall_line){read_stall(in, &lines.items[i], &keys_line, &total_us), i};
    sort_items(read, lines.count, sizeof *read, compare_lines);
    struct stall *stalls = reader_keep(in, lines.items->at, lines.count, sizeof *stalls);
    for (size_t i = 0; i < lines.count; i++)
        stalls[i] = read[i].stall;
    return (struct stalls){stalls, lines.count};
}
