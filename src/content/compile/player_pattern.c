/* Reading an entry of `player` into a pattern. Whatever is not a hole is copied unread: player.c
 * finds its mistakes by compiling commands from the pattern. */
#include "base/decimal.h"
#include "content/compile/player_places.h"
#include "content/groups.h"

#include <string.h>

const struct keys keys_between = {.owner = "a range", .words = WORDS("between", "step")};
const struct keys keys_one_of = {.owner = "a choice", .words = WORDS("one_of")};
const struct keys keys_some = {.owner = "a random group", .words = WORDS("some", "most")};
const struct keys keys_in_zone = {.owner = "a point in a zone", .words = WORDS("in")};

enum { USUAL_MEMBERS = 5, MOST_MEMBERS = 100, MOST_HOLES = 10000 };

struct pattern_reading {
    struct compiler *compiler;
    struct reader *in;
    const struct content *content;
    const struct candidates *all;
    VEC(const struct pattern *) holes;
    struct map roles; /* the names that the command's own steps have spawned or claimed so far */
    const struct pattern *parent; /* and `option`: where the next hole is */
    size_t option;
    bool testing; /* inside a condition, where every name that was drawn before repeats */
};

static void read_pattern(struct pattern_reading *reading, struct node *node,
                         struct command_place place, struct pattern *pattern);

static struct pattern *add_items(struct pattern_reading *reading, struct pattern *pattern,
                                 size_t count) {
    pattern->count = count;
    pattern->items = reader_keep(reading->in, pattern->written, count, sizeof *pattern->items);
    for (size_t i = 0; i < count; i++)
        pattern->items[i].written = pattern->written;
    return pattern->items;
}

static void add_hole(struct pattern_reading *reading, struct pattern *hole,
                     enum pattern_form form) {
    if (reading->holes.count == MOST_HOLES)
        reader_fail(reading->in, hole->written,
                    "an entry of \"player\" has at most %d entities and random values", MOST_HOLES);
    reader_spend(reading->in, hole->written, reading->holes.count);
    hole->form = form;
    hole->hole = reading->holes.count;
    hole->parent = reading->parent;
    hole->option = reading->option;
    VEC_PUSH(reading->in->pool, &reading->holes, hole);
}

static void copy_text(struct pattern_reading *reading, const struct node *node,
                      struct pattern *pattern) {
    *pattern = (struct pattern){.written = node->at,
                                .text = reader_keep_text(reading->in, node->at, node->text),
                                .quoted = node->style != NODE_PLAIN};
}

/* ---- Numbers and choices */

static void add_range(struct pattern_reading *reading, struct pattern *hole, int64_t low,
                      int64_t high, int64_t step) {
    add_hole(reading, hole, PATTERN_NUMBER);
    hole->low = low;
    hole->high = high - (high - low) % step;
    hole->step = step;
}

/* A range between two lists is a list of ranges. `step` is 0 if none was written. */
static void read_ends(struct pattern_reading *reading, struct node *first, struct node *second,
                      int64_t step, bool counts, struct pattern *pattern) {
    struct reader *in = reading->in;
    if (first->form == NODE_LIST && second->form == NODE_LIST && first->count == second->count) {
        pattern->form = PATTERN_LIST;
        struct pattern *items = add_items(reading, pattern, first->count);
        for (size_t i = 0; i < first->count; i++)
            read_ends(reading, &first->items[i], &second->items[i], step, counts, &items[i]);
        return;
    }
    int64_t a = node_number(in, first, "an end of \"between\"", &range_variable);
    int64_t b = node_number(in, second, "an end of \"between\"", &range_variable);
    bool whole = counts && a % FIXED_ONE == 0 && b % FIXED_ONE == 0;
    add_range(reading, pattern, fixed_min(a, b), fixed_max(a, b),
              step    ? step
              : whole ? FIXED_ONE
                      : 1);
}

static void read_between(struct pattern_reading *reading, struct node *map,
                         struct command_place place, struct pattern *pattern) {
    const struct range range_step = {3, 1, range_variable.most, ""};
    node_check_keys(reading->in, map, &keys_between);
    struct node *ends = node_get(map, "between");
    if (ends->form != NODE_LIST || ends->count != 2)
        reader_fail(reading->in, ends->at,
                    "between takes two numbers or two points, such as [1, 5]");
    int64_t step = node_number_or(reading->in, map, "step", &range_step, 0);
    read_ends(reading, &ends->items[0], &ends->items[1], step,
              place.form == PLACE_VALUE || place.form == PLACE_TIMES, pattern);
}

/* Reads the items of a ONE_OF or a SOME. `stride` is 0 if they are all the same node. */
static void read_options(struct pattern_reading *reading, const struct pattern *hole,
                         struct node *nodes, size_t stride, struct command_place place) {
    for (size_t i = 0; i < hole->count; i++) {
        reading->parent = hole;
        reading->option = i;
        read_pattern(reading, &nodes[i * stride], place, &hole->items[i]);
    }
    reading->parent = hole->parent;
    reading->option = hole->option;
}

static void read_one_of(struct pattern_reading *reading, struct node *map,
                        struct command_place place, struct pattern *hole) {
    node_check_keys(reading->in, map, &keys_one_of);
    struct node *list = node_get(map, "one_of");
    if (list->form != NODE_LIST || !list->count)
        reader_fail(reading->in, list->at, "one_of takes a list that is not empty");
    add_hole(reading, hole, PATTERN_ONE_OF);
    add_items(reading, hole, list->count);
    read_options(reading, hole, list->items, 1, place);
}

/* The names are sorted, since the order of some is no part of the content's hash. */
static void add_names(struct pattern_reading *reading, struct pattern *hole, const char *noun,
                      const char *const *names, size_t count) {
    struct reader *in = reading->in;
    if (!count)
        reader_fail(in, hole->written, "there is no %s to choose from", noun);
    const char **sorted = arena_alloc(&in->scratch, count, sizeof *sorted);
    memcpy((void *)sorted, (const void *)names, count * sizeof *sorted);
    sort_items((void *)sorted, count, sizeof *sorted, sort_by_name);
    add_hole(reading, hole, PATTERN_ONE_OF);
    struct pattern *items = add_items(reading, hole, count);
    for (size_t i = 0; i < count; i++) {
        items[i].text = sorted[i];
        items[i].quoted = noun != NULL;
    }
}

/* ---- Entities */

/* Returns the first hole for the word that is in the command whenever the next pattern is. */
static const struct pattern *drawn_before(const struct pattern_reading *reading, const char *word) {
    for (size_t i = 0; i < reading->holes.count; i++) {
        const struct pattern *hole = reading->holes.items[i];
        if (hole->form != PATTERN_ENTITY || !text_equal(hole->word, word))
            continue;
        const struct pattern *parent = reading->parent;
        size_t option = reading->option;
        for (; parent && parent != hole->parent; parent = parent->parent)
            option = parent->option;
        if (!hole->parent || (parent && option == hole->option))
            return hole;
    }
    return NULL;
}

/* Reads `word`, or with a `suffix`, WORD.PART or WORD.VARIABLE. */
static void read_several(struct pattern_reading *reading, const char *word, const char *suffix,
                         struct command_place place, struct pattern *pattern) {
    bool is_random = text_equal(word, "random");
    bool repeats = place.repeats || (reading->testing && !is_random);
    const struct pattern *earlier = repeats ? drawn_before(reading, word) : NULL;
    if (!earlier && place.form == PLACE_WHO && !is_random)
        return;
    reader_spend(reading->in, pattern->written, reading->holes.count);
    pattern->word = word;
    pattern->text = earlier || place.form == PLACE_VAR ? suffix : NULL;
    if (earlier) {
        pattern->form = PATTERN_SAME;
        pattern->hole = earlier->hole;
        pattern->whole = place.need.whole || suffix;
        return;
    }
    add_hole(reading, pattern, PATTERN_ENTITY);
    candidates_choose(reading->compiler, reading->all, place.need, pattern->text ? NULL : suffix,
                      pattern);
}

static bool is_several(const struct pattern_reading *reading, const char *name) {
    return !map_get_text(&reading->roles, name) && candidates_are_named(reading->content, name);
}

/* `pattern` is a copy of the text. */
static void read_entity(struct pattern_reading *reading, struct command_place place,
                        struct pattern *pattern) {
    const char *name = pattern->text;
    const char *dot = strrchr(name, '.');
    if (place.form != PLACE_VAR && is_several(reading, name)) {
        read_several(reading, name, NULL, place, pattern);
    } else if (place.form != PLACE_VAR && map_get_text(&reading->content->members, name)) {
        pattern->kind = names_known_kind(reading->compiler, name);
        if (place.form != PLACE_WHO)
            add_hole(reading, pattern, PATTERN_NAMED);
    } else if (dot && !text_equal(dot, ".all")) {
        char *owner =
            reader_keep_copy(reading->in, pattern->written, name, (size_t)(dot - name) + 1, 1);
        owner[dot - name] = '\0';
        bool any = place.form != PLACE_VAR && text_equal(dot, ".any");
        if (is_several(reading, owner) && !(any && place.form == PLACE_CLAIM))
            read_several(reading, owner, any ? NULL : dot + 1, place, pattern);
    }
}

static void read_some(struct pattern_reading *reading, struct node *node,
                      struct command_place place, struct pattern *hole) {
    static const struct range range_most = {0, 1, MOST_MEMBERS, ""};
    struct reader *in = reading->in;
    struct node *name = node->form == NODE_MAP ? node_get(node, "some") : node;
    if (!place.group)
        reader_fail(in, node->at, "\"some\" is only for a role that is one of the \"groups\"");
    if (name != node)
        node_check_keys(in, node, &keys_some);
    size_t most = (size_t)node_number_or(in, node, "most", &range_most, USUAL_MEMBERS);
    add_hole(reading, hole, PATTERN_SOME);
    add_items(reading, hole, most);
    read_options(reading, hole, name, 0, (struct command_place){PLACE_ENTITY, .need = place.need});
    if (hole->items->form != PATTERN_ENTITY)
        reader_fail(in, name->at, "some takes a tag, an entry with a count, or random");
}

static void read_zone(struct pattern_reading *reading, struct node *map, struct pattern *hole) {
    const struct zones *zones = &reading->content->zones;
    node_check_keys(reading->in, map, &keys_in_zone);
    const struct node *name = node_get(map, "in");
    struct nearest nearest = {.word = node_name(reading->in, name, "in")};
    reader_spend(reading->in, map->at, zones->count);
    add_hole(reading, hole, PATTERN_POINT);
    for (size_t i = 0; i < zones->count && !hole->zone; i++)
        hole->zone = text_equal(zones->items[i].name, nearest.word) ? &zones->items[i] : NULL;
    for (size_t i = 0; i < zones->count && !hole->zone; i++)
        nearest_offer(&nearest, zones->items[i].name);
    if (!hole->zone)
        reader_fail_unknown(reading->in, name, "zone", &nearest);
}

/* ---- Scalars */

/* Returns false if `random` is an entity in this place, or only a word. */
static bool read_random(struct pattern_reading *reading, struct command_place place,
                        struct pattern *hole) {
    const struct content_names *names = reading->content->names;
    switch (place.form) {
    case PLACE_AMOUNT:
        add_range(reading, hole, 200, 3000, 1);
        break;
    case PLACE_TIMES:
        add_range(reading, hole, FIXED_ONE, 3000, FIXED_ONE);
        break;
    case PLACE_FACE:
        add_range(reading, hole, 0, FULL_TURN - 1, FIXED_ONE);
        break;
    case PLACE_BOOLEAN:
        add_names(reading, hole, NULL, WORDS("false", "true"), 2);
        break;
    case PLACE_DOOR:
        add_names(reading, hole, "door", names->doors.items, names->doors.count);
        break;
    case PLACE_CLIP:
        add_names(reading, hole, "clip", names->clips.items, names->clips.count);
        break;
    case PLACE_SOUND:
        add_names(reading, hole, "sound", names->sounds.items, names->sounds.count);
        break;
    case PLACE_KIND:
        add_names(reading, hole, "actor or object", names->kinds.items, names->kinds.count);
        break;
    case PLACE_VELOCITY:
    case PLACE_TARGET:
        add_hole(reading, hole, place.form == PLACE_TARGET ? PATTERN_POINT : PATTERN_VELOCITY);
        hole->high = place.within_mm;
        break;
    default:
        return false;
    }
    hole->word = "random";
    return true;
}

/* A tag in `like` is one of the entries that have it. */
static void read_kinds(struct pattern_reading *reading, const struct tag *tag,
                       struct pattern *hole) {
    const char **kinds = arena_alloc(&reading->in->scratch, tag->bearers.count, sizeof *kinds);
    size_t count = 0;
    for (size_t i = 0; i < tag->bearers.count; i++)
        if (!tag->bearers.items[i].part)
            kinds[count++] = tag->bearers.items[i].kind->name;
    add_names(reading, hole, "actor or object with that tag", kinds, count);
}

static void read_scalar(struct pattern_reading *reading, struct node *node,
                        struct command_place place, struct pattern *pattern) {
    const struct content *content = reading->content;
    bool is_random = node_is_word(node, "random");
    copy_text(reading, node, pattern);
    if (is_random && place.form == PLACE_VALUE && !pattern->quoted)
        reader_fail(reading->in, node->at,
                    "say what the variable may be, as in {between: [1, 5]} or {one_of: [a, b]}; "
                    "for the text, write \"random\" in quotes");
    if (is_random && place.group)
        read_some(reading, node, place, pattern);
    else if (is_random && read_random(reading, place, pattern))
        return;
    else if (place.group && is_several(reading, node->text)) /* all of them, as in `script` */
        pattern->text = reader_keep_text(reading->in, node->at,
                                         reader_join(reading->in, node->text, '.', "all"));
    else if (place.form == PLACE_KIND && tag_named(content, node->text) &&
             !map_get_text(&content->kinds, node->text))
        read_kinds(reading, tag_named(content, node->text), pattern);
    else if (place.form >= PLACE_ENTITY && place.form <= PLACE_WHO)
        read_entity(reading, place, pattern);
    if (pattern->form == PATTERN_TEXT && node_is_number(node) &&
        (place.form < PLACE_DOOR || place.form == PLACE_FACE)) {
        node->meaning = NODE_NUMBER; /* so that its spelling is no part of the content's hash */
        node->places = 6;
    }
}

/* ---- Lists and maps */

static void read_list(struct pattern_reading *reading, struct node *list,
                      struct command_place place, struct pattern *pattern) {
    const struct node *first = list->items;
    bool is_point = list->count && (node_is_number(first) || node_get(first, "between")) &&
                    place.form != PLACE_VALUE && place.form != PLACE_CLIP;
    pattern->form = PATTERN_LIST;
    place.group = false;
    struct pattern *items = add_items(reading, pattern, list->count);
    for (size_t i = 0; i < list->count; i++)
        read_pattern(reading, &list->items[i],
                     is_point || place.form == PLACE_VELOCITY ? (struct command_place){0} : place,
                     &items[i]);
}

static void read_user_map(struct pattern_reading *reading, struct node *map,
                          struct command_place place, struct pattern *pattern) {
    static const struct command_place player = {PLACE_ENTITY, .need.acts = true, .repeats = true};
    static const enum place_form values[] = {[PLACE_TRACKS] = PLACE_CLIP,
                                             [PLACE_IK] = PLACE_TARGET,
                                             [PLACE_VARS] = PLACE_VALUE,
                                             [PLACE_HANDLERS] = PLACE_OTHER};
    struct pattern *items = add_items(reading, pattern, 2 * map->count);
    for (size_t i = 0; i < map->count; i++) {
        struct node *key = node_key(map, i);
        copy_text(reading, key, &items[2 * i]);
        if (place.form == PLACE_TRACKS || place.form == PLACE_IK)
            read_entity(reading, player, &items[2 * i]);
        read_pattern(reading, node_value(map, i),
                     place.form == PLACE_ROLES ? place_of_role(reading->content, place, key->text)
                                               : (struct command_place){.form = values[place.form]},
                     &items[2 * i + 1]);
    }
}

struct placed_key {
    struct node *key;
    struct command_place place;
};

static int compare_keys(const void *first, const void *second) {
    const struct placed_key *a = first;
    const struct placed_key *b = second;
    int order = compare_numbers(a->place.order, b->place.order);
    return order ? order : strcmp(a->key->text, b->key->text);
}

/* Reads a command, a step, a condition or a reference. The order of its keys means nothing. */
static void read_keyed_map(struct pattern_reading *reading, struct node *map,
                           struct pattern *pattern) {
    struct reader *in = reading->in;
    struct placed_key *keys = arena_alloc(&in->scratch, map->count, sizeof *keys);
    /* A route's `within` limits its random point, and so is not in the command. */
    bool limits = node_get(map, "route") && node_is_word(node_get(map, "to"), "random") &&
                  !node_get(map, "follow");
    int64_t within_mm = limits ? node_number_or(in, map, "within", &range_reach, 0) : 0;
    size_t count = 0;
    reader_spend(in, map->at, map->count * map->count);
    for (size_t i = 0; i < map->count; i++) {
        struct node *key = node_key(map, i);
        key->rank = 0;
        if (within_mm && node_is_word(key, "within"))
            continue;
        keys[count] = (struct placed_key){key, place_of_key(reading->content, map, key->text)};
        keys[count++].place.within_mm = within_mm;
    }
    sort_items(keys, count, sizeof *keys, compare_keys);
    struct pattern *items = add_items(reading, pattern, 2 * count);
    for (size_t i = 0; i < count; i++) {
        copy_text(reading, keys[i].key, &items[2 * i]);
        bool was_testing = reading->testing;
        reading->testing |= keys[i].place.form == PLACE_CONDITION;
        read_pattern(reading, keys[i].key + 1, keys[i].place, &items[2 * i + 1]);
        reading->testing = was_testing;
    }
    const struct node *roles[] = {node_get(map, "spawn"), node_get(map, "as")};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (roles[i] && roles[i]->form == NODE_SCALAR)
            map_put_text(in->pool, &reading->roles, roles[i]->text, map);
}

static void read_pattern(struct pattern_reading *reading, struct node *node,
                         struct command_place place, struct pattern *pattern) {
    *pattern = (struct pattern){.form = PATTERN_MAP, .written = node->at};
    if (node->form == NODE_SCALAR)
        read_scalar(reading, node, place, pattern);
    else if (node->form == NODE_LIST)
        read_list(reading, node, place, pattern);
    else if (node_get(node, "one_of"))
        read_one_of(reading, node, place, pattern);
    else if (place.form >= PLACE_ROLES)
        read_user_map(reading, node, place, pattern);
    else if (node_get(node, "between"))
        read_between(reading, node, place, pattern);
    else if (node_get(node, "some"))
        read_some(reading, node, place, pattern);
    else if (node_get(node, "in") && place.form >= PLACE_ENTITY)
        read_zone(reading, node, pattern);
    else
        read_keyed_map(reading, node, pattern);
}

void pattern_compile(struct compiler *compiler, const struct candidates *all, struct node *command,
                     struct player_entry *entry) {
    struct reader *in = &compiler->in;
    struct pattern_reading reading = {compiler, in, compiler->content, .all = all};
    read_pattern(&reading, command, (struct command_place){0}, &entry->pattern);
    entry->holes.count = reading.holes.count;
    entry->holes.items = reader_keep_copy(in, command->at, (const void *)reading.holes.items,
                                          reading.holes.count, sizeof(const struct pattern *));
    VEC_RELEASE(in->pool, &reading.holes);
    map_release(in->pool, &reading.roles);
}
