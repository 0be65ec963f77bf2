/* The server's own JSON as JSON Lines or CBOR. It is rewritten in one pass with no tree, since the
 * state of a large world is megabytes and a frame is waiting. */
#include "apps/server/wire.h"

#include <cbor.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_BYTES = 9 };

struct rewriter {
    const char *next;
    struct bytes *out;
};

typedef size_t (*head_encoder)(size_t count, unsigned char *buffer, size_t size);

static void put_value(struct rewriter *rewriter);

/* A head holds a count that is known only afterwards, and is nearly always one byte. */
static size_t leave_room_for_head(struct bytes *out) {
    bytes_append(out, "", 1);
    return out->size;
}

static void fill_in_head(struct bytes *out, size_t body_at, head_encoder encode, size_t count) {
    unsigned char head[HEAD_BYTES];
    size_t size = encode(count, head, sizeof head);
    if (!bytes_reserve(out, size) || out->failed)
        return;
    if (size > 1)
        memmove(out->data + body_at + size - 1, out->data + body_at, out->size - body_at);
    memcpy(out->data + body_at - 1, head, size);
    out->size += size - 1;
}

static void put_escaped(struct rewriter *rewriter) {
    const char *escape = rewriter->next;
    if (escape[1] != 'u') {
        bytes_append(rewriter->out, escape + 1, 1);
        rewriter->next += 2;
        return;
    }
    uint8_t code = (uint8_t)strtol((const char[]){escape[4], escape[5], '\0'}, NULL, 16);
    if (code >= 0x80)
        bytes_append_text(rewriter->out, "\xc2");
    bytes_append(rewriter->out, &code, 1);
    rewriter->next += strlen("\\u0000");
}

static void put_text(struct rewriter *rewriter) {
    struct bytes *out = rewriter->out;
    size_t body_at = leave_room_for_head(out);
    for (rewriter->next++; *rewriter->next != '"';) {
        const char *plain = rewriter->next;
        while (*rewriter->next != '"' && *rewriter->next != '\\')
            rewriter->next++;
        bytes_append(out, plain, (size_t)(rewriter->next - plain));
        if (*rewriter->next == '\\')
            put_escaped(rewriter);
    }
    rewriter->next++;
    fill_in_head(out, body_at, cbor_encode_string_start, out->size - body_at);
}

/* A decimal's digits and its power of ten are exact as doubles, so their quotient is the double
 * that a JSON reader would give. */
static void put_number(struct rewriter *rewriter) {
    bool negative = *rewriter->next == '-';
    bool fraction = false;
    uint64_t digits = 0;
    double scale = 1;
    for (rewriter->next += negative;; rewriter->next++) {
        char character = *rewriter->next;
        if (character == '.') {
            fraction = true;
            continue;
        }
        if (character < '0' || character > '9')
            break;
        digits = digits * 10 + (uint64_t)(character - '0');
        scale *= fraction ? 10 : 1;
    }
    unsigned char item[HEAD_BYTES];
    size_t size = 0;
    if (fraction)
        size = cbor_encode_double((double)digits / (negative ? -scale : scale), item, sizeof item);
    else if (negative)
        size = cbor_encode_negint(digits - 1, item, sizeof item);
    else
        size = cbor_encode_uint(digits, item, sizeof item);
    bytes_append(rewriter->out, item, size);
}

static void put_container(struct rewriter *rewriter, struct span id) {
    bool is_map = *rewriter->next++ == '{';
    size_t body_at = leave_room_for_head(rewriter->out);
    size_t values = 0;
    for (; *rewriter->next != '}' && *rewriter->next != ']'; values++) {
        rewriter->next += values > 0; /* a comma or a colon */
        put_value(rewriter);
    }
    rewriter->next++;
    if (id.size) {
        put_text(&(struct rewriter){"\"id\"", rewriter->out});
        bytes_append(rewriter->out, id.data, id.size);
        values += 2;
    }
    fill_in_head(rewriter->out, body_at, is_map ? cbor_encode_map_start : cbor_encode_array_start,
                 is_map ? values / 2 : values);
}

static void put_value(struct rewriter *rewriter) {
    char first = *rewriter->next;
    unsigned char item = 0;
    if (first == '{' || first == '[') {
        put_container(rewriter, (struct span){0});
    } else if (first == '"') {
        put_text(rewriter);
    } else if (first == 'n' || first == 't' || first == 'f') {
        bytes_append(rewriter->out, &item,
                     first == 'n' ? cbor_encode_null(&item, 1)
                                  : cbor_encode_bool(first == 't', &item, 1));
        rewriter->next += first == 'f' ? strlen("false") : strlen("true");
    } else {
        put_number(rewriter);
    }
}

void wire_put(struct bytes *out, enum encoding encoding, struct span json, struct span id) {
    if (encoding == ENCODING_CBOR) {
        put_container(&(struct rewriter){(const char *)json.data, out}, id);
        return;
    }
    bytes_append(out, json.data, json.size - 1);
    if (id.size) {
        bytes_append_text(out, ",\"id\":");
        bytes_append(out, id.data, id.size);
    }
    bytes_append_text(out, "}\n");
}

void wire_put_lines(struct bytes *out, enum encoding encoding, struct span lines) {
    if (encoding == ENCODING_JSON) {
        bytes_append(out, lines.data, lines.size);
        return;
    }
    struct rewriter rewriter = {(const char *)lines.data, out};
    for (; (size_t)(rewriter.next - (const char *)lines.data) < lines.size; rewriter.next++)
        put_value(&rewriter);
}
