/* The folder in which `soak` or `explore` keeps its results, so that it can resume, and so that its
 * shards can work together.
 *
 * Each file is put in place whole, by a rename or a link. Only those need be atomic, so many hosts
 * can share the folder. */
#pragma once

#include "content/content.h"
#include "platform/file.h"
#include "record/writer.h"

#include <jansson.h>

struct campaign {
    char folder[FILE_PATH_SIZE];
    bool temporary; /* campaign_close removes the folder */
    uint64_t tag;   /* random; tells this process's unfinished files from those of others */
};

struct campaign_path {
    char text[FILE_PATH_SIZE + 128];
};

struct campaign_def {
    const char *folder; /* NULL asks for a temporary one */
    const char *option; /* that named the folder, for messages: "--logs" */
    const char *kind;   /* "soak". The settings are in KIND.json */
    const char *noun;   /* for messages: "a soak" */
    const struct content *content;
    /* Adds to an open object all that the results depend on, apart from the scenario and the
     * release. Messages quote the keys, so name them after their options. */
    void (*write_settings)(const void *context, struct writer *json);
    const void *context;
};

/* Makes the folder, or checks that it holds results of the same settings. */
enum status campaign_open(struct campaign *campaign, const struct campaign_def *def,
                          struct error *error);
/* Removes a temporary folder, with its files. */
void campaign_close(const struct campaign *campaign);

/* Returns the path of a file in the folder. */
struct campaign_path campaign_path(const struct campaign *campaign, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* Writes a file of the folder, and syncs it. `flags` is 0, or FILE_WRITE_NEW to keep any file that
 * is there. The draft is named .NAME.TAG. */
enum status campaign_save(const struct campaign *campaign, const char *path, struct span content,
                          unsigned flags, struct error *error);
/* Closes the object that `json` has open, saves it, and releases the writer's buffer. */
enum status campaign_save_json(const struct campaign *campaign, const char *path,
                               struct writer *json, unsigned flags, struct error *error);
/* Returns NULL, with the reason in `why` unless that is NULL, if the file cannot be read or is not
 * JSON. */
json_t *campaign_load_json(const char *path, json_error_t *why);
/* Fails with STATUS_IO and the text of errno. */
enum status campaign_cannot_write(const char *path, struct error *error);
