/* The sockets that a server listens on. They are bound before the session starts, so that a wrong
 * address records nothing. */
#ifndef TROUPE_APPS_SERVER_LISTENER_H
#define TROUPE_APPS_SERVER_LISTENER_H

#include "base/error.h"
#include "platform/file.h"

enum { LISTENER_MOST_SOCKETS = 2 }; /* `localhost` is IPv4 and IPv6 */

struct listener {
    int sockets[LISTENER_MOST_SOCKETS];
    size_t count;
    char name[160];   /* HOST:PORT with the real port, or unix:PATH */
    const char *path; /* of a Unix socket, within the address given */
    char identity[FILE_IDENTITY_SIZE];
};

/* Refuses an address that other machines can reach, unless it is `guarded` by a token. Call it
 * before there are threads: it changes the umask for a moment. After a failure there is nothing to
 * close. */
enum status listener_open(const char *address, bool guarded, struct listener *listener,
                          struct error *error);
/* Also removes a Unix socket's file. */
void listener_close(struct listener *listener);

#endif
