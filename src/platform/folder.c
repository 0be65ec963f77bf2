/* Folders on POSIX. */
#include "platform/file.h"

#include "base/pool.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_listed(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

const char **folder_list(struct pool *pool, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_listed, compare_names);
    if (count < 0)
        return NULL;
    const char **paths = pool_try_alloc(pool, ((size_t)count + 1) * sizeof *paths);
    for (int i = 0; i < count; i++) {
        size_t size = strlen(folder) + strlen(entries[i]->d_name) + sizeof "/";
        char *path = paths ? pool_try_alloc(pool, size) : NULL;
        if (path) {
            (void)snprintf(path, size, "%s%s%s", folder, *file_name(folder) ? "/" : "",
                           entries[i]->d_name);
            paths[i] = path;
        } else {
            paths = NULL;
        }
        free(entries[i]);
    }
    free((void *)entries);
    if (!paths)
        errno = ENOMEM;
    return paths;
}

enum status folder_make(const char *folder, struct error *error) {
    char path[FILE_PATH_SIZE];
    for (size_t size = 1; size <= strlen(folder); size++) {
        if (folder[size] && folder[size] != '/')
            continue;
        (void)snprintf(path, sizeof path, "%.*s", (int)size, folder);
        /* Making it comes before looking, since another process may be making it too. */
        int cause = mkdir(path, 0777) ? errno : 0;
        enum file_kind kind = cause ? file_inspect(path).kind : FILE_FOLDER;
        if (kind == FILE_MISSING)
            return error_set(error, STATUS_IO, "cannot make %s: %s", path, strerror(cause));
        if (kind != FILE_FOLDER)
            return error_set(error, STATUS_BAD_INPUT, "%s is a file, not a folder", path);
    }
    return STATUS_OK;
}

static const char *environment(const char *name) {
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): troupe never sets the environment */
    const char *value = getenv(name);
    return value ? value : "";
}

/* A path that was cut short lacks its XXXXXX, and so fails. */
bool folder_make_temporary(const char *prefix, char folder[FILE_PATH_SIZE]) {
    const char *parent = environment("TMPDIR");
    (void)snprintf(folder, FILE_PATH_SIZE, "%s/%sXXXXXX", *parent ? parent : "/tmp", prefix);
    return mkdtemp(folder);
}

bool folder_remove(const char *folder) {
    return !rmdir(folder);
}

void folder_of_cache(char folder[FILE_PATH_SIZE]) {
    const char *caches = environment("XDG_CACHE_HOME");
    const char *home = environment("HOME");
    int length = -1;
    if (path_is_absolute(caches))
        length = snprintf(folder, FILE_PATH_SIZE, "%s/troupe", caches);
    else if (*home)
        length = snprintf(folder, FILE_PATH_SIZE, "%s/.cache/troupe", home);
    if (length < 0 || length >= FILE_PATH_SIZE)
        folder[0] = '\0';
}
