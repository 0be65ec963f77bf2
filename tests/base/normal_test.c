/* The composed forms are those of the Unicode standard's own tables. */
#include "base/normal.h"
#include "support/test.h"

static const struct {
    const char *written, *composed;
} forms[] = {
    {"", ""},
    {"plain", "plain"},
    {"zoe\u0301", "zo\u00e9"},
    {"zo\u00e9", "zo\u00e9"},
    {"\u212b", "\u00c5"},             /* the angstrom sign */
    {"e\u0302\u0323", "\u1ec7"},      /* two accents, out of order */
    {"\u1112\u1161\u11ab", "\ud55c"}, /* Hangul */
    {"\u304b\u3099", "\u304c"},       /* kana */
    {"\u0958", "\u0915\u093c"},       /* one that grows */
    {"\ufb01\u2460", "\ufb01\u2460"}, /* look-alikes stay apart */
    {"e\u0301\xff", "e\u0301\xff"},   /* not UTF-8 */
};

TEST_EACH(text_and_names_are_composed, COUNT_OF(forms)) {
    struct bytes out = {0};
    struct normal_room room;
    normal_append(&out, forms[index].written, strlen(forms[index].written));
    ck_assert_str_eq(bytes_text(&out), forms[index].composed);
    ck_assert_str_eq(normal_name(forms[index].written, &room), forms[index].composed);
    bytes_release(&out);
}

TEST(a_flood_of_accents_is_left_alone) {
    struct bytes flood = {0};
    struct bytes out = {0};
    struct normal_room room;
    bytes_append_text(&flood, "e");
    for (int i = 0; i < 500000; i++)
        bytes_append_text(&flood, "\u0301\u0323");
    const char *text = bytes_text(&flood);
    normal_append(&out, text, strlen(text));
    ck_assert(strcmp(bytes_text(&out), text) == 0);
    ck_assert_ptr_eq(normal_name(text, &room), text);
    bytes_release(&flood);
    bytes_release(&out);
}
