/* A client's bytes to messages: framing, JSON Lines, and taking out the `id`. */
#include "apps/server/inbox.h"

#include <string.h>

static const char byte_order_mark[] = "\xef\xbb\xbf";

static struct span unread(const struct inbox *inbox) {
    size_t size = inbox->bytes.size - inbox->taken;
    return (struct span){size ? inbox->bytes.data + inbox->taken : NULL, size};
}

/* Whether the byte starts a CBOR map, an array or the tag that says "this is CBOR". No JSON does.
 */
static bool starts_cbor(uint8_t first) {
    return (first >= 0x80 && first <= 0xbf) || first == 0xd9;
}

void inbox_add(struct inbox *inbox, struct span bytes) {
    if (!bytes.size)
        return;
    if (!inbox->begun && starts_cbor(bytes.data[0]))
        inbox->encoding = ENCODING_CBOR;
    inbox->begun = true;
    struct span rest = unread(inbox);
    if (rest.size && inbox->taken)
        memmove(inbox->bytes.data, rest.data, rest.size);
    inbox->bytes.size = rest.size;
    inbox->taken = 0;
    bytes_append(&inbox->bytes, bytes.data, bytes.size);
}

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static bool begins_with(struct span text, const char *prefix) {
    return text.data && text.size >= strlen(prefix) && !memcmp(text.data, prefix, strlen(prefix));
}

static struct span after(struct span text, size_t size) {
    return size ? (struct span){text.data + size, text.size - size} : text;
}

static struct span trim(struct span text) {
    while (text.size && is_blank(text.data[0]))
        text = after(text, 1);
    while (text.size && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* The offset of the next bracket, comma or colon outside a string; or the size. */
static size_t next_mark(struct span json, size_t at) {
    for (bool quoted = false; at < json.size; at++) {
        uint8_t byte = json.data[at];
        if (byte == '"')
            quoted = !quoted;
        else if (quoted && byte == '\\')
            at++;
        else if (!quoted && byte && strchr("{}[],:", byte))
            return at;
    }
    return json.size;
}

static int depth_change(uint8_t mark) {
    return (mark == '{' || mark == '[') - (mark == '}' || mark == ']');
}

static bool nests_too_deep(struct span json) {
    int depth = 0;
    for (size_t at = next_mark(json, 0); at < json.size; at = next_mark(json, at + 1)) {
        depth += depth_change(json.data[at]);
        if (depth > MAX_MESSAGE_DEPTH)
            return true;
    }
    return false;
}

/* Splits the object's text, which has no blanks around it, into the id and the other members.
 * Jansson keeps the members' order but not the spelling of numbers, so the text is copied, and the
 * parsed map only supplies each key. */
static void split_off_id(struct span json, struct client_message *message) {
    void *member = json_object_iter(message->map);
    size_t start = 1;
    size_t value_at = 0;
    int depth = 0;
    struct writer rest = writer_json(&message->text);
    writer_begin_object(&rest, NULL);
    for (size_t at = next_mark(json, 1); member; at = next_mark(json, at + 1)) {
        uint8_t mark = json.data[at];
        if (!depth && mark == ':')
            value_at = at + 1;
        if (depth || (mark != ',' && mark != '}')) {
            depth += depth_change(mark);
            continue;
        }
        if (!strcmp(json_object_iter_key(member), "id")) {
            struct span id = trim((struct span){json.data + value_at, at - value_at});
            bytes_append(&message->id, id.data, id.size);
        } else {
            /* The key and its value together. */
            writer_encoded(&rest, NULL, (struct span){json.data + start, at - start});
        }
        start = at + 1;
        member = json_object_iter_next(message->map, member);
    }
    writer_end_object(&rest);
    json_object_del(message->map, "id");
}

static enum status parse(struct span json, struct client_message *message, struct error *error) {
    if (nests_too_deep(json))
        return error_set(error, STATUS_BAD_INPUT, "a message nests at most %d deep",
                         MAX_MESSAGE_DEPTH);
    /* Jansson can take a NUL for the end of a word, and skip it. */
    if (memchr(json.data, '\0', json.size))
        return error_set(error, STATUS_BAD_INPUT, "bad JSON: it holds a NUL");
    json_error_t why;
    message->map = json_loadb(
        (const char *)json.data, json.size,
        JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &why);
    if (!message->map) {
        char *quotation = strstr(why.text, " near '");
        if (quotation)
            *quotation = '\0';
        return error_set(error, STATUS_BAD_INPUT, "bad JSON at column %d: %s", why.column,
                         why.text);
    }
    if (!json_is_object(message->map))
        return error_set(error, STATUS_BAD_INPUT,
                         "a message must be a map, such as {\"subscribe\": \"cues\"}");
    split_off_id(json, message);
    return message->id.failed || message->text.failed ? error_no_memory(error) : STATUS_OK;
}

static struct span without_mark(struct span line) {
    return after(line, begins_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0);
}

/* Whether a connection's first line is meant as JSON. One that opens a map or an array is, even if
 * it is malformed. Any other must be a whole value: many protocols begin with a digit or a word. */
static bool opens_as_json(struct span line) {
    bool is_cut = line.size > MAX_MESSAGE_BYTES;
    line.size = is_cut ? MAX_MESSAGE_BYTES : line.size;
    line = trim(without_mark(line));
    if (line.size && (line.data[0] == '{' || line.data[0] == '['))
        return true;
    if (is_cut || memchr(line.data, '\0', line.size))
        return false;
    json_t *value = json_loadb((const char *)line.data, line.size,
                               JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool is_value = value;
    json_decref(value);
    return is_value;
}

/* Whether more bytes could still make `start` a line that opens_as_json accepts. */
static bool may_open_as_json(struct span start) {
    if (start.size < strlen(byte_order_mark) &&
        (!start.size || !memcmp(start.data, byte_order_mark, start.size)))
        return true;
    start = trim(without_mark(start));
    return !start.size || (start.data[0] && strchr("{[\"-0123456789tfn", start.data[0]));
}

/* Other protocols end the connection, since they can carry lines that a stranger chose: a web page
 * could otherwise post commands to the server. */
static enum inbox_result refuse_protocol(struct error *error) {
    error_set(error, STATUS_BAD_INPUT,
              "this is neither JSON nor CBOR; send a map, such as {\"subscribe\": \"cues\"}");
    return INBOX_BROKEN;
}

/* Takes the next line that is not blank. Returns false if there is none yet. Of a line that is too
 * long, gives the start and skips the rest. */
static bool take_line(struct inbox *inbox, struct span *line) {
    for (struct span rest; (rest = unread(inbox)).size;) {
        const uint8_t *end = memchr(rest.data + inbox->searched, '\n', rest.size - inbox->searched);
        bool skipped = inbox->skipping_line;
        *line = (struct span){rest.data, end ? (size_t)(end - rest.data) : rest.size};
        if (!end && !skipped && !inbox->ended && rest.size <= MAX_MESSAGE_BYTES) {
            inbox->searched = rest.size;
            return false;
        }
        inbox->taken += line->size + (end != NULL);
        inbox->searched = 0;
        inbox->skipping_line = !end;
        if (!skipped && (line->size > MAX_MESSAGE_BYTES || trim(*line).size))
            return true;
    }
    return false;
}

static enum inbox_result take_json(struct inbox *inbox, struct client_message *message,
                                   struct error *error) {
    for (struct span line; take_line(inbox, &line);) {
        struct span json = trim(without_mark(line));
        if (!json.size && line.size <= MAX_MESSAGE_BYTES)
            continue;
        if (!inbox->speaks_json && !opens_as_json(line))
            return refuse_protocol(error);
        inbox->speaks_json = true;
        if (line.size > MAX_MESSAGE_BYTES) {
            error_set(error, STATUS_BAD_INPUT, "a message is at most 64 KiB");
            return INBOX_INVALID;
        }
        return parse(json, message, error) ? INBOX_INVALID : INBOX_MESSAGE;
    }
    return inbox->speaks_json || may_open_as_json(unread(inbox)) ? INBOX_NOTHING
                                                                 : refuse_protocol(error);
}

static enum inbox_result take_cbor(struct inbox *inbox, struct client_message *message,
                                   struct error *error) {
    struct cbor_reader *reader = &inbox->cbor;
    struct span rest = unread(inbox);
    enum cbor_progress progress = cbor_reader_read(reader, rest);
    if (progress == CBOR_WANTS_MORE && !(inbox->ended && rest.size))
        return INBOX_NOTHING;
    if (progress != CBOR_WHOLE) {
        error_set(error, STATUS_BAD_INPUT, "%s",
                  progress == CBOR_BROKEN ? reader->fault : "the last message is cut short");
        return INBOX_BROKEN;
    }
    enum status status = STATUS_OK;
    if (reader->fault)
        status = error_set(error, STATUS_BAD_INPUT, "%s", reader->fault);
    else if (reader->json.failed)
        status = error_no_memory(error);
    else
        status = parse(bytes_span(&reader->json), message, error);
    bytes_release(&message->id);
    if (reader->id_size)
        bytes_append(&message->id, rest.data + reader->id_at, reader->id_size);
    inbox->taken += reader->size;
    cbor_reader_release(reader);
    return status ? INBOX_INVALID : INBOX_MESSAGE;
}

enum inbox_result inbox_take(struct inbox *inbox, struct client_message *message,
                             struct error *error) {
    *message = (struct client_message){0};
    if (inbox->bytes.failed) {
        error_no_memory(error);
        return INBOX_BROKEN;
    }
    return (inbox->encoding == ENCODING_CBOR ? take_cbor : take_json)(inbox, message, error);
}

bool inbox_has_partial_message(const struct inbox *inbox) {
    struct span rest = unread(inbox);
    if (inbox->encoding == ENCODING_CBOR)
        return rest.size;
    return inbox->skipping_line || trim(without_mark(rest)).size;
}

void inbox_release(struct inbox *inbox) {
    bytes_release(&inbox->bytes);
    cbor_reader_release(&inbox->cbor);
}

void client_message_release(struct client_message *message) {
    bytes_release(&message->id);
    bytes_release(&message->text);
    json_decref(message->map);
    message->map = NULL;
}
