/* Slides a path's bends along their edges. Bends on parallel edges move together, to where the path
 * would be straight if unfolded into a plane. */
#include "acoustics/mesh/pull.h"

enum {
    LEAST_SAVING_MM = 4,
    WORTH_WRAPPING_MM = 20,
    BEND_SAVING_MM = 40, /* about what a bend saves by coming to rest on its edge */
    PARALLEL_SLACK = UNIT / 50,
};

/* Returns the direction in which a bend slides. A bend with no edge slides vertically, since most
 * obstacles are upright. */
static struct vector rail_of(const struct bend *bend) {
    struct vector edge = vector_between(bend->edge[0], bend->edge[1]);
    return edge.x || edge.z ? unit_along(edge) : (struct vector){0, UNIT, 0};
}

/* Consecutive bends on parallel edges, between the last point of `spare` and `end`. */
struct bend_run {
    const struct bend *bends;
    size_t count;
    struct point start, end;
    struct vector rail;
    int64_t rise_mm, across_mm, length_mm;
};

static void measure(struct bend_run *run) {
    struct point from = run->start;
    run->rise_mm = along(run->rail, run->start, run->end);
    for (size_t i = 0; i <= run->count; i++) {
        struct point to = i < run->count ? run->bends[i].at : run->end;
        run->across_mm += across(run->rail, from, to);
        run->length_mm += point_distance(from, to);
        from = to;
    }
}

/* Returns how far a bend must slide to straighten the run. `done_mm` is its distance across the
 * rail from the start. */
static int64_t slide_mm(const struct bend_run *run, int64_t done_mm, struct point at) {
    return run->rise_mm * done_mm / run->across_mm - along(run->rail, run->start, at);
}

/* Fills `slid` with the bends, each moved 1 / `share` of the way to its straight position, or until
 * it hits something. */
static void propose(struct pull *pull, const struct bend_run *run, int64_t share) {
    int64_t done_mm = 0;
    pull->slid.count = 0;
    for (size_t i = 0; i < run->count; i++) {
        struct bend bend = run->bends[i];
        done_mm += across(run->rail, i ? run->bends[i - 1].at : run->start, bend.at);
        int64_t by_mm = slide_mm(run, done_mm, bend.at);
        bend.at = pull_stop_short(pull, bend.at, moved(bend.at, run->rail, by_mm / share));
        VEC_PUSH(pull->pool, &pull->slid, bend);
    }
}

static bool is_shorter(const struct pull *pull, const struct bend_run *run, size_t first) {
    const bend_list *way = &pull->spare;
    int64_t length_mm = 0;
    for (size_t i = first; i <= way->count; i++)
        length_mm +=
            point_distance(way->items[i - 1].at, i < way->count ? way->items[i].at : run->end);
    return length_mm < run->length_mm;
}

static bool take_freely(struct pull *pull, const struct bend_run *run) {
    size_t first = pull->spare.count;
    for (size_t i = 0; i < run->count; i++)
        VEC_PUSH(pull->pool, &pull->spare, pull->slid.items[i]);
    return is_shorter(pull, run, first) && pull_is_clear_on(pull, first, run->end);
}

/* Leads the string to each new position and back, and releases it at the old one, so that it wraps
 * around whatever it meets while sliding. */
static bool take_wrapped(struct pull *pull, const struct bend_run *run) {
    size_t first = pull->spare.count;
    for (size_t i = 0; i < run->count; i++) {
        struct bend old = {.at = run->bends[i].at};
        pull_release(pull, old, pull->slid.items[i].at);
        VEC_PUSH(pull->pool, &pull->spare, pull->slid.items[i]);
        pull_release(pull, old, i + 1 < run->count ? run->bends[i + 1].at : run->end);
    }
    return is_shorter(pull, run, first);
}

/* Appends the slid run to `spare`. Returns false, appending nothing, if sliding does not shorten
 * it. */
static bool slide(struct pull *pull, struct bend_run *run) {
    measure(run);
    uint64_t rise_mm = (uint64_t)run->rise_mm;
    if (!run->across_mm || run->across_mm > INT32_MAX)
        return false;
    int64_t slack_mm = run->length_mm -
                       fixed_sqrt((uint64_t)(run->across_mm * run->across_mm) + rise_mm * rise_mm);
    size_t first = pull->spare.count;
    for (int64_t share = 1; share < 1 << HALVINGS && slack_mm >= LEAST_SAVING_MM; share *= 2) {
        propose(pull, run, share);
        if (take_freely(pull, run))
            return true;
        pull->spare.count = first;
        if (slack_mm >= WORTH_WRAPPING_MM * share && take_wrapped(pull, run))
            return true;
        pull->spare.count = first;
    }
    return false;
}

static bool are_parallel(struct vector a, struct vector b) {
    struct vector cross = vector_cross(a, b);
    return fixed_abs(cross.x) + fixed_abs(cross.y) + fixed_abs(cross.z) <
           (int64_t)PARALLEL_SLACK * UNIT;
}

static struct bend_run run_from(const bend_list *way, size_t first, struct point start) {
    struct vector rail = rail_of(&way->items[first]);
    size_t end = first + 1;
    while (end + 1 < way->count && are_parallel(rail, rail_of(&way->items[end])))
        end++;
    return (struct bend_run){.bends = way->items + first,
                             .count = end - first,
                             .start = start,
                             .end = way->items[end].at,
                             .rail = rail};
}

/* A horizontal path around vertical edges gains nothing by sliding. */
static bool is_level_round_uprights(const bend_list *way) {
    for (size_t i = 1; i < way->count; i++) {
        const struct bend *bend = &way->items[i];
        if (bend->at.y != way->items[0].at.y || bend->edge[0].x != bend->edge[1].x ||
            bend->edge[0].z != bend->edge[1].z)
            return false;
    }
    return true;
}

bool pull_slide_all(struct pull *pull) {
    if (is_level_round_uprights(&pull->way))
        return false;
    bend_list way = pull->way;
    bool has_changed = false;
    pull->spare.count = 0;
    VEC_PUSH(pull->pool, &pull->spare, way.items[0]);
    for (size_t first = 1, end = 0; first + 1 < way.count; first = end) {
        struct bend_run run = run_from(&way, first, pull->spare.items[pull->spare.count - 1].at);
        end = first + run.count;
        bool has_slid = slide(pull, &run);
        for (size_t i = first; i < end && !has_slid; i++)
            VEC_PUSH(pull->pool, &pull->spare, way.items[i]);
        has_changed |= has_slid;
    }
    VEC_PUSH(pull->pool, &pull->spare, way.items[way.count - 1]);
    pull->way = pull->spare;
    pull->spare = way;
    return has_changed;
}

int64_t pull_estimate_mm(struct pull *pull) {
    bend_list *way = &pull->slid;
    way->count = 0;
    for (size_t i = 0; i < pull->way.count; i++) {
        const struct bend *bend = &pull->way.items[i];
        if (!i || i + 1 == pull->way.count || !point_equal(bend->edge[0], bend->edge[1]))
            VEC_PUSH(pull->pool, way, *bend);
    }
    for (size_t first = 1, end = 0; first + 1 < way->count; first = end) {
        struct bend_run run = run_from(way, first, way->items[first - 1].at);
        end = first + run.count;
        measure(&run);
        if (!run.across_mm || run.across_mm > INT32_MAX)
            continue;
        int64_t done_mm = 0;
        for (size_t i = first; i < end; i++) {
            struct point *at = &way->items[i].at;
            done_mm += across(run.rail, way->items[i - 1].at, *at);
            *at = moved(*at, run.rail, slide_mm(&run, done_mm, *at));
        }
    }
    return bends_length_mm(way) - (int64_t)(way->count - 2) * BEND_SAVING_MM;
}
