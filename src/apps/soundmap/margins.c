/* Around a sound map's plan: its title, axes, scale bar and legend. */
#include "apps/soundmap/sheet.h"
#include "base/decimal.h"
#include "base/fixed.h"

#include <math.h>

enum { ROW = 22, SWATCH = 28, LEGEND_GAP = 28, EDGE = 16, LINE_SIZE = 512 };

/* Where the legend's next row goes. */
struct legend {
    struct sheet *sheet;
    int x, y;
};

static void PRINTF_LIKE(4, 5) write_text(struct sheet *sheet, struct dot at, struct lettering style,
                                         const char *format, ...) {
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    style.room = sheet->canvas.width - EDGE - at.x;
    font_draw(&sheet->canvas, at, style, text);
}

static void draw_title(struct sheet *sheet) {
    static const char *const titles[SOUNDMAP_MODE_COUNT] = {"Loudness",
                                                            "Silent gaps",
                                                            "Which source dominates",
                                                            "The level of the bed",
                                                            "Paths to a point",
                                                            "Where a noise is heard"};
    const struct soundmap *map = sheet->map;
    bool noise = map->mode == SOUNDMAP_NOISE;
    char digits[2][DECIMAL_TEXT_SIZE];
    write_text(sheet, (struct dot){SHEET_LEFT, 26}, (struct lettering){18, INK, 0}, "%s: %s",
               titles[map->mode], map->content->source.name);
    write_text(sheet, (struct dot){SHEET_LEFT, 54}, (struct lettering){SHEET_TEXT, FAINT_INK, 0},
               "Storey %zu of %zu, at y = %s m.  %s%% of the floor %s.", map->storey + 1,
               map->storeys.count,
               decimal_format(map->storeys.items[map->storey].y_mm, 3, digits[0]),
               decimal_format(soundmap_share(map, noise ? map->noise_count : map->silent_count), 1,
                              digits[1]),
               noise ? "hears it" : "is silent");
}

/* The least of 1, 2, 5, 10, ... millimetres that takes this many pixels. */
static int64_t round_length_mm(const struct sheet *sheet, double pixels) {
    int64_t length = 1;
    for (int i = 0; (double)length * sheet->scale < pixels; i++)
        length = i % 3 == 1 ? length * 5 / 2 : length * 2;
    return length;
}

static void draw_axes(struct sheet *sheet) {
    struct plan_box box = sheet->map->plan.box;
    struct frame_box area = sheet->area;
    struct canvas *canvas = &sheet->canvas;
    struct lettering style = {9, FAINT_INK, 0};
    char text[DECIMAL_TEXT_SIZE];
    int64_t step = round_length_mm(sheet, 60);
    canvas_outline(canvas, area, FAINT_INK);
    for (int64_t x = -fixed_div_floor(-box.x_mm, step) * step; x <= box.x_mm + box.width_mm;
         x += step) {
        int at = area.x + (int)((double)(x - box.x_mm) * sheet->scale);
        canvas_fill(canvas, (struct frame_box){at, area.y - 5, 1, 5}, FAINT_INK);
        decimal_format(x, 3, text);
        font_draw(canvas, (struct dot){at + 2 - font_width(style, text) / 2, area.y - 14}, style,
                  text);
    }
    for (int64_t z = -fixed_div_floor(-box.z_mm, step) * step; z <= box.z_mm + box.depth_mm;
         z += step) {
        int at = area.y + (int)((double)(z - box.z_mm) * sheet->scale);
        canvas_fill(canvas, (struct frame_box){area.x - 5, at, 5, 1}, FAINT_INK);
        decimal_format(z, 3, text);
        font_draw(canvas, (struct dot){area.x - 8 - font_width(style, text), at}, style, text);
    }
    struct frame_box bar = {area.x, area.y + area.height + 24,
                            (int)round((double)step * sheet->scale), 6};
    canvas_outline(canvas, bar, INK);
    canvas_fill(canvas, (struct frame_box){bar.x, bar.y, bar.width / 2, bar.height}, INK);
    write_text(sheet, (struct dot){bar.x + bar.width + 10, bar.y + 3},
               (struct lettering){SHEET_TEXT, INK, 0}, "%s m    (x across, z down)",
               decimal_format(step, 3, text));
}

static void heading(struct legend *legend, const char *text) {
    write_text(legend->sheet, (struct dot){legend->x, legend->y},
               (struct lettering){SHEET_TEXT, FAINT_INK, 0}, "%s", text);
    legend->y += ROW;
}

/* Returns the middle of the place for the row's symbol. */
static struct dot row(struct legend *legend, const char *text) {
    struct dot middle = {legend->x + SWATCH / 2.0, legend->y};
    write_text(legend->sheet, (struct dot){legend->x + SWATCH + 10, legend->y},
               (struct lettering){SHEET_TEXT, INK, 0}, "%s", text);
    legend->y += ROW;
    return middle;
}

static void swatch(struct legend *legend, struct paint paint, const char *text) {
    struct frame_box box = {legend->x, legend->y - 8, SWATCH, 17};
    for (int y = 0; y < box.height; y++)
        for (int x = 0; x < box.width; x++)
            canvas_blend(&legend->sheet->canvas, box.x + x, box.y + y,
                         sheet_colour_at(paint, x + 4, y + 4), 1);
    canvas_outline(&legend->sheet->canvas, box, FAINT_INK);
    row(legend, text);
}

/* The darkest band first. Values are in thousandths. */
static void bands(struct legend *legend, int64_t darkest, int64_t palest, const char *unit) {
    for (int i = 0; i < SHEET_BANDS; i++) {
        int64_t a = darkest + (palest - darkest) * i / SHEET_BANDS;
        int64_t b = darkest + (palest - darkest) * (i + 1) / SHEET_BANDS;
        char digits[2][DECIMAL_TEXT_SIZE];
        char text[LINE_SIZE];
        (void)snprintf(text, sizeof text, "%s to %s%s",
                       decimal_format(fixed_min(a, b), 3, digits[0]),
                       decimal_format(fixed_max(a, b), 3, digits[1]), unit);
        swatch(legend, sheet_band_paint(SHEET_BANDS - 1 - i), text);
    }
}

static void sounds(struct legend *legend) {
    enum { ROWS_BELOW = 10 };
    const struct sheet *sheet = legend->sheet;
    size_t room = (size_t)fixed_min((sheet->canvas.height - legend->y) / ROW - ROWS_BELOW,
                                    (int64_t)SHEET_HUES * PATTERN_RISING);
    for (size_t i = 0; i < sheet->sounds.count && i < room; i++)
        swatch(legend, sheet_sound_paint(i), sheet->sounds.items[i]->name);
    if (sheet->sounds.count > room) {
        char text[LINE_SIZE];
        (void)snprintf(text, sizeof text, "and %zu more", sheet->sounds.count - room);
        row(legend, text);
    }
}

static void explain_colours(struct legend *legend) {
    const struct soundmap *map = legend->sheet->map;
    switch (map->mode) {
    case SOUNDMAP_LOUDNESS:
        heading(legend, "Level of the loudest source");
        bands(legend, legend->sheet->full_loudness, 0, "%");
        break;
    case SOUNDMAP_DOMINANT:
        heading(legend, "Sound of the loudest source");
        sounds(legend);
        break;
    case SOUNDMAP_BED:
        heading(legend, map->content->bed ? "Level of the bed" : "Level that a bed would have");
        bands(legend, FULL_LEVEL, FULL_LEVEL / 2, "%");
        return;
    case SOUNDMAP_NOISE:
        heading(legend, "Length of the noise's path");
        bands(legend, 0, map->noise_mm, " m");
        swatch(legend, PAINT_SILENT, "not heard");
        return;
    default:
        heading(legend, "Floor");
        swatch(legend, PAINT_HEARD, "a source is heard");
    }
    swatch(legend, map->mode == SOUNDMAP_GAPS ? PAINT_GAP : PAINT_SILENT, "silent");
}

static void explain_symbols(struct legend *legend) {
    const struct soundmap *map = legend->sheet->map;
    struct canvas *canvas = &legend->sheet->canvas;
    swatch(legend, PAINT_WALL, "wall");
    swatch(legend, PAINT_NOTHING, "no floor");
    for (int open = 0; open < 2 && map->plan.doors.count; open++) {
        struct dot at = row(legend, open ? "open door" : "shut door");
        sheet_door(canvas, (struct dot){legend->x, at.y}, (struct dot){legend->x + SWATCH, at.y},
                   10, open);
    }
    sheet_source(canvas, row(legend, "source, by number"), 1, true);
    if (map->storeys.count > 1)
        sheet_source(canvas, row(legend, "on another storey"), 2, false);
    if (map->mode == SOUNDMAP_PATHS) {
        for (size_t far = 0; far < 2 && far < map->storeys.count; far++) {
            struct dot at = row(legend, far ? "on another storey" : "path: wider is louder");
            canvas_line(canvas, (struct dot){legend->x + 2, at.y},
                        (struct dot){legend->x + SWATCH - 2, at.y}, 3,
                        far ? FAR_WAY_COLOUR : WAY_COLOUR);
        }
        sheet_point(canvas, row(legend, "the point"));
    }
    if (map->mode == SOUNDMAP_NOISE)
        sheet_point(canvas, row(legend, map->noise_name ? map->noise_name : "the noise"));
}

void sheet_draw_margins(struct sheet *sheet) {
    struct legend legend = {sheet, sheet->canvas.width - SHEET_LEGEND + LEGEND_GAP, SHEET_TOP + 6};
    draw_title(sheet);
    draw_axes(sheet);
    explain_colours(&legend);
    legend.y += ROW / 2;
    explain_symbols(&legend);
}
