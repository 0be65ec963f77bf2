/* A small level is surveyed whole. A large one is surveyed a tile at a time, as the listener
 * reaches each tile, so it costs no more. A survey includes a margin around its tile. So a room
 * that fits in the margin is whole, and the same, in every survey that covers it. */
#include "audio/reverb.h"

#include "acoustics/hearing.h"
#include "base/sort.h"
#include "world/edit.h"
#include "world/grid.h"
#include "world/mesh.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_MM = 32000,
    MARGIN_MM = 32000,
    TILE_HEIGHT_MM = 8000, /* and the margin above and below */
    WHOLE_M2 = 20000,      /* the largest level that is one tile across */
    KEPT_SURVEYS = 8,
    SAMPLES = 9,
    ALOFT_MM = 5000,
    RAY_REACH_MM = 200000, /* the furthest sideways that a measure looks: that of outdoorness */
};

struct room_survey {
    struct pool pool;
    uint64_t last_use; /* 0 for none */
    struct floor_survey floors;
    struct partition partition;
    uint8_t *tails; /* by the square that stands for a room; TAIL_NONE until it is asked for */
};

struct rooms {
    const struct world *world;
    struct sound_rays rays; /* which take every door to be shut */
    uint64_t last_edit;     /* the last that has been heeded */
    struct room_survey surveys[KEPT_SURVEYS];
    uint64_t uses;
    /* The present call: */
    struct square square;
    struct room_survey *survey;
    enum reverb_tail tail;
};

enum status rooms_create(const struct world *world, struct rooms **rooms, struct error *error) {
    *rooms = calloc(1, sizeof **rooms);
    if (!*rooms)
        return error_no_memory(error);
    (*rooms)->world = world;
    (*rooms)->rays = (struct sound_rays){{.world = world}, true};
    return STATUS_OK;
}

static void forget(struct room_survey *survey) {
    pool_release(&survey->pool);
    *survey = (struct room_survey){0};
}

void rooms_destroy(struct rooms *rooms) {
    if (!rooms)
        return;
    for (size_t i = 0; i < KEPT_SURVEYS; i++)
        forget(&rooms->surveys[i]);
    free(rooms);
}

static struct rectangle area_of(struct survey_bounds bounds) {
    return (struct rectangle){{bounds.low.x, bounds.high.x}, {bounds.low.z, bounds.high.z}};
}

/* An edit outside a survey leaves its rooms as they are, but may change what is measured in them.
 */
static void heed_edit(struct room_survey *survey, const struct world_edit *edit) {
    struct rectangle area = area_of(survey->floors.bounds);
    if (!edit || rectangle_meets(rectangle_grown(area, 2 * SURVEY_STEP_MM), edit->area))
        forget(survey);
    else if (rectangle_meets(rectangle_grown(area, RAY_REACH_MM + SURVEY_STEP_MM), edit->area))
        memset(survey->tails, TAIL_NONE, survey->floors.squares.count);
}

static void heed_edits(struct rooms *rooms) {
    while (rooms->last_edit < world_last_edit(rooms->world)) {
        const struct world_edit *edit = world_edit(rooms->world, ++rooms->last_edit);
        for (size_t i = 0; i < KEPT_SURVEYS && (!edit || (edit->blocks & BLOCKS_SOUND)); i++)
            if (rooms->surveys[i].last_use)
                heed_edit(&rooms->surveys[i], edit);
        if (!edit)
            rooms->last_edit = world_last_edit(rooms->world);
    }
}

/* Returns the bounds of a grid or a mesh. Only x and z are used. */
static struct survey_bounds bounds_of_level(const struct world *world) {
    const struct grid *grid = world_grid(world);
    if (grid)
        return (struct survey_bounds){.high = point_make((int64_t)grid->columns * grid->cell_mm, 0,
                                                         (int64_t)grid->rows * grid->cell_mm)};
    const struct mesh *mesh = level_mesh(world_level(world));
    return (struct survey_bounds){mesh->least, mesh->greatest};
}

static bool is_open_ground(const struct world *world) {
    return !world_grid(world) && !level_mesh(world_level(world));
}

static struct survey_bounds bounds_around(const struct world *world, struct point ear) {
    int64_t x = fixed_div_floor(ear.x, TILE_MM) * TILE_MM;
    int64_t y = fixed_div_floor(ear.y, TILE_HEIGHT_MM) * TILE_HEIGHT_MM;
    int64_t z = fixed_div_floor(ear.z, TILE_MM) * TILE_MM;
    struct survey_bounds tile = {point_make(x - MARGIN_MM, y - TILE_HEIGHT_MM, z - MARGIN_MM),
                                 point_make(x + TILE_MM + MARGIN_MM,
                                            y + TILE_HEIGHT_MM + TILE_HEIGHT_MM,
                                            z + TILE_MM + MARGIN_MM)};
    if (is_open_ground(world))
        return tile;
    struct survey_bounds level = bounds_of_level(world);
    struct survey_bounds whole = {
        point_make(level.low.x - SURVEY_STEP_MM, tile.low.y, level.low.z - SURVEY_STEP_MM),
        point_make(level.high.x + SURVEY_STEP_MM, tile.high.y, level.high.z + SURVEY_STEP_MM)};
    int64_t area_mm2 =
        ((int64_t)whole.high.x - whole.low.x) * ((int64_t)whole.high.z - whole.low.z);
    return area_mm2 <= (int64_t)WHOLE_M2 * FIXED_ONE * FIXED_ONE ? whole : tile;
}

static int64_t median(int64_t values[SAMPLES]) {
    sort_items(values, SAMPLES, sizeof *values, sort_by_number);
    return values[SAMPLES / 2];
}

static int compare_places(const void *first, const void *second) {
    return point_order(*(const struct point *)first, *(const struct point *)second);
}

/* Chooses points spread over the quarter of the room that is furthest from its walls, ties
 * included. */
static void choose_samples(struct room_survey *survey, int32_t room,
                           struct point samples[SAMPLES]) {
    const struct partition *partition = &survey->partition;
    size_t size = 0;
    for (size_t i = 0; i < survey->floors.squares.count; i++)
        size += partition->room[i] == room;
    struct point *middle = pool_alloc(&survey->pool, size, sizeof *middle);
    size_t count = 0;
    int32_t least_mm = 0;
    for (size_t i = 0; i < survey->floors.squares.count; i++) {
        int32_t square = partition->widest_first[i];
        if (partition->room[square] != room)
            continue;
        if (count > size / 4 && partition->clearance_mm[square] < least_mm)
            break;
        least_mm = partition->clearance_mm[square];
        middle[count++] = floor_survey_ear(&survey->floors.squares.items[square]);
    }
    sort_items(middle, count, sizeof *middle, compare_places);
    /* Steps of the golden ratio do not fall into line with the room's rows, as even ones would. */
    for (size_t i = 0; i < SAMPLES; i++)
        samples[i] = middle[(500 + i * 618) % FIXED_ONE * count / FIXED_ONE];
    pool_free(&survey->pool, middle);
}

static enum reverb_tail measure(struct rooms *rooms, struct room_survey *survey, int32_t room) {
    struct point samples[SAMPLES];
    choose_samples(survey, room, samples);
    int64_t horizontal_mm[SAMPLES];
    int64_t elevated_mm[SAMPLES];
    int64_t ceiling_mm[SAMPLES];
    int64_t outdoorness[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        struct space_measures space = space_probe_sweep(&rooms->rays, samples[i]);
        horizontal_mm[i] = space.horizontal_mm;
        elevated_mm[i] = space.elevated_mm;
        ceiling_mm[i] = space.ceiling_mm;
        outdoorness[i] = hearing_outdoorness_by(&rooms->rays, samples[i]);
    }
    return space_probe_tail((struct space_measures){median(horizontal_mm), median(elevated_mm),
                                                    median(ceiling_mm), median(outdoorness)});
}

static void look_up(void *context) {
    struct rooms *rooms = context;
    struct room_survey *survey = rooms->survey;
    if (!survey->last_use) {
        survey->floors = (struct floor_survey){.pool = &survey->pool, .rays = &rooms->rays};
        floor_survey_fill(&survey->floors, rooms->square,
                          bounds_around(rooms->world, floor_survey_ear(&rooms->square)));
        survey->partition = partition_make(&survey->floors);
        survey->tails = pool_alloc(&survey->pool, survey->floors.squares.count, 1);
    }
    survey->last_use = ++rooms->uses;
    int32_t room = survey->partition.room[floor_survey_find(&survey->floors, &rooms->square)];
    if (!survey->tails[room])
        survey->tails[room] = (uint8_t)measure(rooms, survey, room);
    rooms->tail = (enum reverb_tail)survey->tails[room];
}

/* Returns this tile's survey that reached the square. If there is none, empties the least recently
 * used survey and returns that. */
static struct room_survey *survey_of(struct rooms *rooms, const struct square *square) {
    struct survey_bounds bounds = bounds_around(rooms->world, floor_survey_ear(square));
    struct room_survey *oldest = rooms->surveys;
    for (size_t i = 0; i < KEPT_SURVEYS; i++) {
        struct room_survey *survey = &rooms->surveys[i];
        if (survey->last_use && point_equal(survey->floors.bounds.low, bounds.low) &&
            floor_survey_find(&survey->floors, square) >= 0)
            return survey;
        if (survey->last_use < oldest->last_use)
            oldest = survey;
    }
    forget(oldest);
    return oldest;
}

/* Returns whether a whole survey around the point fits in the range of coordinates. */
static bool is_within_limits(struct point ear) {
    int64_t most = fixed_max(fixed_abs(ear.x), fixed_max(fixed_abs(ear.y), fixed_abs(ear.z)));
    return most < POINT_LIMIT_MM - 2 * (TILE_MM + MARGIN_MM);
}

static bool stop_at_once(void *context, const struct solid *solid) {
    (void)context;
    (void)solid;
    return true;
}

static bool has_walls_around(const struct world *world, struct point ear) {
    return !is_open_ground(world) || world_solids_in(world, area_of(bounds_around(world, ear)),
                                                     BLOCKS_SOUND, stop_at_once, NULL);
}

enum status rooms_tail_at(struct rooms *rooms, struct point ear, enum reverb_tail *tail,
                          struct error *error) {
    struct square *square = &rooms->square;
    *tail = TAIL_NONE;
    if (!is_within_limits(ear) || !has_walls_around(rooms->world, ear) ||
        !floor_survey_square_near(&rooms->rays, ear, square) ||
        (!square->roofed && ear.y - square->floor_mm > ALOFT_MM))
        return STATUS_OK;
    heed_edits(rooms);
    rooms->survey = survey_of(rooms, square);
    if (pool_run(&rooms->survey->pool, look_up, rooms, error)) {
        forget(rooms->survey);
        return error->status;
    }
    *tail = rooms->tail;
    return STATUS_OK;
}
