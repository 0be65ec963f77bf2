/* The width of text on a terminal, against the C library's wcswidth. */
#include "apps/text/terminal.h"
#include "support/test.h"

#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

static const char *const texts[] = {"pump", "насос", "e\u0301", "发电机", "ｶﾅカナ",  "보일러",
                                    "مِضَخّة", "हिन्दी", "ปั๊มน้ำ",    "⚽😀",     "a\u200bb"};

TEST_EACH(width_agrees_with_the_c_library, COUNT_OF(texts)) {
    wchar_t wide[16];
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        SKIP("there is no C.UTF-8 locale");
    int columns = wcswidth(wide, mbstowcs(wide, texts[index], COUNT_OF(wide)));
    (void)setlocale(LC_CTYPE, "C");
    ck_assert_int_eq((int)terminal_width(texts[index], strlen(texts[index])), columns);
}
