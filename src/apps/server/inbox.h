/* Turns the bytes that one client sends into messages, however they are split or joined. */
#ifndef TROUPE_APPS_SERVER_INBOX_H
#define TROUPE_APPS_SERVER_INBOX_H

#include "apps/server/cbor_reader.h"
#include "apps/server/wire.h"

#include <jansson.h>

/* All zeroes is a new connection's. */
struct inbox {
    enum encoding encoding; /* settled by the first byte */
    bool ended;             /* set it when no more will come */

    struct bytes bytes;
    size_t taken;
    size_t searched; /* for a line's end, from `taken` */
    bool begun, skipping_line;
    bool speaks_json; /* its first line that is not blank has shown so */
    struct cbor_reader cbor;
};

struct message {
    struct bytes id;   /* as it was sent, or empty */
    struct bytes text; /* the rest as a JSON object, its numbers spelt as they were sent */
    json_t *map;       /* the same, parsed; every number is a real */
};

enum inbox_result {
    INBOX_NOTHING,
    INBOX_MESSAGE,
    INBOX_NONSENSE, /* there is an error and perhaps an id; later messages can still be read */
    INBOX_BROKEN,   /* there is an error, and the inbox is of no more use */
};

void inbox_add(struct inbox *inbox, struct span bytes);
/* Release the message whatever the result. No error quotes what was sent, which may be a secret. */
enum inbox_result inbox_take(struct inbox *inbox, struct message *message, struct error *error);
/* After INBOX_NOTHING: whether part of a message has come. */
bool inbox_is_midway(const struct inbox *inbox);
void inbox_release(struct inbox *inbox);

void message_release(struct message *message);

#endif
