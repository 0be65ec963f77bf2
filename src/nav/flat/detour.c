/* Chooses the stretches of a path to search again, and runs the searches. */
#include "nav/flat/detour.h"

/* Work is counted in the steps of a flood, so that no answer depends on the machine. */
enum {
    /* A flood from the goal then takes every third step. It soon ends if the goal is walled in. */
    STEPS_BEFORE_TURNING = 200,
    STEPS_BEFORE_FENCES = 1500,
    /* If one detour adds more than 1 / SMALL_SHARE, a search for another way may take this long. */
    STEPS_FOR_WHOLE = 1500,
    SMALL_SHARE = 64,
    STEPS_TO_EXPLORE = 10000,
    /* See flood_begin. A search that has grown long starts again, in more of a hurry. */
    CAREFUL = 64,
    HURRIED = 16,
    /* A window reaches this far beyond the blocked leg, in cells, or metres on open ground. */
    MARGIN_CELLS = 8,
    OPEN_GROUND_CELL_MM = 1000,
    /* Legs are cut to the margin's length, unless that would make more pieces than this. */
    MOST_PIECES = 256,
    /* A path of up to this many margins is searched whole. */
    WHOLE_MARGINS = 6,
};

enum outcome { WAY_FOUND, WAY_CLOSED, WAY_UNKNOWN };

void detours_init(struct detours *detours, struct pool *pool, const struct scene *scene) {
    *detours = (struct detours){
        .pool = pool,
        .scene = scene,
        .fans = {.arena = {.pool = pool}, .scene = scene},
        .floods = {{.pool = pool, .fans = &detours->fans, .direction = 0},
                   {.pool = pool, .fans = &detours->fans, .direction = 1}},
        .fences = {.pool = pool},
    };
}

void detours_begin(struct detours *detours) {
    if (detours->fans.by_corner.count)
        fans_forget(&detours->fans);
    while (detours->pockets.count)
        pool_free(detours->pool, detours->pockets.items[--detours->pockets.count].corners.items);
    detours->uses_fences = false;
}

/* ---- Pockets */

static void keep_pocket(struct detours *detours, struct flood *flood) {
    VEC_PUSH(detours->pool, &detours->pockets,
             (struct pocket){flood->settled, flood->bounds, flood->start.at, true});
    flood->settled = (struct trail){0};
}

static bool pocket_holds(const struct scene *scene, const struct pocket *pocket, struct point2 at) {
    if (!rectangle_meets(pocket->bounds, rectangle_around(&at, 1)))
        return false;
    for (size_t i = 0; i < pocket->corners.count; i++)
        if (scene_is_clear(scene, at, pocket->corners.items[i]))
            return true;
    return false;
}

static bool holds_start(const struct scene *scene, struct pocket *pocket, struct point2 start) {
    if (!point2_equal(pocket->asked, start)) {
        pocket->asked = start;
        pocket->holds_asked = pocket_holds(scene, pocket, start);
    }
    return pocket->holds_asked;
}

bool detours_are_parted(struct detours *detours, struct point2 start, struct point2 goal) {
    for (size_t i = 0; i < detours->pockets.count; i++) {
        struct pocket *pocket = &detours->pockets.items[i];
        if (holds_start(detours->scene, pocket, start) !=
            pocket_holds(detours->scene, pocket, goal))
            return true;
    }
    return false;
}

struct rectangle detours_bounds(struct detours *detours, struct point2 start) {
    const struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
    for (size_t i = 0; i < detours->pockets.count; i++)
        if (holds_start(detours->scene, &detours->pockets.items[i], start))
            return detours->pockets.items[i].bounds;
    return (struct rectangle){all, all};
}

/* ---- Searching */

/* The search for a way from the point `back` of the mended part to the point `on` of the path. */
struct window {
    const struct trail *path;
    size_t back, on;
};

static void reverse(struct trail *trail) {
    for (size_t i = 0, k = trail->count - 1; i < k; i++, k--) {
        struct point2 at = trail->items[i];
        trail->items[i] = trail->items[k];
        trail->items[k] = at;
    }
}

static enum outcome conclude(struct detours *detours, struct flood *flood) {
    if (!flood->last) {
        keep_pocket(detours, flood);
        return WAY_CLOSED;
    }
    detours->piece.count = 0;
    flood_trace_back(flood, &detours->piece);
    if (flood == detours->floods)
        reverse(&detours->piece);
    return WAY_FOUND;
}

/* Runs the floods until one of them ends. The first has begun. */
static enum outcome run_floods(struct detours *detours, uint64_t most_steps) {
    struct flood *floods = detours->floods;
    for (uint64_t step = 0; step < most_steps; step++) {
        if (step == STEPS_BEFORE_TURNING)
            flood_begin(&floods[1], floods[0].goal, floods[0].start.at, floods[0].greed);
        struct flood *flood = &floods[step > STEPS_BEFORE_TURNING && step % 3 == 0];
        if (!flood_step(flood))
            return conclude(detours, flood);
    }
    return WAY_UNKNOWN;
}

void detours_explore(struct detours *detours, struct point2 start, struct point2 goal) {
    flood_begin(detours->floods, start, goal, HURRIED);
    run_floods(detours, STEPS_TO_EXPLORE);
}

static bool is_fenced_off(struct detours *detours, const struct trail *path, size_t last) {
    return fences_part(&detours->fences, detours->scene, path->items, last + 1);
}

/* The path's start is connected to the window's, so either serves to test for fences. */
static bool search(struct detours *detours, const struct window *window) {
    const struct trail *path = window->path;
    if (detours_are_parted(detours, path->items[0], path->items[window->on]) ||
        (detours->uses_fences && is_fenced_off(detours, path, window->on)))
        return false;
    flood_begin(detours->floods, detours->mended.items[window->back], path->items[window->on],
                CAREFUL);
    enum outcome outcome = run_floods(detours, STEPS_BEFORE_FENCES);
    if (outcome != WAY_UNKNOWN)
        return outcome == WAY_FOUND;
    detours->uses_fences = true;
    if (is_fenced_off(detours, path, window->on))
        return false;
    flood_begin(detours->floods, detours->floods->start.at, detours->floods->goal, HURRIED);
    return run_floods(detours, UINT64_MAX) == WAY_FOUND;
}

static bool is_hopeless(struct detours *detours, const struct trail *path) {
    return detours_are_parted(detours, path->items[0], path->items[path->count - 1]) ||
           (detours->uses_fences && is_fenced_off(detours, path, path->count - 1));
}

/* Opens a window round the leg that ends at the point `next` of the path. */
static struct window open_window(const struct detours *detours, const struct trail *path,
                                 size_t next, int64_t margin_mm) {
    const struct trail *mended = &detours->mended;
    struct window window = {path, mended->count - 1, next};
    for (int64_t left_mm = margin_mm;
         window.back &&
         (left_mm > 0 || !scene_has_room(detours->scene, mended->items[window.back]));
         window.back--)
        left_mm -= trail_length_mm(mended, window.back - 1, window.back);
    for (int64_t left_mm = margin_mm;
         window.on + 1 < path->count &&
         (left_mm > 0 || !scene_has_room(detours->scene, path->items[window.on]));
         window.on++)
        left_mm -= trail_length_mm(path, window.on, window.on + 1);
    return window;
}

static bool is_whole(const struct window *window) {
    return !window->back && window->on + 1 == window->path->count;
}

static int64_t whole_length_mm(const struct trail *trail) {
    return trail_length_mm(trail, 0, trail->count - 1);
}

struct mending {
    struct detours *detours;
    const struct trail *path;
    int64_t small_mm; /* a detour that adds no more than this is good enough */
    size_t next;      /* the first point of the path that the mended part has not passed */
    int64_t margin_mm;
    bool is_doubtful; /* a window that was not the whole path has added more than `small_mm` */
};

static int64_t added_length_mm(const struct mending *mending, const struct window *window) {
    const struct trail *mended = &mending->detours->mended;
    return whole_length_mm(&mending->detours->piece) -
           trail_length_mm(mended, window->back, mended->count - 1) -
           point2_distance(mended->items[mended->count - 1], window->path->items[mending->next]) -
           trail_length_mm(window->path, mending->next, window->on);
}

static void splice(struct detours *detours, size_t back) {
    detours->mended.count = back;
    for (size_t i = 0; i < detours->piece.count; i++)
        trail_add(detours->pool, &detours->mended, detours->piece.items[i]);
}

/* Gets past the blocked leg that ends at `next`. A window's end may itself be cut off, as when the
 * path crosses a room whose doors are both blocked. Then a wider window is tried. */
static bool pass_blockage(struct mending *mending) {
    struct detours *detours = mending->detours;
    for (int64_t margin_mm = mending->margin_mm;; margin_mm *= 2) {
        struct window window = open_window(detours, mending->path, mending->next, margin_mm);
        if (!search(detours, &window)) {
            if (window.on + 1 == mending->path->count || is_hopeless(detours, mending->path))
                return false;
            continue;
        }
        int64_t added_mm = added_length_mm(mending, &window);
        if (is_whole(&window) || added_mm <= fixed_max(mending->small_mm, margin_mm / 2)) {
            splice(detours, window.back);
            mending->next = window.on + 1;
            mending->is_doubtful =
                !is_whole(&window) && (mending->is_doubtful || added_mm > mending->small_mm);
            return true;
        }
        margin_mm = fixed_max(margin_mm, added_mm);
    }
}

static bool is_open(const struct scene *scene, unsigned options, struct point2 a, struct point2 b) {
    return options & DETOUR_CHECKS_WALLS ? scene_has_room(scene, b) && scene_is_clear(scene, a, b)
                                         : scene_misses_solids(scene, a, b);
}

/* Another way round the level may now be shorter, though it shares little with this one. */
static void try_whole(struct detours *detours) {
    struct trail *mended = &detours->mended;
    flood_begin(detours->floods, mended->items[0], mended->items[mended->count - 1], HURRIED);
    if (run_floods(detours, STEPS_FOR_WHOLE) == WAY_FOUND &&
        whole_length_mm(&detours->piece) < whole_length_mm(mended))
        splice(detours, 0);
}

static void swap(struct trail *a, struct trail *b) {
    struct trail spare = *a;
    *a = *b;
    *b = spare;
}

/* Cuts the path's long legs, so that a window can start and end near to what blocks it. */
static struct mending begin_mending(struct detours *detours, struct trail *path, unsigned options) {
    const struct scene *scene = detours->scene;
    const int64_t length_mm = whole_length_mm(path);
    int64_t cell_mm = scene->walls ? scene->walls->cell_mm : OPEN_GROUND_CELL_MM;
    int64_t margin_mm = MARGIN_CELLS * cell_mm + INT64_C(4) * scene->radius_mm;
    if (length_mm <= WHOLE_MARGINS * margin_mm) {
        margin_mm *= WHOLE_MARGINS;
    } else {
        trail_subdivide(detours->pool, path, fixed_max(margin_mm, length_mm / MOST_PIECES),
                        &detours->mended);
        swap(path, &detours->mended);
    }
    detours->fans.ends[0] = path->items[0];
    detours->fans.ends[1] = path->items[path->count - 1];
    detours->mended.count = 0;
    trail_add(detours->pool, &detours->mended, path->items[0]);
    return (struct mending){.detours = detours,
                            .path = path,
                            .small_mm =
                                options & DETOUR_ANY_LENGTH ? INT64_MAX : length_mm / SMALL_SHARE,
                            .next = 1,
                            .margin_mm = margin_mm};
}

bool detours_mend(struct detours *detours, struct trail *path, unsigned options) {
    const struct scene *scene = detours->scene;
    size_t clear = 1;
    while (clear < path->count &&
           is_open(scene, options, path->items[clear - 1], path->items[clear]))
        clear++;
    if (clear == path->count)
        return true;
    struct mending mending = begin_mending(detours, path, options);
    struct trail *mended = &detours->mended;
    while (mending.next < path->count) {
        if (is_open(scene, options, mended->items[mended->count - 1], path->items[mending.next]))
            trail_add(detours->pool, mended, path->items[mending.next++]);
        else if (!pass_blockage(&mending))
            return false;
    }
    if (mending.is_doubtful)
        try_whole(detours);
    trail_simplify(mended, scene);
    swap(path, mended);
    return true;
}
