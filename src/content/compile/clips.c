/* Compiling `clips`. */
#include "base/sort.h"
#include "content/compile/compiler.h"

const struct keys keys_clip = {.owner = "a clip",
                               .words = WORDS("length", "blend_out", "interruptible", "loop",
                                              "branch_at", "max_rate", "moves", "events", "jump",
                                              "land", "action", "elbow")};
const struct keys keys_clip_event = {
    .owner = "an event", .words = WORDS("at", "sound", "vfx", "matrix", "layer", "wet")};

static const struct range range_max_rate = {3, FIXED_ONE, LIMIT_RATIO, ""};

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static struct ints read_branches(struct reader *in, struct node *map, int64_t length_us) {
    struct nodes list = node_one_or_list(node_get(map, "branch_at"));
    if (!list.count)
        return (struct ints){0};
    const struct range range = {6, 1, length_us, " seconds, the clip's length"};
    int64_t *times = reader_keep(in, map->at, list.count, sizeof *times);
    for (size_t i = 0; i < list.count; i++)
        times[i] = node_number(in, &list.items[i], "branch_at", &range);
    sort_items(times, list.count, sizeof *times, compare_times);
    size_t count = 1;
    for (size_t i = 1; i < list.count; i++)
        if (times[i] != times[count - 1])
            times[count++] = times[i];
    return (struct ints){times, count};
}

static struct event read_event(struct compiler *compiler, const struct node *key,
                               struct node *value, int64_t length_us) {
    struct reader *in = &compiler->in;
    struct event event = {.name = reader_keep_text(in, key->at, node_name(in, key, "an event"))};
    struct node *at = value;
    if (value->form == NODE_MAP) {
        node_check_keys(in, value, &keys_clip_event);
        at = node_require(in, value, "at", "an event");
    }
    const struct range range = {6, 0, length_us, " seconds, the clip's length"};
    event.at_us = node_number(in, at, "an event's time", &range);
    const struct node *sound = node_get(value, "sound");
    const struct node *vfx = node_get(value, "vfx");
    if (sound)
        event.sound = names_sound(compiler, sound)->name;
    if (vfx)
        event.vfx = reader_keep_text(in, vfx->at, node_name(in, vfx, "vfx"));
    const struct node *matrix = node_get(value, "matrix");
    if (matrix)
        event.matrix = matrix_define_key(compiler, matrix);
    return event;
}

static int compare_events(const void *first, const void *second) {
    const struct event *a = first;
    const struct event *b = second;
    return a->at_us != b->at_us ? compare_times(&a->at_us, &b->at_us)
                                : compare_times(&a->slot, &b->slot);
}

static void read_events(struct compiler *compiler, struct node *map, struct clip *clip) {
    size_t count = node_pairs(&compiler->in, map, "events");
    if (!count)
        return;
    struct event *events = reader_keep(&compiler->in, map->at, count, sizeof *events);
    for (size_t i = 0; i < count; i++) {
        events[i] = read_event(compiler, node_key(map, i), node_value(map, i), clip->length_us);
        foley_compile_event(compiler, node_value(map, i), clip, &events[i]);
        events[i].slot = (int64_t)i; /* makes the sort stable */
    }
    sort_items(events, count, sizeof *events, compare_events);
    for (size_t i = 0; i < count; i++)
        events[i].slot = 0;
    clip->events.items = events;
    clip->events.count = count;
}

static void read_clip(struct compiler *compiler, struct node *map, struct clip *clip) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_clip);
    struct node *length = node_require(in, map, "length", "a clip");
    clip->length_us = node_number(in, length, "length", &range_duration);
    struct node *blend = node_get(map, "blend_out");
    clip->blend_out_us = blend ? node_number(in, blend, "blend_out", &range_time) : 0;
    if (blend && clip->blend_out_us >= clip->length_us)
        reader_fail(in, blend->at, "blend_out must be less than the clip's length, %s",
                    reader_show(in, length->text));
    clip->interruptible = node_boolean_or(in, map, "interruptible", false);
    clip->loop = node_boolean_or(in, map, "loop", false);
    int64_t max_rate = node_number_or(in, map, "max_rate", &range_max_rate, 0);
    clip->max_rate = max_rate > FIXED_ONE ? max_rate : 0;
    clip->branches_us = read_branches(in, map, clip->length_us);
    clip->moves = node_maybe_point(in, map, "moves");
    foley_compile_clip(compiler, map, clip);
    read_events(compiler, node_get(map, "events"), clip);
}

void clips_compile(struct compiler *compiler, struct content *content, struct node *root) {
    struct reader *in = &compiler->in;
    struct node *clips = node_get(root, "clips");
    for (size_t i = 0, count = node_pairs(in, clips, "clips"); i < count; i++) {
        struct clip *clip = reader_keep(in, clips->at, 1, sizeof *clip);
        clip->name =
            names_enter(in, node_key(clips, i), &content->clips, &content->names->clips, clip);
        read_clip(compiler, node_value(clips, i), clip);
    }
}
