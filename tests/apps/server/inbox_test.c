/* Reading messages from bytes. The CBOR is worked out by hand from RFC 8949. */
#include "apps/server/inbox.h"
#include "support/scratch.h"
#include "support/test.h"

#define BYTES(text)                                                                                \
    { (const uint8_t *)(text), sizeof(text) - 1 }

#define FOREIGN "!!this is neither JSON nor CBOR; send a map, such as {\"subscribe\": \"cues\"};"

static bool transcribe(struct inbox *inbox, struct bytes *out) {
    enum inbox_result result;
    do {
        struct client_message message;
        struct error error;
        result = inbox_take(inbox, &message, &error);
        if (result == INBOX_MESSAGE)
            bytes_append_text(out, bytes_text(&message.text));
        else if (result != INBOX_NOTHING)
            bytes_printf(out, "%s%s", result == INBOX_BROKEN ? "!!" : "!", error.message);
        if (message.id.size)
            bytes_printf(out, "#%s", bytes_text(&message.id));
        bytes_append_text(out, result == INBOX_NOTHING ? "" : ";");
        client_message_release(&message);
    } while (result == INBOX_MESSAGE || result == INBOX_INVALID);
    return result != INBOX_BROKEN;
}

/* Each message as TEXT#ID; with ! before an error, and !! before a fatal one. */
static const char *read_in_pieces(struct span bytes, size_t piece) {
    struct inbox inbox = {0};
    struct bytes out = {0};
    for (size_t at = 0; transcribe(&inbox, &out) && !inbox.ended;) {
        size_t size = bytes.size - at < piece ? bytes.size - at : piece;
        inbox_add(&inbox, (struct span){bytes.data + at, size});
        at += size;
        inbox.ended = !size;
    }
    const char *transcript = scratch_printf("%s", bytes_text(&out));
    inbox_release(&inbox);
    bytes_release(&out);
    return transcript;
}

static const struct {
    struct span sent;
    const char *read;
} cases[] = {
    {BYTES("\xef\xbb\xbf \r\n\n {\"a\":1.50}\r\n\t\n{\"b\":2}"), "{\"a\":1.50};{\"b\":2};"},
    {BYTES("{\"id\": 18446744073709551617 ,\"a\":{\"id\":\"},\\\"\"}}\n"),
     "{\"a\":{\"id\":\"},\\\"\"}}#18446744073709551617;"},
    {BYTES("{\"a\":[1,2],\"\\u0069d\":{\"x\":[null]},\"b\":0}\n"),
     "{\"a\":[1,2],\"b\":0}#{\"x\":[null]};"},
    {BYTES("[1]\n{}\n"), "!a message must be a map, such as {\"subscribe\": \"cues\"};{};"},
    {BYTES("{\"token\":secret}\n{}\n"), "!bad JSON at column 15: invalid token;{};"},
    {BYTES("POST / HTTP/1.1\r\n\r\n{\"stop\":true}\n"), FOREIGN},
    {BYTES("\xef\xbb\xbf\r\n\n  post / HTTP/1.1\n{}\n"), FOREIGN},
    {BYTES("\x16\x03\x01\n{}\n"), FOREIGN},
    {BYTES("\0\x01\n{}\n"), FOREIGN},
    {BYTES("\xef\xbb{}\n{}\n"), FOREIGN},
    {BYTES("\xff\xfe{\0}\0\n{}\n"), FOREIGN},
    {BYTES("*1\r\n$2\r\n{}\r\n"), FOREIGN},
    {BYTES("220 ready\r\n{}\r\n"), FOREIGN},
    {BYTES("1\0\n{}\n"), FOREIGN},
    {BYTES("trace /\n{}\n"), FOREIGN},
    {BYTES("\"a\" b\n{}\n"), FOREIGN},
    {BYTES("\r\n42\r\n{}\n"), "!a message must be a map, such as {\"subscribe\": \"cues\"};{};"},
    {BYTES("{}\nGET\n{}\n"), "{};!bad JSON at column 3: invalid token;{};"},
    {BYTES("\xa2\x62id\x61x\x61z\x85\xf9\x3e\x00\x21\xfa\x3d\xcc\xcc\xcd\xf5\xf6\xa0"),
     "{\"z\":[1.5,-2,0.1,true,null]}#ax;{};"},
    {BYTES("\xd9\xd9\xf7\xbf\x7f\x61x\x61\"\xff\x9f\x80\xff\x62id\x41q\xff"),
     "{\"x\\\"\":[[]]}#Aq;"},
    {BYTES("\xa2\x7f\x61i\x61\x64\xff\xa1\x62id\x01\x61z\xa1\x62id\x60"),
     "{\"z\":{\"id\":\"\"}}#\xa1\x62id\x01;"},
    {BYTES("\xa2\x01\x02\x62id\x17\xa0"), "!a key must be text#\x17;{};"},
    {BYTES("\xa1\x61x\xf9\x7e\x00\xa1\x61x\x61\xff\xa0"),
     "!a number must be finite;!text must be UTF-8, with no NUL;{};"},
    {BYTES("\xa1\x61x\xff\xa0"), "!!bad CBOR;"},
    {BYTES("\xa1\x61x\x9b\xff\xff\xff\xff\xff\xff\xff\xff"), "!!a message is at most 64 KiB;"},
    {BYTES("\xa1\x61x\x7a\x7f\xff\xff\xff"), "!!a message is at most 64 KiB;"},
    {BYTES("\xa1\x61x\x7b\xff\xff\xff\xff\xff\xff\xff\xff"), "!!a message is at most 64 KiB;"},
    {BYTES("\xa0\xa1\x61x"), "{};!!the last message is cut short;"},
};

TEST_EACH(messages_are_the_same_however_they_are_split, COUNT_OF(cases)) {
    for (size_t piece = 1; piece <= cases[index].sent.size; piece++)
        ck_assert_str_eq(read_in_pieces(cases[index].sent, piece), cases[index].read);
}

static const char *read_repeated(const char *before, char byte, size_t count, const char *after) {
    struct bytes sent = {0};
    bytes_append_text(&sent, before);
    for (size_t i = 0; i < count; i++)
        bytes_append(&sent, &byte, 1);
    bytes_append_text(&sent, after);
    const char *transcript = read_in_pieces(bytes_span(&sent), 1000);
    bytes_release(&sent);
    return transcript;
}

TEST(size_and_depth_have_limits) {
    ck_assert_str_eq(read_repeated("{", ' ', 65534, "}\n"), "{};");
    ck_assert_str_eq(read_repeated("{", ' ', 65535, "}\n{}\n"), "!a message is at most 64 KiB;{};");
    ck_assert_str_eq(read_repeated("{", 'x', 1000000, "\n{}\n"),
                     "!a message is at most 64 KiB;{};");
    ck_assert_str_eq(read_repeated("", '[', 33, "\n{}\n"), "!a message nests at most 32 deep;{};");
    REQUIRE_CONTAINS(read_repeated("\xa1\x61x", '\x81', 31, "\x01"), "[[1]]");
    REQUIRE_CONTAINS(read_repeated("\xa1\x61x", '\x81', 32, "\x01"), "!!a message nests");
    REQUIRE_CONTAINS(read_repeated("\xa1\x61x\x9f", '\x01', 70000, ""), "!!a message is at most");
    ck_assert_str_eq(read_repeated("GET /", 'x', 70000, "\n{}\n"), FOREIGN);
    ck_assert_str_eq(read_repeated("", ' ', 70000, "GET /\n{}\n"), FOREIGN);
    ck_assert_str_eq(read_repeated("1", ' ', 70000, "GET /\n{}\n"), FOREIGN);
}
