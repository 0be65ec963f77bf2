/* Composing text, through utf8proc. */
#include "base/normal.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* The first byte of U+0300 in UTF-8. Text whose characters are all below U+0300 is in NFC. */
enum { FIRST_ACCENT_BYTE = 0xcc };

static const utf8proc_option_t nfc = UTF8PROC_STABLE | UTF8PROC_COMPOSE;

bool normal_may_change(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)text[i] >= FIRST_ACCENT_BYTE)
            return true;
    return false;
}

static bool can_compose(const char *text, size_t size) {
    size_t accents = 0;
    for (size_t at = 0, length = 0; at < size; at += length) {
        uint32_t code = 0;
        length = text_character(text + at, size - at, &code);
        utf8proc_category_t category = utf8proc_category((utf8proc_int32_t)code);
        bool accent = category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC;
        accents = accent ? accents + 1 : 0;
        if (!length || accents > NORMAL_MOST_ACCENTS)
            return false;
    }
    return true;
}

void normal_append(struct bytes *out, const char *text, size_t size) {
    if (!normal_may_change(text, size) || !can_compose(text, size)) {
        bytes_append(out, text, size);
        return;
    }
    utf8proc_uint8_t *composed = NULL;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &composed, nfc);
    if (length < 0)
        out->failed = true;
    else
        bytes_append(out, composed, (size_t)length);
    free(composed);
}

const char *normal_name(const char *name, struct normal_room *room) {
    const utf8proc_ssize_t most = COUNT_OF(room->characters) - 1; /* and the closing NUL */
    size_t size = name ? strlen(name) : 0;
    if (!normal_may_change(name, size) || !can_compose(name, size))
        return name;
    utf8proc_ssize_t count = utf8proc_decompose(
        (const utf8proc_uint8_t *)name, (utf8proc_ssize_t)size, room->characters, most, nfc);
    if (count < 0 || count > most || utf8proc_reencode(room->characters, count, nfc) < 0)
        return name;
    return (const char *)room->characters;
}
