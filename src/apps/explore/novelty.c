/* Hashes the traits of the state into atoms. An atom that was not there at the last look gives a
 * clue by itself, and one with each other atom. */
#include "apps/explore/novelty.h"

#include "record/value.h"

#include <string.h>

enum {
    PLACE_MM = 3000,
    TREND_SHARES = 8,
    MOST_LIST_ITEMS = 16,
    MOST_COUNTED = 8, /* repeats of an atom; beyond that, only powers of two count */
    MOST_PAIRED = 8,
    MOST_PARTNERS = 96,
    LEAST_SLOTS = 64,
    HIT_BITS = 4,
};

/* Keeps the clues of one variable apart. */
enum salt { SALT_LOOSE = 1, SALT_COARSE, SALT_LENGTH, SALT_ITEM, SALT_BUSY, SALT_ANYONE };

/* Much cheaper than hash_number, and good enough where `hash` is already well mixed. */
static uint64_t mix(uint64_t hash, uint64_t number) {
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
}

uint64_t novelty_round(int64_t number, int bits) {
    uint64_t size = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    int dropped = 0;
    while (size >> dropped >> bits)
        dropped++;
    size = size >> dropped << dropped;
    return number < 0 ? ~size : size;
}

static struct clue plain_clue(enum feature_sort sort, uint64_t family, uint64_t key) {
    return (struct clue){sort, family, {key, key, key}};
}

static struct clue salted(struct clue clue, uint64_t salt) {
    for (size_t i = 0; i < CLUE_KEYS; i++)
        clue.keys[i] = mix(clue.keys[i], salt);
    return clue;
}

static void count_visit(struct novelty *novelty, struct feature *feature, bool is_pick) {
    if (!feature->new_picks && !feature->new_hits)
        VEC_PUSH(novelty->archive->pool, &novelty->visited, feature);
    ++*(is_pick ? &feature->new_picks : &feature->new_hits);
    archive_visit(novelty->archive, feature, is_pick, !is_pick);
}

void novelty_count_pick(struct novelty *novelty, struct feature *feature) {
    count_visit(novelty, feature, true);
}

static void consider(struct novelty *novelty, struct clue clue) {
    struct feature *known = NULL;
    if (archive_wants(novelty->archive, &clue, novelty->cost, &known))
        VEC_PUSH(novelty->archive->pool, &novelty->wanted, clue);
    else if (known)
        count_visit(novelty, known, false);
}

void novelty_note(struct novelty *novelty, enum feature_sort sort, uint64_t family, uint64_t key) {
    family = mix(sort, family << 8);
    consider(novelty, plain_clue(sort, family, mix(family, key)));
}

/* ---- Sets of atoms */

static struct atom_slot *slot_of(const struct atom_set *set, uint64_t key) {
    for (size_t i = (size_t)(key >> 32);; i++) {
        struct atom_slot *slot = &set->slots[i & (set->capacity - 1)];
        if (slot->look != set->look || set->atoms.items[slot->index].clue.keys[0] == key)
            return slot;
    }
}

/* Returns the atom's index, or SIZE_MAX. */
static size_t find_atom(const struct atom_set *set, uint64_t key) {
    const struct atom_slot *slot = set->atoms.count ? slot_of(set, key) : NULL;
    return slot && slot->look == set->look ? slot->index : SIZE_MAX;
}

static void put_atom(struct pool *pool, struct atom_set *set, const struct atom *atom) {
    size_t first = set->atoms.count;
    VEC_PUSH(pool, &set->atoms, *atom);
    if (set->atoms.count * 2 > set->capacity) {
        pool_free(pool, set->slots);
        set->capacity = set->capacity ? set->capacity * 2 : LEAST_SLOTS;
        set->slots = pool_alloc(pool, set->capacity, sizeof *set->slots);
        first = 0;
    }
    for (size_t i = first; i < set->atoms.count; i++)
        *slot_of(set, set->atoms.items[i].clue.keys[0]) = (struct atom_slot){set->look, i};
}

static bool is_initial(const struct trait *trait) {
    const struct var *start =
        trait->owner_kind && !trait->trend ? vars_find(trait->owner_kind->vars, trait->name) : NULL;
    return start && value_equal(start->value, trait->value);
}

/* A variable that has never changed has no family, and is not worth pairing. */
static struct atom new_atom(const struct novelty *novelty, struct clue clue, bool may_pair) {
    const struct archive *archive = novelty->archive;
    struct atom atom = {.clue = clue, .is_initial = is_initial(novelty->trait)};
    atom.is_steady = may_pair && !archive_is_noisy(archive, clue.family) &&
                     (!atom.is_initial || map_get(&archive->families, clue.family));
    return atom;
}

/* The second of the same trait becomes the atom "two have it", and so on. */
static void add_atom(struct novelty *novelty, struct clue clue, bool may_pair) {
    size_t same = find_atom(&novelty->now, clue.keys[0]);
    if (same != SIZE_MAX) {
        int64_t count = ++novelty->now.atoms.items[same].repeats + 1;
        if (count > MOST_COUNTED && (count & (count - 1)))
            return;
        clue = salted(clue, (uint64_t)count << 8);
    }
    size_t old = find_atom(&novelty->before, clue.keys[0]);
    struct atom atom =
        old != SIZE_MAX ? novelty->before.atoms.items[old] : new_atom(novelty, clue, may_pair);
    atom.repeats = 0;
    atom.is_new = old == SIZE_MAX;
    put_atom(novelty->archive->pool, &novelty->now, &atom);
}

/* ---- From traits to atoms. The copies of an entry share their families. */

static void add_value(struct novelty *novelty, uint64_t family, uint64_t owner,
                      struct value value) {
    bool is_number = value.kind == VALUE_NUMBER;
    uint64_t exact = is_number ? (uint64_t)value.number : value_hash(value);
    int64_t size = value.kind == VALUE_LIST   ? (int64_t)value.list.count
                   : value.kind == VALUE_TEXT ? (int64_t)strlen(value.text)
                                              : value.number;
    uint64_t loose = is_number ? novelty_round(size, 5) : exact;
    add_atom(novelty,
             (struct clue){SORT_VARIABLE,
                           family,
                           {mix(mix(family, owner), exact), mix(family + SALT_LOOSE, loose),
                            mix(family + SALT_COARSE, novelty_round(size, 3))}},
             true);
}

/* A number that changes by itself counts only by its share of its range, or else by its size. */
static uint64_t level_of(int64_t number, const struct trend *trend) {
    if (!trend->min.set || !trend->max.set || trend->min.value >= trend->max.value)
        return novelty_round(number / FIXED_ONE, 2);
    int64_t share = fixed_div_ceil(trend->max.value - trend->min.value, TREND_SHARES);
    return number >= trend->max.value ? TREND_SHARES + 1
                                      : (uint64_t)fixed_div_ceil(number - trend->min.value, share);
}

static void add_variable(struct novelty *novelty, const struct trait *trait, uint64_t kind,
                         uint64_t owner) {
    uint64_t family = hash_text(kind, trait->name);
    struct value value = trait->value;
    if (trait->trend) {
        uint64_t level = level_of(value.number, trait->trend);
        add_atom(novelty, plain_clue(SORT_VARIABLE, family, mix(family, level)), false);
        return;
    }
    add_value(novelty, family, owner, value);
    if (value.kind != VALUE_LIST)
        return;
    add_value(novelty, mix(family, SALT_LENGTH), owner, NUMBER_VALUE((int64_t)value.list.count));
    for (size_t i = 0; i < value.list.count && i < MOST_LIST_ITEMS; i++)
        add_value(novelty, mix(family, SALT_ITEM), owner, value.list.items[i]);
}

static void add_place(struct novelty *novelty, struct point at, uint64_t family, uint64_t owner) {
    uint64_t near = family;
    uint64_t far = family + SALT_COARSE;
    const int64_t along[] = {at.x, at.y + PLACE_MM / 6, at.z};
    for (size_t i = 0; i < COUNT_OF(along); i++) {
        near = mix(near, (uint64_t)fixed_div_floor(along[i], PLACE_MM));
        far = mix(far, (uint64_t)fixed_div_floor(along[i], INT64_C(8) * PLACE_MM));
    }
    add_atom(novelty, (struct clue){SORT_PLACE, family, {mix(near, owner), near, far}}, false);
}

static void add_trait(void *context, const struct trait *trait) {
    struct novelty *novelty = context;
    novelty->trait = trait;
    uint64_t kind = hash_text(trait->kind, trait->like);
    bool is_copy = trait->entity != trait->like && !text_equal(trait->entity, trait->like);
    uint64_t owner = is_copy ? hash_text(0, trait->entity) : 0;
    if (trait->kind == TRAIT_VARIABLE) {
        add_variable(novelty, trait, kind, owner);
        return;
    }
    if (trait->kind == TRAIT_PLACE) {
        add_place(novelty, trait->at, kind, owner);
        return;
    }
    uint64_t name = hash_text(trait->kind, trait->name);
    uint64_t any = mix(kind, name);
    bool is_doing = trait->kind == TRAIT_RUNS || trait->kind == TRAIT_AWAITS;
    add_atom(novelty, plain_clue(SORT_STATE, kind, any), !is_doing);
    if (is_copy)
        add_atom(novelty, plain_clue(SORT_STATE, mix(kind, SALT_ANYONE), mix(any, owner)), false);
    if (is_doing)
        add_atom(novelty, plain_clue(SORT_OVERLAP, mix(SORT_OVERLAP, 0), name), true);
}

static void take_atoms(struct novelty *novelty, const struct sim *sim) {
    struct atom_set older = novelty->before;
    novelty->before = novelty->now;
    novelty->now = older;
    novelty->now.look = ++novelty->looks;
    novelty->now.atoms.count = 0;
    novelty->is_busy = sim_client_interactions(sim) > 0;
    sim_visit_traits(sim, add_trait, novelty);
}

/* ---- From atoms to clues */

static uint64_t sum_up(const struct atom_set *set) {
    uint64_t sum = 0;
    for (size_t i = 0; i < set->atoms.count; i++) {
        const struct atom *atom = &set->atoms.items[i];
        if (atom->is_steady && !atom->is_initial && atom->clue.sort != SORT_OVERLAP)
            sum += atom->clue.keys[0];
    }
    return sum;
}

static bool can_rest(const struct atom *atom) {
    return atom->clue.sort == SORT_VARIABLE || atom->clue.sort == SORT_STATE;
}

/* Commands that are still queued may undo what the state has gained. So the same value is another
 * feature once they are done, and that one is safe to build on. */
static struct clue clue_of(const struct novelty *novelty, const struct atom *atom) {
    return can_rest(atom) && novelty->is_busy ? salted(atom->clue, SALT_BUSY) : atom->clue;
}

/* What most runs start with is well known, even if none of them comes across it. */
void novelty_begin(struct novelty *novelty, const struct sim *sim,
                   const struct coverage_counts *counts) {
    if (!novelty->counted)
        novelty->counted = pool_alloc(novelty->archive->pool, counts->count, sizeof *counts->items);
    memcpy(novelty->counted, counts->items, counts->count * sizeof *counts->items);
    take_atoms(novelty, sim);
    novelty->whole = sum_up(&novelty->now);
    for (size_t i = 0; i < novelty->now.atoms.count; i++) {
        struct clue clue = clue_of(novelty, &novelty->now.atoms.items[i]);
        struct feature *known = map_get(&novelty->archive->features, clue.keys[0]);
        if (known)
            count_visit(novelty, known, false);
    }
}

static void consider_pairs(struct novelty *novelty, const struct atom *atom) {
    const struct atom_set *set = &novelty->now;
    size_t partners = 0;
    for (size_t i = 0; i < set->atoms.count && partners < MOST_PARTNERS; i++) {
        const struct atom *other = &set->atoms.items[i];
        if (!other->is_steady || (other->is_new && other <= atom))
            continue;
        partners++;
        uint64_t key = mix(atom->clue.keys[0] + other->clue.keys[0], 0);
        if (atom->clue.sort == SORT_OVERLAP && other->clue.sort == SORT_OVERLAP)
            consider(novelty, plain_clue(SORT_OVERLAP, atom->clue.family, key));
        else
            consider(novelty,
                     plain_clue(SORT_PAIR, mix(atom->clue.family + other->clue.family, 0), key));
    }
}

void novelty_look(struct novelty *novelty, const struct sim *sim) {
    bool was_busy = novelty->is_busy;
    size_t paired = 0;
    take_atoms(novelty, sim);
    bool has_come_to_rest = was_busy && !novelty->is_busy;
    for (size_t i = 0; i < novelty->now.atoms.count; i++) {
        const struct atom *atom = &novelty->now.atoms.items[i];
        if (!atom->is_initial && (atom->is_new || (can_rest(atom) && has_come_to_rest)))
            consider(novelty, clue_of(novelty, atom));
        if (atom->is_new && atom->is_steady && paired++ < MOST_PAIRED)
            consider_pairs(novelty, atom);
    }
    uint64_t whole = sum_up(&novelty->now);
    if (whole != novelty->whole || has_come_to_rest)
        novelty_note(novelty, SORT_WHOLE, 0, whole + novelty->is_busy);
    novelty->has_changed = paired || whole != novelty->whole;
    novelty->whole = whole;
}

void novelty_read_log(struct novelty *novelty, struct span log) {
    novelty->scratch.pool = novelty->archive->pool;
    for (struct record record; !record_take(&log, &record);) {
        struct interaction_update update;
        struct error error;
        if (record.kind != RECORD_INTERACTION)
            continue;
        if (record_get(&record, &novelty->scratch, &update, &error))
            pool_fail_with(novelty->archive->pool, &error);
        uint64_t family = hash_text(TRAIT_KINDS, update.name);
        uint64_t outcome = mix(family, (uint64_t)update.outcome);
        if (update.outcome)
            consider(novelty,
                     (struct clue){SORT_OUTCOME,
                                   family,
                                   {mix(outcome, (uint64_t)update.failed_step), outcome, outcome}});
        arena_reset(&novelty->scratch);
    }
}

/* How often a hook's loops went round counts as a variable, since a loop may get further each time.
 * That is known only if the tick had one call. The rules' sites are the last of the counts. */
static void read_loops(struct novelty *novelty, const struct content_coverage *coverage) {
    struct site_list sites = rules_sites(coverage->rules);
    size_t first = coverage->counts.count - sites.count;
    int64_t calls = 0;
    uint64_t hook = 0;
    uint64_t laps = 0;
    for (size_t i = 1; i < sites.count; i++) {
        int64_t hits = coverage->counts.items[first + i].hits - novelty->counted[first + i].hits;
        if (hits && sites.items[i].kind == SITE_HOOK) {
            calls += hits;
            hook = i;
        } else if (hits > 1) {
            laps += hash_number(i, novelty_round(hits, HIT_BITS));
        }
    }
    if (calls == 1 && laps)
        novelty_note(novelty, SORT_VARIABLE, hook, laps);
}

void novelty_read_coverage(struct novelty *novelty, const struct content_coverage *coverage) {
    read_loops(novelty, coverage);
    for (size_t i = 1; i < coverage->counts.count; i++) {
        struct site_count now = coverage->counts.items[i];
        struct site_count *before = &novelty->counted[i];
        if (now.hits != before->hits)
            novelty_note(novelty, SORT_CODE, 0, 2 * i);
        if (now.failures != before->failures)
            novelty_note(novelty, SORT_CODE, 0, 2 * i + 1);
        *before = now;
    }
}
