/* Compiling `clips`, with their events and their foley: the keys that drive footsteps, cloth and
 * breathing. */
#include "content/compile/compiler.h"

const struct keys keys_clip = {.owner = "a clip",
                               .words = WORDS("length", "blend_out", "interruptible", "loop",
                                              "branch_at", "max_rate", "moves", "events", "jump",
                                              "land", "action", "elbow")};
const struct keys keys_clip_event = {
    .owner = "an event", .words = WORDS("at", "sound", "vfx", "matrix", "layer", "wet")};

static const struct range range_max_rate = {3, FIXED_ONE, LIMIT_RATIO, ""};
static const struct range range_elbow = {3, -FULL_TURN / 2, FULL_TURN / 2, " degrees"};

static struct range range_within(const struct clip *clip) {
    return (struct range){6, 0, clip->length_us, " seconds, the clip's length"};
}

static struct maybe_int read_mark(struct reader *in, struct node *map, const char *key,
                                  const struct clip *clip, int64_t usual_us) {
    struct node *node = node_get(map, key);
    const struct range range = range_within(clip);
    if (!node)
        return (struct maybe_int){0};
    if (node_is_boolean(node))
        return (struct maybe_int){node_boolean(in, node, key), usual_us};
    return SOME_INT(node_number(in, node, key, &range));
}

static void read_elbow(struct reader *in, struct node *node, struct clip *clip) {
    struct nodes list = node_list(in, node, "elbow");
    if (!list.count)
        return;
    const struct range range = range_within(clip);
    struct elbow_key *keys = reader_keep(in, node->at, list.count, sizeof *keys);
    for (size_t i = 0; i < list.count; i++) {
        struct nodes pair = node_one_or_list(&list.items[i]);
        if (pair.count != 2)
            reader_fail(in, list.items[i].at, "a point of an elbow's curve is [seconds, degrees]");
        keys[i].at_us = node_number(in, &pair.items[0], "an elbow's time", &range);
        keys[i].angle = node_number(in, &pair.items[1], "an elbow's angle", &range_elbow);
        if (i && keys[i].at_us <= keys[i - 1].at_us)
            reader_fail(in, list.items[i].at, "the times of an elbow's curve must rise");
    }
    clip->foley.elbow.items = keys;
    clip->foley.elbow.count = list.count;
}

static void read_foley(struct reader *in, struct node *map, struct clip *clip) {
    struct clip_foley *foley = &clip->foley;
    foley->jump_us = read_mark(in, map, "jump", clip, 0);
    foley->land_us = read_mark(in, map, "land", clip, foley->jump_us.set ? clip->length_us : 0);
    if (foley->jump_us.set && foley->land_us.set && foley->jump_us.value == foley->land_us.value)
        reader_fail(in, node_get(map, "land")->at, "a clip cannot jump and land at the same time");
    foley->action = node_keep_name(in, node_get(map, "action"), "action");
    read_elbow(in, node_get(map, "elbow"), clip);
}

static void read_foley_event(struct compiler *compiler, struct node *map, struct clip *clip,
                             struct event *event) {
    struct reader *in = &compiler->in;
    struct nodes layers = node_one_or_list(node_get(map, "layer"));
    struct node *wet = node_get(map, "wet");
    if (!layers.count && !wet && !event->matrix)
        return;
    struct foley_event *foley = reader_keep(in, map->at, 1, sizeof *foley);
    *foley = (struct foley_event){.name = event->name,
                                  .sound = event->sound,
                                  .vfx = event->vfx,
                                  .key = event->matrix,
                                  .layers = layers.count ? 0 : ~0U};
    for (size_t i = 0; i < layers.count; i++)
        foley->layers |= 1U << node_choice(in, &layers.items[i], "layer", layer_names, LAYER_COUNT);
    if (wet && !node_is_boolean(wet))
        foley->wet_sound = names_sound(compiler, wet);
    foley->wet = foley->wet_sound || (wet && node_boolean(in, wet, "wet"));
    map_put_text(in->pool, &clip->foley.events, foley->name, foley);
    event->foley = true;
}

static struct ints read_branches(struct reader *in, struct node *map, int64_t length_us) {
    struct nodes list = node_one_or_list(node_get(map, "branch_at"));
    if (!list.count)
        return (struct ints){0};
    const struct range range = {6, 1, length_us, " seconds, the clip's length"};
    int64_t *times = node_sorted_numbers(in, map->at, list, "branch_at", &range);
    size_t count = 1;
    for (size_t i = 1; i < list.count; i++)
        if (times[i] != times[count - 1])
            times[count++] = times[i];
    return (struct ints){times, count};
}

static struct event read_event(struct compiler *compiler, const struct node *key,
                               struct node *value, struct clip *clip) {
    struct reader *in = &compiler->in;
    struct event event = {.name = node_keep_name(in, key, "an event")};
    struct node *at = value;
    if (value->form == NODE_MAP) {
        node_check_keys(in, value, &keys_clip_event);
        at = node_require(in, value, "at", "an event");
    }
    const struct range range = range_within(clip);
    event.at_us = node_number(in, at, "an event's time", &range);
    const struct node *sound = node_get(value, "sound");
    if (sound)
        event.sound = names_sound(compiler, sound)->name;
    event.vfx = node_keep_name(in, node_get(value, "vfx"), "vfx");
    const struct node *matrix = node_get(value, "matrix");
    if (matrix)
        event.matrix = matrix_define_key(compiler, matrix);
    read_foley_event(compiler, value, clip, &event);
    return event;
}

static int compare_events(const void *first, const void *second) {
    const struct event *a = first;
    const struct event *b = second;
    return a->at_us != b->at_us ? compare_numbers(a->at_us, b->at_us)
                                : compare_numbers(a->slot, b->slot);
}

static void read_events(struct compiler *compiler, struct node *map, struct clip *clip) {
    size_t count = node_pairs(&compiler->in, map, "events");
    if (!count)
        return;
    struct event *events = reader_keep(&compiler->in, map->at, count, sizeof *events);
    for (size_t i = 0; i < count; i++) {
        events[i] = read_event(compiler, node_key(map, i), node_value(map, i), clip);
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
    read_foley(in, map, clip);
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
