/* Compiling an entity's `sight`, `notices` and `ignores`. */
#include "content/compile/sites.h"
#include "content/compile/tags.h"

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

static _Noreturn void fail_name(struct compiler *compiler, const struct node *node, bool or_sound) {
    const struct content_names *names = compiler->content->names;
    struct nearest nearest = {.word = node->text};
    names_offer(&nearest, &names->kinds);
    names_offer(&nearest, &compiler->spawnables->names);
    names_offer(&nearest, &names->tags);
    if (or_sound) {
        names_offer(&nearest, &names->sounds);
        nearest_offer(&nearest, FOOTSTEP_SOUND);
    }
    reader_fail_unknown(&compiler->in, node,
                        or_sound ? "sound, actor or object" : "actor or object", &nearest);
}

/* Puts a value under what the node names: an entity, a kind or (if `or_sound`) a sound. For a tag,
 * that is each kind that has it, unless the kind has a value already. */
static void put_named(struct compiler *compiler, const struct node *node, bool or_sound,
                      struct map *map, const void *value) {
    struct reader *in = &compiler->in;
    const char *name = node_name(in, node, "an entity");
    bool is_known =
        is_entity(compiler, name) || (or_sound && map_get_text(&compiler->content->sounds, name));
    const struct tag *tag = tags_of_entities(compiler, node, is_known);
    if (!is_known && !tag)
        fail_name(compiler, node, or_sound);
    if (is_known)
        map_put_text(in->pool, map, reader_keep_text(in, node->at, name), value);
    for (size_t i = 0; tag && i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        if (!bearer->part && !map_get_text(map, bearer->kind->name))
            map_put_text(in->pool, map, bearer->kind->name, value);
    }
}

/* Adds a name, or a list of them, to the set. */
static void read_names(struct compiler *compiler, struct node *node, const char *key, bool or_sound,
                       struct map *set, struct map *all) {
    if (node_is_nothing(node))
        return;
    struct nodes names =
        node->form == NODE_SCALAR ? (struct nodes){node, 1} : node_list(&compiler->in, node, key);
    for (size_t i = 0; i < names.count; i++) {
        put_named(compiler, &names.items[i], or_sound, set, set);
        if (all)
            put_named(compiler, &names.items[i], or_sound, all, all);
    }
}

static void read_notices(struct compiler *compiler, struct content *content, struct node *map,
                         const struct kind *kind, struct sight *sight) {
    for (size_t i = 0, count = node_pairs(&compiler->in, map, "notices"); i < count; i++) {
        const struct node *key = node_key(map, i);
        struct reaction *reaction = reader_keep(&compiler->in, key->at, 1, sizeof *reaction);
        reaction->program = cast_reaction(compiler, node_value(map, i), kind, "the one seen");
        reaction->site = sites_add_handler(compiler, "notices", node_value(map, i), kind->name);
        if (node_is_word(key, "any") && !is_entity(compiler, "any")) {
            sight->any = reaction;
            continue;
        }
        put_named(compiler, key, false, &sight->notices, reaction);
        put_named(compiler, key, false, &sight->named, sight);
        put_named(compiler, key, false, &content->sought, content);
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
