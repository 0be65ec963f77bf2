/* Parsing and resolving addresses. */
#include "apps/server/address.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *address_unix_path(const char *text) {
    if (text_begins_any_case(text, "unix:"))
        return text + strlen("unix:");
    bool is_like_path = strchr(text, '/') || text_equal(strrchr(text, '.'), ".sock");
    return is_like_path && !strstr(text, "://") ? text : NULL;
}

bool address_parse_tcp(const char *text, struct tcp_address *address) {
    const char *colon = strrchr(text, ':');
    const char *digits = colon ? colon + 1 : text;
    size_t size = colon ? (size_t)(colon - text) : 0;
    if (size >= 2 && text[0] == '[' && text[size - 1] == ']') {
        text++;
        size -= 2;
    }
    long port = strtol(digits, NULL, 10);
    if (size >= sizeof address->host || !*digits || digits[strspn(digits, "0123456789")] ||
        port > UINT16_MAX)
        return false;
    *address = (struct tcp_address){"127.0.0.1", (int)port};
    if (size)
        (void)snprintf(address->host, sizeof address->host, "%.*s", (int)size, text);
    return true;
}

int address_resolve(uv_loop_t *loop, const struct tcp_address *address, struct addrinfo **found) {
    char port[sizeof "65535"];
    (void)snprintf(port, sizeof port, "%d", (uint16_t)address->port);
    struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    uv_getaddrinfo_t request = {0};
    int failure = uv_getaddrinfo(loop, &request, NULL, address->host, port, &wanted);
    *found = request.addrinfo;
    return failure;
}
