/* A picture in memory. */
#include "apps/soundmap/canvas.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <string.h>

struct canvas canvas_make(struct pool *pool, int width, int height, uint32_t colour) {
    struct canvas canvas = {.width = width,
                            .height = height,
                            .rgb = pool_alloc(pool, (size_t)width * (size_t)height, 3)};
    canvas_unclip(&canvas);
    canvas_fill(&canvas, canvas.clip, colour);
    return canvas;
}

void canvas_unclip(struct canvas *canvas) {
    canvas->clip = (struct frame_box){0, 0, canvas->width, canvas->height};
}

static uint8_t channel_between(uint32_t a, uint32_t b, double part) {
    return (uint8_t)lrint((a & 0xff) * (1 - part) + (b & 0xff) * part);
}

uint32_t colour_between(uint32_t a, uint32_t b, double part) {
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8)
        colour |= (uint32_t)channel_between(a >> shift, b >> shift, part) << shift;
    return colour;
}

void canvas_blend(struct canvas *canvas, int x, int y, uint32_t colour, double cover) {
    struct frame_box clip = canvas->clip;
    if (cover <= 0 || x < clip.x || y < clip.y || x >= clip.x + clip.width ||
        y >= clip.y + clip.height)
        return;
    uint8_t *pixel = canvas->rgb + 3 * ((size_t)y * (size_t)canvas->width + (size_t)x);
    for (int i = 0; i < 3; i++) {
        uint8_t channel = (uint8_t)(colour >> (16 - 8 * i));
        pixel[i] = cover >= 1 ? channel : channel_between(pixel[i], channel, cover);
    }
}

void canvas_fill(struct canvas *canvas, struct frame_box box, uint32_t colour) {
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            canvas_blend(canvas, x, y, colour, 1);
}

void canvas_outline(struct canvas *canvas, struct frame_box box, uint32_t colour) {
    canvas_fill(canvas, (struct frame_box){box.x - 1, box.y - 1, box.width + 2, 1}, colour);
    canvas_fill(canvas, (struct frame_box){box.x - 1, box.y + box.height, box.width + 2, 1},
                colour);
    canvas_fill(canvas, (struct frame_box){box.x - 1, box.y, 1, box.height}, colour);
    canvas_fill(canvas, (struct frame_box){box.x + box.width, box.y, 1, box.height}, colour);
}

static int within(double value, int least, int count) {
    return (int)fmin(fmax(value, least), least + count);
}

static void stroke(struct canvas *canvas, struct dot a, struct dot b, double width, uint32_t colour,
                   bool round_ends) {
    struct frame_box clip = canvas->clip;
    double length = hypot(b.x - a.x, b.y - a.y);
    struct dot unit =
        length > 0 ? (struct dot){(b.x - a.x) / length, (b.y - a.y) / length} : (struct dot){1, 0};
    double reach = width / 2 + 2;
    int bottom = within(fmax(a.y, b.y) + reach, clip.y, clip.height);
    for (int y = within(fmin(a.y, b.y) - reach, clip.y, clip.height); y < bottom; y++) {
        double left = fmin(a.x, b.x) - reach;
        double right = fmax(a.x, b.x) + reach;
        if (fabs(unit.y) > 1e-6) { /* a long slanting line touches little of its box */
            double middle = a.x + (y + 0.5 - a.y) * unit.x / unit.y;
            left = fmax(left, middle - reach / fabs(unit.y));
            right = fmin(right, middle + reach / fabs(unit.y));
        }
        int end = within(right, clip.x, clip.width);
        for (int x = within(left, clip.x, clip.width); x < end; x++) {
            double along = (x + 0.5 - a.x) * unit.x + (y + 0.5 - a.y) * unit.y;
            double aside = fabs((x + 0.5 - a.x) * unit.y - (y + 0.5 - a.y) * unit.x);
            double beyond = fmax(-along, along - length);
            double outside = round_ends ? hypot(fmax(beyond, 0), aside) - width / 2
                                        : fmax(beyond, aside - width / 2);
            canvas_blend(canvas, x, y, colour, 0.5 - outside);
        }
    }
}

void canvas_line(struct canvas *canvas, struct dot a, struct dot b, double width, uint32_t colour) {
    stroke(canvas, a, b, width, colour, true);
}

void canvas_bar(struct canvas *canvas, struct dot a, struct dot b, double width, uint32_t colour) {
    stroke(canvas, a, b, width, colour, false);
}

enum status canvas_write_png(const struct canvas *canvas, FILE *stream, struct error *error) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)canvas->width,
                       .height = (png_uint_32)canvas->height,
                       .format = PNG_FORMAT_RGB};
    if (png_image_write_to_stdio(&image, stream, 0, canvas->rgb, 0, NULL))
        return STATUS_OK;
    return error_set(error, STATUS_IO, "cannot write the picture: %s",
                     ferror(stream) ? strerror(errno) : image.message);
}
