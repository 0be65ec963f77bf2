/* A campaign's folder, and the settings that everyone who shares it must agree on. */
#include "apps/testing/campaign.h"

#include "nav/nav.h"
#include "platform/system.h"
#include "render/render.h"
#include "runtime/fingerprint.h"
#include "runtime/session.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

struct campaign_path campaign_path(const struct campaign *campaign, const char *format, ...) {
    struct campaign_path path;
    size_t size = (size_t)snprintf(path.text, sizeof path.text, "%s/", campaign->folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path.text + size, sizeof path.text - size, format, arguments);
    va_end(arguments);
    return path;
}

enum status campaign_cannot_write(const char *path, struct error *error) {
    return error_set(error, STATUS_IO, "%s: cannot write it: %s", path, strerror(errno));
}

json_t *campaign_load_json(const char *path, json_error_t *why) {
    FILE *stream = stream_open(path, "r");
    if (!stream) {
        if (why)
            (void)snprintf(why->text, sizeof why->text, "unable to open %.100s: %s", path,
                           strerror(errno));
        return NULL;
    }
    json_t *value = json_loadf(stream, 0, why);
    (void)fclose(stream);
    return value;
}

enum status campaign_save(const struct campaign *campaign, const char *path, struct span content,
                          unsigned flags, struct error *error) {
    struct campaign_path draft =
        campaign_path(campaign, ".%s.%" PRIx64, file_name(path), campaign->tag);
    if (!campaign->temporary)
        flags |= FILE_WRITE_SYNC;
    return file_replace(path, draft.text, content, flags) ? STATUS_OK
                                                          : campaign_cannot_write(path, error);
}

enum status campaign_save_json(const struct campaign *campaign, const char *path,
                               struct writer *json, unsigned flags, struct error *error) {
    writer_end_object(json);
    writer_end_line(json);
    enum status status = json->out->failed
                             ? error_no_memory(error)
                             : campaign_save(campaign, path, bytes_span(json->out), flags, error);
    bytes_release(json->out);
    return status;
}

/* Leaves the object open. */
static struct writer write_settings(const struct campaign_def *def, struct bytes *text) {
    static const int versions[] = {SIM_VERSION, NAV_VERSION, HEARING_VERSION, RENDER_VERSION};
    struct writer json = writer_spaced_json(text);
    char hash[HASH_TEXT_SIZE];
    writer_begin_object(&json, NULL);
    writer_text(&json, "scenario", hash_format(fingerprint_of(def->content), hash));
    writer_begin_array(&json, "release");
    writer_text(&json, NULL, PACKAGE_VERSION);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        writer_int(&json, NULL, versions[i]);
    writer_end_array(&json);
    def->write_settings(def->context, &json);
    return json;
}

static enum status compare_settings(const struct campaign *campaign, const struct campaign_def *def,
                                    const char *path, struct error *error) {
    json_error_t why;
    json_t *found = campaign_load_json(path, &why);
    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "%s: cannot read it: %s", path, why.text);
    struct bytes text = {0};
    struct writer json = write_settings(def, &text);
    writer_end_object(&json);
    json_t *wanted = json_loads(bytes_text(&text), 0, NULL);
    bytes_release(&text);
    enum status status = wanted ? STATUS_OK : error_no_memory(error);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(wanted, key, value) {
        if (!status && !json_equal(value, json_object_get(found, key)))
            status = error_set(error, STATUS_BAD_INPUT,
                               "%s holds %s with a different %s; use another folder, or remove "
                               "that one",
                               campaign->folder, def->noun, key);
    }
    json_decref(wanted);
    json_decref(found);
    return status;
}

/* If several shards start together, the first to store its settings sets them for all. */
static enum status agree_on_settings(const struct campaign *campaign,
                                     const struct campaign_def *def, struct error *error) {
    struct campaign_path path = campaign_path(campaign, "%s.json", def->kind);
    if (!file_exists(path.text)) {
        struct bytes text = {0};
        struct writer json = write_settings(def, &text);
        if (campaign_save_json(campaign, path.text, &json, FILE_WRITE_NEW, error))
            return error->status;
    }
    return compare_settings(campaign, def, path.text, error);
}

enum status campaign_open(struct campaign *campaign, const struct campaign_def *def,
                          struct error *error) {
    *campaign = (struct campaign){.temporary = !def->folder};
    if (!system_entropy(&campaign->tag, sizeof campaign->tag))
        return error_set(error, STATUS_IO, "cannot draw a file's name: %s", strerror(errno));
    if (campaign->temporary) {
        char prefix[32];
        (void)snprintf(prefix, sizeof prefix, "troupe-%s-", def->kind);
        return folder_make_temporary(prefix, campaign->folder)
                   ? STATUS_OK
                   : campaign_cannot_write(campaign->folder, error);
    }
    int size = snprintf(campaign->folder, sizeof campaign->folder, "%s", def->folder);
    if (size < 1 || size >= FILE_PATH_SIZE)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs the name of a folder, of fewer than %d bytes", def->option,
                         FILE_PATH_SIZE);
    while (size > 1 && campaign->folder[size - 1] == '/')
        campaign->folder[--size] = '\0';
    struct error ignored; /* storing the settings then fails too */
    (void)folder_make(campaign->folder, &ignored);
    return agree_on_settings(campaign, def, error);
}

void campaign_close(const struct campaign *campaign) {
    if (!campaign->temporary)
        return;
    struct pool pool = {0};
    for (const char **path = folder_list(&pool, campaign->folder); path && *path; path++)
        file_remove(*path);
    pool_release(&pool);
    folder_remove(campaign->folder);
}
