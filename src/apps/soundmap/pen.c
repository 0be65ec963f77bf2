/* Shapes through cairo, and text through Pango. cairo's own text functions use a single font and do
 * not shape, so they could not show a name that mixes scripts, or one in Arabic or Devanagari. */
#include "apps/soundmap/picture.h"

#include "platform/program/library.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Linking Pango and cairo would double the start-up time of every command, so pen_start loads them.
 * To use another of their functions, list it here and call it as lib.NAME. */
/* clang-format off */
#define FUNCTIONS(X) \
    X(cairo_clip) X(cairo_create) X(cairo_destroy) X(cairo_fill) X(cairo_font_options_create) \
    X(cairo_font_options_destroy) X(cairo_font_options_set_antialias) \
    X(cairo_font_options_set_hint_style) X(cairo_image_surface_create_for_data) X(cairo_line_to) \
    X(cairo_move_to) X(cairo_new_path) X(cairo_rectangle) X(cairo_reset_clip) X(cairo_restore) \
    X(cairo_save) X(cairo_set_line_cap) X(cairo_set_line_width) X(cairo_set_source_rgb) \
    X(cairo_status) X(cairo_status_to_string) X(cairo_stroke) X(cairo_surface_destroy) \
    X(cairo_surface_write_to_png_stream) X(g_object_unref) \
    X(pango_cairo_context_set_font_options) X(pango_cairo_create_context) \
    X(pango_cairo_show_layout_line) X(pango_context_load_font) \
    X(pango_context_set_font_description) X(pango_font_description_free) \
    X(pango_font_description_from_string) X(pango_font_description_new) \
    X(pango_font_description_set_absolute_size) X(pango_font_description_set_weight) \
    X(pango_layout_get_line_readonly) X(pango_layout_get_pixel_size) X(pango_layout_new) \
    X(pango_layout_set_auto_dir) X(pango_layout_set_ellipsize) \
    X(pango_layout_set_font_description) X(pango_layout_set_single_paragraph_mode) \
    X(pango_layout_set_text) X(pango_layout_set_width)
/* clang-format on */

#define POINTER(name) __typeof__(name) *(name);
#define ROW(name) {#name, &lib.name},
static struct { FUNCTIONS(POINTER) } lib;
static const struct library_function functions[] = {FUNCTIONS(ROW)};

/* The sanitizers call these for their settings. fontconfig keeps its caches until exit,
 * behind offsets that look like leaks. Pango loads fonts on threads whose GLib locks the thread
 * sanitizer cannot see. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
__attribute__((visibility("default"))) const char *__lsan_default_options(void);
__attribute__((visibility("default"))) const char *__tsan_default_suppressions(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}

const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libglib-2.0.so\ncalled_from_lib:libfontconfig.so\n";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static cairo_surface_t *surface_of(const struct pen *pen, int height) {
    return lib.cairo_image_surface_create_for_data((unsigned char *)pen->pixels, CAIRO_FORMAT_RGB24,
                                                   pen->width, height,
                                                   pen->width * (int)sizeof *pen->pixels);
}

enum status pen_start(struct pen *pen, struct error *error) {
    if (library_load("pangocairo-1.0", 0, functions, COUNT_OF(functions), error))
        return error_set(error, error->status, "drawing needs Pango and cairo: %s", error->message);
    cairo_surface_t *surface = surface_of(pen, pen->height);
    pen->cairo = lib.cairo_create(surface);
    lib.cairo_surface_destroy(surface);

    /* Grey edges: a desktop's subpixel setting would put coloured fringes in the file. */
    cairo_font_options_t *options = lib.cairo_font_options_create();
    lib.cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    lib.cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    PangoContext *context = lib.pango_cairo_create_context(pen->cairo);
    lib.pango_cairo_context_set_font_options(context, options);
    lib.cairo_font_options_destroy(options);

    PangoFontDescription *sans = lib.pango_font_description_from_string("sans-serif 10");
    PangoFont *font = lib.pango_context_load_font(context, sans);
    lib.pango_context_set_font_description(context, sans);
    lib.pango_font_description_free(sans);
    if (font) {
        lib.g_object_unref(font);
        pen->layout = lib.pango_layout_new(context);
        lib.pango_layout_set_single_paragraph_mode(pen->layout, TRUE);
        lib.pango_layout_set_auto_dir(pen->layout, FALSE);
        /* The end of a name, as in "pump_12", is often what tells it from the others. */
        lib.pango_layout_set_ellipsize(pen->layout, PANGO_ELLIPSIZE_MIDDLE);
    } else {
        error_set(&pen->warning, STATUS_FAILED,
                  "no font is installed, so the picture has no text; install one, such as DejaVu");
    }
    lib.g_object_unref(context);
    return STATUS_OK;
}

static cairo_status_t write_bytes(void *stream, const unsigned char *data, unsigned size) {
    return fwrite(data, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

enum status pen_finish(struct pen *pen, enum status status, int height, FILE *stream,
                       struct error *error) {
    if (!pen->cairo)
        return status;
    cairo_status_t result = lib.cairo_status(pen->cairo);
    if (pen->layout)
        lib.g_object_unref(pen->layout);
    lib.cairo_destroy(pen->cairo);
    if (status != STATUS_OK)
        return status;
    if (result == CAIRO_STATUS_SUCCESS) {
        cairo_surface_t *surface = surface_of(pen, height);
        result = lib.cairo_surface_write_to_png_stream(surface, write_bytes, stream);
        lib.cairo_surface_destroy(surface);
    }
    if (result == CAIRO_STATUS_SUCCESS)
        return STATUS_OK;
    if (result == CAIRO_STATUS_NO_MEMORY)
        return error_no_memory(error);
    return error_set(error, STATUS_IO, "cannot write the picture: %s",
                     ferror(stream) ? strerror(errno) : lib.cairo_status_to_string(result));
}

static void set_colour(struct pen *pen, uint32_t colour) {
    lib.cairo_set_source_rgb(pen->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                             (colour & 0xff) / 255.0);
}

void pen_clip(struct pen *pen, const struct pixel_box *box) {
    lib.cairo_reset_clip(pen->cairo);
    if (!box)
        return;
    lib.cairo_rectangle(pen->cairo, box->x, box->y, box->width, box->height);
    lib.cairo_clip(pen->cairo);
}

void pen_fill(struct pen *pen, struct pixel_box box, uint32_t colour) {
    set_colour(pen, colour);
    lib.cairo_rectangle(pen->cairo, box.x, box.y, box.width, box.height);
    lib.cairo_fill(pen->cairo);
}

void pen_frame(struct pen *pen, struct pixel_box box, uint32_t colour) {
    set_colour(pen, colour);
    lib.cairo_set_line_width(pen->cairo, 1);
    lib.cairo_rectangle(pen->cairo, box.x - 0.5, box.y - 0.5, box.width + 1, box.height + 1);
    lib.cairo_stroke(pen->cairo);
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
    lib.cairo_set_line_width(pen->cairo, width);
    lib.cairo_set_line_cap(pen->cairo, cap);
    lib.cairo_move_to(pen->cairo, a.x + (b.x - a.x) * span[0], a.y + (b.y - a.y) * span[0]);
    lib.cairo_line_to(pen->cairo, a.x + (b.x - a.x) * span[1], a.y + (b.y - a.y) * span[1]);
    lib.cairo_stroke(pen->cairo);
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
    PangoFontDescription *font = lib.pango_font_description_new();
    lib.pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    lib.pango_font_description_set_weight(font,
                                          style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    lib.pango_layout_set_font_description(pen->layout, font);
    lib.pango_font_description_free(font);
    lib.pango_layout_set_width(pen->layout, style.room ? style.room * PANGO_SCALE : -1);
    lib.pango_layout_set_text(pen->layout, text, -1);
    int width = 0;
    lib.pango_layout_get_pixel_size(pen->layout, &width, NULL);
    return width;
}

/* Returns the first character of the layout that no installed font has, or 0. */
static gunichar find_missing(PangoLayout *layout) {
    for (GSList *run = lib.pango_layout_get_line_readonly(layout, 0)->runs; run; run = run->next) {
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
    lib.cairo_save(pen->cairo);
    lib.cairo_rectangle(pen->cairo, 0, floor(at.y) - style.size, pen->width, 2 * style.size);
    lib.cairo_clip(pen->cairo);
    set_colour(pen, style.colour);
    lib.cairo_move_to(pen->cairo, round(at.x - style.align * width),
                      round(at.y + capital * style.size / 2));
    lib.pango_cairo_show_layout_line(pen->cairo,
                                     lib.pango_layout_get_line_readonly(pen->layout, 0));
    lib.cairo_new_path(pen->cairo);
    lib.cairo_restore(pen->cairo);
}
