/* A client for tests. */
#include "apps/server/peer.h"

#include "support/test.h"

#include <arpa/inet.h>
#include <cbor.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, READ_BYTES = 1 << 16 };

struct served served_await(struct process process) {
    static const char start[] = "listening on ";
    program_await_output(&process, "\n");
    const char *out = scratch_read(process.out_path);
    REQUIRE(!strncmp(out, start, strlen(start)), "it began: %s", out);
    out += strlen(start);
    return (struct served){process, scratch_printf("%.*s", (int)strcspn(out, "\n"), out)};
}

struct process served_stop(struct served served) {
    kill(served.process.pid, SIGTERM);
    struct process ended = program_wait(served.process);
    REQUIRE_EXIT(ended, 0);
    return ended;
}

static struct peer connect_to(const void *address, socklen_t size) {
    struct peer peer = {.socket =
                            socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0)};
    REQUIRE(peer.socket >= 0 && !connect(peer.socket, address, size), "cannot connect");
    return peer;
}

struct peer peer_connect(struct served served) {
    const char *last = strrchr(served.address, ':') + 1;
    if (!strncmp(served.address, "unix:", strlen("unix:"))) {
        struct sockaddr_un local = {.sun_family = AF_UNIX};
        REQUIRE(!chdir(scratch_folder()), "cannot enter the scratch folder");
        (void)snprintf(local.sun_path, sizeof local.sun_path, "%s", last);
        return connect_to(&local, sizeof local);
    }
    uint16_t port = htons((uint16_t)strtol(last, NULL, 10));
    struct sockaddr_in6 six = {
        .sin6_family = AF_INET6, .sin6_port = port, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    struct sockaddr_in four = {
        .sin_family = AF_INET, .sin_port = port, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return served.address[0] == '[' ? connect_to(&six, sizeof six) : connect_to(&four, sizeof four);
}

bool peer_write(struct peer *peer, const void *data, size_t size) {
    return send(peer->socket, data, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static char *swap(char *text, char from, char to) {
    for (char *at = text; (at = strchr(at, from));)
        *at = to;
    return text;
}

void peer_say(struct peer *peer, const char *json) {
    struct bytes line = {0};
    bytes_printf(&line, "%s\n", json);
    bytes_text(&line);
    REQUIRE(peer_write(peer, swap((char *)line.data, '\'', '"'), line.size), "cannot send");
    bytes_release(&line);
}

static json_t *from_cbor(cbor_item_t *item) {
    if (cbor_isa_uint(item))
        return json_integer((json_int_t)cbor_get_int(item));
    if (cbor_isa_negint(item))
        return json_integer(-1 - (json_int_t)cbor_get_int(item));
    if (cbor_isa_string(item))
        return json_stringn((const char *)cbor_string_handle(item), cbor_string_length(item));
    if (cbor_isa_bytestring(item))
        return json_sprintf("%zu bytes", cbor_bytestring_length(item));
    if (cbor_isa_float_ctrl(item) && !cbor_float_ctrl_is_ctrl(item))
        return json_real(cbor_float_get_float(item));
    if (cbor_isa_float_ctrl(item))
        return cbor_is_null(item) ? json_null() : json_boolean(cbor_get_bool(item));
    json_t *json = cbor_isa_array(item) ? json_array() : json_object();
    for (size_t i = 0; cbor_isa_array(item) && i < cbor_array_size(item); i++)
        json_array_append_new(json, from_cbor(cbor_array_handle(item)[i]));
    for (size_t i = 0; cbor_isa_map(item) && i < cbor_map_size(item); i++) {
        json_t *key = from_cbor(cbor_map_handle(item)[i].key);
        json_object_set_new(json, json_string_value(key),
                            from_cbor(cbor_map_handle(item)[i].value));
        json_decref(key);
    }
    return json;
}

static json_t *take(struct peer *peer) {
    size_t size = peer->received.size - peer->taken;
    if (!size)
        return NULL;
    const uint8_t *start = peer->received.data + peer->taken;
    if (peer->speaks_cbor) {
        struct cbor_load_result result;
        cbor_item_t *item = cbor_load(start, size, &result);
        if (!item)
            return NULL;
        json_t *json = from_cbor(item);
        peer->taken += result.read;
        cbor_decref(&item);
        return json;
    }
    const uint8_t *end = memchr(start, '\n', size);
    if (!end)
        return NULL;
    json_t *json =
        json_loadb((const char *)start, (size_t)(end - start), JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(json, "not JSON: %.*s", (int)(end - start), start);
    peer->taken += (size_t)(end - start) + 1;
    return json;
}

json_t *peer_next(struct peer *peer) {
    json_decref(peer->last);
    while (!(peer->last = take(peer))) {
        REQUIRE(poll(&(struct pollfd){.fd = peer->socket, .events = POLLIN}, 1, PATIENCE_MS) == 1,
                "the server says nothing");
        ssize_t size = read(peer->socket, bytes_reserve(&peer->received, READ_BYTES), READ_BYTES);
        if (size <= 0)
            return NULL;
        peer->received.size += (size_t)size;
    }
    return peer->last;
}

json_t *peer_cue(struct peer *peer, const char *kind) {
    while (peer_next(peer))
        if (!strcmp(text_at(peer->last, "cue"), kind))
            return peer->last;
    ck_abort_msg("the connection ended with no %s", *kind ? kind : "answer");
    return NULL;
}

json_t *peer_answer(struct peer *peer) {
    return peer_cue(peer, "");
}

json_t *peer_ask(struct peer *peer, const char *json) {
    peer_say(peer, json);
    return peer_answer(peer);
}

void peer_close(struct peer *peer) {
    close(peer->socket);
    json_decref(peer->last);
    bytes_release(&peer->received);
}

const char *text_at(const json_t *map, const char *key) {
    const char *text = json_string_value(json_object_get(map, key));
    return text ? text : "";
}

int64_t integer_at(const json_t *map, const char *key) {
    const json_t *number = json_object_get(map, key);
    return json_is_integer(number) ? json_integer_value(number) : -1;
}

const char *shown(const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    const char *kept = scratch_printf("%s", text ? swap(text, '"', '\'') : "nothing");
    free(text);
    return kept;
}
