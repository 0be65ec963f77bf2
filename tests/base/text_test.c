/* Text, text files and error messages, against iconv and cases worked out by hand. */
#include "base/text.h"
#include "platform/file.h"
#include "support/scratch.h"
#include "support/test.h"

#include <iconv.h>

static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
static const char *const savings[] = {"aé\n\n日😀\nz", "\ufeffaé\r\n\r\n日😀\r\nz", "aé\r\r日😀\rz"};

TEST_EACH(a_file_reads_the_same_however_it_was_saved, COUNT_OF(encodings) * COUNT_OF(savings)) {
    char raw[64];
    char *in = (char *)savings[index % 3];
    char *out = raw;
    size_t in_left = strlen(in);
    size_t out_left = sizeof raw;
    iconv_t converter = iconv_open(encodings[index / 3], "UTF-8");
    ck_assert_uint_eq(iconv(converter, &in, &in_left, &out, &out_left), 0);
    iconv_close(converter);
    const char *path = scratch_write_bytes("saved", raw, sizeof raw - out_left);
    struct bytes text = {0};
    struct error error;
    REQUIRE_OK(file_read_text(path, 100, &text, &error), error);
    ck_assert_str_eq(bytes_text(&text), savings[0]);
    bytes_release(&text);
}

/* Latin-1, a lone continuation, overlong forms, a surrogate, past U+10FFFF, and cut short. */
static const char *const not_utf8[] = {
    "\xe9t", "\x80", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe6\x97"};

TEST_EACH(bad_text_is_named_by_line_and_column, COUNT_OF(not_utf8)) {
    const char *raw = scratch_printf("one\r\né%s", not_utf8[index]);
    struct bytes text = {0};
    struct error error;
    ck_assert_int_eq(
        text_clean("f", (struct span){(const uint8_t *)raw, strlen(raw)}, &text, &error),
        STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "f:2:2: ");
    bytes_release(&text);
}

TEST(a_file_that_cannot_be_used_is_bad_input) {
    const char *const cases[][2] = {{scratch_path("none"), "cannot open"},
                                    {scratch_folder(), scratch_folder()},
                                    {scratch_write("long", "123456"), "limit of 5 bytes"},
                                    {"/dev/zero", "limit of 5 bytes"}};
    struct bytes content = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(file_read(cases[i][0], 5, &content, &error), STATUS_BAD_INPUT);
        REQUIRE_CONTAINS(error.message, cases[i][1]);
    }
    REQUIRE_OK(file_read(scratch_write("fits", "12345"), 5, &content, &error), error);
    bytes_release(&content);
}

TEST(the_nearest_word_takes_the_fewest_edits) {
    static const struct {
        const char *word, *best;
        size_t edits;
    } cases[] = {{"sitten", "kitten", 1},
                 {"ruote", "route", 1},
                 {"ROUTE", "route", 0},
                 {"kiting", "sitting", 2},
                 {"", "route", 5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nearest nearest = {.word = cases[i].word};
        nearest_offer(&nearest, "sitting");
        nearest_offer(&nearest, "kitten");
        nearest_offer(&nearest, "route");
        ck_assert_str_eq(nearest.best, cases[i].best);
        ck_assert_uint_eq(nearest.edits, cases[i].edits);
    }
}

TEST(a_message_may_quote_the_one_before) {
    struct error error;
    error_set(&error, STATUS_IO, "inner");
    error_set(&error, STATUS_DAMAGED, "outer: %s", error.message);
    ck_assert_str_eq(error.message, "outer: inner");
}

TEST_EACH(a_long_message_loses_only_what_does_not_fit, 5) {
    struct error error;
    int before = (int)sizeof error.message - 1 - index;
    error_set(&error, STATUS_IO, "%-*s😀 and more", before, "caf\xe9.yaml");
    ck_assert_int_eq((int)strlen(error.message), before + (index == 4 ? 4 : 0));
}
