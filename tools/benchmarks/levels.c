/* Floors and paths on mesh levels, beside Recast and Detour with the same triangles and walker.
 * Detour's query is two findNearestPoly, findPath and findStraightPath.
 *
 * With BENCH_SHOW=N in the environment it also prints, for each level, up to N examples of each
 * kind of disagreement.
 *
 * Takes: levels
 * Packages: check g++ librecast-dev
 * Libraries: -lDetour -lRecast -lcheck_pic -lsubunit
 * Sources: tests/world/built.c
 */
#include "support/levels.h"
#include "nav/nav.h"
#include "support/timing.h"

#include "levels.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS = 1000, LEAST_PAIRS = 100, MOST_DRAWS = 50000, ACTORS = 10000, THEIR_PAIRS = 5000 };
static const double least_ratio = 0.5;
static const double least_mean_ratio = 1;
static const double most_length_ratio = 1.02;

/* What troupe makes of a pair that Detour connects. */
enum finding { CONNECTED, END_IN_SOLID, END_OFF_FLOOR, UNCONNECTED, FINDING_COUNT };

/* One place, in both units. */
struct end {
    struct point mm;
    float metres[3];
};

struct contest {
    const struct bench_level *level;
    struct nav *nav;
    struct recast *recast;
    long shown; /* examples of each kind of disagreement */
    struct end pairs[PAIRS][2];
    size_t pair_count;
};

struct totals {
    double log_ratios;
    int levels;
    bool missed;
};

static struct end end_at(struct point at) {
    return (struct end){at, {(float)at.x / 1000, (float)at.y / 1000, (float)at.z / 1000}};
}

static struct recast *make_recast(const struct mesh *mesh) {
    float *vertices = calloc(mesh->vertices.count, 3 * sizeof *vertices);
    int *triangles = calloc(mesh->triangle_count, 3 * sizeof *triangles);
    ENSURE(vertices && triangles);
    for (size_t i = 0; i < 3 * mesh->vertices.count; i++)
        vertices[i] = end_at(mesh->vertices.items[i / 3]).metres[i % 3];
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        triangles[i] = (int)mesh->triangles[i / 3].corners[i % 3];
    struct recast *recast =
        recast_create(&(struct recast_input){.vertices = vertices,
                                             .triangles = triangles,
                                             .vertex_count = (int)mesh->vertices.count,
                                             .triangle_count = (int)mesh->triangle_count,
                                             .radius = (float)mesh->walker.radius_mm / 1000,
                                             .height = (float)mesh->walker.height_mm / 1000,
                                             .step = (float)mesh->walker.step_mm / 1000,
                                             .slope_degrees = (float)mesh->walker.slope / 1000});
    free(triangles);
    free(vertices);
    return recast;
}

/* From the triangles to a planner. That includes the tree for rays, which Recast does not make. */
static double time_our_set_up(const struct mesh *mesh) {
    struct level *level = NULL;
    struct world *world = NULL;
    struct nav *nav = NULL;
    struct error error;
    double start = timing_now();
    bench_require(level_make_mesh(mesh, &level, &error), &error);
    bench_require(world_create(level, &world, &error), &error);
    bench_require(nav_create(world, &nav, &error), &error);
    double seconds = timing_now() - start;
    nav_destroy(nav);
    world_destroy(world);
    level_destroy(level);
    return seconds;
}

static struct nav_path our_path(const struct contest *contest, const struct end pair[2]) {
    struct nav_path path;
    struct error error;
    bench_require(nav_plan(contest->nav, pair[0].mm, pair[1].mm, &path, &error), &error);
    return path;
}

static struct recast_path their_path(const struct contest *contest, const struct end pair[2]) {
    return recast_plan(contest->recast, pair[0].metres, pair[1].metres);
}

/* Both lengths are in metres, as seen from above. */
static double our_length(struct nav_path path) {
    const struct point *points = path.points.items;
    double length = 0;
    for (size_t i = 1; i < path.points.count; i++)
        length += hypot(points[i].x - points[i - 1].x, points[i].z - points[i - 1].z);
    return length / 1000;
}

static double their_length(struct recast_path path) {
    double length = 0;
    for (const float *at = path.points; --path.count > 0; at += 3)
        length += hypotf(at[3] - at[0], at[5] - at[2]);
    return length;
}

static void print_place(const char *before, const float at[3]) {
    printf("%s%.3f,%.3f,%.3f", before, at[0], at[1], at[2]);
}

static void show_pair(const struct contest *contest, const char *what, const struct end pair[2]) {
    printf("  %s: %s:", contest->level->name, what);
    print_place(" --from ", end_at(pair[0].mm).metres);
    print_place(" --to ", end_at(pair[1].mm).metres);
    struct recast_path path = their_path(contest, pair);
    printf("\n    Detour, %.2f m:", their_length(path));
    for (size_t i = 0; i < (size_t)path.count; i++)
        print_place(" ", path.points + 3 * i);
    printf("\n");
}

/* The share of random actors that stand where Recast has floor too. */
static double share_on_their_floor(const struct contest *contest) {
    struct random random = random_stream(1, "levels", "actors");
    struct point at;
    long off = 0;
    for (int i = 0; i < ACTORS; i++) {
        float nearest[3];
        if (!level_random_floor(contest->level->level, &random, &at))
            return 0;
        if (recast_nearest(contest->recast, end_at(at).metres, nearest) || off++ >= contest->shown)
            continue;
        printf("  %s: an actor is off Recast's floor:", contest->level->name);
        print_place(" ", end_at(at).metres);
        printf("\n");
    }
    return 1 - (double)off / ACTORS;
}

/* A random actor's place, if it is right over Detour's mesh, so that neither moves a path's end. */
static bool draw_shared_end(const struct contest *contest, struct random *random, struct end *end) {
    struct point at;
    float nearest[3];
    if (!level_random_floor(contest->level->level, random, &at))
        return false;
    *end = end_at(at);
    return recast_nearest(contest->recast, end->metres, nearest) &&
           hypotf(nearest[0] - end->metres[0], nearest[2] - end->metres[2]) < 0.001F;
}

/* Finds pairs that both connect. Returns their whole length in troupe over that in Detour. */
static double draw_pairs(struct contest *contest) {
    struct random random = random_stream(1, "levels", "pairs");
    double ours = 0;
    double theirs = 0;
    long longer = 0;
    for (int i = 0; i < MOST_DRAWS && contest->pair_count < PAIRS; i++) {
        struct end *pair = contest->pairs[contest->pair_count];
        if (!draw_shared_end(contest, &random, &pair[0]) ||
            !draw_shared_end(contest, &random, &pair[1]))
            continue;
        struct recast_path their = their_path(contest, pair);
        struct nav_path our = their.count ? our_path(contest, pair) : (struct nav_path){0};
        if (!our.found)
            continue;
        contest->pair_count++;
        ours += our_length(our);
        theirs += their_length(their);
        if (our_length(our) > 1.1 * their_length(their) + 0.5 && longer++ < contest->shown)
            show_pair(contest, "troupe's path is over 10% longer", pair);
    }
    return theirs > 0 ? ours / theirs : 1;
}

static struct end draw_their_end(const struct contest *contest, struct random *random) {
    enum { FLOAT_STEPS = 1 << 24 };
    float draws[3];
    struct end end;
    for (size_t i = 0; i < COUNT_OF(draws); i++)
        draws[i] = (float)random_below(random, FLOAT_STEPS) / FLOAT_STEPS;
    recast_random(contest->recast, draws, end.metres);
    end.mm = point_make(lround(end.metres[0] * 1e3), lround(end.metres[1] * 1e3),
                        lround(end.metres[2] * 1e3));
    return end;
}

/* Detour's heights are rough, so this moves the point up or down to troupe's floor. */
static enum finding settle(const struct contest *contest, struct point *at) {
    const struct world *world = contest->level->world;
    struct walker_size walker = level_mesh(contest->level->level)->walker;
    for (int32_t lift = 0; lift <= 1; lift++) {
        struct point floor =
            world_floor_below(world, (struct point){at->x, at->y + lift * walker.step_mm, at->z});
        if (world_on_floor(world, floor) && abs(floor.y - at->y) <= walker.height_mm / 2) {
            *at = floor;
            return CONNECTED;
        }
    }
    return world_in_wall(world, (struct point){at->x, at->y + walker.height_mm / 2, at->z})
               ? END_IN_SOLID
               : END_OFF_FLOOR;
}

/* Counts what troupe makes of the pairs, from anywhere on Detour's mesh, that Detour connects. */
static void try_their_pairs(const struct contest *contest, long counts[FINDING_COUNT]) {
    static const char *const words[2][FINDING_COUNT] = {
        {"", "the start is in a solid", "the start is off the floor", "unconnected"},
        {"", "the goal is in a solid", "the goal is off the floor", "unconnected"}};
    struct random random = random_stream(1, "levels", "their pairs");
    for (int i = 0; i < THEIR_PAIRS && recast_polygon_count(contest->recast); i++) {
        struct end pair[2];
        pair[0] = draw_their_end(contest, &random);
        pair[1] = draw_their_end(contest, &random);
        if (!their_path(contest, pair).count)
            continue;
        enum finding ends[] = {settle(contest, &pair[0].mm), settle(contest, &pair[1].mm)};
        size_t blamed = ends[0] == CONNECTED;
        enum finding finding = ends[blamed];
        if (finding == CONNECTED && !our_path(contest, pair).found)
            finding = UNCONNECTED;
        if (counts[finding]++ < contest->shown && finding != CONNECTED)
            show_pair(contest, words[blamed][finding], pair);
    }
}

static void plan_ours(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < contest->pair_count; i++)
        our_path(contest, contest->pairs[i]);
}

static void plan_theirs(void *context) {
    const struct contest *contest = context;
    for (size_t i = 0; i < contest->pair_count; i++)
        their_path(contest, contest->pairs[i]);
}

/* Prints their columns, and returns how many times as fast troupe is. */
static double time_queries(struct contest *contest) {
    struct timed timings[] = {{.work = plan_ours, .context = contest},
                              {.work = plan_theirs, .context = contest}};
    timing_compare(timings, COUNT_OF(timings));
    for (size_t i = 0; i < COUNT_OF(timings); i++)
        printf(" %8.2f (%2.0f%%)", timings[i].median_seconds * 1e6 / (double)contest->pair_count,
               timings[i].spread * 100);
    return timings[1].median_seconds / timings[0].median_seconds;
}

static void measure(const struct bench_level *level, void *context) {
    struct totals *totals = context;
    const char *shown = getenv("BENCH_SHOW");
    struct contest contest = {.level = level, .shown = shown ? strtol(shown, NULL, 10) : 0};
    struct error error;
    double our_set_up = time_our_set_up(level_mesh(level->level));
    double start = timing_now();
    contest.recast = make_recast(level_mesh(level->level));
    double their_set_up = timing_now() - start;
    bench_require(nav_create(level->world, &contest.nav, &error), &error);

    long counts[FINDING_COUNT] = {0};
    double share = share_on_their_floor(&contest);
    double length_ratio = draw_pairs(&contest);
    try_their_pairs(&contest, counts);
    printf("%-16s %7.0f %7.0f %5zu", level->name, our_set_up * 1e3, their_set_up * 1e3,
           contest.pair_count);
    bool missed = contest.pair_count < LEAST_PAIRS;
    if (missed) {
        printf(" %45s", "too few pairs to compare");
    } else {
        double ratio = time_queries(&contest);
        printf(" %6.2fx %+6.2f%%", ratio, (length_ratio - 1) * 100);
        missed = ratio < least_ratio || length_ratio > most_length_ratio;
        totals->log_ratios += log(ratio);
        totals->levels++;
    }
    printf(" %7.2f%% %6ld %6ld %6ld %6ld%s\n", share * 100, counts[CONNECTED], counts[END_IN_SOLID],
           counts[END_OFF_FLOOR], counts[UNCONNECTED], missed ? "  MISSED" : "");
    (void)fflush(stdout);
    totals->missed |= missed;
    recast_destroy(contest.recast);
    nav_destroy(contest.nav);
}

int main(int count, char **arguments) {
    printf(
        "CPU time a query: the median of %d rounds (and the quartiles' spread), over pairs of\n"
        "random actors' places that both connect. Lengths are as seen from above.\n"
        "Against Detour: %.1fx on each level, %.0fx on their mean, paths at most %.0f%% longer.\n"
        "actors: the share of %d within a radius and a step of Recast's floor.\n"
        "Of %d pairs from all over Detour's mesh, those that it connects are, in troupe, joined\n"
        "too, or have an end in a solid, or an end off the floor, or are apart.\n",
        TIMING_ROUNDS, least_ratio, least_mean_ratio, (most_length_ratio - 1) * 100, ACTORS,
        THEIR_PAIRS);
    printf("%-16s %15s %5s %29s %24s %27s\n", "", "set-up ms", "", "query us", "",
           "Detour's pairs");
    printf("%-16s %7s %7s %5s %14s %14s %7s %7s %8s %6s %6s %6s %6s\n", "level", "troupe", "Recast",
           "pairs", "troupe", "Detour", "speed", "length", "actors", "joined", "solid", "off",
           "apart");
    struct totals totals = {0};
    levels_each(count, arguments, measure, &totals);
    if (totals.levels) {
        double mean = exp(totals.log_ratios / totals.levels);
        totals.missed |= mean < least_mean_ratio;
        printf("geometric mean of %d levels: %.2fx%s\n", totals.levels, mean,
               mean < least_mean_ratio ? "  MISSED" : "");
    }
    return totals.missed;
}
