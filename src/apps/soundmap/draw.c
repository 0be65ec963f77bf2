/* A sound map's picture: the floor, and what stands on it. */
#include "acoustics/falloff.h"
#include "apps/soundmap/sheet.h"
#include "base/decimal.h"
#include "base/fixed.h"
#include "world/overlay.h"

#include <math.h>

enum { LABEL_GRAIN = 4, MOST_NAMED = 60, MARK_RADIUS = 10 };

/* Each is darker than the last, so the order survives any colour blindness, and grey. */
struct paint sheet_band_paint(int band) {
    static const uint32_t ramp[SHEET_BANDS] = {0xfff8d2, 0xfee9a4, 0xfdd47e, 0xfbbb62, 0xf69f52,
                                               0xec8150, 0xdb6459, 0xc24c68, 0xa23a76, 0x7c2d7e};
    return (struct paint){ramp[band], PATTERN_NONE};
}

/* Hues after Okabe and Ito. Their number and that of the patterns have no common factor. */
struct paint sheet_sound_paint(size_t index) {
    static const uint32_t hues[SHEET_HUES] = {0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442,
                                              0x0072b2, 0xd55e00, 0xcc79a7};
    return (struct paint){colour_between(hues[index % SHEET_HUES], PAPER, 0.2),
                          (enum pattern)(index % PATTERN_RISING)};
}

uint32_t sheet_colour_at(struct paint paint, int x, int y) {
    enum { PITCH = 8 };
    int u = x % PITCH;
    int v = y % PITCH;
    const bool marked[] = {
        [PATTERN_DOTS] = u < 2 && v < 2,   [PATTERN_ROWS] = v == 0,
        [PATTERN_COLUMNS] = u == 0,        [PATTERN_FALLING] = u == v,
        [PATTERN_MESH] = u == 0 || v == 0, [PATTERN_RISING] = u + v == PITCH - 1};
    return marked[paint.pattern] ? colour_between(paint.colour, INK, 0.25) : paint.colour;
}

static int band_of(int64_t value, int64_t full) {
    return (int)fixed_clamp((value - 1) * SHEET_BANDS / fixed_max(full, 1), 0, SHEET_BANDS - 1);
}

/* A line is drawn between squares of floor whose regions differ. */
struct shade {
    struct paint paint;
    int64_t region; /* negative off the floor */
};

static struct shade banded(int band) {
    return (struct shade){sheet_band_paint(band), band + 1};
}

static struct shade shade_of(const struct sheet *sheet, size_t square) {
    const struct soundmap *map = sheet->map;
    if (map->plan.ground[square] != PLAN_FLOOR)
        return (struct shade){map->plan.ground[square] == PLAN_WALL ? PAINT_WALL : PAINT_NOTHING,
                              -1};
    uint32_t number = map->loudest[square];
    if (map->mode == SOUNDMAP_NOISE)
        return map->noise_paths_mm[square] < 0
                   ? (struct shade){PAINT_SILENT, 0}
                   : banded(SHEET_BANDS - 1 - band_of(map->noise_paths_mm[square], map->noise_mm));
    if (map->mode == SOUNDMAP_BED)
        return banded(
            band_of(falloff_bed_level(map->levels[square]) - FULL_LEVEL / 2, FULL_LEVEL / 2));
    if (!number)
        return (struct shade){map->mode == SOUNDMAP_GAPS ? PAINT_GAP : PAINT_SILENT, 0};
    if (map->mode == SOUNDMAP_DOMINANT)
        return (struct shade){sheet_sound_paint(sheet->sound_of[number - 1]), number};
    return map->mode == SOUNDMAP_LOUDNESS
               ? banded(band_of(map->loudnesses[square], sheet->full_loudness))
               : (struct shade){PAINT_HEARD, 1};
}

static void draw_floor(struct sheet *sheet) {
    const struct plan *plan = &sheet->map->plan;
    struct frame_box area = sheet->area;
    bool by_source = sheet->map->mode == SOUNDMAP_DOMINANT;
    /* Contours would drown a map that is seen from afar. */
    double edge = by_source ? 0.7 : 0.2 * (sheet->scale * FIXED_ONE > 8);
    int64_t *above = pool_alloc(sheet->map->pool, (size_t)area.width, sizeof *above);
    for (int y = 0; y < area.height; y++) {
        size_t row = (size_t)((y + 0.5) * plan->rows / area.height);
        for (int x = 0; x < area.width; x++) {
            size_t column = (size_t)((x + 0.5) * plan->columns / area.width);
            struct shade shade = shade_of(sheet, row * (size_t)plan->columns + column);
            uint32_t colour = sheet_colour_at(shade.paint, x, y);
            bool parts = (y && above[x] >= 0 && above[x] != shade.region) ||
                         (x && above[x - 1] >= 0 && above[x - 1] != shade.region);
            if (parts && shade.region >= 0)
                colour = colour_between(shade.paint.colour, INK, edge);
            above[x] = shade.region;
            canvas_blend(&sheet->canvas, area.x + x, area.y + y, colour, 1);
        }
    }
}

static struct dot dot_of(const struct sheet *sheet, struct point at) {
    const struct plan_box *box = &sheet->map->plan.box;
    return (struct dot){sheet->area.x + ((double)at.x - box->x_mm) * sheet->scale,
                        sheet->area.y + ((double)at.z - box->z_mm) * sheet->scale};
}

static struct dot dot_between(struct dot a, struct dot b, double part) {
    return (struct dot){a.x + (b.x - a.x) * part, a.y + (b.y - a.y) * part};
}

/* A shut door is a bar from jamb to jamb, and an open one is that bar's two ends. */
void sheet_door(struct canvas *canvas, struct dot a, struct dot b, double width, bool open) {
    enum { DOOR_COLOUR = 0x7ff0ff };
    for (int end = 0; end < (open ? 2 : 1); end++) {
        struct dot from = end ? b : a;
        struct dot to = open ? dot_between(a, b, end ? 0.8 : 0.2) : b;
        canvas_bar(canvas, from, to, width, INK);
        canvas_bar(canvas, from, to, width - fmin(2, width / 3), open ? PAPER : DOOR_COLOUR);
    }
}

static void draw_walls_and_doors(struct sheet *sheet) {
    const struct plan *plan = &sheet->map->plan;
    for (size_t i = 0; i < plan->walls.count; i++)
        canvas_line(&sheet->canvas, dot_of(sheet, plan->walls.items[i].ends[0]),
                    dot_of(sheet, plan->walls.items[i].ends[1]),
                    fmax(1.2, fmin(sheet->scale * 100, 4)), PAINT_WALL.colour);
    for (size_t i = 0; i < plan->doors.count; i++) {
        const struct plan_door *door = &plan->doors.items[i];
        sheet_door(&sheet->canvas, dot_of(sheet, door->ends[0]), dot_of(sheet, door->ends[1]),
                   fmax(3, fmin(sheet->scale * 400, 10)),
                   world_door(sheet->map->world, door->number)->open);
    }
}

/* Whether an ear there would be that of someone on another storey. */
static bool is_elsewhere(const struct soundmap *map, struct point at) {
    return plan_storey_at(map->storeys, at.y - HEARING_EAR_HEIGHT_MM) != map->storey;
}

static void draw_leg(struct sheet *sheet, struct point a, struct point b, double width, bool halo) {
    uint32_t colour =
        is_elsewhere(sheet->map, point_between(a, b, 1, 2)) ? FAR_WAY_COLOUR : WAY_COLOUR;
    canvas_line(&sheet->canvas, dot_of(sheet, a), dot_of(sheet, b), halo ? width + 2 : width,
                halo ? PAPER : colour);
}

static void draw_ways(struct sheet *sheet) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < sheet->map->sources.count; i++) {
            const struct map_source *source = &sheet->map->sources.items[i];
            double width = 1.5 + 5.0 * (double)soundmap_loudness(source, source->level) /
                                     (double)sheet->full_loudness;
            for (size_t j = 1; j < source->way.count; j++)
                draw_leg(sheet, source->way.items[j - 1], source->way.items[j], width, !pass);
        }
    }
}

void sheet_source(struct canvas *canvas, struct dot at, size_t number, bool here) {
    char text[DECIMAL_TEXT_SIZE];
    struct lettering style = {9, INK, 0};
    double width = font_width(style, decimal_format((int64_t)number, 0, text)) - 3;
    double stretch = number ? fmax(0, width / 2 - 6) : 0;
    struct dot left = {at.x - stretch, at.y};
    struct dot right = {at.x + stretch, at.y};
    double size = number ? 2 * MARK_RADIUS : 6;
    canvas_line(canvas, left, right, size, INK);
    canvas_line(canvas, left, right, size - 2.6, here ? PAPER : 0xaab0bb);
    if (number)
        font_draw(canvas, (struct dot){at.x - width / 2, at.y}, style, text);
}

void sheet_point(struct canvas *canvas, struct dot at) {
    for (int pass = 0; pass < 2; pass++)
        for (int slant = -6; slant <= 6; slant += 12)
            canvas_line(canvas, (struct dot){at.x - 6, at.y - slant},
                        (struct dot){at.x + 6, at.y + slant}, pass ? 3 : 7, pass ? INK : PAPER);
}

/* Takes a box of the picture for a label, unless it leaves the picture or another has some. */
static bool claim(const struct sheet *sheet, bool *taken, struct frame_box box) {
    int columns = sheet->canvas.width / LABEL_GRAIN + 1;
    struct frame_box area = sheet->area;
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

static struct frame_box box_around(struct dot at, int half_width, int half_height) {
    return (struct frame_box){(int)at.x - half_width, (int)at.y - half_height, 2 * half_width,
                              2 * half_height};
}

static void draw_name(struct sheet *sheet, bool *taken, const struct map_source *source) {
    enum { GAP = MARK_RADIUS + LABEL_GRAIN + 1, HALF_HEIGHT = 9 };
    static const int sides[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    char text[160];
    char digits[DECIMAL_TEXT_SIZE];
    if (source->way.count)
        (void)snprintf(
            text, sizeof text, "%s%% %s",
            decimal_format((soundmap_loudness(source, source->level) + 50) / 100, 1, digits),
            source->name);
    else
        (void)snprintf(text, sizeof text, "%s", source->name);
    struct lettering style = {9, INK, 160};
    int half = (int)font_width(style, text) / 2 + 3;
    struct dot at = dot_of(sheet, source->at);
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct dot middle = {at.x + sides[i][0] * (GAP + half),
                             at.y + sides[i][1] * (GAP + HALF_HEIGHT)};
        struct frame_box box = box_around(middle, half, HALF_HEIGHT);
        if (claim(sheet, taken, box)) {
            canvas_fill(&sheet->canvas, box, PAPER);
            font_draw(&sheet->canvas, (struct dot){box.x + 4, middle.y - 1}, style, text);
            return;
        }
    }
}

static bool in_view(const struct sheet *sheet, struct dot at) {
    struct frame_box area = sheet->area;
    return at.x >= area.x && at.y >= area.y && at.x <= area.x + area.width &&
           at.y <= area.y + area.height;
}

/* Every source that matters here has a dot. Numbers and then names go where there is room, and in
 * a crowd they keep their distance, so that the floor still shows. */
static void draw_sources(struct sheet *sheet) {
    const struct soundmap *map = sheet->map;
    struct canvas *canvas = &sheet->canvas;
    bool *taken = pool_alloc(map->pool, (size_t)canvas->width / LABEL_GRAIN + 1,
                             (size_t)canvas->height / LABEL_GRAIN + 1);
    VEC(size_t) shown = {0};
    size_t way_count = 0;
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct map_source *source = &map->sources.items[i];
        bool here = plan_storey_at(map->storeys, source->at.y) == map->storey;
        way_count += source->way.count > 0;
        if ((here || source->heard_count || source->way.count) &&
            in_view(sheet, dot_of(sheet, source->at))) {
            VEC_PUSH(map->pool, &shown, i);
            sheet_source(canvas, dot_of(sheet, source->at), 0, here);
        }
    }
    bool crowd = shown.count > MOST_NAMED;
    bool has_point = map->mode >= SOUNDMAP_PATHS && in_view(sheet, dot_of(sheet, map->point));
    int half = crowd && map->mode < SOUNDMAP_PATHS ? 4 * MARK_RADIUS : MARK_RADIUS - 1;
    for (size_t i = 0; i < shown.count; i++) {
        const struct map_source *source = &map->sources.items[shown.items[i]];
        struct dot at = dot_of(sheet, source->at);
        if ((!crowd || !has_point || source->way.count) &&
            claim(sheet, taken, box_around(at, half, half)))
            sheet_source(canvas, at, shown.items[i] + 1,
                         plan_storey_at(map->storeys, source->at.y) == map->storey);
    }
    if (has_point) {
        claim(sheet, taken, box_around(dot_of(sheet, map->point), MARK_RADIUS, MARK_RADIUS));
        sheet_point(canvas, dot_of(sheet, map->point));
    }
    for (size_t i = 0; i < shown.count; i++) {
        const struct map_source *source = &map->sources.items[shown.items[i]];
        if (!crowd || (source->way.count && way_count <= MOST_NAMED))
            draw_name(sheet, taken, source);
    }
}

static void list_sounds(struct sheet *sheet) {
    const struct soundmap *map = sheet->map;
    sheet->sound_of = pool_alloc(map->pool, map->sources.count + 1, sizeof *sheet->sound_of);
    for (size_t i = 0; i < map->sources.count; i++) {
        const struct map_source *source = &map->sources.items[i];
        if (!source->loudest_count)
            continue;
        size_t index = 0;
        while (index < sheet->sounds.count && sheet->sounds.items[index] != source->sound)
            index++;
        if (index == sheet->sounds.count)
            VEC_PUSH(map->pool, &sheet->sounds, source->sound);
        sheet->sound_of[i] = index;
    }
}

struct canvas soundmap_draw(const struct soundmap *map, int size) {
    const struct plan *plan = &map->plan;
    double pixels = (double)size / fmax(plan->columns, plan->rows);
    if (pixels >= 3) /* whole pixels keep the squares even */
        pixels = floor(pixels);
    struct sheet sheet = {.map = map,
                          .scale = pixels / plan->step_mm,
                          .full_loudness = soundmap_full_loudness(map),
                          .area = {SHEET_LEFT, SHEET_TOP,
                                   (int)fmax(1, round(pixels * plan->columns)),
                                   (int)fmax(1, round(pixels * plan->rows))}};
    sheet.canvas = canvas_make(
        map->pool, (int)fmax(SHEET_LEFT + sheet.area.width + SHEET_LEGEND, SHEET_LEAST_WIDTH),
        (int)fmax(SHEET_TOP + sheet.area.height + SHEET_BOTTOM, SHEET_LEAST_HEIGHT), PAPER);
    list_sounds(&sheet);
    sheet_draw_margins(&sheet);
    sheet.canvas.clip = sheet.area;
    draw_floor(&sheet);
    draw_walls_and_doors(&sheet);
    draw_ways(&sheet);
    canvas_unclip(&sheet.canvas);
    draw_sources(&sheet);
    return sheet.canvas;
}
