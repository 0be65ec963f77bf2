/* Sorting two nights' sessions by scenario, pairing them by seed, and choosing the stretch of time
 * over which they can be compared fairly. */
#include "apps/compare/compare.h"
#include "apps/text/times.h"
#include "base/hash.h"
#include "base/sort.h"
#include "platform/file.h"

#include <string.h>

/* One night's sessions of one scenario. */
struct scenario_group {
    night_sessions sessions;
    bool is_matched;
};

typedef VEC(struct scenario_group *) scenario_groups;

static const struct night_session *first_of(const struct scenario_group *group) {
    return group->sessions.items[0];
}

/* The same session twice is not more evidence. */
static bool is_repeat(struct pool *pool, struct map *seen, const struct night_session *session) {
    uint64_t key = hash_text(hash_text(session->seed, session->hash), session->content_hash);
    key = hash_number(hash_text(key, file_name(session->scenario)), session->ending);
    if (session->is_realtime || !*session->hash)
        return false;
    if (map_get(seen, key))
        return true;
    map_put(pool, seen, key, session);
    return false;
}

/* Two paths are one scenario if they have the same file name and the same content. */
static scenario_groups group_by_scenario(struct night_comparison *comparison,
                                         const struct night *night) {
    struct pool *pool = &comparison->pool;
    scenario_groups groups = {0};
    struct map by_key = {0};
    struct map seen = {0};
    int64_t repeats = 0;
    for (size_t i = 0; i < night->sessions.count; i++) {
        struct night_session *session = night->sessions.items[i];
        if (is_repeat(pool, &seen, session)) {
            repeats++;
            continue;
        }
        uint64_t path = hash_text(0, session->scenario);
        uint64_t content =
            hash_text(hash_text(1, file_name(session->scenario)), session->content_hash);
        struct scenario_group *group = map_get(&by_key, path);
        if (!group)
            group = map_get(&by_key, content);
        if (!group) {
            group = POOL_NEW(pool, struct scenario_group);
            VEC_PUSH(pool, &groups, group);
        }
        map_put(pool, &by_key, path, group);
        map_put(pool, &by_key, content, group);
        VEC_PUSH(pool, &group->sessions, session);
    }
    if (repeats)
        nights_note(comparison, "Left out: %lld session%s of %s that repeated another exactly.",
                    (long long)repeats, plural(repeats), night->name);
    return groups;
}

enum likeness { LIKE_PATH, LIKE_CONTENT, LIKE_FILE_NAME, LIKE_ANY };

static bool is_like(const struct night_session *a, const struct night_session *b,
                    enum likeness likeness) {
    switch (likeness) {
    case LIKE_PATH:
        return !strcmp(a->scenario, b->scenario);
    case LIKE_CONTENT:
        return !strcmp(a->content_hash, b->content_hash);
    case LIKE_FILE_NAME:
        return !strcmp(file_name(a->scenario), file_name(b->scenario));
    default:
        return true;
    }
}

static void match_like(struct night_comparison *comparison, const scenario_groups groups[NIGHTS],
                       enum likeness likeness) {
    for (size_t i = 0; i < groups[BEFORE].count; i++) {
        struct scenario_group *a = groups[BEFORE].items[i];
        for (size_t j = 0; !a->is_matched && j < groups[AFTER].count; j++) {
            struct scenario_group *b = groups[AFTER].items[j];
            if (b->is_matched || !is_like(first_of(a), first_of(b), likeness))
                continue;
            struct match *match = POOL_NEW(&comparison->pool, struct match);
            match->sessions[BEFORE] = a->sessions;
            match->sessions[AFTER] = b->sessions;
            a->is_matched = b->is_matched = true;
            const char *paths[NIGHTS] = {first_of(a)->scenario, first_of(b)->scenario};
            if (likeness == LIKE_ANY && *paths[BEFORE] && *paths[AFTER])
                nights_note(comparison, "The scenario was %s, and is now %s.", paths[BEFORE],
                            paths[AFTER]);
            VEC_PUSH(&comparison->pool, &comparison->matches, match);
        }
    }
}

/* Returns whether some seed gave another result in the same time. Chance cannot do that. */
static bool pair_by_seed(struct pool *pool, struct match *match) {
    struct map unpaired = {0};
    bool differs = false;
    for (size_t i = match->sessions[BEFORE].count; i-- > 0;) {
        struct night_session *session = match->sessions[BEFORE].items[i];
        session->pair = -1;
        map_put(pool, &unpaired, session->seed, session);
    }
    for (size_t i = 0; i < match->sessions[AFTER].count; i++) {
        struct night_session *session = match->sessions[AFTER].items[i];
        struct night_session *twin = map_get(&unpaired, session->seed);
        session->pair = -1;
        if (!twin)
            continue;
        map_put(pool, &unpaired, session->seed, NULL);
        session->pair = twin->pair = (int64_t)match->pairs++;
        differs |= !session->is_realtime && !twin->is_realtime && *session->hash && *twin->hash &&
                   session->length_us == twin->length_us && strcmp(session->hash, twin->hash) != 0;
    }
    map_release(pool, &unpaired);
    return differs;
}

static const char *content_of(const struct night_session *session) {
    return session->content_hash;
}

static const char *version_of(const struct night_session *session) {
    return session->version;
}

static const char *clock_of(const struct night_session *session) {
    return session->is_realtime ? "real" : "virtual";
}

/* Returns whether the later night has a value that the earlier has not. */
static bool has_new(struct pool *pool, const struct match *match,
                    const char *(*value_of)(const struct night_session *session)) {
    struct map known = {0};
    bool found = false;
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        for (size_t i = 0; i < match->sessions[side].count; i++) {
            const char *value = value_of(match->sessions[side].items[i]);
            if (*value && side == BEFORE)
                map_put_text(pool, &known, value, value);
            else if (*value)
                found |= known.count && !map_get_text(&known, value);
        }
    map_release(pool, &known);
    return found;
}

static const char *find_reason(struct pool *pool, struct match *match) {
    bool differs = pair_by_seed(pool, match);
    if (has_new(pool, match, content_of))
        return "the content differs";
    if (has_new(pool, match, version_of))
        return "the release of troupe differs";
    if (has_new(pool, match, clock_of))
        return "only one ran in real time";
    return differs ? "the same seeds gave other results" : NULL;
}

struct night_lengths {
    int64_t planned_us; /* the usual length of a complete session, if a duration set it */
    int64_t reach_us;   /* a quarter of the sessions show at least this much */
};

/* A log does not say whether a duration ended its session. But durations are whole seconds, and a
 * session that ends because it is idle seldom is. */
static struct night_lengths find_lengths(struct pool *pool, const night_sessions *sessions) {
    int64_t *lengths = pool_alloc(pool, sessions->count, sizeof *lengths);
    struct night_lengths found = {NEVER_US, 0};
    size_t count = 0;
    bool is_timed = true;
    for (size_t i = 0; i < sessions->count; i++) {
        const struct night_session *session = sessions->items[i];
        if (session->ending != ENDING_COMPLETE || !night_session_is_recorded(session))
            continue;
        lengths[count++] = session->length_us;
        is_timed &= session->length_us && (session->start_us + session->length_us) % SECOND_US == 0;
    }
    sort_items(lengths, count, sizeof *lengths, sort_by_number);
    if (count && is_timed)
        found.planned_us = lengths[(count - 1) / 2];
    for (size_t i = 0; i < count; i++)
        lengths[i] = found.planned_us;
    for (size_t i = 0; i < sessions->count; i++)
        if (sessions->items[i]->ending != ENDING_COMPLETE)
            lengths[count++] = sessions->items[i]->length_us;
    sort_items(lengths, count, sizeof *lengths, sort_by_number);
    if (count)
        found.reach_us = lengths[count - (count + 3) / 4];
    pool_free(pool, lengths);
    return found;
}

static void mark_whole(struct night_comparison *comparison, struct match *match,
                       enum night_side side, bool is_timed) {
    int64_t early = 0;
    for (size_t i = 0; i < match->sessions[side].count; i++) {
        struct night_session *session = match->sessions[side].items[i];
        session->is_whole = session->length_us >= match->horizon_us ||
                            (session->ending == ENDING_COMPLETE && !is_timed);
        early += !session->is_whole;
        session->is_whole &= night_session_is_recorded(session);
    }
    if (early)
        nights_note(comparison,
                    "%lld session%s of %s ended early, and count%s only for failures and "
                    "expectations.",
                    (long long)early, plural(early), comparison->nights[side].name,
                    early == 1 ? "s" : "");
}

static void choose_horizon(struct night_comparison *comparison, struct match *match) {
    struct night_lengths lengths[NIGHTS];
    char time[TIMES_TEXT_SIZE];
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        lengths[side] = find_lengths(&comparison->pool, &match->sessions[side]);
    match->shorter = lengths[AFTER].reach_us < lengths[BEFORE].reach_us ? AFTER : BEFORE;
    match->horizon_us = lengths[match->shorter].reach_us;
    match->lengths_differ = lengths[BEFORE].planned_us != lengths[AFTER].planned_us &&
                            lengths[BEFORE].planned_us != NEVER_US &&
                            lengths[AFTER].planned_us != NEVER_US;
    match->planned_us = fixed_min(lengths[BEFORE].planned_us, lengths[AFTER].planned_us);
    if (comparison->nights[BEFORE].has_only_failures || comparison->nights[AFTER].has_only_failures)
        return;
    if (match->horizon_us < lengths[!match->shorter].reach_us)
        nights_note(comparison,
                    "Sessions of %s are shorter, so only the time up to %s is compared.",
                    comparison->nights[match->shorter].name, times_format(match->horizon_us, time));
    for (enum night_side side = BEFORE; match->horizon_us && side < NIGHTS; side++)
        mark_whole(comparison, match, side, lengths[side].planned_us != NEVER_US);
}

static void note_omissions(struct night_comparison *comparison, const struct night *night,
                           const scenario_groups *groups) {
    for (size_t i = 0; i < groups->count; i++)
        if (!groups->items[i]->is_matched)
            nights_note(comparison, "Left out: %s, which only %s ran.",
                        first_of(groups->items[i])->scenario, night->name);
    if (night->has_only_failures)
        nights_note(comparison,
                    "%s was soaked with --only-failures, so only failures are compared.",
                    night->name);
}

void match_nights(struct night_comparison *comparison) {
    scenario_groups groups[NIGHTS];
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        groups[side] = group_by_scenario(comparison, &comparison->nights[side]);
    for (enum likeness likeness = LIKE_PATH; likeness < LIKE_ANY; likeness++)
        match_like(comparison, groups, likeness);
    if (groups[BEFORE].count == 1 && groups[AFTER].count == 1)
        match_like(comparison, groups, LIKE_ANY);
    ENSURE(groups[BEFORE].count && groups[AFTER].count);
    if (!comparison->matches.count)
        pool_fail(&comparison->pool, STATUS_BAD_INPUT,
                  "%s and %s have no scenario in common: the first has %s, and the second %s",
                  comparison->nights[BEFORE].name, comparison->nights[AFTER].name,
                  first_of(groups[BEFORE].items[0])->scenario,
                  first_of(groups[AFTER].items[0])->scenario);
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        note_omissions(comparison, &comparison->nights[side], &groups[side]);
    for (size_t i = 0; i < comparison->matches.count; i++) {
        struct match *match = comparison->matches.items[i];
        size_t first_note = comparison->notes.count;
        match->reason = find_reason(&comparison->pool, match);
        choose_horizon(comparison, match);
        for (size_t j = first_note; comparison->matches.count > 1 && j < comparison->notes.count;
             j++)
            comparison->notes.items[j] =
                nights_printf(comparison, "%s: %s", match->sessions[AFTER].items[0]->scenario,
                              comparison->notes.items[j]);
    }
}
