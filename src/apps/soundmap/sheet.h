/* The inside of a sound map's picture, for the files that draw it. */
#ifndef TROUPE_APPS_SOUNDMAP_SHEET_H
#define TROUPE_APPS_SOUNDMAP_SHEET_H

#include "apps/soundmap/font.h"
#include "apps/soundmap/soundmap.h"

enum { INK = 0x1c1e26, FAINT_INK = 0x5a606c, PAPER = 0xffffff };
enum { WAY_COLOUR = 0x0050a0, FAR_WAY_COLOUR = 0x9aa6b8 /* on another storey */ };
enum { SHEET_BANDS = 10, SHEET_HUES = 7, SHEET_TEXT = 11 };

enum pattern {
    PATTERN_NONE,
    PATTERN_DOTS,
    PATTERN_ROWS,
    PATTERN_COLUMNS,
    PATTERN_FALLING,
    PATTERN_MESH,
    PATTERN_RISING, /* kept for silence */
};

struct paint {
    uint32_t colour;
    enum pattern pattern;
};

#define PAINT_WALL ((struct paint){0x343844, PATTERN_NONE})
#define PAINT_NOTHING ((struct paint){PAPER, PATTERN_DOTS})
#define PAINT_SILENT ((struct paint){0xdde5ee, PATTERN_RISING})
#define PAINT_GAP ((struct paint){0x4a90d0, PATTERN_RISING})
#define PAINT_HEARD ((struct paint){0xfde3b0, PATTERN_NONE})

struct sheet {
    const struct soundmap *map;
    struct canvas canvas;
    struct frame_box area; /* of the plan */
    double scale;          /* pixels to a millimetre */
    int64_t full_loudness;
    /* The sounds that are the loudest somewhere, and each source's place among them. */
    VEC(const struct sound *) sounds;
    size_t *sound_of;
};

/* From 0, the quietest and palest, to SHEET_BANDS - 1. */
struct paint sheet_band_paint(int band);
struct paint sheet_sound_paint(size_t index);
uint32_t sheet_colour_at(struct paint paint, int x, int y);
void sheet_door(struct canvas *canvas, struct dot a, struct dot b, double width, bool open);
/* A source: white on this storey and grey on another. With no number, a small dot. */
void sheet_source(struct canvas *canvas, struct dot at, size_t number, bool here);
void sheet_point(struct canvas *canvas, struct dot at);

/* All that is outside the plan's area: the title, the axes, the scale bar and the legend. */
enum { SHEET_LEFT = 64, SHEET_TOP = 96, SHEET_BOTTOM = 56, SHEET_LEGEND = 290 };
enum { SHEET_LEAST_WIDTH = 760, SHEET_LEAST_HEIGHT = 600 };
void sheet_draw_margins(struct sheet *sheet);

#endif
