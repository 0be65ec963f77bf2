/* Finds odd rings with a union-find forest, in which each link records whether the way from a
 * member to its parent crosses the line an odd number of times. The line crosses no wall, so all
 * the blocked cells that touch each other count as one member. */
#include "nav/flat/fences.h"

#include "base/map.h"
#include "world/edit.h"

enum { JOIN_POINTS = 4, ROUNDING_MM = 2 };

/* The way from the middle of a solid, across a gap, to the middle of another or to a wall. */
struct fence_join {
    uint32_t a, b;
    struct point2 way[JOIN_POINTS];
};

struct fence_set {
    uint32_t parent;
    bool is_odd;
};

/* ---- Which blocked cells touch each other, even at a corner. */

struct wall_run {
    int32_t first, last;
    uint32_t parent;
    uint32_t member; /* for a root: its index in `sets` plus 1, once a solid touches it */
};

struct wall_runs {
    VEC(struct wall_run) runs;
    uint32_t *before; /* the index of each row's first run, from row -1, and then the total */
};

static uint32_t root_run(struct wall_run *runs, uint32_t run) {
    while (runs[run].parent != run)
        run = runs[run].parent = runs[runs[run].parent].parent;
    return run;
}

static void list_runs(struct pool *pool, const struct bitmap *bits, struct wall_runs *walls) {
    walls->before = pool_alloc(pool, (size_t)bits->lines + 3, sizeof *walls->before);
    for (int32_t row = -1; row <= bits->lines; row++) {
        uint32_t above = row < 0 ? 0 : walls->before[row];
        for (int32_t column = -1; column <= bits->places;) {
            int32_t first = bitmap_next(bits, row, column);
            column = scene_run_end(bits, row, first, bits->places);
            uint32_t run = (uint32_t)walls->runs.count;
            VEC_PUSH(pool, &walls->runs, (struct wall_run){first, column - 1, run, 0});
            struct wall_run *runs = walls->runs.items;
            while (above < walls->before[row + 1] && runs[above].last < first - 1)
                above++;
            for (uint32_t i = above; i < walls->before[row + 1] && runs[i].first <= column; i++) {
                uint32_t own = root_run(runs, run);
                runs[own].parent = root_run(runs, i);
            }
        }
        walls->before[row + 2] = (uint32_t)walls->runs.count;
    }
}

static uint32_t wall_member(struct fences *fences, struct wall_runs *walls, struct cell cell) {
    struct wall_run *runs = walls->runs.items;
    uint32_t low = walls->before[cell.row + 1];
    for (uint32_t high = walls->before[cell.row + 2]; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(runs[middle].first <= cell.column ? &low : &high) = middle;
    }
    struct wall_run *root = &runs[root_run(runs, low)];
    if (!root->member) {
        VEC_PUSH(fences->pool, &fences->sets, (struct fence_set){0});
        root->member = (uint32_t)fences->sets.count;
    }
    return root->member - 1;
}

/* ---- Joins */

struct joining {
    struct fences *fences;
    const struct scene *scene;
    struct map blocks; /* from a solid's address to its block in `solids` */
    struct wall_runs walls;
};

static uint32_t member_of(struct joining *joining, const struct block *block) {
    struct fences *fences = joining->fences;
    if (block->solid) {
        const struct block *own = map_get(&joining->blocks, (uintptr_t)block->solid);
        return (uint32_t)(own - fences->solids.items);
    }
    const struct obstacles *walls = joining->scene->walls;
    if (!joining->walls.before)
        list_runs(fences->pool, &walls->rows, &joining->walls);
    return wall_member(
        fences, &joining->walls,
        (struct cell){block->corners[0].x / walls->cell_mm, block->corners[0].z / walls->cell_mm});
}

static void join_solid(struct joining *joining, uint32_t index) {
    struct fences *fences = joining->fences;
    const struct block *own = &fences->solids.items[index];
    const int32_t too_narrow_mm = 2 * (joining->scene->radius_mm - SCENE_SLACK_MM) - ROUNDING_MM;
    scene_gather(joining->scene, fences->pool, rectangle_grown(own->solid->bounds, too_narrow_mm),
                 SIZE_MAX, &fences->near);
    for (size_t i = 0; i < fences->near.count; i++) {
        const struct block *other = &fences->near.items[i];
        if (other->solid && member_of(joining, other) <= index)
            continue;
        struct gap gap = block_gap(own, other);
        if (point2_distance(gap.a, gap.b) >= too_narrow_mm)
            continue;
        struct fence_join join = {index,
                                  member_of(joining, other),
                                  {point2_of(own->solid->at), gap.a, gap.b,
                                   other->solid ? point2_of(other->solid->at) : gap.b}};
        VEC_PUSH(fences->pool, &fences->joins, join);
    }
}

static void find_joins(struct fences *fences, const struct scene *scene) {
    const struct extent all = {-SCENE_LIMIT_MM, SCENE_LIMIT_MM};
    struct joining joining = {.fences = fences, .scene = scene};
    struct scene without_walls = *scene;
    without_walls.walls = NULL;
    fences->is_current = false;
    fences->joins.count = fences->sets.count = 0;
    scene_gather(&without_walls, fences->pool, (struct rectangle){all, all}, SIZE_MAX,
                 &fences->solids);
    for (size_t i = 0; i < fences->solids.count; i++) {
        const struct block *block = &fences->solids.items[i];
        map_put(fences->pool, &joining.blocks, (uintptr_t)block->solid, block);
        VEC_PUSH(fences->pool, &fences->sets, (struct fence_set){0});
    }
    for (uint32_t i = 0; i < fences->solids.count; i++)
        join_solid(&joining, i);
    map_release(fences->pool, &joining.blocks);
    pool_free(fences->pool, joining.walls.runs.items);
    pool_free(fences->pool, joining.walls.before);
    fences->edit = world_last_edit(scene->world);
    fences->radius_mm = scene->radius_mm;
    fences->is_current = true;
}

/* ---- Crossings */

/* A point on the line through a and b counts as moved a hair along X, and far less along Z, both
 * times `nudge`. So one curve is nudged off the other, and every crossing counts once. */
static bool is_left(struct point2 a, struct point2 b, struct point2 at, int64_t nudge) {
    int64_t side = point2_side(a, b, at);
    if (!side)
        side = nudge * (a.z != b.z ? (int64_t)a.z - b.z : (int64_t)b.x - a.x);
    return side > 0;
}

static bool crosses_oddly(const struct fence_join *join, const struct point2 *line, size_t count) {
    const struct rectangle bounds = rectangle_around(join->way, JOIN_POINTS);
    bool is_odd = false;
    for (size_t i = 1; i < count; i++) {
        if (!rectangle_meets(bounds, rectangle_around(&line[i - 1], 2)))
            continue;
        for (const struct point2 *way = join->way; way + 1 < join->way + JOIN_POINTS; way++)
            is_odd ^=
                is_left(way[0], way[1], line[i - 1], 1) != is_left(way[0], way[1], line[i], 1) &&
                is_left(line[i - 1], line[i], way[0], -1) !=
                    is_left(line[i - 1], line[i], way[1], -1);
    }
    return is_odd;
}

/* Returns a member's root, and whether the way to it is odd. */
static struct fence_set find_root(struct fence_set *sets, uint32_t member) {
    bool is_odd = false;
    for (; sets[member].parent != member; member = sets[member].parent) {
        struct fence_set parent = sets[sets[member].parent];
        sets[member] = (struct fence_set){parent.parent, sets[member].is_odd != parent.is_odd};
        is_odd ^= sets[member].is_odd;
    }
    return (struct fence_set){member, is_odd};
}

static bool avoids_walls(const struct scene *scene, const struct point2 *line, size_t count) {
    const struct scene walls = {scene->world, scene->walls, SCENE_SLACK_MM + 1, 0, false};
    for (size_t i = 1; i < count; i++)
        if (!scene_has_room(&walls, line[i]) || !scene_is_clear(&walls, line[i - 1], line[i]))
            return false;
    return true;
}

bool fences_part(struct fences *fences, const struct scene *scene, const struct point2 *line,
                 size_t count) {
    if (!scene->has_solids || !avoids_walls(scene, line, count))
        return false;
    if (!fences->is_current || fences->edit != world_last_edit(scene->world) ||
        fences->radius_mm != scene->radius_mm)
        find_joins(fences, scene);
    struct fence_set *sets = fences->sets.items;
    for (uint32_t i = 0; i < fences->sets.count; i++)
        sets[i] = (struct fence_set){i, false};
    for (size_t i = 0; i < fences->joins.count; i++) {
        const struct fence_join *join = &fences->joins.items[i];
        struct fence_set a = find_root(sets, join->a);
        struct fence_set b = find_root(sets, join->b);
        bool is_odd = (a.is_odd != b.is_odd) != crosses_oddly(join, line, count);
        if (a.parent != b.parent)
            sets[a.parent] = (struct fence_set){b.parent, is_odd};
        else if (is_odd)
            return true;
    }
    return false;
}
