/* Turns the bytes that one client sends into messages, however the socket splits or joins them. */
#pragma once

#include "apps/server/cbor_reader.h"

#include <jansson.h>

enum encoding { ENCODING_JSON, ENCODING_CBOR, ENCODING_COUNT };

static inline struct writer encoding_writer(enum encoding encoding, struct bytes *out) {
    return encoding == ENCODING_CBOR ? writer_cbor(out) : writer_json(out);
}

/* All zeroes is the inbox of a new connection. */
struct inbox {
    enum encoding encoding; /* settled by the first byte */
    bool ended;             /* the caller sets this when no more bytes will come */

    struct bytes bytes;
    size_t taken;    /* of `bytes`, already made into messages */
    size_t searched; /* how many bytes after `taken` are known to hold no line feed */
    bool begun, skipping_line;
    bool speaks_json; /* the first line that was not blank looked like JSON */
    struct cbor_reader cbor;
};

struct client_message {
    struct bytes id;   /* as it was sent, or empty */
    struct bytes text; /* the rest as a JSON object, its numbers spelt as they were sent */
    json_t *map;       /* the same, parsed; every number is a real */
};

enum inbox_result {
    INBOX_NOTHING,
    INBOX_MESSAGE,
    INBOX_INVALID, /* there is an error and perhaps an id; later messages can still be read */
    INBOX_BROKEN,  /* there is an error, and the inbox is of no more use */
};

void inbox_add(struct inbox *inbox, struct span bytes);
/* Takes the next message. Release it whatever the result. No error quotes what the client sent,
 * since that may be a secret. */
enum inbox_result inbox_take(struct inbox *inbox, struct client_message *message,
                             struct error *error);
/* Returns whether part of a message has come. Call it after INBOX_NOTHING. */
bool inbox_has_partial_message(const struct inbox *inbox);
void inbox_release(struct inbox *inbox);

void client_message_release(struct client_message *message);
