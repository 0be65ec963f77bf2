/* Paths on POSIX. */
#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void path_folder(const char *path, char folder[FILE_PATH_SIZE]) {
    (void)snprintf(folder, FILE_PATH_SIZE, "%.*s.", (int)(file_name(path) - path), path);
}

bool path_is_absolute(const char *path) {
    return *path == '/';
}

char *path_real(const char *path) {
    return realpath(path, NULL);
}

bool path_is_inside(const char *path, const char *folder) {
    size_t size = strcmp(folder, "/") ? strlen(folder) : 0;
    return !strncmp(path, folder, size) && (path[size] == '/' || !path[size]);
}
