/* Rooms made at random, by splitting rectangles. */
#include "acoustics/rooms.h"

#include "base/fixed.h"
#include "support/test.h"

enum { LEAST_CELLS = 15, MOST_CELLS = 50, DOORWAY_CELLS = 5, LISTENERS = 32, MOST_WAITING = 64 };

/* The cells from `low` up to, but not including, `high`. */
struct area {
    int32_t low[2], high[2];
};

static uint8_t *cell_at(const struct rooms *rooms, int32_t column, int32_t row) {
    return &rooms->text.data[row * (rooms->side + 1) + column];
}

static void add_wall(struct rooms *rooms, struct area wall) {
    if (wall.low[0] >= wall.high[0] || wall.low[1] >= wall.high[1])
        return;
    for (int32_t row = wall.low[1]; row < wall.high[1]; row++)
        memset(cell_at(rooms, wall.low[0], row), '#', (size_t)(wall.high[0] - wall.low[0]));
    /* It reaches a little into whatever it meets, so that turning the mesh opens no crack. */
    built_box(&rooms->built,
              (struct point){wall.low[0] * ROOMS_CELL_MM - 2, -2, wall.low[1] * ROOMS_CELL_MM - 2},
              (struct point){wall.high[0] * ROOMS_CELL_MM + 2, BUILT_STOREY_MM + 2,
                             wall.high[1] * ROOMS_CELL_MM + 2});
}

static bool is_wall_at(const struct rooms *rooms, int axis, int32_t across, int32_t along) {
    return *cell_at(rooms, axis ? along : across, axis ? across : along) == '#';
}

/* Builds a wall across the area, with a doorway in most stretches of 6 m. False if it would end in
 * another wall's doorway. */
static bool divide(struct rooms *rooms, struct random *random, struct area area, int axis,
                   int32_t at) {
    int32_t end = area.high[!axis];
    for (int32_t i = at - 1; i <= at + 1; i++)
        if (!is_wall_at(rooms, axis, i, area.low[!axis] - 1) || !is_wall_at(rooms, axis, i, end))
            return false;
    struct area wall = area;
    wall.low[axis] = at;
    wall.high[axis] = at + 1;
    for (int32_t start = area.low[!axis]; end - start >= LEAST_CELLS; start += 2 * LEAST_CELLS) {
        int64_t last = fixed_min(start + 2 * LEAST_CELLS, end) - DOORWAY_CELLS - 1;
        wall.high[!axis] = (int32_t)random_between(random, start + 1, last);
        if (!random_below(random, 5))
            continue;
        add_wall(rooms, wall);
        wall.low[!axis] = wall.high[!axis] + DOORWAY_CELLS;
    }
    wall.high[!axis] = end;
    add_wall(rooms, wall);
    return true;
}

static void split_all(struct rooms *rooms, struct random *random) {
    struct area waiting[MOST_WAITING] = {{{1, 1}, {rooms->side - 1, rooms->side - 1}}};
    for (int count = 1; count;) {
        struct area area = waiting[--count];
        int axis = area.high[1] - area.low[1] > area.high[0] - area.low[0];
        if (area.high[axis] - area.low[axis] <= MOST_CELLS)
            continue;
        for (int tries = 0; tries < 20; tries++) {
            int32_t at = (int32_t)random_between(random, area.low[axis] + LEAST_CELLS,
                                                 area.high[axis] - LEAST_CELLS - 1);
            if (!divide(rooms, random, area, axis, at))
                continue;
            waiting[count] = waiting[count + 1] = area;
            waiting[count++].high[axis] = at;
            waiting[count++].low[axis] = at + 1;
            break;
        }
    }
}

void rooms_make(struct rooms *rooms, struct random *random) {
    int32_t side = rooms->side;
    for (int32_t i = 0; i < side * (side + 1); i++)
        bytes_append_text(&rooms->text, i % (side + 1) == side ? "\n" : ".");
    REQUIRE(!rooms->text.failed, "out of memory");
    for (int32_t at = 0; at < side; at += side - 1) {
        add_wall(rooms, (struct area){{at, 0}, {at + 1, side}});
        add_wall(rooms, (struct area){{0, at}, {side, at + 1}});
    }
    split_all(rooms, random);
    int32_t ceiling_mm = BUILT_STOREY_MM + rooms->headroom_mm;
    for (int32_t y = -BUILT_SLAB_MM; y <= ceiling_mm; y += ceiling_mm + BUILT_SLAB_MM)
        built_box(&rooms->built, (struct point){0, y, 0},
                  (struct point){side * ROOMS_CELL_MM, y + BUILT_SLAB_MM, side * ROOMS_CELL_MM});
    rooms->mesh = built_level(&rooms->built);
    struct grid_source source = {
        .file = "rooms", .text = bytes_span(&rooms->text), .cell_mm = ROOMS_CELL_MM};
    struct error error;
    REQUIRE_OK(level_read_grid(&source, &rooms->grid, &error), error);
}

void rooms_release(struct rooms *rooms) {
    level_destroy(rooms->grid);
    level_destroy(rooms->mesh);
    bytes_release(&rooms->text);
}

struct point rooms_point(const struct rooms *rooms, struct random *random, struct point near,
                         int64_t reach_mm) {
    for (;;) {
        struct point at;
        REQUIRE(level_random_floor(rooms->grid, random, &at), "there is no floor");
        at.y = HEARING_EAR_HEIGHT_MM;
        bool is_clear = !reach_mm || point_distance(near, at) <= reach_mm;
        for (int i = 0; i < 4 && is_clear; i++)
            is_clear = !level_in_wall(
                rooms->grid, (struct point){at.x + i % 2 * 20 - 10, at.y, at.z + i / 2 * 20 - 10});
        if (is_clear)
            return at;
    }
}

static void tally(const struct hearing_check *exact, const struct hearing_check *check,
                  struct agreement *agreement) {
    bool is_heard = exact->heard && exact->path_mm <= check->range_mm;
    agreement->checks++;
    agreement->heard += is_heard && check->heard;
    agreement->excess_mm += is_heard && check->heard ? check->path_mm - exact->path_mm : 0;
    agreement->wrong += is_heard != check->heard;
    agreement->far_wrong +=
        is_heard != check->heard &&
        fixed_abs(exact->path_mm - check->range_mm) * 100 > 15 * check->range_mm;
    agreement->leaks += check->heard && !exact->heard;
}

void rooms_compare(const struct rooms *rooms, struct random *random, int noises, int64_t range_mm,
                   struct agreement *agreement) {
    struct error error;
    struct world *worlds[2];
    struct hearing *hearings[2];
    for (int i = 0; i < 2; i++) {
        REQUIRE_OK(world_create(i ? rooms->mesh : rooms->grid, &worlds[i], &error), error);
        REQUIRE_OK(hearing_create(worlds[i], &hearings[i], &error), error);
    }
    for (int noise = 0; noise < noises; noise++) {
        struct point source = rooms_point(rooms, random, (struct point){0}, 0);
        struct hearing_check exact[LISTENERS];
        struct hearing_check checks[LISTENERS];
        for (int i = 0; i < LISTENERS; i++) {
            struct point ear = rooms_point(rooms, random, source, range_mm);
            exact[i] = (struct hearing_check){.ear = ear, .range_mm = 20 * range_mm};
            checks[i] = (struct hearing_check){
                .ear = built_point(&rooms->built, ear.x, ear.y, ear.z), .range_mm = range_mm};
        }
        REQUIRE_OK(hearing_answer(hearings[0], source, exact, LISTENERS, &error), error);
        source = built_point(&rooms->built, source.x, source.y, source.z);
        REQUIRE_OK(hearing_answer(hearings[1], source, checks, LISTENERS, &error), error);
        for (int i = 0; i < LISTENERS; i++)
            tally(&exact[i], &checks[i], agreement);
    }
    for (int i = 0; i < 2; i++) {
        hearing_destroy(hearings[i]);
        world_destroy(worlds[i]);
    }
}
