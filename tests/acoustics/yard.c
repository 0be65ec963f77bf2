/* Builds yards, and searches them by brute force in floating point. */
#include "acoustics/yard.h"

#include "support/test.h"
#include "world/built.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_BOXES = YARD_MOST_SOLIDS + YARD_CELLS * YARD_CELLS,
    MOST_SPOTS = 20000,
    SPOT_SPACING_MM = 150
};

/* A path that rests on one box may cut a little off another beside it. */
enum { GRAZE_MM = 12 };

void yard_draw(struct yard *yard, enum yard_kind kind) {
    *yard = (struct yard){.kind = kind};
    for (int row = 0; row < YARD_CELLS; row++) {
        memset(yard->cells[row], kind == YARD_OPEN ? '.' : '#', YARD_CELLS);
        if (row % (YARD_CELLS - 1))
            memset(yard->cells[row] + 1, '.', YARD_CELLS - 2);
        yard->cells[row][YARD_CELLS] = '\n';
    }
}

void yard_scatter_walls(struct yard *yard, struct random *random, char opening) {
    if (yard->kind == YARD_OPEN)
        return;
    for (int i = 0; i < 2; i++) {
        int64_t column = random_between(random, 2, YARD_CELLS - 4);
        memset(&yard->cells[i ? 3 : 9][column], '#', 2);
    }
    memset(yard->cells[6], '#', YARD_CELLS);
    yard->cells[6][random_between(random, 1, 4)] = opening;
    yard->cells[6][random_between(random, 6, 10)] = opening;
}

static int32_t run_of_walls(const struct yard *yard, int32_t row, int32_t column) {
    int32_t end = column;
    while (yard->cells[row][end] == '#')
        end++;
    return end - column;
}

static struct level *build_mesh(const struct yard *yard) {
    struct built built = {0};
    for (int32_t row = 0; row < YARD_CELLS; row++) {
        for (int32_t column = 0; column < YARD_CELLS; column++) {
            struct point at = {column * 1000, 0, row * 1000};
            int32_t run = run_of_walls(yard, row, column);
            if (yard->cells[row][column] == '+')
                built_door(&built, (struct point){at.x + 500, 0, at.z + 500}, 0);
            if (run)
                built_box(&built, at,
                          (struct point){at.x + run * 1000, YARD_HEIGHT_MM, at.z + 1000});
            column += run ? run - 1 : 0;
        }
    }
    for (int32_t y = -BUILT_SLAB_MM; y <= YARD_HEIGHT_MM; y += YARD_HEIGHT_MM + BUILT_SLAB_MM)
        built_box(&built, (struct point){0, y, 0},
                  (struct point){YARD_MM, y + BUILT_SLAB_MM, YARD_MM});
    return built_level(&built);
}

void yard_open(struct yard *yard) {
    struct error error;
    struct grid_source source = {.file = "yard",
                                 .text = {(const uint8_t *)yard->cells, sizeof yard->cells}};
    if (yard->kind == YARD_OPEN)
        REQUIRE_OK(level_open_ground(&yard->level, &error), error);
    else if (yard->kind == YARD_GRID)
        REQUIRE_OK(level_read_grid(&source, &yard->level, &error), error);
    else
        yard->level = build_mesh(yard);
    REQUIRE_OK(world_create(yard->level, &yard->world, &error), error);
    REQUIRE_OK(hearing_create(yard->world, &yard->hearing, &error), error);
}

void yard_close(struct yard *yard) {
    hearing_destroy(yard->hearing);
    world_destroy(yard->world);
    level_destroy(yard->level);
}

void yard_add(struct yard *yard, struct solid solid) {
    struct error error;
    REQUIRE(yard->solid_count < YARD_MOST_SOLIDS, "too many solids");
    REQUIRE_OK(world_add_solid(yard->world, &solid, &yard->solids[yard->solid_count++], &error),
               error);
}

void yard_remove(struct yard *yard, size_t index) {
    world_remove_solid(yard->world, yard->solids[index]);
    yard->solids[index] = yard->solids[--yard->solid_count];
}

static int32_t between(struct random *random, int32_t least, int32_t most) {
    return (int32_t)random_between(random, least, most);
}

struct solid yard_random_solid(struct random *random) {
    struct solid solid = {.blocks = BLOCKS_SOUND};
    int32_t shape = between(random, 0, 5);
    solid.at.x = between(random, 1500, YARD_MM - 1500);
    solid.at.y = shape ? 0 : between(random, 500, 2000);
    solid.at.z = between(random, 1500, YARD_MM - 1500);
    solid.size.x = between(random, 1000, 6000);
    solid.size.y = shape > 3 ? YARD_HEIGHT_MM : between(random, 800, 2800);
    solid.size.z = shape == 1 ? between(random, 800, 2000) : between(random, 10, 400);
    solid.facing = between(random, 0, FULL_TURN);
    return solid;
}

struct point yard_random_point(const struct yard *yard, struct random *random) {
    for (;;) {
        struct point at;
        at.x = between(random, 0, YARD_MM - 1);
        at.y = between(random, 0, 1) ? HEARING_EAR_HEIGHT_MM : between(random, 100, 2900);
        at.z = between(random, 0, YARD_MM - 1);
        if (yard->cells[at.z / 1000][at.x / 1000] == '.' && (at.x + 10) % 1000 > 20 &&
            (at.z + 10) % 1000 > 20)
            return at;
    }
}

struct hearing_check yard_ask(const struct yard *yard, struct point source, struct point ear,
                              int64_t range_mm) {
    struct error error;
    struct hearing_check check = {.ear = ear, .range_mm = range_mm};
    REQUIRE_OK(hearing_answer(yard->hearing, source, &check, 1, &error), error);
    return check;
}

struct spot {
    double at[3];
    double length_mm;
    bool is_done;
};

struct model_box {
    double middle[3], half[3], sine, cosine;
    double skin_mm;
};

struct model {
    struct model_box boxes[MOST_BOXES];
    size_t count;
    double ceiling_mm;
};

static void make_model(const struct yard *yard, struct model *model) {
    model->count = 0;
    model->ceiling_mm = yard->kind == YARD_OPEN ? HUGE_VAL : YARD_HEIGHT_MM;
    for (size_t i = 0; i < yard->solid_count; i++) {
        const struct solid *solid = yard->solids[i];
        double angle = (double)solid->facing * 2 * acos(-1) / FULL_TURN;
        model->boxes[model->count++] =
            (struct model_box){{solid->at.x, solid->at.y + solid->size.y / 2.0, solid->at.z},
                               {solid->size.x / 2.0, solid->size.y / 2.0, solid->size.z / 2.0},
                               sin(angle),
                               cos(angle),
                               2};
    }
    for (int32_t row = 0; row < YARD_CELLS; row++) {
        for (int32_t column = 0; column < YARD_CELLS; column++) {
            int32_t run = run_of_walls(yard, row, column);
            if (run)
                model->boxes[model->count++] = (struct model_box){
                    {column * 1000.0 + run * 500.0, YARD_HEIGHT_MM / 2.0, row * 1000.0 + 500},
                    {run * 500.0, YARD_HEIGHT_MM / 2.0 + 100, 500},
                    0,
                    1,
                    0.1};
            column += run;
        }
    }
}

static void to_box(const struct model_box *box, const double at[3], double local[3]) {
    double x = at[0] - box->middle[0];
    double z = at[2] - box->middle[2];
    local[0] = x * box->cosine - z * box->sine;
    local[1] = at[1] - box->middle[1];
    local[2] = x * box->sine + z * box->cosine;
}

static bool meets_box(const struct model_box *box, const double a[3], const double b[3],
                      double grown_mm) {
    double from[3];
    double to[3];
    to_box(box, a, from);
    to_box(box, b, to);
    double enters = 0;
    double leaves = 1;
    for (int axis = 3; axis--;) {
        double half = box->half[axis] + grown_mm;
        if ((from[axis] > half && to[axis] > half) || (from[axis] < -half && to[axis] < -half))
            return false;
        double run = to[axis] - from[axis];
        if (fabs(run) < 1e-9)
            continue;
        enters = fmax(enters, (-copysign(half, run) - from[axis]) / run);
        leaves = fmin(leaves, (copysign(half, run) - from[axis]) / run);
    }
    return enters <= leaves;
}

static bool is_clear(const struct model *model, const double a[3], const double b[3]) {
    for (size_t i = 0; i < model->count; i++)
        if (meets_box(&model->boxes[i], a, b, model->boxes[i].skin_mm))
            return false;
    return true;
}

static size_t add_spots(const struct model *model, const struct model_box *box, int edge,
                        struct spot *spots, size_t count) {
    int axis = edge / 4;
    int steps = (int)(2 * box->half[axis] / SPOT_SPACING_MM) + 1;
    for (int step = 0; step <= steps; step++) {
        double local[3];
        local[axis] = 2.0 * step / steps - 1;
        local[(axis + 1) % 3] = edge & 1 ? 1 : -1;
        local[(axis + 2) % 3] = edge & 2 ? 1 : -1;
        for (int i = 0; i < 3; i++)
            local[i] *= box->half[i] + box->skin_mm + 0.1;
        struct spot spot = {{box->middle[0] + local[0] * box->cosine + local[2] * box->sine,
                             box->middle[1] + local[1],
                             box->middle[2] - local[0] * box->sine + local[2] * box->cosine},
                            HUGE_VAL,
                            false};
        bool is_outside =
            spot.at[1] > model->ceiling_mm ||
            (model->ceiling_mm < HUGE_VAL && (fmin(spot.at[0], spot.at[2]) < 1000 ||
                                              fmax(spot.at[0], spot.at[2]) > YARD_MM - 1000));
        REQUIRE(count < MOST_SPOTS, "too many spots");
        if (spot.at[1] >= 0 && !is_outside && is_clear(model, spot.at, spot.at))
            spots[count++] = spot;
    }
    return count;
}

static void relax(const struct model *model, const struct spot *from, struct spot *to) {
    double x = from->at[0] - to->at[0];
    double y = from->at[1] - to->at[1];
    double z = from->at[2] - to->at[2];
    double length_mm = from->length_mm + sqrt(x * x + y * y + z * z);
    if (length_mm < to->length_mm && is_clear(model, from->at, to->at))
        to->length_mm = length_mm;
}

void yard_brute_force(const struct yard *yard, struct point source, const struct point *ears,
                      size_t count, double *lengths_mm) {
    static struct model model;
    static struct spot spots[MOST_SPOTS];
    make_model(yard, &model);
    size_t total = 0;
    for (; total < count; total++)
        spots[total] =
            (struct spot){{ears[total].x, ears[total].y, ears[total].z}, HUGE_VAL, false};
    struct spot *next = &spots[total++];
    *next = (struct spot){{source.x, source.y, source.z}, 0, false};
    for (size_t i = 0; i < model.count * 12; i++)
        total = add_spots(&model, &model.boxes[i / 12], (int)(i % 12), spots, total);
    while (next) {
        struct spot *from = next;
        from->is_done = true;
        next = NULL;
        for (struct spot *to = spots; to < spots + total; to++) {
            if (to->is_done)
                continue;
            relax(&model, from, to);
            next = to->length_mm < (next ? next->length_mm : HUGE_VAL) ? to : next;
        }
    }
    for (size_t i = 0; i < count; i++)
        lengths_mm[i] = spots[i].is_done ? spots[i].length_mm : -1;
}

bool yard_is_pierced(const struct yard *yard, struct point a, struct point b) {
    static struct model model;
    make_model(yard, &model);
    for (size_t i = 0; i < model.count; i++)
        if (meets_box(&model.boxes[i], (double[]){a.x, a.y, a.z}, (double[]){b.x, b.y, b.z},
                      -GRAZE_MM))
            return true;
    return fmin(a.y, b.y) < -2 || fmax(a.y, b.y) > model.ceiling_mm + 2;
}
