/* Dividing surveyed floors into rooms. First each square gets its clearance. Then squares are
 * sorted into kinds of space that never share a room. Last comes the watershed. */
#include "audio/reverb.h"

#include "base/sort.h"

enum {
    DIAGONAL_MM = 707, /* of a square */
    MOST_CLEARANCE_MM = 16000,
    PILLAR_STEPS = 6,     /* the most that the squares round a pillar are apart */
    DOORWAY_PERCENT = 65, /* of the narrower room's width */
    LEAST_ROOM_SQUARES = 16,
    LEAST_ROOM_DEPTH = 3, /* squares for each step of its openings */
    ROOF_SMOOTHINGS = 16, /* enough to lose a beam or a skylight of 2 m */
};

/* A passage whose clearance is at most `passage_mm` is no part of a space whose clearance reaches
 * `space_mm`. Narrowest first. */
static const struct scale {
    int32_t passage_mm, space_mm;
    bool only_outdoors;
} scales[] = {{1000, 2000, false}, {1500, 3000, false}, {6000, 10000, true}};

struct partition_work {
    struct pool *pool;
    const struct square *squares;
    size_t count;
    struct partition made;
    bool *outdoors;
    uint8_t *scale; /* of the widest space that it is part of, from 1; or 0 */
    int32_t *size;  /* of a room, in squares */
    VEC(int32_t) queue;
};

static size_t turned(size_t side, size_t quarters) {
    return (side + quarters) % SURVEY_SIDES;
}

/* Follows a wall, and returns whether it closes into a loop within PILLAR_STEPS. */
static bool is_pillar(const struct square *squares, int32_t first, size_t first_side) {
    int32_t low[] = {squares[first].column, squares[first].row};
    int32_t high[] = {low[0], low[1]};
    int32_t at = first;
    size_t side = first_side;
    for (int moves = 0; moves < 4 * PILLAR_STEPS * PILLAR_STEPS; moves++) {
        side = turned(side, 1);
        for (int i = 0; i < SURVEY_SIDES && squares[at].beside[side] >= 0; i++) {
            at = squares[at].beside[side];
            side = turned(side, 3);
        }
        if (at == first && side == first_side)
            return true;
        const int32_t place[] = {squares[at].column, squares[at].row};
        for (size_t i = 0; i < COUNT_OF(place); i++) {
            low[i] = place[i] < low[i] ? place[i] : low[i];
            high[i] = place[i] > high[i] ? place[i] : high[i];
            if (high[i] - low[i] > PILLAR_STEPS)
                return false;
        }
    }
    return false;
}

static void offer(struct partition_work *work, int32_t *distances_mm, int32_t square,
                  int32_t distance_mm) {
    if (square < 0 || distance_mm >= distances_mm[square])
        return;
    distances_mm[square] = distance_mm;
    VEC_PUSH(work->pool, &work->queue, square);
}

/* Lowers each distance to that of the shortest walk from what has been offered. */
static void spread(struct partition_work *work, int32_t *distances_mm) {
    for (size_t next = 0; next < work->queue.count; next++) {
        int32_t at = work->queue.items[next];
        for (size_t side = 0; side < SURVEY_SIDES; side++) {
            int32_t beside = work->squares[at].beside[side];
            if (beside < 0)
                continue;
            offer(work, distances_mm, beside, distances_mm[at] + SURVEY_STEP_MM);
            for (size_t quarters = 1; quarters < SURVEY_SIDES; quarters += 2)
                offer(work, distances_mm, work->squares[beside].beside[turned(side, quarters)],
                      distances_mm[at] + DIAGONAL_MM);
        }
    }
    work->queue.count = 0;
}

static int32_t *filled(const struct partition_work *work, int32_t value) {
    int32_t *items = pool_alloc(work->pool, work->count, sizeof *items);
    for (size_t i = 0; i < work->count; i++)
        items[i] = value;
    return items;
}

static void measure_clearances(struct partition_work *work) {
    work->made.clearance_mm = filled(work, MOST_CLEARANCE_MM);
    for (int32_t i = 0; i < (int32_t)work->count; i++)
        for (size_t side = 0; side < SURVEY_SIDES; side++)
            if (work->squares[i].beside[side] == SURVEY_WALL && !is_pillar(work->squares, i, side))
                offer(work, work->made.clearance_mm, i, SURVEY_STEP_MM / 2);
    spread(work, work->made.clearance_mm);
}

/* A square is outdoors if most of the floor around it is under the sky. */
static void find_outdoors(struct partition_work *work) {
    int32_t *sky = filled(work, 0);
    int32_t *next = filled(work, 0);
    size_t roofed = 0;
    for (size_t i = 0; i < work->count; i++) {
        sky[i] = work->squares[i].roofed ? -FIXED_ONE : FIXED_ONE;
        roofed += work->squares[i].roofed;
    }
    for (int pass = 0; pass < ROOF_SMOOTHINGS && roofed && roofed < work->count; pass++) {
        for (size_t i = 0; i < work->count; i++) {
            int32_t sum = sky[i];
            for (size_t side = 0; side < SURVEY_SIDES; side++) {
                int32_t beside = work->squares[i].beside[side];
                sum += beside < 0 ? sky[i] : sky[beside];
            }
            next[i] = sum / (SURVEY_SIDES + 1);
        }
        int32_t *last = sky;
        sky = next;
        next = last;
    }
    for (size_t i = 0; i < work->count; i++)
        work->outdoors[i] = sky[i] > 0;
    pool_free(work->pool, sky);
    pool_free(work->pool, next);
}

/* Marks the wide spaces of one scale: all that a ball too big for the passage can roll to, and the
 * corners that it misses. */
static void mark_spaces(struct partition_work *work, size_t number) {
    const struct scale *scale = &scales[number];
    const int32_t *clearance_mm = work->made.clearance_mm;
    int32_t corner_mm = (scale->passage_mm + SURVEY_STEP_MM) * DIAGONAL_MM / SURVEY_STEP_MM;
    int32_t *distances_mm = filled(work, corner_mm + 1);
    for (int32_t i = 0; i < (int32_t)work->count; i++)
        if (clearance_mm[i] + SURVEY_STEP_MM / 2 >= scale->space_mm &&
            (work->outdoors[i] || !scale->only_outdoors))
            offer(work, distances_mm, i, 0);
    for (size_t next = 0; next < work->queue.count; next++) {
        for (size_t side = 0; side < SURVEY_SIDES; side++) {
            int32_t beside = work->squares[work->queue.items[next]].beside[side];
            if (beside >= 0 && clearance_mm[beside] > scale->passage_mm)
                offer(work, distances_mm, beside, 0);
        }
    }
    spread(work, distances_mm);
    for (size_t i = 0; i < work->count; i++)
        if (distances_mm[i] <= corner_mm && (work->outdoors[i] || !scale->only_outdoors))
            work->scale[i] = (uint8_t)(number + 1);
    pool_free(work->pool, distances_mm);
}

struct ranked {
    int32_t clearance_mm, index;
    struct point ear;
};

static int compare_ranks(const void *first, const void *second) {
    const struct ranked *a = first;
    const struct ranked *b = second;
    return a->clearance_mm != b->clearance_mm ? b->clearance_mm - a->clearance_mm
                                              : point_order(a->ear, b->ear);
}

static void rank(struct partition_work *work) {
    struct ranked *ranks = pool_alloc(work->pool, work->count, sizeof *ranks);
    for (size_t i = 0; i < work->count; i++)
        ranks[i] = (struct ranked){work->made.clearance_mm[i], (int32_t)i,
                                   floor_survey_ear(&work->squares[i])};
    sort_items(ranks, work->count, sizeof *ranks, compare_ranks);
    work->made.widest_first = filled(work, 0);
    for (size_t i = 0; i < work->count; i++)
        work->made.widest_first[i] = ranks[i].index;
    pool_free(work->pool, ranks);
}

/* The rooms are a union-find forest, in which each root has its room's greatest clearance. */
static int32_t room_of(const struct partition_work *work, int32_t square) {
    int32_t *room = work->made.room;
    while (room[square] != square)
        square = room[square] = room[room[square]];
    return square;
}

static void join(struct partition_work *work, int32_t a, int32_t b) {
    bool a_is_wider = work->made.clearance_mm[a] >= work->made.clearance_mm[b];
    work->made.room[a_is_wider ? b : a] = a_is_wider ? a : b;
    work->size[a_is_wider ? a : b] = work->size[a] + work->size[b];
}

/* Returns the neighbour on that side, if it is in a room already and is of the same kind; or -1. */
static int32_t placed_beside(const struct partition_work *work, int32_t square, size_t side) {
    int32_t beside = work->squares[square].beside[side];
    bool alike = beside >= 0 && work->outdoors[beside] == work->outdoors[square] &&
                 work->scale[beside] == work->scale[square];
    return alike && work->made.room[beside] >= 0 ? beside : -1;
}

/* A square goes to the room of its widest neighbour. The first square between two rooms is the
 * middle of the widest opening between them, and they are one room unless that is a doorway. */
static void place(struct partition_work *work, int32_t square) {
    const int32_t *clearance_mm = work->made.clearance_mm;
    int32_t widest = -1;
    for (size_t side = 0; side < SURVEY_SIDES; side++) {
        int32_t beside = placed_beside(work, square, side);
        if (beside >= 0 && (widest < 0 || clearance_mm[beside] > clearance_mm[widest]))
            widest = beside;
    }
    work->made.room[square] = square;
    if (widest < 0)
        return;
    join(work, room_of(work, widest), square);
    for (size_t side = 0; side < SURVEY_SIDES; side++) {
        int32_t beside = placed_beside(work, square, side);
        int32_t own = room_of(work, square);
        int32_t other = beside < 0 ? own : room_of(work, beside);
        int64_t narrower_mm = fixed_min(clearance_mm[own], clearance_mm[other]);
        /* Half a step allows for where the lattice happens to fall. */
        if (other != own && (int64_t)(clearance_mm[square] + SURVEY_STEP_MM / 2) * 100 >
                                narrower_mm * DOORWAY_PERCENT)
            join(work, own, other);
    }
}

/* A niche, an archway, the eaves or the tip of a sharp corner is part of the room beside it. */
static void merge_small_rooms(struct partition_work *work) {
    int32_t *openings = filled(work, 0);
    for (int32_t i = 0; i < (int32_t)work->count; i++) {
        for (size_t side = 0; side < SURVEY_SIDES; side++) {
            int32_t beside = work->squares[i].beside[side];
            openings[room_of(work, i)] += beside >= 0 && room_of(work, beside) != room_of(work, i);
        }
    }
    bool *is_small = pool_alloc(work->pool, work->count, sizeof *is_small);
    for (size_t i = 0; i < work->count; i++)
        is_small[i] =
            work->size[i] < LEAST_ROOM_SQUARES || work->size[i] < LEAST_ROOM_DEPTH * openings[i];
    for (size_t i = 0; i < work->count; i++) {
        int32_t square = work->made.widest_first[i];
        for (size_t side = 0; side < SURVEY_SIDES; side++) {
            int32_t beside = work->squares[square].beside[side];
            int32_t own = room_of(work, square);
            int32_t other = beside < 0 ? own : room_of(work, beside);
            if (other == own || !is_small[own])
                continue;
            is_small[own] = is_small[other];
            join(work, other, own);
        }
    }
    pool_free(work->pool, openings);
    pool_free(work->pool, is_small);
}

struct partition partition_make(const struct floor_survey *floors) {
    struct partition_work work = {
        .pool = floors->pool, .squares = floors->squares.items, .count = floors->squares.count};
    work.outdoors = pool_alloc(work.pool, work.count, sizeof *work.outdoors);
    work.scale = pool_alloc(work.pool, work.count, sizeof *work.scale);
    work.size = filled(&work, 1);
    work.made.room = filled(&work, -1);
    measure_clearances(&work);
    find_outdoors(&work);
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        mark_spaces(&work, i);
    rank(&work);
    for (size_t i = 0; i < work.count; i++)
        place(&work, work.made.widest_first[i]);
    merge_small_rooms(&work);
    for (int32_t i = 0; i < (int32_t)work.count; i++)
        work.made.room[i] = room_of(&work, i);
    pool_free(work.pool, work.outdoors);
    pool_free(work.pool, work.scale);
    pool_free(work.pool, work.size);
    pool_free(work.pool, work.queue.items);
    return work.made;
}
