/* Text on a canvas, in a stroke font of printable ASCII. Any other character is a crossed box. */
#ifndef TROUPE_APPS_SOUNDMAP_FONT_H
#define TROUPE_APPS_SOUNDMAP_FONT_H

#include "apps/soundmap/canvas.h"

struct lettering {
    double height; /* of a capital, in pixels */
    uint32_t colour;
    double room; /* text that is wider is cut short with dots; 0 for no limit */
};

double font_width(struct lettering style, const char *text);
/* `at` is the left end, halfway up a capital. */
void font_draw(struct canvas *canvas, struct dot at, struct lettering style, const char *text);

#endif
