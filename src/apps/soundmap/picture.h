/* What the files that draw a sound map share. picture.c draws the plan, margins.c draws what is
 * around it, and pen.c has the shapes and text, through cairo and Pango.
 *
 * Colours are 0xRRGGBB. Coordinates are pixels from the top left corner. Drawing never fails: cairo
 * keeps its first error, which pen_finish reports. */
#pragma once

#include "apps/soundmap/soundmap.h"

#include <pango/pangocairo.h>

enum { INK = 0x1c1e26, FAINT_INK = 0x5a606c, PAPER = 0xffffff, SOLID_COLOUR = 0x2f9e5f };
enum { WAY_COLOUR = 0x0050a0, FAR_WAY_COLOUR = 0x9aa6b8 /* on another storey */ };

/* The centre of the first pixel is at 0.5, 0.5. */
struct pixel_point {
    double x, y;
};

struct pixel_box {
    int x, y, width, height;
};

/* ---- pen.c */

/* An image and the means to draw on it. */
struct pen {
    int width, height;
    uint32_t *pixels; /* in rows. They may be set directly, but only before pen_start. */
    cairo_t *cairo;
    PangoLayout *layout;  /* NULL if no font is installed */
    struct error warning; /* about the first text that the fonts could not show */
};

struct text_style {
    int size; /* the font's, in pixels */
    uint32_t colour;
    int room;     /* wider text is shortened with an ellipsis; 0 for no limit */
    double align; /* the part of the text that is left of its anchor: 0, 0.5 or 1 */
    bool bold;
};

/* Put these around a user's name inside other text, so that a right-to-left name does not reorder
 * its neighbours. They are Unicode's FIRST STRONG ISOLATE and POP DIRECTIONAL ISOLATE. */
#define NAME_FORMAT "\u2068%s\u2069"

/* Prepares to draw on `pixels`. Fails if Pango and cairo are not installed. */
enum status pen_start(struct pen *pen, struct error *error);
/* If `status` is STATUS_OK, writes the top `height` rows as a PNG. Always frees what pen_start
 * made. Returns `status`, or else any failure to draw or write. */
enum status pen_finish(struct pen *pen, enum status status, int height, FILE *stream,
                       struct error *error);
/* Limits drawing to a box, or with NULL removes the limit. */
void pen_clip(struct pen *pen, const struct pixel_box *box);
void pen_fill(struct pen *pen, struct pixel_box box, uint32_t colour);
/* Draws a frame one pixel wide, just outside the box. */
void pen_frame(struct pen *pen, struct pixel_box box, uint32_t colour);
/* Draws a line with round ends. A line of no length is a disc. */
void pen_line(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
              uint32_t colour);
/* Draws a line that ends squarely at a and b. */
void pen_bar(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
             uint32_t colour);
/* These two take one line of plain UTF-8 text, in any script. `at` is halfway up a capital. */
int pen_text_width(struct pen *pen, struct text_style style, const char *text);
void pen_text(struct pen *pen, struct pixel_point at, struct text_style style, const char *text);

/* ---- picture.c */

enum { PICTURE_BANDS = 10, PICTURE_HUES = 7 };
/* The margins around the plan, and the least room for the title and the legend. */
enum { PICTURE_LEFT = 64, PICTURE_TOP = 96, PICTURE_BOTTOM = 56, PICTURE_LEGEND = 290 };
enum { PICTURE_LEAST_WIDTH = 760, PICTURE_LEAST_HEIGHT = 600 };

enum hatching {
    HATCHING_NONE,
    HATCHING_DOTS,
    HATCHING_ROWS,
    HATCHING_COLUMNS,
    HATCHING_FALLING,
    HATCHING_MESH,
    HATCHING_RISING, /* reserved for silence */
};

struct paint {
    uint32_t colour;
    enum hatching hatching;
};

#define PAINT_WALL ((struct paint){0x343844, HATCHING_NONE})
#define PAINT_NOTHING ((struct paint){PAPER, HATCHING_DOTS})
#define PAINT_SILENT ((struct paint){0xdde5ee, HATCHING_RISING})
#define PAINT_GAP ((struct paint){0x4a90d0, HATCHING_RISING})
#define PAINT_HEARD ((struct paint){0xfde3b0, HATCHING_NONE})

struct picture {
    struct soundmap *map;
    struct pen pen;
    struct pixel_box area; /* of the plan */
    double scale;          /* pixels per millimetre */
    int64_t full_loudness; /* the top of the scale: the greatest volume, and at least FULL_LEVEL */
    VEC(const struct sound *) sounds; /* those that are the loudest somewhere */
    size_t *sound_of;                 /* for each source, its sound's index in `sounds` */
    int used_height;                  /* rows below this are blank, and are not written */
};

/* Returns the paint of a band, from 0 (the quietest and palest) to PICTURE_BANDS - 1. */
struct paint picture_band_paint(int band);
struct paint picture_sound_paint(size_t index);
/* Returns a paint's colour at one pixel, with its hatching. */
uint32_t picture_colour_at(struct paint paint, int x, int y);

/* These four draw a symbol, on the plan or in the legend. */
void picture_solid(struct pen *pen, struct pixel_point a, struct pixel_point b, double width);
void picture_door(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
                  bool open);
/* A source is white if it is on this storey, and otherwise grey. Number 0 gives a small dot. */
void picture_source(struct pen *pen, struct pixel_point at, size_t number, bool here);
void picture_cross(struct pen *pen, struct pixel_point at);

/* ---- margins.c */

/* Draws the title, the axes, the scale bar and the legend, and sets `used_height`. */
void picture_draw_margins(struct picture *picture);
