/* The version and the limits of the socket protocol, as docs/socket.md states them. */
#pragma once

enum {
    PROTOCOL_VERSION = 1,

    MAX_MESSAGE_BYTES = 64 << 10,
    MAX_MESSAGE_DEPTH = 32,
    MAX_CLIENTS = 1024,
    MAX_TOKEN_BYTES = 1024,

    /* For each client. */
    MAX_MESSAGES_A_SECOND = 20000,
    MAX_UNANSWERED = 4096,
    MAX_UNANSWERED_BYTES = 1 << 20,
    MAX_INVALID_MESSAGES = 1000, /* in a row */
    MAX_BACKLOG_BYTES = 16 << 20,

    MAX_TOTAL_BACKLOG_BYTES = 256 << 20,

    TIME_TO_AUTHENTICATE_MS = 5000,
    TIME_TO_FINISH_MESSAGE_MS = 10000,
    TIME_TO_TAKE_LAST_ANSWERS_MS = 2000,
};
