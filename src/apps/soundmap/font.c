/* A stroke font. */
#include "apps/soundmap/font.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* A glyph is strokes with spaces between, and a stroke is points of two digits: x, then y. Capitals
 * run from y = 0 down to 6, small letters from 2, and tails to 8. */
enum { CAPITAL_UNITS = 6 };

/* clang-format off */
static const char *const glyphs[128] = {
    [' '] = "", ['!'] = "0004 0606", ['"'] = "0001 2021", ['#'] = "1016 3036 0242 0444",
    ['$'] = "41110213334435 3505 2026", ['%'] = "0010110100 5006 4555564645",
    ['&'] = "4612112031320405162644", ['\''] = "0001", ['('] = "10020517", [')'] = "00121507",
    ['*'] = "2125 0244 4204", ['+'] = "2125 0343", [','] = "151607", ['-'] = "0434",
    ['.'] = "0606", ['/'] = "3006", ['0'] = "103041453616050110", ['1'] = "012026",
    ['2'] = "0110304142050646", ['3'] = "01103041423323 334445361605", ['4'] = "36300444",
    ['5'] = "400002324345361605", ['6'] = "30200205163645443303", ['7'] = "004016",
    ['8'] = "13020110304142331304051636454433", ['9'] = "16264441301001021343",
    [':'] = "0202 0606", [';'] = "1212 151607", ['<'] = "310335", ['='] = "0242 0444",
    ['>'] = "013305", ['?'] = "01103041422324 2626", ['@'] = "4442222444545140100105 051646",
    ['A'] = "062046 1434", ['B'] = "0006364544330333424130 3000", ['C'] = "4130100105163645",
    ['D'] = "00063645413000", ['E'] = "40000646 0333", ['F'] = "400006 0333",
    ['G'] = "41301001051636454323", ['H'] = "0006 4046 0343", ['I'] = "0020 1016 0626",
    ['J'] = "3035261605", ['K'] = "0006 4004 1346", ['L'] = "000646", ['M'] = "0600346066",
    ['N'] = "06004640", ['O'] = "104051554616050110", ['P'] = "06003041423303",
    ['Q'] = "104051554616050110 3457", ['R'] = "06003041423303 2346",
    ['S'] = "413010010213334445361605", ['T'] = "0040 2026", ['U'] = "000516364540",
    ['V'] = "002640", ['W'] = "0016325660", ['X'] = "0046 4006", ['Y'] = "002340 2326",
    ['Z'] = "00400646", ['['] = "20000727", ['\\'] = "0036", [']'] = "00202707",
    ['^'] = "022042", ['_'] = "0747", ['`'] = "0011", ['a'] = "12223336 341405162635",
    ['b'] = "0006263533221203", ['c'] = "321203051636", ['d'] = "3036160503122233",
    ['e'] = "043433221203051636", ['f'] = "30201116 0232", ['g'] = "32120305162635 32372808",
    ['h'] = "0006 0312223336", ['i'] = "0206 0000", ['j'] = "121708 1010",
    ['k'] = "0006 3205 1436", ['l'] = "000516", ['m'] = "0602 0312223336 3342526366",
    ['n'] = "0602 0312223336", ['o'] = "122233352616050312", ['p'] = "0802223335261605",
    ['q'] = "3832120305162635", ['r'] = "0206 031222", ['s'] = "32120314243526 2606",
    ['t'] = "10152636 0232", ['u'] = "0205162635 3236", ['v'] = "022642", ['w'] = "0216335662",
    ['x'] = "0236 3206", ['y'] = "0226 421808", ['z'] = "02320636", ['{'] = "20111203141627",
    ['|'] = "0007", ['}'] = "00111223141607", ['~'] = "03123443",
};
/* clang-format on */
static const char stand_in[] = "0040460600 0046 4006";

/* Moves `text` past one character, or one byte that is none. */
static const char *next_glyph(const char **text) {
    uint32_t code = 0;
    size_t size = text_character(*text, strnlen(*text, 4), &code);
    *text += size ? size : 1;
    return size && code < COUNT_OF(glyphs) && glyphs[code] ? glyphs[code] : stand_in;
}

/* In whole pixels, so that upright strokes stay sharp. */
static double advance(const char *glyph, double unit) {
    int width = *glyph ? 0 : 1;
    for (; *glyph; glyph += *glyph == ' ' ? 1 : 2)
        if (*glyph - '0' > width)
            width = *glyph - '0';
    return round(width * unit) + round(1.6 * unit);
}

static double full_width(const char *text, double unit) {
    double width = 0;
    while (*text)
        width += advance(next_glyph(&text), unit);
    return width;
}

double font_width(struct lettering style, const char *text) {
    double width = full_width(text, style.height / CAPITAL_UNITS);
    return style.room > 0 ? fmin(width, style.room) : width;
}

static void draw_glyph(struct canvas *canvas, struct dot corner, struct lettering style,
                       const char *glyph) {
    double unit = style.height / CAPITAL_UNITS;
    struct dot last = corner;
    for (bool down = false; *glyph; glyph += down ? 2 : 1) {
        if (*glyph == ' ') {
            down = false;
            continue;
        }
        struct dot at = {corner.x + round((glyph[0] - '0') * unit),
                         corner.y + round((glyph[1] - '0') * unit)};
        bool is_dot = at.x == last.x && at.y == last.y;
        if (down)
            canvas_line(canvas, last, at, style.height / (is_dot ? 5 : 8.5), style.colour);
        last = at;
        down = true;
    }
}

void font_draw(struct canvas *canvas, struct dot at, struct lettering style, const char *text) {
    double unit = style.height / CAPITAL_UNITS;
    struct dot corner = {floor(at.x) + 0.5, floor(at.y - style.height / 2) + 0.5};
    bool cut = style.room > 0 && full_width(text, unit) > style.room;
    double end = corner.x + style.room - full_width("...", unit);
    while (*text) {
        const char *glyph = next_glyph(&text);
        if (cut && corner.x + advance(glyph, unit) > end) {
            cut = false;
            text = "...";
            continue;
        }
        draw_glyph(canvas, corner, style, glyph);
        corner.x += advance(glyph, unit);
    }
}
