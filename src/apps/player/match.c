/* Finding the entry of `player` that a command could come from, and the picks that give it. */
#include "apps/player/listed.h"
#include "base/decimal.h"
#include "content/listable.h"
#include "content/parse/node.h"

#include <string.h>

static bool read_number(const struct node *node, int places, int64_t *value) {
    return node_is_number(node) &&
           decimal_parse(node->text, node->count, places, value) <= DECIMAL_ROUNDED;
}

/* Compiling rounds a number to the places of its key: 3, or 6 for a time. */
static bool is_same_number(const char *written, const struct node *node) {
    int64_t given = 0;
    int64_t fine = 0;
    int64_t coarse = 0;
    return read_number(node, 6, &given) &&
           decimal_parse(written, strlen(written), 6, &fine) <= DECIMAL_ROUNDED &&
           decimal_parse(written, strlen(written), 3, &coarse) <= DECIMAL_ROUNDED &&
           (given == fine || given == coarse * FIXED_ONE);
}

static bool match_text(const struct pattern *pattern, const struct node *node) {
    if (node->form != NODE_SCALAR || node_is_word(node, pattern->text))
        return node->form == NODE_SCALAR;
    struct node written = {.count = strlen(pattern->text), .text = pattern->text};
    return !pattern->quoted &&
           (is_same_number(pattern->text, node) ||
            (node_is_nothing(node) && node_is_nothing(&written)) ||
            (node_is_boolean(node) && text_equal_any_case(node->text, pattern->text)));
}

/* Returns the size of the text without its ending ".SUFFIX", or 0 if it has no such ending. */
static size_t size_without(const char *text, size_t size, const char *suffix) {
    size_t ending = suffix ? strlen(suffix) + 1 : 0;
    if (!ending)
        return size;
    return size > ending && text[size - ending] == '.' &&
                   !memcmp(text + size - ending + 1, suffix, ending - 1)
               ? size - ending
               : 0;
}

/* A spawned entity's kind is known only if it is named after an entry. */
static bool may_have_name(const struct content *content, const struct candidate *candidate,
                          const char *name) {
    char stem[LIMIT_NAME_BYTES + 1];
    const struct cast_member *member = map_get_text(&content->members, name);
    if (member)
        return member->kind == candidate->kind;
    const struct kind *namesake = map_get_text(&content->kinds, names_stem(name, stem));
    return candidate->spawned && (!namesake || namesake == candidate->kind);
}

static bool match_entity(struct listed *listed, const struct pattern *hole,
                         const struct node *node) {
    size_t whole =
        node->form == NODE_SCALAR ? size_without(node->text, node->count, hole->text) : 0;
    char *name = arena_alloc(&listed->names, whole + 1, 1);
    bool found = false;
    /* The name of a spawned entity could also be read as a part's, so a part has the last word. */
    for (size_t i = 0; whole && i < hole->candidates.count; i++) {
        const struct candidate *candidate = &hole->candidates.items[i];
        size_t size =
            size_without(node->text, whole, candidate->part ? candidate->part->name : NULL);
        char text[LIMIT_NAME_BYTES + 1] = "";
        if (!size || size >= sizeof text || (found && !candidate->part))
            continue;
        const char *dot = strrchr(memcpy(text, node->text, size), '.');
        if ((dot && kind_part(candidate->kind, dot + 1) &&
             !map_get_text(&listed->content->members, text)) ||
            !may_have_name(listed->content, candidate, text))
            continue;
        listed->picks[hole->hole] = (struct pick){
            .entity = {memcpy(name, text, size + 1), candidate->kind}, .part = candidate->part};
        found = true;
    }
    return found;
}

static bool match_same(const struct pattern *pattern, const struct pick *pick,
                       const struct node *node) {
    if (node->form != NODE_SCALAR)
        return false;
    size_t size = size_without(node->text, node->count, pattern->text);
    size = size_without(node->text, size, pick->part && !pattern->whole ? pick->part->name : NULL);
    return size == strlen(pick->entity.name) && !memcmp(node->text, pick->entity.name, size);
}

static bool match_coordinates(const struct listed *listed, const struct pattern *hole,
                              const struct node *node) {
    int64_t values[3] = {0};
    bool is_point = hole->form == PATTERN_POINT;
    if (node->form != NODE_LIST || node->count < 2 || node->count > 2U + is_point)
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (!read_number(&node->items[i], 3, &values[i]))
            return false;
    struct point at =
        point_make(values[0], node->count == 3 ? values[1] : 0, values[node->count - 1]);
    listed->picks[hole->hole].at =
        is_point && node->count == 2 ? level_floor_at(listed->content->level, at.x, at.z) : at;
    return true;
}

static bool match(struct listed *listed, const struct pattern *pattern, const struct node *node);

/* A key that is a hole is matched by its position, which compiling keeps. */
static bool match_map(struct listed *listed, const struct pattern *pattern,
                      const struct node *map) {
    if (map->form != NODE_MAP || 2 * map->count != pattern->count)
        return false;
    for (size_t i = 0; i < map->count; i++) {
        const struct pattern *key = &pattern->items[2 * i];
        bool is_fixed = key->form == PATTERN_TEXT || key->form == PATTERN_NAMED;
        const struct node *value = is_fixed ? node_get(map, key->text) : node_value(map, i);
        if (!value || !match(listed, key, value - 1) || !match(listed, key + 1, value))
            return false;
    }
    return true;
}

static bool match_list(struct listed *listed, const struct pattern *pattern,
                       const struct node *list) {
    bool is_some = pattern->form == PATTERN_SOME;
    if (list->form != NODE_LIST || list->count > pattern->count ||
        list->count < (is_some ? 1 : pattern->count))
        return false;
    if (is_some)
        listed->picks[pattern->hole].number = (int64_t)list->count;
    for (size_t i = 0; i < list->count; i++)
        if (!match(listed, &pattern->items[i], &list->items[i]))
            return false;
    return true;
}

static bool number_fits(const struct pattern *hole, int64_t number) {
    return number >= hole->low && number <= hole->high && (number - hole->low) % hole->step == 0;
}

static bool match(struct listed *listed, const struct pattern *pattern, const struct node *node) {
    struct pick *pick = &listed->picks[pattern->hole];
    switch (pattern->form) {
    case PATTERN_TEXT:
    case PATTERN_NAMED:
        return match_text(pattern, node);
    case PATTERN_LIST:
    case PATTERN_SOME:
        return match_list(listed, pattern, node);
    case PATTERN_MAP:
        return match_map(listed, pattern, node);
    case PATTERN_SAME:
        return match_same(pattern, pick, node);
    case PATTERN_ENTITY:
        return match_entity(listed, pattern, node);
    case PATTERN_NUMBER:
        return read_number(node, 3, &pick->number) && number_fits(pattern, pick->number);
    case PATTERN_ONE_OF:
        for (pick->number = 0; pick->number < (int64_t)pattern->count; pick->number++)
            if (match(listed, &pattern->items[pick->number], node))
                return true;
        pick->number = 0;
        return false;
    default:
        return match_coordinates(listed, pattern, node) &&
               (pattern->form != PATTERN_POINT ||
                ground_has(&listed->ground, pattern->zone, pick->at));
    }
}

static bool pick_fits(struct listed *listed, const struct player_entry *entry,
                      const struct pattern *hole) {
    const struct pick *pick = &listed->picks[hole->hole];
    switch (hole->form) {
    case PATTERN_ENTITY:
        return !player_entry_has_taken(entry, listed->picks, hole->hole, pick);
    case PATTERN_NUMBER:
        return number_fits(hole, pick->number);
    case PATTERN_POINT:
        return ground_has(&listed->ground, hole->zone, pick->at);
    case PATTERN_VELOCITY:
        return point_distance(pick->at, (struct point){0}) <= listed_top_speed(listed, entry);
    default:
        return true;
    }
}

bool listed_picks_fit(struct listed *listed, const struct player_entry *entry) {
    for (size_t i = 0; i < entry->holes.count; i++)
        if (pattern_is_used(entry->holes.items[i], listed->picks) &&
            !pick_fits(listed, entry, entry->holes.items[i]))
            return false;
    return true;
}

const struct player_entry *listed_match(struct listed *listed, const char *json) {
    const struct player_def *player = listed->content->player;
    struct reader in = {.pool = listed->pool, .file = "command", .scratch.pool = listed->pool};
    struct position at;
    struct error problem;
    const struct node *tree =
        node_try_json(&in, (struct span){(const uint8_t *)json, strlen(json)}, 1, &at, &problem);
    const struct player_entry *found = NULL;
    for (size_t i = 0; tree && !found && i < player->entries.count; i++) {
        const struct player_entry *entry = &player->entries.items[i];
        arena_reset(&listed->names);
        memset(listed->picks, 0, entry->holes.count * sizeof *listed->picks);
        if (!entry->why_never && match(listed, &entry->pattern, tree) &&
            listed_picks_fit(listed, entry))
            found = entry;
    }
    arena_release(&in.scratch);
    return found;
}
