/* Compiling a clip's foley: the keys that drive footsteps, cloth and breathing. */
#include "content/compile/compiler.h"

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

void foley_compile_clip(struct compiler *compiler, struct node *map, struct clip *clip) {
    struct reader *in = &compiler->in;
    struct clip_foley *foley = &clip->foley;
    foley->jump_us = read_mark(in, map, "jump", clip, 0);
    foley->land_us = read_mark(in, map, "land", clip, foley->jump_us.set ? clip->length_us : 0);
    if (foley->jump_us.set && foley->land_us.set && foley->jump_us.value == foley->land_us.value)
        reader_fail(in, node_get(map, "land")->at, "a clip cannot jump and land at the same time");
    const struct node *action = node_get(map, "action");
    if (action)
        foley->action = reader_keep_text(in, action->at, node_name(in, action, "action"));
    read_elbow(in, node_get(map, "elbow"), clip);
}

void foley_compile_event(struct compiler *compiler, struct node *map, struct clip *clip,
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
        foley->layers |= 1U << layer_compile(in, &layers.items[i]);
    if (wet && !node_is_boolean(wet))
        foley->wet_sound = names_sound(compiler, wet);
    foley->wet = foley->wet_sound || (wet && node_boolean(in, wet, "wet"));
    map_put_text(in->pool, &clip->foley.events, foley->name, foley);
    event->foley = true;
}
