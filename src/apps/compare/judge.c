/* Deciding which measures changed, and ranking them. docs/compare.md gives the rules in words. */
#include "apps/compare/judge.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

/* Between sessions, on the scale of observations. Without it, a small change in a measure that
 * never varies would outrank everything. */
#define LEAST_DEVIATION 0.04

/* Adds a sample for each session of `basis`: the measure's own, or else a 0. Both lists are in the
 * order of the sessions. */
static void fill_from(struct measure_judging *judging, enum night_side side,
                      const sample_list *basis) {
    const sample_list *own = &judging->change.measure->samples[side];
    size_t next = 0;
    for (size_t i = 0; i < basis->count; i++) {
        struct sample zero = {.session = basis->items[i].session,
                              .occurrences = basis->items[i].occurrences};
        bool has = next < own->count && own->items[next].session == zero.session;
        VEC_PUSH(judging->pool, &judging->samples[side], has ? own->items[next++] : zero);
    }
}

/* Returns a 0 for each session in which the measure could have had another value. */
static sample_list basis_of(const struct measure_judging *judging, enum night_side side) {
    const struct match *match = judging->change.match;
    const struct measure *measure = judging->change.measure;
    if (measure->kind == MEASURE_OUTCOME || measure->kind == MEASURE_QUEUE) {
        enum measure_kind kind = measure->kind == MEASURE_QUEUE ? MEASURE_COUNT : MEASURE_ENDED;
        const struct measure *basis = measure_find(match, kind, measure->name, "");
        return basis ? basis->samples[side] : measure->samples[side];
    }
    sample_list basis = {0};
    for (size_t i = 0; i < match->sessions[side].count; i++) {
        const struct night_session *session = match->sessions[side].items[i];
        if (measure_is_verdict(measure->kind) || session->is_whole)
            VEC_PUSH(judging->pool, &basis, (struct sample){.session = session});
    }
    return basis;
}

static void gather(struct measure_judging *judging, enum night_side side) {
    const struct measure *measure = judging->change.measure;
    const sample_list *own = &measure->samples[side];
    sample_list basis = judging->type->fills ? basis_of(judging, side) : *own;
    fill_from(judging, side, &basis);
    /* A soak keeps no log of a seed only if the seed passed. */
    const night_sessions *sessions = &judging->change.match->sessions[side];
    bool is_check = measure->kind == MEASURE_NEVER || measure->kind == MEASURE_EXPECT;
    for (size_t i = 0; is_check && i < sessions->count; i++)
        if (!night_session_is_recorded(sessions->items[i]) &&
            sessions->items[i]->ending == ENDING_COMPLETE)
            VEC_PUSH(judging->pool, &judging->samples[side],
                     (struct sample){.session = sessions->items[i]});
}

/* Puts a sample on a scale on which its noise depends little on its size. */
static struct observation observe(const struct measure_type *type, const struct sample *sample) {
    struct observation seen = {.pair = sample->session->pair};
    double count = fmax((double)sample->occurrences, 1);
    double value = fmax(sample->value, 0);
    if (type->scale == SCALE_TIME) {
        double size = value + type->least;
        seen.value = log(size);
        double spread = type->spread * value / size;
        seen.noise = sample->scatter / (size * size * count * fmax(count - 1, 1)) + spread * spread;
    } else if (type->scale == SCALE_COUNT) {
        seen.value = sqrt(value + 0.375); /* Anscombe's transform */
        seen.noise = value > 0 ? sample->scatter / value / 4 : 0.25;
    } else {
        seen.value = asin(sqrt(fmin(value, 1)));
        seen.noise = 1 / (4 * count);
    }
    return seen;
}

static void summarise(struct measure_judging *judging, enum night_side side) {
    const sample_list *samples = &judging->samples[side];
    struct observations *seen = &judging->observations[side];
    double sum = 0;
    size_t bounds = 0;
    seen->items = pool_alloc(judging->pool, samples->count, sizeof *seen->items);
    for (; seen->count < samples->count; seen->count++) {
        const struct sample *sample = &samples->items[seen->count];
        seen->items[seen->count] = observe(judging->type, sample);
        sum += sample->value;
        bounds += sample->is_bound;
    }
    judging->change.means[side] = sum / (double)samples->count;
    judging->change.sessions[side] = samples->count;
    judging->change.is_bound[side] = bounds * 2 >= samples->count;
}

static bool samples_all_equal(const sample_list *samples, double value) {
    for (size_t i = 0; i < samples->count; i++)
        if (fabs(samples->items[i].value - value) > 1e-6)
            return false;
    return true;
}

bool judging_exceeds(const struct measure_judging *judging, double share) {
    double low = judging->change.means[!judging->higher];
    double gap = judging->change.means[judging->higher] - low;
    return gap > 0 && gap >= judging->type->least && gap >= low * share;
}

/* The example is from the later night, unless what changed no longer happens there. */
static struct sample choose_example(const struct measure_judging *judging) {
    bool is_gone = judging->higher == BEFORE &&
                   (judging->type->scale != SCALE_TIME || judging->change.means[AFTER] <= 0);
    enum night_side side = is_gone ? BEFORE : AFTER;
    const sample_list *samples = &judging->samples[side];
    const struct sample *best = &samples->items[0];
    for (size_t i = 1; i < samples->count; i++) {
        double gain = samples->items[i].value - best->value;
        if (side == judging->higher ? gain > 0 : gain < 0)
            best = &samples->items[i];
    }
    return *best;
}

/* An expectation that one night did not check has not changed, but its failures must not be lost.
 */
static void note_unchecked(struct night_comparison *comparison, const struct measure *measure) {
    const sample_list *samples = &measure->samples[AFTER];
    size_t failed = 0;
    for (size_t i = 0; i < samples->count; i++)
        failed += samples->items[i].value > 0;
    if (failed && (measure->kind == MEASURE_NEVER || measure->kind == MEASURE_EXPECT))
        nights_note(comparison, "\"%s\" fails in %zu of %zu sessions of %s; %s did not check it.",
                    measure->name, failed, samples->count, comparison->nights[AFTER].name,
                    comparison->nights[BEFORE].name);
}

struct verdict_job {
    struct measure_judging judging;
    bool is_shared, varies, is_worth_telling;
};

static void judge(void *context) {
    struct verdict_job *job = context;
    struct measure_judging *judging = &job->judging;
    struct measure_change *change = &judging->change;
    for (enum night_side side = BEFORE; side < NIGHTS; side++) {
        gather(judging, side);
        if (!judging->samples[side].count)
            return;
        summarise(judging, side);
    }
    double first = judging->samples[BEFORE].items[0].value;
    judging->higher = change->means[AFTER] > change->means[BEFORE] ? AFTER : BEFORE;
    job->is_shared = true;
    job->varies = !samples_all_equal(&judging->samples[BEFORE], first) ||
                  !samples_all_equal(&judging->samples[AFTER], first);
    /* If the lower time is only a bound, it may really be the higher. */
    job->is_worth_telling =
        judging_exceeds(judging, judging->type->least_share) && !change->is_bound[!judging->higher];
    if (!job->is_worth_telling)
        return;
    judging->pairs = statistics_pair(judging->pool, judging->observations);
    change->p =
        statistics_exact(judging->pool, judging->observations, judging->pairs, judging->higher);
    double error_share =
        sqrt(1 / (double)change->sessions[BEFORE] + 1 / (double)change->sessions[AFTER]);
    change->distance =
        error_share * statistics_distance(judging->observations, LEAST_DEVIATION * error_share);
    change->is_large = change->match->reason && thumb_finds_change(judging);
    change->example = choose_example(judging);
}

/* Returns whether the measure has more than one value, and so is a test that could raise a false
 * alarm. */
static bool judge_measure(struct night_comparison *comparison, const struct match *match,
                          const struct measure *measure, size_t measures) {
    struct pool scratch = {0};
    struct error error;
    struct verdict_job job = {.judging = {.pool = &scratch,
                                          .measures = measures,
                                          .type = &measure_types[measure->kind],
                                          .change = {.match = match, .measure = measure}}};
    enum status status = pool_run(&scratch, judge, &job, &error);
    pool_release(&scratch);
    if (status)
        pool_fail_with(&comparison->pool, &error);
    if (!job.is_shared)
        note_unchecked(comparison, measure);
    if (job.is_worth_telling)
        VEC_PUSH(&comparison->pool, &comparison->changes, job.judging.change);
    comparison->measures += job.is_shared;
    return job.varies;
}

/* Failures that got worse come first, then those that got better, then behaviour. */
static int rank_of(const struct measure_change *change) {
    bool rose = change->means[AFTER] > change->means[BEFORE];
    if (!measure_is_verdict(change->measure->kind))
        return 2;
    return rose == (change->measure->kind == MEASURE_SOMETIMES);
}

/* Content sets how long an interaction takes, and counts and waits follow from that. So this tends
 * to put a cause ahead of its effects. */
static double weight_of(const struct measure_change *change) {
    return change->distance * (change->measure->kind == MEASURE_DURATION ? 2 : 1);
}

static int by_rank(const void *left, const void *right) {
    const struct measure_change *a = left;
    const struct measure_change *b = right;
    if (rank_of(a) != rank_of(b))
        return compare_numbers(rank_of(a), rank_of(b));
    if (weight_of(a) > weight_of(b) || weight_of(a) < weight_of(b))
        return weight_of(a) > weight_of(b) ? -1 : 1;
    if (a->measure->kind != b->measure->kind)
        return compare_numbers(a->measure->kind, b->measure->kind);
    return strcmp(a->measure->name, b->measure->name);
}

void judge_measures(struct night_comparison *comparison) {
    int64_t tests = 0;
    size_t measures = 0;
    for (size_t i = 0; i < comparison->matches.count; i++) {
        thumb_prepare(comparison->matches.items[i]);
        measures += comparison->matches.items[i]->measures.count;
    }
    for (size_t i = 0; i < comparison->matches.count; i++) {
        const struct match *match = comparison->matches.items[i];
        for (size_t j = 0; j < match->measures.count; j++)
            if (measure_types[match->measures.items[j]->kind].name)
                tests += judge_measure(comparison, match, match->measures.items[j], measures);
    }
    size_t kept = 0;
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct measure_change change = comparison->changes.items[i];
        change.p = fmin(change.p * (double)tests, 1);
        change.is_certain = change.p <= FALSE_ALARM_CHANCE;
        if (change.is_certain || change.is_large)
            comparison->changes.items[kept++] = change;
    }
    comparison->changes.count = kept;
    sort_items(comparison->changes.items, kept, sizeof(struct measure_change), by_rank);
}
