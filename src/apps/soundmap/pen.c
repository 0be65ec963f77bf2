/* Shapes through cairo, and text through Pango. cairo's own text functions use a single font and do
 * not shape, so they could not show a name that mixes scripts, or one in Arabic or Devanagari. */
#include "apps/soundmap/picture.h"

#include <errno.h>
#include <math.h>
#include <pango/pangocairo.h>
#include <string.h>

/* The sanitizers call these two for their suppressions. fontconfig keeps its caches until exit,
 * behind offsets that look like leaks. Pango loads fonts on threads whose GLib locks the thread
 * sanitizer cannot see. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so\n";
}

const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libglib-2.0.so\ncalled_from_lib:libfontconfig.so\n";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static cairo_surface_t *surface_of(const struct pen *pen, int height) {
    return cairo_image_surface_create_for_data((unsigned char *)pen->pixels, CAIRO_FORMAT_RGB24,
                                               pen->width, height,
                                               pen->width * (int)sizeof *pen->pixels);
}

void pen_start(struct pen *pen) {
    cairo_surface_t *surface = surface_of(pen, pen->height);
    pen->cairo = cairo_create(surface);
    cairo_surface_destroy(surface);

    /* Grey edges: a desktop's subpixel setting would put coloured fringes in the file. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    PangoContext *context = pango_cairo_create_context(pen->cairo);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);

    PangoFontDescription *sans = pango_font_description_from_string("sans-serif 10");
    PangoFont *font = pango_context_load_font(context, sans);
    pango_context_set_font_description(context, sans);
    pango_font_description_free(sans);
    if (font) {
        g_object_unref(font);
        pen->layout = pango_layout_new(context);
        pango_layout_set_single_paragraph_mode(pen->layout, TRUE);
        pango_layout_set_auto_dir(pen->layout, FALSE);
        /* The end of a name, as in "pump_12", is often what tells it from the others. */
        pango_layout_set_ellipsize(pen->layout, PANGO_ELLIPSIZE_MIDDLE);
    } else {
        error_set(&pen->warning, STATUS_FAILED,
                  "no font is installed, so the picture has no text; install one, such as DejaVu");
    }
    g_object_unref(context);
}

static cairo_status_t write_bytes(void *stream, const unsigned char *data, unsigned size) {
    return fwrite(data, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

enum status pen_finish(struct pen *pen, enum status status, int height, FILE *stream,
                       struct error *error) {
    cairo_status_t result = pen->cairo ? cairo_status(pen->cairo) : CAIRO_STATUS_SUCCESS;
    g_clear_object(&pen->layout);
    cairo_destroy(pen->cairo);
    if (status != STATUS_OK)
        return status;
    if (result == CAIRO_STATUS_SUCCESS) {
        cairo_surface_t *surface = surface_of(pen, height);
        result = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
        cairo_surface_destroy(surface);
    }
    if (result == CAIRO_STATUS_SUCCESS)
        return STATUS_OK;
    if (result == CAIRO_STATUS_NO_MEMORY)
        return error_no_memory(error);
    return error_set(error, STATUS_IO, "cannot write the picture: %s",
                     ferror(stream) ? strerror(errno) : cairo_status_to_string(result));
}

static void set_colour(struct pen *pen, uint32_t colour) {
    cairo_set_source_rgb(pen->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
}

void pen_clip(struct pen *pen, const struct pixel_box *box) {
    cairo_reset_clip(pen->cairo);
    if (!box)
        return;
    cairo_rectangle(pen->cairo, box->x, box->y, box->width, box->height);
    cairo_clip(pen->cairo);
}

void pen_fill(struct pen *pen, struct pixel_box box, uint32_t colour) {
    set_colour(pen, colour);
    cairo_rectangle(pen->cairo, box.x, box.y, box.width, box.height);
    cairo_fill(pen->cairo);
}

void pen_frame(struct pen *pen, struct pixel_box box, uint32_t colour) {
    set_colour(pen, colour);
    cairo_set_line_width(pen->cairo, 1);
    cairo_rectangle(pen->cairo, box.x - 0.5, box.y - 0.5, box.width + 1, box.height + 1);
    cairo_stroke(pen->cairo);
}

/* Narrows `span` to the values of t for which from + t * (to - from) is between low and high. */
static void clip_axis(double from, double to, double low, double high, double span[2]) {
    if (from == to) {
        span[1] = from < low || from > high ? -1 : span[1];
        return;
    }
    double a = (low - from) / (to - from);
    double b = (high - from) / (to - from);
    span[0] = fmax(span[0], fmin(a, b));
    span[1] = fmin(span[1], fmax(a, b));
}

/* cairo's coordinates overflow at 2^23 pixels, which the ends of a path can pass when a small area
 * is enlarged. So each line is first cut down to the part near the image. */
static void stroke(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
                   uint32_t colour, cairo_line_cap_t cap) {
    double span[2] = {0, 1};
    clip_axis(a.x, b.x, -width, pen->width + width, span);
    clip_axis(a.y, b.y, -width, pen->height + width, span);
    if (span[0] > span[1])
        return;
    set_colour(pen, colour);
    cairo_set_line_width(pen->cairo, width);
    cairo_set_line_cap(pen->cairo, cap);
    cairo_move_to(pen->cairo, a.x + (b.x - a.x) * span[0], a.y + (b.y - a.y) * span[0]);
    cairo_line_to(pen->cairo, a.x + (b.x - a.x) * span[1], a.y + (b.y - a.y) * span[1]);
    cairo_stroke(pen->cairo);
}

void pen_line(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
              uint32_t colour) {
    stroke(pen, a, b, width, colour, CAIRO_LINE_CAP_ROUND);
}

void pen_bar(struct pen *pen, struct pixel_point a, struct pixel_point b, double width,
             uint32_t colour) {
    stroke(pen, a, b, width, colour, CAIRO_LINE_CAP_BUTT);
}

/* Also leaves the text in the layout, ready to be drawn. */
int pen_text_width(struct pen *pen, struct text_style style, const char *text) {
    if (!pen->layout)
        return 0;
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(pen->layout, font);
    pango_font_description_free(font);
    pango_layout_set_width(pen->layout, style.room ? style.room * PANGO_SCALE : -1);
    pango_layout_set_text(pen->layout, text, -1);
    int width = 0;
    pango_layout_get_pixel_size(pen->layout, &width, NULL);
    return width;
}

/* Returns the first character of the layout that no installed font has, or 0. */
static gunichar find_missing(PangoLayout *layout) {
    for (GSList *run = pango_layout_get_line_readonly(layout, 0)->runs; run; run = run->next) {
        const PangoGlyphString *glyphs = ((PangoGlyphItem *)run->data)->glyphs;
        for (int i = 0; i < glyphs->num_glyphs; i++)
            if (glyphs->glyphs[i].glyph & PANGO_GLYPH_UNKNOWN_FLAG)
                return glyphs->glyphs[i].glyph & ~PANGO_GLYPH_UNKNOWN_FLAG;
    }
    return 0;
}

void pen_text(struct pen *pen, struct pixel_point at, struct text_style style, const char *text) {
    const double capital = 0.73; /* of the font's size, in most sans-serif fonts */
    int width = pen_text_width(pen, style, text);
    if (!width)
        return;
    gunichar missing = pen->warning.status ? 0 : find_missing(pen->layout);
    if (missing)
        error_set(&pen->warning, STATUS_FAILED,
                  "no installed font has the character U+%04X, so the picture shows a box for it; "
                  "install a font for its script, such as one of the Noto fonts",
                  missing);
    /* Placed by the baseline, since each fallback font has its own height. The clip keeps a tall
     * stack of accents off the rest of the picture. */
    cairo_save(pen->cairo);
    cairo_rectangle(pen->cairo, 0, floor(at.y) - style.size, pen->width, 2 * style.size);
    cairo_clip(pen->cairo);
    set_colour(pen, style.colour);
    cairo_move_to(pen->cairo, round(at.x - style.align * width),
                  round(at.y + capital * style.size / 2));
    pango_cairo_show_layout_line(pen->cairo, pango_layout_get_line_readonly(pen->layout, 0));
    cairo_new_path(pen->cairo);
    cairo_restore(pen->cairo);
}
