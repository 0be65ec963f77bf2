/* Compiling an entity's `sight`, `notices` and `ignores`. */
#include "content/compile/compiler.h"

/* An entity further than this below a floor belongs to the storey below, as on its ceiling. */
enum { THINNEST_SLAB_MM = 100 };
enum { DEFAULT_RANGE_MM = 10000 };

const struct keys keys_sight = {.owner = "sight",
                                .words = WORDS("range", "fov", "height", "for", "every")};

static const struct range range_sight = {3, 0, SIGHT_RANGE_LIMIT_MM, " metres"};
static const struct range range_fov = {3, 1, FULL_TURN, " degrees"};

static bool is_entity(const struct compiler *compiler, const char *name) {
    return map_get_text(&compiler->content->kinds, name) ||
           map_get_text(&compiler->content->members, name) ||
           map_get_text(&compiler->spawnables->map, name);
}

/* Checks that the node names an entity, a kind or (if `or_sound`) a sound. Returns a kept copy. */
static const char *known_name(struct compiler *compiler, const struct node *node, bool or_sound) {
    struct reader *in = &compiler->in;
    const struct content *content = compiler->content;
    struct nearest nearest = {.word = node_name(in, node, "an entity")};
    if (is_entity(compiler, nearest.word) ||
        (or_sound && map_get_text(&content->sounds, nearest.word)))
        return reader_keep_text(in, node->at, nearest.word);
    names_offer(&nearest, &content->names->kinds);
    names_offer(&nearest, &compiler->spawnables->names);
    if (or_sound) {
        names_offer(&nearest, &content->names->sounds);
        nearest_offer(&nearest, FOOTSTEP_SOUND);
    }
    reader_fail_unknown(in, node, or_sound ? "sound, actor or object" : "actor or object",
                        &nearest);
}

/* Adds a name, or a list of them, to the set. */
static void read_names(struct compiler *compiler, struct node *node, const char *key, bool or_sound,
                       struct map *set, struct map *all) {
    if (node_is_nothing(node))
        return;
    struct nodes names =
        node->form == NODE_SCALAR ? (struct nodes){node, 1} : node_list(&compiler->in, node, key);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = known_name(compiler, &names.items[i], or_sound);
        map_put_text(compiler->in.pool, set, name, name);
        if (all)
            map_put_text(compiler->in.pool, all, name, name);
    }
}

static void read_notices(struct compiler *compiler, struct content *content, struct node *map,
                         const struct kind *kind, struct sight *sight) {
    struct pool *pool = compiler->in.pool;
    for (size_t i = 0, count = node_pairs(&compiler->in, map, "notices"); i < count; i++) {
        const struct node *key = node_key(map, i);
        const struct program *program =
            cast_reaction(compiler, node_value(map, i), kind, "the one seen");
        if (node_is_word(key, "any") && !is_entity(compiler, "any")) {
            sight->any = program;
            continue;
        }
        const char *name = known_name(compiler, key, false);
        map_put_text(pool, &sight->notices, name, program);
        map_put_text(pool, &sight->named, name, name);
        map_put_text(pool, &content->sought, name, name);
    }
}

static struct sight *read_sight(struct compiler *compiler, struct content *content,
                                struct node *map, const struct kind *kind) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_sight);
    struct sight *sight = reader_keep(in, map->at, 1, sizeof *sight);
    bool mounted = !kind->actor && !kind->random_at &&
                   kind->at.y > level_floor_at(content->level, kind->at.x, kind->at.z).y &&
                   (!level_on_floor(content->level, kind->at) ||
                    level_settle(content->level, kind->at).y - kind->at.y > THINNEST_SLAB_MM);
    sight->range_mm = node_number_or(in, map, "range", &range_sight, DEFAULT_RANGE_MM);
    sight->fov = node_number_or(in, map, "fov", &range_fov, FULL_TURN);
    sight->height_mm =
        node_number_or(in, map, "height", &range_sight, mounted ? 0 : SIGHT_EYE_HEIGHT_MM);
    int64_t every_us = node_number_or(in, map, "every", &range_duration, 0);
    sight->period = fixed_max(fixed_scale(every_us, content->tick_rate, SECOND_US), 1);
    sight->narrow = !node_is_nothing(node_get(map, "for"));
    read_names(compiler, node_get(map, "for"), "for", false, &sight->named, &content->sought);
    content->longest_look_period = fixed_max(content->longest_look_period, sight->period);
    return sight;
}

void senses_compile(struct compiler *compiler, struct content *content, struct node *map,
                    struct kind *kind) {
    struct node *notices = node_get(map, "notices");
    read_names(compiler, node_get(map, "ignores"), "ignores", true, &kind->ignores, NULL);
    if (!node_is_nothing(node_get(map, "sight"))) {
        struct sight *sight = read_sight(compiler, content, node_get(map, "sight"), kind);
        read_notices(compiler, content, notices, kind, sight);
        kind->sight = sight;
    } else if (node_pairs(&compiler->in, notices, "notices")) {
        reader_fail(&compiler->in, notices->at,
                    "%s cannot notice anything without sight; add \"sight: {range: 10}\"",
                    kind->name);
    }
}
