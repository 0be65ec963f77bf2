/* Learning which files a scenario is made of, even when it does not load. */
#pragma once

#include "base/error.h"

struct content;
struct mesh_reader;

/* `note` gets a path just before the file is opened, whether or not the file exists. */
struct file_observer {
    void (*note)(void *context, const char *path);
    void *context;
};

/* `observer` may be NULL. */
static inline void file_observer_tell(const struct file_observer *observer, const char *path) {
    if (observer)
        observer->note(observer->context, path);
}

/* Does what content_load does, and tells the observer of every file that it tries. */
enum status content_load_observed(const char *path, const struct mesh_reader *reader,
                                  const struct file_observer *observer, struct content **content,
                                  struct error *error);
