/* Drawing a sound map's plan: the floor, the walls and doors, the paths and the sources. */
#include "apps/soundmap/picture.h"
#include "base/decimal.h"
#include "content/limits.h"

#include <math.h>
#include <string.h>

enum {
    LABEL_GRAIN = 4, /* labels reserve room on a grid of squares this many pixels wide */
    MOST_NAMED = 60, /* with more sources in view, names would hide the floor */
    MARK_RADIUS = 10,
};

/* Returns the colour that is `part` of the way from a to b, where 0 <= part <= 1. */
static uint32_t colour_between(uint32_t a, uint32_t b, double part) {
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8)
        colour |= (uint32_t)lrint((a >> shift & 0xff) * (1 - part) + (b >> shift & 0xff) * part)
                  << shift;
    return colour;
}

/* Each band is darker than the last, so the order shows in grey and with any colour blindness. */
struct paint picture_band_paint(int band) {
    static const uint32_t ramp[PICTURE_BANDS] = {0xfff8d2, 0xfee9a4, 0xfdd47e, 0xfbbb62, 0xf69f52,
                                                 0xec8150, 0xdb6459, 0xc24c68, 0xa23a76, 0x7c2d7e};
    return (struct paint){ramp[band], HATCHING_NONE};
}

/* The hues are Okabe and Ito's. Seven hues and six hatchings give 42 pairs before one repeats. */
struct paint picture_sound_paint(size_t index) {
    static const uint32_t hues[PICTURE_HUES] = {0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442,
                                                0x0072b2, 0xd55e00, 0xcc79a7};
    return (struct paint){colour_between(hues[index % PICTURE_HUES], PAPER, 0.2),
                          (enum hatching)(index % HATCHING_RISING)};
}

uint32_t picture_colour_at(struct paint paint, int x, int y) {
    enum { PITCH = 8 };
    int u = x % PITCH;
    int v = y % PITCH;
    const bool marked[] = {
        [HATCHING_DOTS] = u < 2 && v < 2,   [HATCHING_ROWS] = v == 0,
        [HATCHING_COLUMNS] = u == 0,        [HATCHING_FALLING] = u == v,
        [HATCHING_MESH] = u == 0 || v == 0, [HATCHING_RISING] = u + v == PITCH - 1};
    return marked[paint.hatching] ? colour_between(paint.colour, INK, 0.25) : paint.colour;
}

static int band_of(int64_t value, int64_t full) {
    return (int)fixed_clamp((value - 1) * PICTURE_BANDS / fixed_max(full, 1), 0, PICTURE_BANDS - 1);
}

/* How one square is drawn. A contour separates floor squares whose regions differ. */
struct shade {
    struct paint paint;
    int64_t region; /* negative off the floor */
};

static struct shade banded(int band) {
    return (struct shade){picture_band_paint(band), band + 1};
}

static struct shade shade_of(const struct picture *picture, size_t square) {
    const struct soundmap *map = picture->map;
    if (map->plan.ground[square] != PLAN_FLOOR)
        return (struct shade){map->plan.ground[square] == PLAN_WALL ? PAINT_WALL : PAINT_NOTHING,
                              -1};
    uint32_t number = map->loudest[square];
    if (map->def.mode == SOUNDMAP_NOISE)
        return map->noise_paths_mm[square] < 0
                   ? (struct shade){PAINT_SILENT, 0}
                   : banded(PICTURE_BANDS - 1 -
                            band_of(map->noise_paths_mm[square], map->def.noise_mm));
    if (map->def.mode == SOUNDMAP_BED)
        return banded(
            band_of(falloff_bed_level(map->levels[square]) - FULL_LEVEL / 2, FULL_LEVEL / 2));
    if (!number)
        return (struct shade){map->def.mode == SOUNDMAP_GAPS ? PAINT_GAP : PAINT_SILENT, 0};
    if (map->def.mode == SOUNDMAP_DOMINANT)
        return (struct shade){picture_sound_paint(picture->sound_of[number - 1]), number};
    return map->def.mode == SOUNDMAP_LOUDNESS
               ? banded(band_of(map->loudnesses[square], picture->full_loudness))
               : (struct shade){PAINT_HEARD, 1};
}

/* The floor is a raster of data, so it is written straight into the pixels. */
static void draw_floor(struct picture *picture) {
    const struct plan *plan = &picture->map->plan;
    struct pixel_box area = picture->area;
    bool by_source = picture->map->def.mode == SOUNDMAP_DOMINANT;
    /* At a small scale, contours would hide the colours. */
    double edge = by_source ? 0.7 : 0.2 * (picture->scale * FIXED_ONE > 8);
    int64_t *above = pool_alloc(&picture->map->pool, (size_t)area.width, sizeof *above);
    for (int y = 0; y < area.height; y++) {
        uint32_t *pixels =
            picture->pen.pixels + (size_t)(area.y + y) * (size_t)picture->pen.width + area.x;
        size_t row = (size_t)((y + 0.5) * plan->rows / area.height);
        for (int x = 0; x < area.width; x++) {
            size_t column = (size_t)((x + 0.5) * plan->columns / area.width);
            struct shade shade = shade_of(picture, row * (size_t)plan->columns + column);
            uint32_t colour = picture_colour_at(shade.paint, x, y);
            bool on_contour = (y && above[x] >= 0 && above[x] != shade.region) ||
                              (x && above[x - 1] >= 0 && above[x - 1] != shade.region);
            if (on_contour && shade.region >= 0)
                colour = colour_between(shade.paint.colour, INK, edge);
            above[x] = shade.region;
            pixels[x] = colour;
        }
    }
}

static struct pixel_point pixel_of(const struct picture *picture, struct point at) {
    const struct plan_box *box = &picture->map->plan.box;
    return (struct pixel_point){picture->area.x + ((double)at.x - box->x_mm) * picture->scale,
                                picture->area.y + ((double)at.z - box->z_mm) * picture->scale};
}

static struct pixel_point pixel_between(struct pixel_point a, struct pixel_point b, double part) {
    return (struct pixel_point){a.x + (b.x - a.x) * part, a.y + (b.y - a.y) * part};
}

/* A shut door is a bar from jamb to jamb, and an open one is that bar's two ends. */
void picture_door(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
                  bool open) {
    enum { DOOR_COLOUR = 0x7ff0ff };
    for (int end = 0; end < (open ? 2 : 1); end++) {
        struct pixel_point from = end ? b : a;
        struct pixel_point to = open ? pixel_between(a, b, end ? 0.8 : 0.2) : b;
        pen_bar(pen, from, to, width, INK);
        pen_bar(pen, from, to, width - fmin(2, width / 3), open ? PAPER : DOOR_COLOUR);
    }
}

/* A bar of at least three pixels, so that the thinnest screen shows. */
void picture_solid(struct pen *pen, struct pixel_point a, struct pixel_point b, double width) {
    pen_bar(pen, a, b, fmax(width, 3), SOLID_COLOUR);
}

/* A solid that is above or below the ears is only outlined, so that the floor shows. */
static void draw_solid(struct picture *picture, const struct solid *solid) {
    const struct soundmap *map = picture->map;
    struct pixel_point corners[4];
    for (size_t i = 0; i < 4; i++)
        corners[i] = pixel_of(picture, point2_at(solid->corners[i], 0));
    for (size_t i = 0; i < 4; i++)
        picture_solid(&picture->pen, corners[i], corners[(i + 1) % 4], 0);
    if (extent_holds(solid->y, map->storeys.items[map->storey].y_mm + HEARING_EAR_HEIGHT_MM))
        picture_solid(&picture->pen, pixel_between(corners[0], corners[3], 0.5),
                      pixel_between(corners[1], corners[2], 0.5), solid->size.z * picture->scale);
}

static void draw_walls_and_doors(struct picture *picture) {
    const struct plan *plan = &picture->map->plan;
    for (size_t i = 0; i < plan->walls.count; i++)
        pen_line(&picture->pen, pixel_of(picture, plan->walls.items[i].ends[0]),
                 pixel_of(picture, plan->walls.items[i].ends[1]),
                 fmax(1.2, fmin(picture->scale * 100, 4)), PAINT_WALL.colour);
    for (size_t i = 0; i < picture->map->screens.count; i++)
        draw_solid(picture, &picture->map->screens.items[i]);
    for (size_t i = 0; i < plan->doors.count; i++) {
        const struct plan_door *door = &plan->doors.items[i];
        picture_door(&picture->pen, pixel_of(picture, door->ends[0]),
                     pixel_of(picture, door->ends[1]), fmax(3, fmin(picture->scale * 400, 10)),
                     world_door(picture->map->world, door->number)->open);
    }
}

/* Returns whether a point at ear height belongs to another storey. */
static bool is_elsewhere(const struct soundmap *map, struct point at) {
    return plan_storey_at(map->storeys, at.y - HEARING_EAR_HEIGHT_MM) != map->storey;
}

static void draw_leg(struct picture *picture, struct point a, struct point b, double width,
                     bool halo) {
    uint32_t colour =
        is_elsewhere(picture->map, point_between(a, b, 1, 2)) ? FAR_WAY_COLOUR : WAY_COLOUR;
    pen_line(&picture->pen, pixel_of(picture, a), pixel_of(picture, b), halo ? width + 2 : width,
             halo ? PAPER : colour);
}

static void draw_ways(struct picture *picture) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < picture->map->sources.count; i++) {
            const struct map_source *source = &picture->map->sources.items[i];
            double width = 1.5 + 5.0 * (double)soundmap_loudness(source, source->level) /
                                     (double)picture->full_loudness;
            for (size_t j = 1; j < source->way.count; j++)
                draw_leg(picture, source->way.items[j - 1], source->way.items[j], width, !pass);
        }
    }
}

void picture_source(struct pen *pen, struct pixel_point at, size_t number, bool here) {
    char text[DECIMAL_TEXT_SIZE];
    struct text_style style = {.size = 11, .colour = INK, .align = 0.5, .bold = true};
    decimal_format((int64_t)number, 0, text);
    double stretch = number ? fmax(0, pen_text_width(pen, style, text) / 2.0 - 6) : 0;
    struct pixel_point left = {at.x - stretch, at.y};
    struct pixel_point right = {at.x + stretch, at.y};
    double size = number ? 2 * MARK_RADIUS : 6;
    pen_line(pen, left, right, size, INK);
    pen_line(pen, left, right, size - 2.6, here ? PAPER : 0xaab0bb);
    if (number)
        pen_text(pen, at, style, text);
}

void picture_cross(struct pen *pen, struct pixel_point at) {
    for (int pass = 0; pass < 2; pass++)
        for (int slant = -6; slant <= 6; slant += 12)
            pen_line(pen, (struct pixel_point){at.x - 6, at.y - slant},
                     (struct pixel_point){at.x + 6, at.y + slant}, pass ? 3 : 7,
                     pass ? INK : PAPER);
}

/* Reserves a box for a label. Returns false if the box leaves the plan or overlaps another label.
 */
static bool reserve(const struct picture *picture, bool *taken, struct pixel_box box) {
    int columns = picture->pen.width / LABEL_GRAIN + 1;
    struct pixel_box area = picture->area;
    int slack = MARK_RADIUS + 2;
    if (box.x < area.x - slack || box.y < area.y - slack ||
        box.x + box.width > area.x + area.width + slack ||
        box.y + box.height > area.y + area.height + slack)
        return false;
    for (int pass = 0; pass < 2; pass++) {
        for (int y = box.y / LABEL_GRAIN; y <= (box.y + box.height) / LABEL_GRAIN; y++) {
            for (int x = box.x / LABEL_GRAIN; x <= (box.x + box.width) / LABEL_GRAIN; x++) {
                if (!pass && taken[y * columns + x])
                    return false;
                taken[y * columns + x] = pass;
            }
        }
    }
    return true;
}

static struct pixel_box box_around(struct pixel_point at, int half_width, int half_height) {
    return (struct pixel_box){(int)at.x - half_width, (int)at.y - half_height, 2 * half_width,
                              2 * half_height};
}

/* Draws a label on the first side of a source that has room. Returns false if no side has. */
static bool place_label(struct picture *picture, bool *taken, struct pixel_point at, int room,
                        const char *text) {
    enum { GAP = MARK_RADIUS + LABEL_GRAIN + 1, HALF_HEIGHT = 10, PADDING = 7 };
    static const int sides[][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                   {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    struct pen *pen = &picture->pen;
    struct text_style style = {.size = 13, .colour = INK, .room = room, .align = 0.5};
    int half = (int)fixed_max(pen_text_width(pen, style, text) / 2 + PADDING, HALF_HEIGHT);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        /* Above or below, a label is centred or else starts at the source. */
        int across = sides[i][1] ? half - HALF_HEIGHT : half + GAP;
        struct pixel_point middle = {floor(at.x) + sides[i][0] * across,
                                     floor(at.y) + sides[i][1] * (GAP + HALF_HEIGHT)};
        if (!reserve(picture, taken, box_around(middle, half, HALF_HEIGHT)))
            continue;
        struct pixel_point left = {middle.x - half + HALF_HEIGHT, middle.y};
        struct pixel_point right = {middle.x + half - HALF_HEIGHT, middle.y};
        pen_line(pen, left, right, 2 * HALF_HEIGHT + 1, FAINT_INK);
        pen_line(pen, left, right, 2 * HALF_HEIGHT, PAPER);
        pen_text(pen, middle, style, text);
        return true;
    }
    return false;
}

static void draw_name(struct picture *picture, bool *taken, const struct map_source *source) {
    enum { WIDE = 240, NARROW = 120 };
    char digits[DECIMAL_TEXT_SIZE];
    char text[LIMIT_NAME_BYTES + DECIMAL_TEXT_SIZE + sizeof "% " NAME_FORMAT];
    decimal_format((soundmap_loudness(source, source->level) + 50) / 100, 1, digits);
    (void)snprintf(text, sizeof text, "%s%s" NAME_FORMAT, source->way.count ? digits : "",
                   source->way.count ? "% " : "", source->name);
    struct pixel_point at = pixel_of(picture, source->at);
    if (picture->pen.layout && !place_label(picture, taken, at, WIDE, text))
        place_label(picture, taken, at, NARROW, text);
}

static bool in_view(const struct picture *picture, struct pixel_point at) {
    struct pixel_box area = picture->area;
    return at.x >= area.x && at.y >= area.y && at.x <= area.x + area.width &&
           at.y <= area.y + area.height;
}

/* Draws a dot for each source that is on this storey or heard on it. Numbers, and then names, are
 * added where there is room. In a crowd the numbers are spaced out, so that the floor still shows.
 */
static void draw_sources(struct picture *picture) {
    struct soundmap *map = picture->map;
    struct pen *pen = &picture->pen;
    bool *taken = pool_alloc(&map->pool, (size_t)pen->width / LABEL_GRAIN + 1,
                             (size_t)pen->height / LABEL_GRAIN + 1);
    VEC(size_t) shown = {0};
    size_t way_count = 0;
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct map_source *source = &map->sources.items[i];
        bool here = plan_storey_at(map->storeys, source->at.y) == map->storey;
        way_count += source->way.count > 0;
        if ((here || source->heard_count || source->way.count) &&
            in_view(picture, pixel_of(picture, source->at))) {
            VEC_PUSH(&map->pool, &shown, i);
            picture_source(pen, pixel_of(picture, source->at), 0, here);
        }
    }
    bool crowd = shown.count > MOST_NAMED;
    bool has_point =
        map->def.mode >= SOUNDMAP_PATHS && in_view(picture, pixel_of(picture, map->point));
    int half = crowd && map->def.mode < SOUNDMAP_PATHS ? 4 * MARK_RADIUS : MARK_RADIUS - 1;
    for (size_t i = 0; i < shown.count; i++) {
        const struct map_source *source = &map->sources.items[shown.items[i]];
        struct pixel_point at = pixel_of(picture, source->at);
        if ((!crowd || !has_point || source->way.count) &&
            reserve(picture, taken, box_around(at, half, half)))
            picture_source(pen, at, shown.items[i] + 1,
                           plan_storey_at(map->storeys, source->at.y) == map->storey);
    }
    if (has_point) {
        reserve(picture, taken,
                box_around(pixel_of(picture, map->point), MARK_RADIUS, MARK_RADIUS));
        picture_cross(pen, pixel_of(picture, map->point));
    }
    /* No name may cover a source that has only its dot. */
    for (size_t i = 0; !crowd && i < shown.count; i++)
        reserve(picture, taken,
                box_around(pixel_of(picture, map->sources.items[shown.items[i]].at), 2, 2));
    for (size_t i = 0; i < shown.count; i++) {
        const struct map_source *source = &map->sources.items[shown.items[i]];
        if (!crowd || (source->way.count && way_count <= MOST_NAMED))
            draw_name(picture, taken, source);
    }
}

static void list_sounds(struct picture *picture) {
    struct soundmap *map = picture->map;
    picture->sound_of = pool_alloc(&map->pool, map->sources.count + 1, sizeof *picture->sound_of);
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct map_source *source = &map->sources.items[i];
        picture->full_loudness = fixed_max(picture->full_loudness, source->sound->volume);
        if (!source->loudest_count)
            continue;
        size_t index = 0;
        while (index < picture->sounds.count && picture->sounds.items[index] != source->sound)
            index++;
        if (index == picture->sounds.count)
            VEC_PUSH(&map->pool, &picture->sounds, source->sound);
        picture->sound_of[i] = index;
    }
}

static void draw(void *context) {
    struct picture *picture = context;
    struct pen *pen = &picture->pen;
    size_t count = (size_t)pen->width * (size_t)pen->height;
    pen->pixels = pool_alloc(&picture->map->pool, count, sizeof *pen->pixels);
    memset(pen->pixels, (uint8_t)PAPER, count * sizeof *pen->pixels);
    list_sounds(picture);
    draw_floor(picture);
    struct error error;
    if (pen_start(pen, &error))
        pool_fail_with(&picture->map->pool, &error);
    picture_draw_margins(picture);
    pen_clip(pen, &picture->area);
    draw_walls_and_doors(picture);
    draw_ways(picture);
    pen_clip(pen, NULL);
    draw_sources(picture);
}

enum status soundmap_write_png(struct soundmap *map, int size, FILE *stream,
                               void (*warn)(const char *message), struct error *error) {
    const struct plan *plan = &map->plan;
    double pixels = (double)size / fmax(plan->columns, plan->rows);
    if (pixels >= 3) /* a whole number of pixels keeps the squares equal */
        pixels = floor(pixels);
    struct pixel_box area = {PICTURE_LEFT, PICTURE_TOP, (int)fmax(1, round(pixels * plan->columns)),
                             (int)fmax(1, round(pixels * plan->rows))};
    struct picture picture = {
        .map = map,
        .pen.width = (int)fixed_max(area.x + area.width + PICTURE_LEGEND, PICTURE_LEAST_WIDTH),
        .pen.height = (int)fixed_max(area.y + area.height + PICTURE_BOTTOM, PICTURE_LEAST_HEIGHT),
        .area = area,
        .scale = pixels / plan->step_mm,
        .full_loudness = FULL_LEVEL,
    };
    enum status status = pool_run(&map->pool, draw, &picture, error);
    status = pen_finish(&picture.pen, status, picture.used_height, stream, error);
    if (status == STATUS_OK && picture.pen.warning.status)
        warn(picture.pen.warning.message);
    return status;
}
