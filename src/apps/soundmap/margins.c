/* Drawing what is around a sound map's plan: the title, the axes, the scale bar and the legend. */
#include "apps/soundmap/picture.h"
#include "base/decimal.h"

#include <math.h>

enum { ROW = 22, SWATCH = 28, LEGEND_GAP = 28, EDGE = 16, LINE_SIZE = 128 };

static const struct text_style title_style = {.size = 21, .colour = INK, .bold = true};
static const struct text_style plain_style = {.size = 14, .colour = INK};
static const struct text_style faint_style = {.size = 14, .colour = FAINT_INK};

/* Where the legend's next row goes. */
struct map_legend {
    struct picture *picture;
    int x, y;
};

/* Draws text, shortened if it would pass the picture's right edge. */
static void PRINTF_LIKE(4, 5) write_text(struct picture *picture, struct pixel_point at,
                                         struct text_style style, const char *format, ...) {
    struct error text; /* error_set_list cuts long text between characters */
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&text, STATUS_OK, format, arguments);
    va_end(arguments);
    style.room = picture->pen.width - EDGE - (int)at.x;
    pen_text(&picture->pen, at, style, text.message);
}

static void draw_title(struct picture *picture) {
    static const char *const titles[SOUNDMAP_MODE_COUNT] = {"Loudness",
                                                            "Silent gaps",
                                                            "Which source dominates",
                                                            "The level of the bed",
                                                            "Paths to a point",
                                                            "Where a noise is heard"};
    const struct soundmap *map = picture->map;
    bool noise = map->def.mode == SOUNDMAP_NOISE;
    char digits[2][DECIMAL_TEXT_SIZE];
    write_text(picture, (struct pixel_point){PICTURE_LEFT, 26}, title_style, "%s: " NAME_FORMAT,
               titles[map->def.mode], map->def.content->source.name);
    write_text(picture, (struct pixel_point){PICTURE_LEFT, 54}, faint_style,
               "Storey %zu of %zu, at y = %s m.  %s%% of the floor %s.", map->storey + 1,
               map->storeys.count,
               decimal_format(map->storeys.items[map->storey].y_mm, 3, digits[0]),
               decimal_format(soundmap_share(map, noise ? map->noise_count : map->silent_count), 1,
                              digits[1]),
               noise ? "hears it" : "is silent");
}

/* Returns the first of 1, 2, 5, 10, ... millimetres that spans at least this many pixels. */
static int64_t round_length_mm(const struct picture *picture, double pixels) {
    int64_t length = 1;
    for (int i = 0; (double)length * picture->scale < pixels; i++)
        length = i % 3 == 1 ? length * 5 / 2 : length * 2;
    return length;
}

static void draw_axes(struct picture *picture) {
    struct plan_box box = picture->map->plan.box;
    struct pixel_box area = picture->area;
    struct pen *pen = &picture->pen;
    struct text_style above = {.size = 12, .colour = FAINT_INK, .align = 0.5};
    struct text_style beside = {.size = 12, .colour = FAINT_INK, .align = 1};
    char text[DECIMAL_TEXT_SIZE];
    int64_t step = round_length_mm(picture, 60);
    pen_frame(pen, area, FAINT_INK);
    for (int64_t x = -fixed_div_floor(-box.x_mm, step) * step; x <= box.x_mm + box.width_mm;
         x += step) {
        int at = area.x + (int)((double)(x - box.x_mm) * picture->scale);
        pen_fill(pen, (struct pixel_box){at, area.y - 5, 1, 5}, FAINT_INK);
        decimal_format(x, 3, text);
        pen_text(pen, (struct pixel_point){at + 0.5, area.y - 14}, above, text);
    }
    for (int64_t z = -fixed_div_floor(-box.z_mm, step) * step; z <= box.z_mm + box.depth_mm;
         z += step) {
        int at = area.y + (int)((double)(z - box.z_mm) * picture->scale);
        pen_fill(pen, (struct pixel_box){area.x - 5, at, 5, 1}, FAINT_INK);
        decimal_format(z, 3, text);
        pen_text(pen, (struct pixel_point){area.x - 8, at}, beside, text);
    }
    struct pixel_box bar = {area.x, area.y + area.height + 24,
                            (int)round((double)step * picture->scale), 6};
    pen_frame(pen, bar, INK);
    pen_fill(pen, (struct pixel_box){bar.x, bar.y, bar.width / 2, bar.height}, INK);
    write_text(picture, (struct pixel_point){bar.x + bar.width + 10, bar.y + 3}, plain_style,
               "%s m    (x across, z down)", decimal_format(step, 3, text));
}

static void heading(struct map_legend *legend, const char *text) {
    write_text(legend->picture, (struct pixel_point){legend->x, legend->y}, faint_style, "%s",
               text);
    legend->y += ROW;
}

/* Draws a row's text, and returns the centre of the space for its symbol. */
static struct pixel_point row(struct map_legend *legend, const char *text) {
    struct pixel_point middle = {legend->x + SWATCH / 2.0, legend->y};
    write_text(legend->picture, (struct pixel_point){legend->x + SWATCH + 10, legend->y},
               plain_style, NAME_FORMAT, text);
    legend->y += ROW;
    return middle;
}

static void swatch(struct map_legend *legend, struct paint paint, const char *text) {
    struct pixel_box box = {legend->x, legend->y - 8, SWATCH, 17};
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++)
            pen_fill(&legend->picture->pen, (struct pixel_box){box.x + x, box.y + y, 1, 1},
                     picture_colour_at(paint, x + 4, y + 4));
    pen_frame(&legend->picture->pen, box, FAINT_INK);
    row(legend, text);
}

/* Lists the bands, darkest first. The values are in thousandths. */
static void bands(struct map_legend *legend, int64_t darkest, int64_t palest, const char *unit) {
    for (int i = 0; i < PICTURE_BANDS; i++) {
        int64_t a = darkest + (palest - darkest) * i / PICTURE_BANDS;
        int64_t b = darkest + (palest - darkest) * (i + 1) / PICTURE_BANDS;
        char digits[2][DECIMAL_TEXT_SIZE];
        char text[LINE_SIZE];
        (void)snprintf(text, sizeof text, "%s to %s%s",
                       decimal_format(fixed_min(a, b), 3, digits[0]),
                       decimal_format(fixed_max(a, b), 3, digits[1]), unit);
        swatch(legend, picture_band_paint(PICTURE_BANDS - 1 - i), text);
    }
}

static void sounds(struct map_legend *legend) {
    enum { ROWS_BELOW = 11 };
    const struct picture *picture = legend->picture;
    size_t room = (size_t)fixed_min((picture->pen.height - legend->y) / ROW - ROWS_BELOW,
                                    (int64_t)PICTURE_HUES * HATCHING_RISING);
    for (size_t i = 0; i < picture->sounds.count && i < room; i++)
        swatch(legend, picture_sound_paint(i), picture->sounds.items[i]->name);
    if (picture->sounds.count > room) {
        char text[LINE_SIZE];
        (void)snprintf(text, sizeof text, "and %zu more", picture->sounds.count - room);
        row(legend, text);
    }
}

static void explain_colours(struct map_legend *legend) {
    const struct soundmap *map = legend->picture->map;
    switch (map->def.mode) {
    case SOUNDMAP_LOUDNESS:
        heading(legend, "Level of the loudest source");
        bands(legend, legend->picture->full_loudness, 0, "%");
        break;
    case SOUNDMAP_DOMINANT:
        heading(legend, "Sound of the loudest source");
        sounds(legend);
        break;
    case SOUNDMAP_BED:
        heading(legend, map->def.content->bed ? "Level of the bed" : "Level that a bed would have");
        bands(legend, FULL_LEVEL, FULL_LEVEL / 2, "%");
        return;
    case SOUNDMAP_NOISE:
        heading(legend, "Length of the noise's path");
        bands(legend, 0, map->def.noise_mm, " m");
        swatch(legend, PAINT_SILENT, "not heard");
        return;
    default:
        heading(legend, "Floor");
        swatch(legend, PAINT_HEARD, "a source is heard");
    }
    swatch(legend, map->def.mode == SOUNDMAP_GAPS ? PAINT_GAP : PAINT_SILENT, "silent");
}

static void explain_symbols(struct map_legend *legend) {
    const struct soundmap *map = legend->picture->map;
    struct pen *pen = &legend->picture->pen;
    swatch(legend, PAINT_WALL, "wall");
    if (map->screens.count) {
        struct pixel_point at = row(legend, "solid that blocks sound");
        picture_solid(pen, (struct pixel_point){legend->x, at.y},
                      (struct pixel_point){legend->x + SWATCH, at.y}, 10);
    }
    swatch(legend, PAINT_NOTHING, "no floor");
    for (int open = 0; open < 2 && map->plan.doors.count; open++) {
        struct pixel_point at = row(legend, open ? "open door" : "shut door");
        picture_door(pen, (struct pixel_point){legend->x, at.y},
                     (struct pixel_point){legend->x + SWATCH, at.y}, 10, open);
    }
    picture_source(pen, row(legend, "source, by number"), 1, true);
    if (map->storeys.count > 1)
        picture_source(pen, row(legend, "on another storey"), 2, false);
    if (map->def.mode == SOUNDMAP_PATHS) {
        for (size_t far = 0; far < 2 && far < map->storeys.count; far++) {
            struct pixel_point at =
                row(legend, far ? "on another storey" : "path: wider is louder");
            pen_line(pen, (struct pixel_point){legend->x + 2, at.y},
                     (struct pixel_point){legend->x + SWATCH - 2, at.y}, 3,
                     far ? FAR_WAY_COLOUR : WAY_COLOUR);
        }
        picture_cross(pen, row(legend, "the point"));
    }
    if (map->def.mode == SOUNDMAP_NOISE)
        picture_cross(pen, row(legend, map->def.noise_name ? map->def.noise_name : "the noise"));
}

void picture_draw_margins(struct picture *picture) {
    struct map_legend legend = {picture, picture->pen.width - PICTURE_LEGEND + LEGEND_GAP,
                                PICTURE_TOP + 6};
    draw_title(picture);
    draw_axes(picture);
    explain_colours(&legend);
    legend.y += ROW / 2;
    explain_symbols(&legend);
    int plan_bottom = picture->area.y + picture->area.height + PICTURE_BOTTOM;
    picture->used_height = (int)fixed_clamp(legend.y + EDGE / 2, plan_bottom, picture->pen.height);
}
