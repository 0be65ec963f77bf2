/* Text, text files and error messages, against the compiler's UTF-16 and cases worked out by hand.
 */
#include "base/text.h"
#include "platform/file.h"
#include "support/scratch.h"
#include "support/test.h"

#include <uchar.h>

enum saved_as { UTF_8, UTF_16LE, UTF_16BE, SAVED_AS_COUNT };

static struct span save_utf16(const char16_t *text, enum saved_as encoding, uint8_t *raw) {
    size_t size = 0;
    for (; *text; text++, size += 2) {
        raw[size + (encoding == UTF_16BE)] = (uint8_t)*text;
        raw[size + (encoding == UTF_16LE)] = (uint8_t)(*text >> 8);
    }
    return (struct span){raw, size};
}

#define BOTH(text)                                                                                 \
    { text, u"" text }
static const struct {
    const char *utf8;
    const char16_t *utf16;
} savings[] = {BOTH("aé\n\n日😀\nz"), BOTH("\ufeffaé\r\n\r\n日😀\r\n\ufeffz"), BOTH("aé\r\r日😀\rz")};

TEST_EACH(a_file_reads_the_same_however_it_was_saved, SAVED_AS_COUNT *COUNT_OF(savings)) {
    uint8_t room[64];
    enum saved_as encoding = (enum saved_as)(index / 3);
    const char *utf8 = savings[index % 3].utf8;
    struct span raw = encoding == UTF_8 ? (struct span){(const uint8_t *)utf8, strlen(utf8)}
                                        : save_utf16(savings[index % 3].utf16, encoding, room);
    const char *path = scratch_write_bytes("saved", raw.data, raw.size);
    struct bytes text = {0};
    struct error error;
    REQUIRE_OK(file_read_text(path, 100, &text, &error), error);
    ck_assert_str_eq(bytes_text(&text), savings[0].utf8);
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

/* A lone high surrogate, a lone low one, half a pair at the end, and half a code unit at the end.
 */
static const char16_t *const not_utf16[] = {u"one\r\né\xd83dz", u"one\r\né\xde00z",
                                            u"one\r\né\xd83d", u"one\r\néz"};

TEST_EACH(bad_utf16_is_named_by_line_and_column, 2 * COUNT_OF(not_utf16)) {
    uint8_t room[64];
    struct span raw = save_utf16(not_utf16[index / 2], index % 2 ? UTF_16BE : UTF_16LE, room);
    raw.size -= index / 2 == 3;
    struct bytes text = {0};
    struct error error;
    ck_assert_int_eq(text_clean("f", raw, &text, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "f:2:2: this is not UTF-8 or UTF-16");
    bytes_release(&text);
}

TEST(counting_and_cutting_respect_characters_and_pass_stray_bytes) {
    static const char text[] = "a日\xe9😀"; /* 1, 3, 1 and 4 bytes */
    static const size_t fits[] = {0, 1, 1, 1, 4, 5, 5, 5, 5, 9, 9};
    ck_assert_uint_eq(text_count_characters(text, strlen(text)), 4);
    for (size_t most = 0; most < COUNT_OF(fits); most++)
        ck_assert_uint_eq(text_fit(text, strlen(text), most), fits[most]);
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
