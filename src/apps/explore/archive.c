/* Keeps the features and their cells within limits, and picks among them. */
#include "apps/explore/archive.h"

#include "base/fixed.h"

#include <string.h>

enum {
    MOST_SNAPSHOT_BYTES = 256 << 20,
    MOST_HISTORY_BYTES = 128 << 20,
    NOISY_FEATURES = 48,
    MOST_UNBIDDEN = 12,
    VISITS_A_PICK = 8,
    WORN_VISITS = 4096 * VISITS_A_PICK,
    LEAD_VISITS = 128 * VISITS_A_PICK,
    VISITS_A_FEATURE = 2 * VISITS_A_PICK, /* the handicap of a large family */
    SAMPLE_FEATURES = 16,
    MOST_LEADS = 32,
    MOST_LEAD_AGE = 64,
    NEW_SESSION_SHARE = 4,
    MOST_CONTEST_BITS = 6,
};

/* A family has room for `family_size` features for each key of a clue. A feature takes another
 * history if that saves 1 in `gain` of the cost. In a sort that `turns`, a worn feature takes the
 * next history that reaches it, so that a long search does not go stale. */
static const struct {
    uint64_t share;
    size_t family_size, size;
    int64_t gain;
    bool turns;
} sorts[SORT_COUNT] = {
    [SORT_VARIABLE] = {30, 256, 32768, 64, false}, [SORT_CODE] = {14, 32768, 32768, 8, false},
    [SORT_STATE] = {12, 256, 16384, 4, true},      [SORT_OUTCOME] = {4, 256, 4096, 4, true},
    [SORT_OVERLAP] = {8, 4096, 4096, 2, true},     [SORT_PAIR] = {12, 32, 16384, 2, true},
    [SORT_WHOLE] = {8, 8192, 8192, 2, true},       [SORT_PLACE] = {6, 128, 4096, 2, true},
    [SORT_TIME] = {2, 256, 256, 2, true},
};

/* Such a variable is a clock or a need, or counts what others do. Only its size is of interest. */
static bool runs_by_itself(const struct family *family) {
    return family && family->sort == SORT_VARIABLE && family->unbidden >= MOST_UNBIDDEN;
}

static bool is_noisy(const struct family *family) {
    return family && family->sort == SORT_VARIABLE &&
           (family->features.count >= NOISY_FEATURES || runs_by_itself(family));
}

/* Where a clue belongs. */
struct slot {
    struct feature *feature; /* or NULL */
    bool has_room;           /* for a new feature with `key` */
    uint64_t key;
};

static struct slot find_slot(const struct archive *archive, const struct clue *clue) {
    struct slot slot = {.feature = map_get(&archive->features, clue->keys[0])};
    if (slot.feature)
        return slot;
    const struct family *family = map_get(&archive->families, clue->family);
    size_t size = family ? family->features.count : 0;
    /* A family that comes late still gets a few features. */
    size_t most = sorts[clue->sort].size * (size < NOISY_FEATURES ? 2 : 1);
    bool is_full = archive->sorts[clue->sort].feature_count >= most ||
                   archive->history_bytes > MOST_HISTORY_BYTES;
    for (size_t i = 0; i < CLUE_KEYS && !slot.feature && !slot.has_room; i++) {
        bool is_too_fine = i + 1 < CLUE_KEYS && runs_by_itself(family);
        slot.key = clue->keys[i];
        if (i && slot.key != clue->keys[i - 1])
            slot.feature = map_get(&archive->features, slot.key);
        slot.has_room = !slot.feature && !is_full && !is_too_fine &&
                        size < sorts[clue->sort].family_size * (i + 1);
    }
    return slot;
}

static bool is_cheaper(const struct feature *feature, int64_t cost) {
    int64_t known = feature->cell->history.cost;
    return cost <
           known - known / (is_noisy(feature->family) ? 2 : sorts[feature->family->sort].gain);
}

static bool is_worn(const struct archive *archive, const struct feature *feature) {
    return feature->visits >= WORN_VISITS && sorts[feature->family->sort].turns &&
           archive->history_bytes <= MOST_HISTORY_BYTES / 2;
}

static bool takes(const struct archive *archive, struct slot slot, int64_t cost) {
    return slot.feature ? is_cheaper(slot.feature, cost) || is_worn(archive, slot.feature)
                        : slot.has_room;
}

bool archive_wants(const struct archive *archive, const struct clue *clue, int64_t cost,
                   struct feature **known) {
    struct slot slot = find_slot(archive, clue);
    *known = slot.feature;
    return takes(archive, slot, cost);
}

bool archive_is_noisy(const struct archive *archive, uint64_t family) {
    return is_noisy(map_get(&archive->families, family));
}

bool archive_is_major(const struct archive *archive, const struct clue *clue) {
    return clue->sort == SORT_CODE ||
           (clue->sort == SORT_VARIABLE && !archive_is_noisy(archive, clue->family));
}

/* ---- Cells */

static void drop_snapshot(struct archive *archive, struct cell *cell) {
    archive->snapshot_bytes -= cell->snapshot.size;
    pool_free(archive->pool, cell->snapshot.data);
    cell->snapshot = (struct span){0};
    list_remove(&archive->snapshots, &cell->in_snapshots);
}

static void free_if_unused(struct archive *archive, struct cell *cell) {
    if (cell->features.first)
        return;
    drop_snapshot(archive, cell);
    archive->history_bytes -= strlen(cell->history.inputs);
    list_remove(&archive->cells, &cell->in_archive);
    map_put(archive->pool, &archive->cells_by_id, cell->id, NULL);
    pool_free(archive->pool, cell->history.inputs);
    pool_free(archive->pool, cell);
}

struct cell *archive_cell(struct archive *archive, const struct history *history,
                          struct span snapshot) {
    uint64_t id = hash_text(hash_number(history->seed, (uint64_t)history->ticks), history->inputs);
    struct cell *cell = map_get(&archive->cells_by_id, id);
    if (!cell) {
        cell = POOL_NEW(archive->pool, struct cell);
        *cell = (struct cell){.id = id, .history = *history};
        cell->history.inputs = pool_copy_text(archive->pool, history->inputs);
        archive->history_bytes += strlen(history->inputs);
        map_put(archive->pool, &archive->cells_by_id, id, cell);
        list_append(&archive->cells, &cell->in_archive);
    }
    if (snapshot.size && !cell->snapshot.size) {
        cell->snapshot =
            (struct span){pool_copy(archive->pool, snapshot.data, snapshot.size), snapshot.size};
        archive->snapshot_bytes += snapshot.size;
        list_append(&archive->snapshots, &cell->in_snapshots);
    }
    return cell;
}

void archive_settle(struct archive *archive, struct cell *cell) {
    free_if_unused(archive, cell);
    while (archive->snapshot_bytes > MOST_SNAPSHOT_BYTES)
        drop_snapshot(archive, OWNER_OF(archive->snapshots.first, struct cell, in_snapshots));
}

/* ---- Features */

static struct feature *add_feature(struct archive *archive, const struct clue *clue, uint64_t key) {
    struct family *family = map_get(&archive->families, clue->family);
    if (!family) {
        family = POOL_NEW(archive->pool, struct family);
        *family = (struct family){.key = clue->family, .sort = clue->sort};
        map_put(archive->pool, &archive->families, family->key, family);
        VEC_PUSH(archive->pool, &archive->sorts[clue->sort].families, family);
    }
    struct feature *feature = POOL_NEW(archive->pool, struct feature);
    *feature = (struct feature){.key = key, .family = family};
    map_put(archive->pool, &archive->features, key, feature);
    VEC_PUSH(archive->pool, &family->features, feature);
    archive->sorts[clue->sort].feature_count++;
    return feature;
}

/* What lies beyond a feature was reached from its old cell, so a cheaper one is nearly as good as a
 * new feature: the runs from it pass the gain on. */
static void leave_cell(struct archive *archive, struct feature *feature, int64_t new_cost) {
    struct cell *old = feature->cell;
    if (is_cheaper(feature, new_cost)) {
        feature->visits /= 4;
    } else {
        feature->visits = WORN_VISITS / 2;
    }
    feature->family->unbidden -= !old->history.commands;
    list_remove(&old->features, &feature->in_cell);
    free_if_unused(archive, old);
}

struct feature *archive_offer(struct archive *archive, const struct clue *clue, struct cell *cell) {
    struct slot slot = find_slot(archive, clue);
    struct feature *feature = slot.feature;
    if (!takes(archive, slot, cell->history.cost) || (feature && feature->cell == cell))
        return NULL;
    if (feature)
        leave_cell(archive, feature, cell->history.cost);
    else
        feature = add_feature(archive, clue, slot.key);
    feature->cell = cell;
    feature->family->unbidden += !cell->history.commands;
    list_append(&cell->features, &feature->in_cell);
    if (archive_is_major(archive, clue)) {
        list_remove(&archive->leads, &feature->family->in_leads);
        list_insert(&archive->leads, archive->leads.first, &feature->family->in_leads);
    }
    return feature;
}

void archive_visit(struct archive *archive, struct feature *feature, int64_t picks, int64_t hits) {
    struct cell *cell = feature->cell;
    feature->visits += picks * VISITS_A_PICK + hits;
    feature->family->picks += picks;
    if (picks && cell->snapshot.size) {
        list_remove(&archive->snapshots, &cell->in_snapshots);
        list_append(&archive->snapshots, &cell->in_snapshots);
    }
}

/* ---- Picking. The best of a random number of entrants wins, and that number is as likely to be in
 * any power of two. So the nth best wins about 1/n as often as the best, whatever the scores. */

static size_t draw_entrants(struct random *random, size_t candidates) {
    uint64_t bits = 1;
    while (bits < MOST_CONTEST_BITS && candidates >> (bits - 1))
        bits++;
    return (size_t)1 << random_below(random, bits + 1);
}

static struct feature *pick_feature(const struct family *family, struct random *random) {
    struct feature *best = NULL;
    for (size_t left = draw_entrants(random, family->features.count); left; left--) {
        struct feature *feature =
            family->features.items[random_below(random, family->features.count)];
        if (!best || feature->visits < best->visits)
            best = feature;
    }
    return best;
}

/* Of a large family, it looks only at the newest features and at some others. */
static struct feature *least_known(const struct family *family, struct random *random) {
    size_t count = family->features.count;
    struct feature *best = family->features.items[count - 1];
    for (size_t i = 1; i < count && i < SAMPLE_FEATURES; i++) {
        bool is_drawn = count > SAMPLE_FEATURES && i >= SAMPLE_FEATURES / 2;
        struct feature *feature =
            family->features.items[is_drawn ? random_below(random, count) : count - 1 - i];
        if (feature->visits < best->visits)
            best = feature;
    }
    return best;
}

static int64_t handicap_of(const struct feature *feature) {
    int64_t handicap =
        feature->visits + VISITS_A_FEATURE * (int64_t)feature->family->features.count;
    return is_noisy(feature->family) ? 4 * handicap : handicap;
}

static struct feature *pick_in_sort(struct family *const *families, size_t count,
                                    struct random *random) {
    struct feature *best = least_known(families[random_below(random, count)], random);
    for (size_t left = count > 1 ? draw_entrants(random, count) : 1; left > 1; left--) {
        struct feature *feature = least_known(families[random_below(random, count)], random);
        if (handicap_of(feature) < handicap_of(best))
            best = feature;
    }
    return count > 1 && random_below(random, 2) ? best : pick_feature(best->family, random);
}

/* Newer features are likelier, since they tend to lie beyond the older ones. */
static struct feature *lead_of(const struct family *family, struct random *random) {
    size_t count = is_noisy(family) ? 0 : family->features.count;
    const struct cell *passed = NULL;
    struct feature *found = NULL;
    for (size_t age = 1; age <= count && age <= MOST_LEAD_AGE; age++) {
        struct feature *feature = family->features.items[count - age];
        if (feature->cell != passed && feature->visits < LEAD_VISITS) {
            found = feature;
            if (random_below(random, 2))
                break;
        }
        passed = feature->cell;
    }
    return found;
}

/* A count of commands has a new value in nearly every run, and a puzzle seldom. So a lead waits for
 * longer if its family has had many picks, or is large. */
static int64_t turn_of(const struct feature *lead) {
    const struct family *family = lead->family;
    int64_t size = family->sort == SORT_CODE ? 0 : (int64_t)family->features.count;
    return lead->visits + family->picks / 2 + size * size / 2;
}

static struct feature *pick_lead(const struct archive *archive, struct random *random) {
    struct feature *best = NULL;
    size_t left = MOST_LEADS;
    LIST_EACH (family, &archive->leads, struct family, in_leads) {
        if (!left--)
            break;
        struct feature *lead = !best || random_below(random, 4) ? lead_of(family, random) : NULL;
        if (lead && (!best || turn_of(lead) < turn_of(best)))
            best = lead;
    }
    return best;
}

struct feature *archive_pick(const struct archive *archive, struct random *random) {
    struct feature *lead = random_below(random, 3) ? pick_lead(archive, random) : NULL;
    if (lead)
        return lead;
    uint64_t total = NEW_SESSION_SHARE;
    for (size_t i = 0; i < SORT_COUNT; i++)
        total += archive->sorts[i].families.count ? sorts[i].share : 0;
    uint64_t left = random_below(random, total);
    for (size_t i = 0; i < SORT_COUNT; i++) {
        size_t count = archive->sorts[i].families.count;
        if (count && left < sorts[i].share)
            return pick_in_sort(archive->sorts[i].families.items, count, random);
        left -= count ? sorts[i].share : 0;
    }
    return NULL;
}
