/* Compiling `materials` and `zones`. */
#include "content/compile/sites.h"
#include "content/compile/tags.h"

const char *const layer_names[LAYER_COUNT + 1] = {"ground", "water", "air"};

const struct keys keys_material = {.owner = "a material", .words = WORDS("noise", "matrix")};
const struct keys keys_zone = {
    .owner = "a zone",
    .words = WORDS("box", "material", "wet", "layer", "voice", "on_enter", "on_leave", "for")};

static const struct range range_multiplier = {3, 0, LIMIT_RATIO, ""};
static const struct range range_wet = {3, 0, FIXED_ONE, ""};

static void read_materials(struct compiler *compiler, struct content *content,
                           struct node *section) {
    struct reader *in = &compiler->in;
    for (size_t i = 0, count = node_pairs(in, section, "materials"); i < count; i++) {
        struct node *map = node_value(section, i);
        struct material *material = reader_keep(in, section->at, 1, sizeof *material);
        material->name = names_enter(in, node_key(section, i), &content->materials,
                                     &content->names->materials, material);
        node_check_keys(in, map, &keys_material);
        material->noise = node_number_or(in, map, "noise", &range_multiplier, FIXED_ONE);
        material->matrix = matrix_compile(compiler, node_get(map, "matrix"));
    }
}

static struct zone_box read_box(struct reader *in, struct node *node) {
    if (node->form != NODE_LIST || node->count != 2 || node->items[0].form != NODE_LIST)
        reader_fail(in, node->at, "box must be two opposite corners, such as [[0, 0], [4, 3]]");
    struct point a = node_point(in, &node->items[0], "a corner");
    struct point b = node_point(in, &node->items[1], "a corner");
    if (node->items[0].count != node->items[1].count)
        reader_fail(in, node->at, "write both corners as [x, z], or both as [x, y, z]");
    if (a.x == b.x || a.z == b.z)
        reader_fail(in, node->at, "this box covers no floor: its corners have the same %s",
                    a.x == b.x ? "x" : "z");
    struct zone_box box = {{fixed_min(a.x, b.x), fixed_min(a.y, b.y), fixed_min(a.z, b.z)},
                           {fixed_max(a.x, b.x), fixed_max(a.y, b.y), fixed_max(a.z, b.z)}};
    if (node->items[0].count == 2) {
        box.low[1] = -POINT_LIMIT_MM - 1;
        box.high[1] = POINT_LIMIT_MM + 1;
    } else if (a.y == b.y) {
        box.high[1]++; /* a flat box holds whoever stands on it */
    }
    return box;
}

static const struct program *read_trigger(struct compiler *compiler, const struct node *name) {
    const struct program *program = name ? names_program(compiler, name) : NULL;
    if (program && program->declared_roles > 1)
        reader_fail(&compiler->in, name->at,
                    "what a zone starts has at most one role, the actor, but %s has %zu",
                    program->name, program->declared_roles);
    return program;
}

static void admit(struct compiler *compiler, struct position at, const char *name,
                  const struct kind *kind, struct zone *zone) {
    call_expect(compiler, at, zone->on_enter, 0, kind);
    call_expect(compiler, at, zone->on_leave, 0, kind);
    map_put_text(compiler->in.pool, &zone->only, name, kind);
}

static void admit_bearers(struct compiler *compiler, const struct node *name, const struct tag *tag,
                          struct zone *zone) {
    bool has_actors = false;
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        if (bearer->part || !bearer->kind->actor)
            continue;
        admit(compiler, name->at, bearer->kind->name, bearer->kind, zone);
        has_actors = true;
    }
    if (!has_actors)
        reader_fail(&compiler->in, name->at,
                    "only objects have the tag \"%s\", and only actors enter zones", tag->name);
}

static void read_for(struct compiler *compiler, struct node *list, struct zone *zone) {
    struct reader *in = &compiler->in;
    if (!zone->on_enter && !zone->on_leave)
        reader_fail(in, list->at, "\"for\" needs an \"on_enter\" or an \"on_leave\" to limit");
    struct nodes names = node_one_or_list(list);
    for (const struct node *name = names.items; names.count--; name++) {
        const struct kind *kind = names_known_kind(compiler, node_name(in, name, "for"));
        const struct tag *tag = tags_of_entities(compiler, name, kind != NULL);
        if (tag)
            admit_bearers(compiler, name, tag, zone);
        if (tag && !kind)
            continue;
        if (!kind)
            kind = names_kind(compiler, name);
        if (!kind->actor)
            reader_fail(in, name->at, "%s is an object, and only actors enter zones", name->text);
        admit(compiler, name->at, reader_keep_text(in, name->at, name->text), kind, zone);
    }
}

static void read_zone(struct compiler *compiler, struct node *map, struct zone *zone) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_zone);
    zone->box = read_box(in, node_require(in, map, "box", "a zone"));
    const struct node *material = node_get(map, "material");
    const struct node *layer = node_get(map, "layer");
    struct node *wet = node_get(map, "wet");
    struct node *only = node_get(map, "for");
    if (material)
        zone->material = names_find(compiler, material, "material", &compiler->content->materials,
                                    &compiler->content->names->materials);
    if (layer)
        zone->layer = SOME_INT((int64_t)node_choice(in, layer, "layer", layer_names, LAYER_COUNT));
    if (wet && node_is_number(wet))
        zone->wet = SOME_INT(node_number(in, wet, "wet", &range_wet));
    else if (wet)
        zone->wet = SOME_INT(node_boolean(in, wet, "wet") ? FIXED_ONE : 0);
    struct node *voice = node_get(map, "voice");
    node_check_keys(in, voice, &keys_direction);
    zone->voice = voice ? direction_compile(in, voice) : NULL;
    zone->on_enter = read_trigger(compiler, node_get(map, "on_enter"));
    zone->on_leave = read_trigger(compiler, node_get(map, "on_leave"));
    zone->enter_site = sites_add_handler(compiler, NULL, node_get(map, "on_enter"), zone->name);
    zone->leave_site = sites_add_handler(compiler, NULL, node_get(map, "on_leave"), zone->name);
    zone->for_all = node_is_nothing(only);
    if (only && zone->for_all && in->misreadings) { /* sequencer 1 read null as an empty list */
        in->misreadings->null = true;
        zone->for_all = false;
    }
    if (only && !zone->for_all)
        read_for(compiler, only, zone);
}

void zones_declare(struct reader *in, struct content *content, const struct node *root) {
    struct node *section = node_get(root, "zones");
    struct zones *zones = &content->zones;
    zones->count = node_pairs(in, section, "zones");
    if (!zones->count)
        return;
    if (zones->count > LIMIT_ZONES)
        reader_fail(in, node_key(section, LIMIT_ZONES)->at, "a scenario has at most %d zones",
                    LIMIT_ZONES);
    zones->items = reader_keep(in, section->at, zones->count, sizeof *zones->items);
    for (size_t i = 0; i < zones->count; i++) {
        struct zone *zone = &zones->items[i];
        zone->name = node_keep_name(in, node_key(section, i), "this key");
        zone->line = node_key(section, i)->at.line;
        map_put_text(in->pool, &zones->by_name, zone->name, zone);
    }
}

void zones_compile(struct compiler *compiler, struct content *content, struct node *root) {
    read_materials(compiler, content, node_get(root, "materials"));
    struct node *section = node_get(root, "zones");
    for (size_t i = 0; i < content->zones.count; i++)
        read_zone(compiler, node_value(section, i), &content->zones.items[i]);
    if (content->zones.count)
        zones_index(&content->zones, compiler->in.pool);
}
