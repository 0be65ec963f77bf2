/* A file's stamp is its identity, its size and its two times. The time of the last change of status
 * shows an edit even if the editor puts the modification time back. */
#include "apps/server/file_stamps.h"

#include <stdlib.h>
#include <string.h>
#include <uv.h>

struct file_stamp {
    char *path;
    uv_stat_t seen; /* all zeroes for a missing file */
    bool has_changed;
};

static uv_stat_t look_at(const char *path) {
    uv_fs_t request;
    uv_stat_t seen = uv_fs_stat(NULL, &request, path, NULL) ? (uv_stat_t){0} : request.statbuf;
    uv_fs_req_cleanup(&request);
    return seen;
}

static bool is_same_time(uv_timespec_t a, uv_timespec_t b) {
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static bool is_same(const uv_stat_t *a, const uv_stat_t *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           is_same_time(a->st_mtim, b->st_mtim) && is_same_time(a->st_ctim, b->st_ctim);
}

void file_stamps_add(struct file_stamps *stamps, const char *path) {
    struct file_stamp stamp = {.path = strdup(path), .seen = look_at(path)};
    stamps->items.failed |= !stamp.path;
    if (stamps->items.failed || !bytes_reserve(&stamps->items, sizeof stamp))
        free(stamp.path);
    else
        bytes_append(&stamps->items, &stamp, sizeof stamp);
}

struct file_changes file_stamps_poll(struct file_stamps *stamps) {
    struct file_stamp *items = (void *)stamps->items.data;
    struct file_changes changes = {0};
    for (size_t i = 0; i < stamps->items.size / sizeof *items; i++) {
        uv_stat_t seen = look_at(items[i].path);
        if (!is_same(&seen, &items[i].seen))
            changes.any = items[i].has_changed = true;
        items[i].seen = seen;
        changes.seem_unfinished |= items[i].has_changed && !seen.st_size;
        changes.are_coarse |= items[i].has_changed && seen.st_size && !seen.st_ctim.tv_nsec;
    }
    return changes;
}

void file_stamps_release(struct file_stamps *stamps) {
    struct file_stamp *items = (void *)stamps->items.data;
    for (size_t i = 0; i < stamps->items.size / sizeof *items; i++)
        free(items[i].path);
    bytes_release(&stamps->items);
}
