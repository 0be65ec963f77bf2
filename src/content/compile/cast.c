/* Compiling `actors` and `objects` into kinds and the cast. */
#include "base/decimal.h"
#include "content/compile/sites.h"
#include "content/compile/tags.h"

#include <string.h>

enum { DEFAULT_SPEED = 1400, START_TRIES = 100 };

const struct keys keys_entity = {
    .owner = "an actor or object",
    .words = WORDS("at", "facing", "count", "speed", "hearing", "vars", "parts", "does", "needs",
                   "offers", "reacts", "sight", "notices", "ignores", "catch_up", "avoidance",
                   "hum", "character", "radius", "solid", "tags")};
const struct keys keys_part = {.owner = "a part",
                               .words = WORDS("at", "facing", "approach", "tags")};
const struct keys keys_catch_up = {.owner = "catch_up",
                                   .words = WORDS("route_rate", "resync_after")};

static const struct range range_count = {0, 0, LIMIT_ENTITIES, ""};
static const struct range range_hearing = {3, 0, LIMIT_RATIO, ""};
static const struct range range_route_rate = {3, FIXED_ONE, LIMIT_RATIO, ""};

static const struct catch_up catch_up_on = {true, 1500, 2 * SECOND_US};
static const struct catch_up catch_up_off = {false, FIXED_ONE, NEVER_US};

struct casting {
    struct compiler *compiler;
    struct reader *in;
    struct content *content;
    struct catch_up catch_up;
    bool avoidance;
    struct cast_member *members;
};

static struct catch_up read_catch_up(struct reader *in, struct node *node, struct catch_up outer) {
    if (node_is_nothing(node))
        return outer;
    struct catch_up own = outer.enabled ? outer : catch_up_on;
    if (node->form == NODE_SCALAR)
        return node_boolean(in, node, "catch_up") ? own : catch_up_off;
    node_check_keys(in, node, &keys_catch_up);
    own.route_rate = node_number_or(in, node, "route_rate", &range_route_rate, own.route_rate);
    own.resync_after_us =
        node_number_or(in, node, "resync_after", &range_duration, own.resync_after_us);
    return own;
}

static struct part read_part(struct casting *casting, const struct node *name, struct node *map) {
    struct reader *in = casting->in;
    struct content_names *names = casting->content->names;
    if (strchr(node_name(in, name, "a part"), '.'))
        reader_fail(in, name->at,
                    "a part's name cannot hold a dot, which separates it from its entity's");
    if (!map_get_text(&names->any_part, name->text))
        names_enter(in, name, &names->any_part, &names->parts, names);
    node_check_keys(in, map, &keys_part);
    struct part part = {.name = reader_keep_text(in, name->at, name->text)};
    part.written = name->at;
    part.at = node_maybe_point(in, map, "at").value;
    part.facing = node_maybe_angle(in, node_get(map, "facing"), "facing");
    part.approach = node_maybe_point(in, map, "approach");
    part.tags = tags_read(in, casting->content, map);
    return part;
}

static void read_parts(struct casting *casting, struct node *node, struct kind *kind) {
    struct reader *in = casting->in;
    if (node_is_nothing(node))
        return;
    bool placed = node->form == NODE_MAP;
    size_t count = placed ? node->count : node_list(in, node, "parts").count;
    struct part *parts = reader_keep(in, node->at, count, sizeof *parts);
    kind->parts.items = parts;
    for (size_t i = 0; i < count; i++) {
        const struct node *name = placed ? node_key(node, i) : &node->items[i];
        if (i == LIMIT_PARTS)
            reader_fail(in, name->at,
                        "an entity has at most %d parts, one for each bit of a channel's mask",
                        LIMIT_PARTS);
        parts[i] = read_part(casting, name, placed ? node_value(node, i) : NULL);
        parts[i].mask = INT64_C(1) << i;
        if (kind_part(kind, parts[i].name))
            reader_fail(in, name->at, "the part \"%s\" is listed twice", parts[i].name);
        kind->parts.count++;
    }
}

static void check_start(struct casting *casting, struct position at, const struct kind *kind) {
    const struct level *level = casting->content->level;
    struct random random = {0};
    struct point anywhere;
    if (casting->compiler->any_start)
        return;
    if (kind->random_at && !level_random_floor(level, &random, &anywhere))
        reader_fail(casting->in, at, "%s starts at random, but the level has no floor", kind->name);
    if (kind->random_at || !kind->actor || level_on_floor(level, kind->at))
        return;
    char x[DECIMAL_TEXT_SIZE];
    char y[DECIMAL_TEXT_SIZE];
    char z[DECIMAL_TEXT_SIZE];
    reader_fail(casting->in, at,
                "%s starts at [%s, %s%s%s], which is %s; set \"at\" to a point on the floor",
                kind->name, decimal_format(kind->at.x, 3, x),
                kind->at.y ? decimal_format(kind->at.y, 3, y) : "", kind->at.y ? ", " : "",
                decimal_format(kind->at.z, 3, z),
                level_on_floor(level, level_floor_at(level, kind->at.x, kind->at.z))
                    ? "above or below the floor"
                : !level_random_floor(level, &random, &anywhere) && level_mesh(level)
                    ? "in a mesh with no floor at all (check the level's \"scale\" and \"up\")"
                    : "in a wall or outside the level");
}

static void add_member(struct casting *casting, const struct node *key, const char *name,
                       const struct kind *kind) {
    struct content *content = casting->content;
    const struct cast_member *rival = map_get_text(&content->members, name);
    if (rival)
        reader_fail(casting->in, key->at, "two entities are named \"%s\": from %s, and from %s",
                    name, rival->kind->name, kind->name);
    struct cast_member *member = &casting->members[content->cast.count++];
    *member = (struct cast_member){name, kind};
    map_put_text(casting->in->pool, &content->members, name, member);
}

static void add_copies(struct casting *casting, const struct node *key, int64_t count,
                       const struct kind *kind) {
    char name[LIMIT_NAME_BYTES + 1 + DECIMAL_TEXT_SIZE];
    memcpy(name, key->text, key->count);
    name[key->count] = '_';
    for (int64_t i = 1; i <= count; i++) {
        decimal_format(i, 0, name + key->count + 1);
        if (strlen(name) > LIMIT_NAME_BYTES)
            reader_fail(casting->in, key->at, "with its number, this name is longer than %d bytes",
                        LIMIT_NAME_BYTES);
        add_member(casting, key, reader_keep_text(casting->in, key->at, name), kind);
    }
}

static void read_kind(struct casting *casting, const struct node *key, struct node *map,
                      bool actor) {
    struct reader *in = casting->in;
    struct content *content = casting->content;
    struct kind *kind = reader_keep(in, key->at, 1, sizeof *kind);
    names_check_reserved(in, key);
    if (map_get_text(&content->kinds, key->text))
        reader_fail(in, key->at, "\"%s\" is both an actor and an object; rename one", key->text);
    kind->name = names_enter(in, key, &content->kinds, &content->names->kinds, kind);
    kind->actor = actor;
    struct node *at = node_get(map, "at");
    kind->random_at = node_is_word(at, "random");
    if (at && at->form == NODE_SCALAR && !kind->random_at)
        reader_fail(in, at->at, "at must be a point, such as [1, 2], or \"random\", not \"%s\"",
                    reader_show(in, at->text));
    if (at && !kind->random_at)
        kind->at = stage_point(in, content, at, "at");
    else if (!at)
        kind->at = level_floor_at(content->level, 0, 0);
    if (actor)
        kind->at = level_settle(content->level, kind->at);
    kind->facing = node_maybe_angle(in, node_get(map, "facing"), "facing").value;
    kind->speed = node_number_or(in, map, "speed", &range_speed, DEFAULT_SPEED);
    kind->hearing = node_number_or(in, map, "hearing", &range_hearing, FIXED_ONE);
    body_compile(in, content, map, kind);
    vars_declare(in, node_get(map, "vars"), kind);
    needs_compile(in, content, node_get(map, "needs"), kind);
    kind->catch_up = read_catch_up(in, node_get(map, "catch_up"), casting->catch_up);
    kind->avoidance = node_boolean_or(in, map, "avoidance", casting->avoidance);
    kind->hum = sounds_ambient(casting->compiler, node_get(map, "hum"));
    if (kind->hum)
        kind->hum_written = node_get(map, "hum")->at;
    kind->tags = tags_read(in, content, map);
    read_parts(casting, node_get(map, "parts"), kind);
    if (actor)
        content->keenest_hearing = fixed_max(content->keenest_hearing, kind->hearing);

    int64_t count = node_number_or(in, map, "count", &range_count, -1);
    if (count)
        check_start(casting, at ? at->at : key->at, kind);
    if (count < 0)
        add_member(casting, key, kind->name, kind);
    else
        add_copies(casting, key, count, kind);
}

/* Returns the number of entries in the scenario's section `index`, or 0 unless that is `actors` or
 * `objects`. */
static size_t entries_in(struct reader *in, const struct node *root, size_t index) {
    const struct node *key = node_key(root, index);
    bool entities = node_is_word(key, "actors") || node_is_word(key, "objects");
    return entities ? node_pairs(in, node_value(root, index), key->text) : 0;
}

static size_t count_members(struct reader *in, const struct node *root) {
    int64_t total = 0;
    for (size_t i = 0; i < root->count; i++) {
        const struct node *section = node_value(root, i);
        for (size_t j = 0, count = entries_in(in, root, i); j < count; j++) {
            node_check_keys(in, node_value(section, j), &keys_entity);
            total += node_number_or(in, node_value(section, j), "count", &range_count, 1);
            if (total > LIMIT_ENTITIES)
                reader_fail(in, node_key(section, j)->at, "a scenario has at most %d entities",
                            LIMIT_ENTITIES);
        }
    }
    return (size_t)total;
}

void cast_compile(struct compiler *compiler, struct content *content, struct node *root) {
    struct reader *in = &compiler->in;
    struct casting casting = {.compiler = compiler, .in = in, .content = content};
    casting.catch_up = read_catch_up(in, node_get(root, "catch_up"), catch_up_on);
    casting.avoidance = node_boolean_or(in, root, "avoidance", false);
    casting.members = reader_keep(in, root->at, count_members(in, root), sizeof *casting.members);
    content->cast.items = casting.members;
    for (size_t i = 0; i < root->count; i++) {
        const struct node *section = node_value(root, i);
        for (size_t j = 0, count = entries_in(in, root, i); j < count; j++)
            read_kind(&casting, node_key(section, j), node_value(section, j),
                      node_is_word(node_key(root, i), "actors"));
    }
    tags_finish(in, content);
    body_place_fixtures(in, content);
}

const struct program *cast_reaction(struct compiler *compiler, const struct node *name,
                                    const struct kind *kind, const char *second) {
    const struct program *program = names_program(compiler, name);
    if (program->declared_roles != 1 && program->declared_roles != 2)
        reader_fail(&compiler->in, name->at,
                    "a reaction has one or two roles, the actor and then %s, but %s has %zu",
                    second, program->name, program->declared_roles);
    call_expect(compiler, name->at, program, 0, kind);
    return program;
}

static void read_reactions(struct compiler *compiler, struct node *map, struct kind *kind) {
    struct reader *in = &compiler->in;
    size_t count = node_pairs(in, map, "reacts");
    if (!count)
        return;
    struct reaction *reactions = reader_keep(in, map->at, count, sizeof *reactions);
    for (size_t i = 0; i < count; i++) {
        reactions[i].sound = names_sound(compiler, node_key(map, i));
        reactions[i].program =
            cast_reaction(compiler, node_value(map, i), kind, "the noise's source");
        reactions[i].site = sites_add_handler(compiler, "reacts", node_value(map, i), kind->name);
    }
    kind->reacts.items = reactions;
    kind->reacts.count = count;
}

void cast_compile_behaviour(struct compiler *compiler, struct content *content, struct node *root) {
    struct scope scope = scope_open(compiler, NULL);
    int64_t offers = 0;
    for (size_t i = 0; i < root->count; i++) {
        const struct node *section = node_value(root, i);
        for (size_t j = 0, count = entries_in(scope.in, root, i); j < count; j++) {
            struct kind *kind = map_get_text(&compiler->content->kinds, node_key(section, j)->text);
            struct node *does = node_get(node_value(section, j), "does");
            if (does)
                kind->does = call_compile_does(&scope, does, kind);
            if (kind->does.program)
                kind->does_site = sites_add_handler(compiler, NULL, does, kind->name);
            const struct node *character = node_get(node_value(section, j), "character");
            if (character)
                kind->character = names_find(compiler, character, "character", &content->characters,
                                             &content->names->characters);
            read_reactions(compiler, node_get(node_value(section, j), "reacts"), kind);
            senses_compile(compiler, content, node_value(section, j), kind);
            offers_compile(&scope, node_get(node_value(section, j), "offers"), kind);
            offers += (int64_t)kind->offers.count *
                      node_number_or(scope.in, node_value(section, j), "count", &range_count, 1);
            if (offers > LIMIT_OFFERS)
                reader_fail(scope.in, node_key(section, j)->at,
                            "the entities at the start make more than %d offers in all",
                            LIMIT_OFFERS);
        }
    }
    scope_close(&scope);
}

struct point content_start(const struct content *content, const struct cast_member *member,
                           uint64_t seed) {
    const struct point *recorded = map_get_text(&content->recorded_starts, member->name);
    if (recorded)
        return *recorded;
    struct point at = member->kind->at;
    if (member->kind->random_at) {
        struct random random = random_stream(seed, member->name, "start");
        int tries = 0;
        while (level_random_floor(content->level, &random, &at) && ++tries < START_TRIES &&
               !body_has_room(content, member->kind, at))
            continue;
    }
    return at;
}

bool content_has_routine(const struct content *content) {
    for (size_t i = 0; i < content->cast.count; i++)
        if (content->cast.items[i].kind->does.program)
            return true;
    return false;
}
