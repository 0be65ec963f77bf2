/* Telling whether any of a set of files has changed.
 *
 * The files are polled by path. Unlike a notification from the system, that follows symbolic links,
 * survives a file or a folder being replaced, and works for a file that does not exist yet and on a
 * network share. */
#pragma once

#include "base/bytes.h"

/* All zeroes is an empty set. */
struct file_stamps {
    struct bytes items; /* of struct file_stamp; `failed` if memory ran out */
};

/* What a poll found. All but the first are about the files that have changed. */
struct file_changes {
    bool any;
    bool seem_unfinished; /* one is missing or empty, as it is while an editor saves it */
    bool are_coarse;      /* one has times in whole seconds, so a further write may not show */
};

/* Adds a file as it is now. */
void file_stamps_add(struct file_stamps *stamps, const char *path);
/* Looks at every file again. Sets `any` if one differs from the last look; the other members cover
 * every change since the file was added. */
struct file_changes file_stamps_poll(struct file_stamps *stamps);
void file_stamps_release(struct file_stamps *stamps);
