/* A picture in memory, smooth strokes on it, and its PNG. Colours are 0xRRGGBB. */
#ifndef TROUPE_APPS_SOUNDMAP_CANVAS_H
#define TROUPE_APPS_SOUNDMAP_CANVAS_H

#include "base/pool.h"

#include <stdint.h>
#include <stdio.h>

/* In pixels from the top left corner; the first pixel's centre is at 0.5, 0.5. */
struct dot {
    double x, y;
};

struct frame_box {
    int x, y, width, height;
};

struct canvas {
    int width, height;
    uint8_t *rgb;
    struct frame_box clip; /* nothing is drawn outside it; it must lie within the canvas */
};

struct canvas canvas_make(struct pool *pool, int width, int height, uint32_t colour);
void canvas_unclip(struct canvas *canvas);

/* `cover` runs from 0, which leaves the pixel, to 1, which replaces it. */
void canvas_blend(struct canvas *canvas, int x, int y, uint32_t colour, double cover);
void canvas_fill(struct canvas *canvas, struct frame_box box, uint32_t colour);
/* One pixel wide, just outside the box. */
void canvas_outline(struct canvas *canvas, struct frame_box box, uint32_t colour);
/* With round ends, so a line of no length is a disc. */
void canvas_line(struct canvas *canvas, struct dot a, struct dot b, double width, uint32_t colour);
/* With square ends, at a and b. */
void canvas_bar(struct canvas *canvas, struct dot a, struct dot b, double width, uint32_t colour);

/* `part` of the way from a to b, from 0 to 1. */
uint32_t colour_between(uint32_t a, uint32_t b, double part);

enum status canvas_write_png(const struct canvas *canvas, FILE *stream, struct error *error);

#endif
