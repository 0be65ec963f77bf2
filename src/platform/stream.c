/* The calls of stdio that differ between systems, on POSIX. */
#include "platform/posix.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *stream_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

FILE *stream_open_temporary(void) {
    return tmpfile();
}

bool stream_seek(FILE *stream, int64_t offset, int whence) {
    return !fseeko(stream, (off_t)offset, whence);
}

int64_t stream_tell(FILE *stream) {
    return ftello(stream);
}

FILE *stream_open_memory(struct span content) {
    return fmemopen((void *)content.data, content.size, "r");
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The draft is beside the target, since a rename cannot cross file systems. */
FILE *stream_open_draft(const char *target, char **draft) {
    struct stat about;
    bool exists = !stat(target, &about);
    *draft = NULL;
    if (exists && !file_is_writable(target))
        return NULL;
    struct bytes name = {0};
    bytes_printf(&name, "%.*s.troupe-XXXXXX", (int)(file_name(target) - target), target);
    int descriptor = *bytes_text(&name) ? mkstemp((char *)name.data) : -1;
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (stream) {
        (void)fchmod(descriptor, exists ? about.st_mode & 0777 : new_file_mode());
        *draft = (char *)name.data;
        return stream;
    }
    if (descriptor >= 0) {
        close(descriptor);
        file_remove(bytes_text(&name));
    }
    bytes_release(&name);
    return NULL;
}

bool stream_sync(FILE *stream) {
    return !fflush(stream) && !fsync(fileno(stream));
}

struct file stream_file(FILE *stream) {
    return file_of_descriptor(fileno(stream));
}

bool stream_is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}
