/* Compiling `player`. An entry is checked by compiling samples of it: one with the first value of
 * each hole, and then one for each other value that the user wrote. */
#include "content/compile/player.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SAMPLES_A_HOLE = 256, SAMPLE_EFFORT = 256 };

static const struct range range_weight = {3, 0, INT64_C(1000000) * FIXED_ONE, ""};

struct sampling {
    struct compiler *compiler;
    const struct player_entry *entry;
    size_t effort;  /* of one sample */
    size_t *values; /* for each hole, which of its values the sample has */
    struct pick *picks;
    char (*names)[LIMIT_NAME_BYTES + 1]; /* for entities that are not in the cast */
};

static size_t value_count(const struct pattern *hole) {
    size_t count = hole->form == PATTERN_ENTITY   ? hole->candidates.count
                   : hole->form == PATTERN_ONE_OF ? hole->count
                   : hole->form == PATTERN_NUMBER ? 3
                                                  : 1;
    return count < MOST_SAMPLES_A_HOLE ? count : MOST_SAMPLES_A_HOLE;
}

/* Picks the first of the candidate's entities that is free. After the cast come names such as a
 * spawn would give. */
static void pick_entity(struct sampling *sampling, size_t hole, const struct candidate *candidate) {
    const struct content *content = sampling->compiler->content;
    struct pick *pick = &sampling->picks[hole];
    char *name = sampling->names[hole];
    size_t tried = 0;
    do {
        *pick = (struct pick){.entity = {name, candidate->kind}, .part = candidate->part};
        if (tried < candidate->count)
            pick->entity = content->cast.items[candidate->first + tried];
        else
            (void)snprintf(name, sizeof *sampling->names, "%.230s_%zu", candidate->kind->name,
                           tried + 2);
        tried++;
        reader_spend(&sampling->compiler->in, sampling->entry->pattern.written,
                     sampling->entry->holes.count);
    } while (player_entry_has_taken(sampling->entry, sampling->picks, hole, pick));
}

static enum status try_sample(struct sampling *sampling, struct error *error) {
    const struct player_entry *entry = sampling->entry;
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *hole = entry->holes.items[i];
        int64_t value = (int64_t)sampling->values[i];
        if (hole->form == PATTERN_NUMBER) /* the first, the second and the last */
            value = value > 1 ? hole->high : fixed_min(hole->low + value * hole->step, hole->high);
        sampling->picks[i] = (struct pick){.number = hole->form == PATTERN_SOME ? 1 : value};
        if (hole->form == PATTERN_ENTITY && pattern_is_used(hole, sampling->picks))
            pick_entity(sampling, i, &hole->candidates.items[value]);
    }
    reader_spend(&sampling->compiler->in, entry->pattern.written, sampling->effort);
    enum status status = player_entry_try(sampling->compiler, entry, sampling->picks, error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(sampling->compiler->in.pool, error);
    return status;
}

static bool is_random(const struct pattern *hole) {
    return text_equal(hole->word, "random");
}

/* `random` stands only for the values that fit, so the sample may have another of those. */
static void require_sample(struct sampling *sampling) {
    struct error first;
    struct error later;
    if (!try_sample(sampling, &first))
        return;
    for (size_t i = 0; i < sampling->entry->holes.count; i++) {
        const struct pattern *hole = sampling->entry->holes.items[i];
        size_t before = sampling->values[i];
        if (!is_random(hole) || !pattern_is_used(hole, sampling->picks))
            continue;
        for (size_t value = 0; value < value_count(hole); value++) {
            sampling->values[i] = value;
            if (!try_sample(sampling, &later))
                return;
        }
        sampling->values[i] = before;
    }
    pool_fail_with(sampling->compiler->in.pool, &first);
}

static size_t size_of(const struct pattern *pattern) {
    size_t size = 1;
    for (size_t i = 0; i < pattern->count; i++) {
        size_t item = size_of(&pattern->items[i]);
        size = pattern->form != PATTERN_ONE_OF ? size + item : item > size ? item : size;
    }
    return size;
}

/* Only the first member of a SOME is checked, since the others are like it. */
static void check_hole(struct sampling *sampling, const struct pattern *hole) {
    if (is_random(hole) || (hole->parent && hole->parent->form == PATTERN_SOME && hole->option))
        return;
    for (const struct pattern *inner = hole; inner->parent; inner = inner->parent)
        sampling->values[inner->parent->hole] = inner->option;
    size_t count = hole->form == PATTERN_ONE_OF ? hole->count : value_count(hole);
    for (size_t value = 1; value < count; value++) {
        sampling->values[hole->hole] = value;
        require_sample(sampling);
    }
    sampling->values[hole->hole] = 0;
}

static void check_entry(struct compiler *compiler, const struct player_entry *entry) {
    struct pool *pool = compiler->in.pool;
    size_t count = entry->holes.count + 1;
    struct sampling sampling = {.compiler = compiler,
                                .entry = entry,
                                .effort = SAMPLE_EFFORT + 16 * (size_of(&entry->pattern) + count),
                                .values = pool_alloc(pool, count, sizeof *sampling.values),
                                .picks = pool_alloc(pool, count, sizeof *sampling.picks),
                                .names = pool_alloc(pool, count, sizeof *sampling.names)};
    require_sample(&sampling);
    for (size_t i = 0; i < entry->holes.count; i++)
        check_hole(&sampling, entry->holes.items[i]);
    pool_free(pool, sampling.values);
    pool_free(pool, sampling.picks);
    pool_free(pool, sampling.names);
}

/* ---- Entries that can never be drawn */

static bool is_always_used(const struct pattern *hole) {
    return !hole->parent ||
           (hole->parent->form == PATTERN_SOME && !hole->option && is_always_used(hole->parent));
}

/* Returns how many of the hole's candidates can ever exist. */
static size_t supply_of(const struct pattern *hole) {
    size_t supply = 0;
    for (size_t i = 0; i < hole->candidates.count; i++) {
        if (hole->candidates.items[i].spawned)
            return SIZE_MAX;
        supply += hole->candidates.items[i].count;
    }
    return supply;
}

static bool have_same_candidates(const struct pattern *a, const struct pattern *b) {
    bool same = a->candidates.count == b->candidates.count;
    for (size_t i = 0; same && i < a->candidates.count; i++)
        same = a->candidates.items[i].kind == b->candidates.items[i].kind &&
               a->candidates.items[i].part == b->candidates.items[i].part;
    return same;
}

static const char *why_never(struct reader *in, const struct player_entry *entry) {
    for (size_t i = 0; i < entry->holes.count; i++) {
        const struct pattern *hole = entry->holes.items[i];
        if (hole->form != PATTERN_ENTITY || !is_always_used(hole))
            continue;
        size_t supply = supply_of(hole);
        size_t demand = 0;
        for (size_t k = 0; k <= i; k++)
            demand += is_always_used(entry->holes.items[k]) &&
                      have_same_candidates(hole, entry->holes.items[k]);
        if (demand <= supply)
            continue;
        struct error why;
        if (supply)
            error_set(&why, STATUS_OK, "it takes %zu of \"%s\", and there can be only %zu", demand,
                      hole->word, supply);
        else
            error_set(&why, STATUS_OK,
                      "all that \"%s\" stands for has a count of 0, and nothing spawns it",
                      hole->word);
        return reader_keep_text(in, hole->written, why.message);
    }
    return NULL;
}

/* ---- The section */

/* Returns the entry's weight, and sets `command` to the rest of the map. */
static int64_t take_weight(struct reader *in, struct node *map, struct node *command) {
    if (map->form != NODE_MAP)
        reader_fail(in, map->at, "an entry of \"player\" must be a command, such as {cancel: ann}");
    if (node_get(map, "at"))
        reader_fail(in, node_get(map, "at")->at,
                    "an entry of \"player\" has no \"at\", since its times are random; for a "
                    "command at a fixed time, use \"script\"");
    *command = (struct node){.form = NODE_MAP, .at = map->at};
    command->items = arena_alloc(&in->scratch, 2 * map->count, sizeof *command->items);
    for (size_t i = 0; i < map->count; i++) {
        struct nearest nearest = {.word = node_key(map, i)->text};
        nearest_offer(&nearest, "weight");
        if (nearest.edits && nearest.edits <= 2)
            reader_fail_unknown(in, node_key(map, i), "key", &nearest);
        if (!node_is_word(node_key(map, i), "weight"))
            memcpy(node_key(command, command->count++), node_key(map, i), 2 * sizeof *map);
    }
    return node_number_or(in, map, "weight", &range_weight, FIXED_ONE);
}

/* Gives the entry what reading its command has noted on the nodes, for the content's hash. */
static void put_back(struct node *map, const struct node *command) {
    for (size_t i = 0, next = 0; i < map->count; i++) {
        if (!node_is_word(node_key(map, i), "weight"))
            memcpy(node_key(map, i), node_key(command, next++), 2 * sizeof *map);
        node_key(map, i)->rank = 0;
    }
}

void player_compile(struct compiler *compiler, struct content *content, struct node *section) {
    if (node_is_nothing(section))
        return;
    struct reader *in = &compiler->in;
    struct nodes maps = node_list(in, section, "player");
    struct player_def *player = reader_keep(in, section->at, 1, sizeof *player);
    struct player_entry *entries = reader_keep(in, section->at, maps.count, sizeof *entries);
    struct candidates all = candidates_list(compiler);
    for (size_t i = 0; i < maps.count; i++) {
        struct player_entry *entry = &entries[i];
        struct node command;
        int64_t weight = take_weight(in, &maps.items[i], &command);
        pattern_compile(compiler, &all, &command, entry);
        put_back(&maps.items[i], &command);
        check_entry(compiler, entry);
        entry->why_never = weight ? why_never(in, entry) : "its weight is 0";
        entry->weight_until = player->total_weight += entry->why_never ? 0 : weight;
        if (entry->holes.count > player->most_holes)
            player->most_holes = entry->holes.count;
    }
    map_release(in->pool, &all.by_kind);
    player->entries.items = entries;
    player->entries.count = maps.count;
    content->player = player;
}
