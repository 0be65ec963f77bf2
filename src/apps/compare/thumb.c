/* Rules of thumb, which find a large change in too few sessions for an exact test.
 *
 * There are two kinds. Some draw on the many occurrences within a session. The others need few, but
 * apply only where chance has little room: where the script decides, or both nights tell the same
 * story. */
#include "apps/compare/judge.h"

#include <math.h>

#define LEAST_DISTANCE 5.0
#define LEAST_STEADY_DISTANCE 3.0
#define LEAST_ERROR 0.002

enum { LEAST_FLAG_SESSIONS = 3, LEAST_PAIRS = 3 };

static size_t count_whole(const night_sessions *sessions) {
    size_t count = 0;
    for (size_t i = 0; i < sessions->count; i++)
        count += sessions->items[i]->is_whole;
    return count;
}

static int64_t occurrences_in(const sample_list *samples) {
    int64_t sum = 0;
    for (size_t i = 0; i < samples->count; i++)
        sum += samples->items[i].occurrences;
    return sum;
}

void thumb_prepare(struct match *match) {
    int64_t before = (int64_t)count_whole(&match->sessions[BEFORE]);
    int64_t after = (int64_t)count_whole(&match->sessions[AFTER]);
    size_t names = 0;
    size_t differing = 0;
    for (size_t i = 0; i < match->measures.count; i++) {
        const struct measure *measure = match->measures.items[i];
        if (measure->kind != MEASURE_COUNT)
            continue;
        names++;
        differing += occurrences_in(&measure->samples[BEFORE]) * after !=
                     occurrences_in(&measure->samples[AFTER]) * before;
    }
    match->has_same_story = differing <= 1 || differing * 5 <= names;
}

static double fewest_sessions(const struct measure_judging *judging) {
    const size_t *counts = judging->change.sessions;
    return (double)(counts[BEFORE] < counts[AFTER] ? counts[BEFORE] : counts[AFTER]);
}

static double chance_for_each(const struct measure_judging *judging) {
    return FALSE_ALARM_CHANCE / (double)judging->measures;
}

static bool is_all_paired(const struct measure_judging *judging) {
    return judging->pairs.count == judging->change.sessions[BEFORE] &&
           judging->pairs.count == judging->change.sessions[AFTER];
}

static bool is_of_renderer(enum measure_kind kind) {
    return kind >= MEASURE_LAG && kind <= MEASURE_RECOVERY;
}

/* Returns whether only the script asks for the measure's interaction, and no command can upset it.
 */
static bool is_scripted(const struct measure_judging *judging) {
    const struct match *match = judging->change.match;
    const struct measure *measure = judging->change.measure;
    const struct measure *counts = measure_find(match, MEASURE_COUNT, measure->name, "");
    if (!counts || is_of_renderer(measure->kind) ||
        (measure->kind != MEASURE_COUNT && match->has_commands[BEFORE] &&
         match->has_commands[AFTER]))
        return false;
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        for (size_t i = 0; i < counts->samples[side].count; i++)
            if (counts->samples[side].items[i].scatter > 0)
                return false;
    return true;
}

/* Returns whether chance has little room in this measure. Stalls with other seeds may be random. */
static bool is_steady(const struct measure_judging *judging) {
    const struct match *match = judging->change.match;
    if (is_of_renderer(judging->change.measure->kind) && !is_all_paired(judging) &&
        match->has_stalls[BEFORE] && match->has_stalls[AFTER])
        return false;
    return match->has_same_story || is_scripted(judging);
}

/* Returns whether every session of one night is above every session of the other. */
static bool is_separated(const struct measure_judging *judging) {
    const sample_list *low = &judging->samples[!judging->higher];
    const sample_list *high = &judging->samples[judging->higher];
    double top = 0;
    for (size_t i = 0; i < low->count; i++)
        top = fmax(top, low->items[i].value);
    for (size_t i = 0; i < high->count; i++)
        if (high->items[i].value <= top)
            return false;
    return true;
}

/* Returns whether it happens in every session of one night, and in none of the other. */
static bool has_flipped(const struct measure_judging *judging) {
    return judging->change.means[!judging->higher] <= 0 && is_separated(judging);
}

static bool has_flag_changed(const struct measure_judging *judging) {
    if (judging->change.measure->kind != MEASURE_SOMETIMES)
        return judging->change.means[BEFORE] <= 0 || has_flipped(judging);
    return has_flipped(judging) && (judging->change.match->has_same_story ||
                                    fewest_sessions(judging) >= LEAST_FLAG_SESSIONS);
}

/* Returns the chance that independent occurrences would all fall in the higher night. */
static double chance_of_flip(const struct measure_judging *judging) {
    const sample_list *high = &judging->samples[judging->higher];
    const sample_list *low = &judging->samples[!judging->higher];
    bool is_share = judging->type->scale == SCALE_SHARE;
    double occurrences = 0;
    for (size_t i = 0; i < high->count; i++) {
        const struct sample *sample = &high->items[i];
        occurrences +=
            sample->value * (is_share ? (double)sample->occurrences
                                      : sample->value / fmax(sample->scatter, sample->value));
    }
    double here = is_share ? (double)occurrences_in(high) : (double)high->count;
    double there = is_share ? (double)occurrences_in(low) : (double)low->count;
    return pow(here / (here + there), occurrences);
}

static bool has_tally_changed(const struct measure_judging *judging) {
    bool has_no_luck = is_all_paired(judging) || is_scripted(judging) ||
                       is_of_renderer(judging->change.measure->kind);
    if (has_flipped(judging) && ((is_steady(judging) && has_no_luck) ||
                                 chance_of_flip(judging) <= chance_for_each(judging)))
        return true;
    return judging_exceeds(judging, 1 / (fewest_sessions(judging) + 1)) &&
           statistics_distance(judging->observations, LEAST_ERROR) >=
               fmax(LEAST_DISTANCE, statistics_critical(chance_for_each(judging), 30));
}

static bool has_time_changed(const struct measure_judging *judging) {
    double distance = statistics_distance(judging->observations, LEAST_ERROR);
    double share = 1 / (fewest_sessions(judging) + 1);
    double pairs = (double)judging->pairs.count;
    if (is_steady(judging) && is_separated(judging) &&
        (is_all_paired(judging)
             ? judging_exceeds(judging, share)
             : judging_exceeds(judging, 2 * share) && distance >= LEAST_STEADY_DISTANCE))
        return true;
    if (is_all_paired(judging) && pairs >= LEAST_PAIRS &&
        statistics_paired_distance(judging->pairs, LEAST_ERROR) >=
            statistics_critical(chance_for_each(judging), pairs - 1))
        return true;
    /* A night with few occurrences shows little of how they vary, however many the other has. */
    int64_t fewest = fixed_min(occurrences_in(&judging->samples[BEFORE]),
                               occurrences_in(&judging->samples[AFTER]));
    return fewest > 1 && judging_exceeds(judging, share) &&
           distance >= fmax(LEAST_DISTANCE,
                            statistics_critical(chance_for_each(judging), 2 * (double)fewest - 2));
}

bool thumb_finds_change(const struct measure_judging *judging) {
    if (judging->type->scale == SCALE_FLAG)
        return has_flag_changed(judging);
    return judging->type->scale == SCALE_TIME ? has_time_changed(judging)
                                              : has_tally_changed(judging);
}
