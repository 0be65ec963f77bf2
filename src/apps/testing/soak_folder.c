/* A soak's folder. It needs only that rename and link are atomic, so many hosts can share it. */
#include "apps/testing/soak.h"
#include "apps/text/terminal.h"
#include "nav/nav.h"
#include "platform/system.h"
#include "render/render.h"
#include "runtime/fingerprint.h"
#include "runtime/recorder/overwrite.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define SETTINGS "soak.json"
#define UNFINISHED ".seed-"

PRINTF_LIKE(2, 3)
static struct soak_path path_in(const struct soak *soak, const char *format, ...) {
    struct soak_path path;
    size_t size = (size_t)snprintf(path.text, sizeof path.text, "%s/", soak->folder);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path.text + size, sizeof path.text - size, format, arguments);
    va_end(arguments);
    return path;
}

struct soak_path soak_log_path(const struct soak *soak, uint64_t seed) {
    return path_in(soak, "seed-%" PRIu64 ".trp", seed);
}

static struct soak_path result_path(const struct soak *soak, uint64_t seed) {
    return path_in(soak, "seed-%" PRIu64 ".json", seed);
}

static struct soak_path unfinished_path(const struct soak *soak, uint64_t seed, const char *what) {
    return path_in(soak, UNFINISHED "%" PRIu64 ".%" PRIx64 ".%s", seed, soak->tag, what);
}

struct soak_path soak_unfinished_log_path(const struct soak *soak, uint64_t seed) {
    return unfinished_path(soak, seed, "log");
}

static enum status cannot_write(const char *path, struct error *error) {
    return error_set(error, STATUS_IO, "%s: cannot write it: %s", path, strerror(errno));
}

/* Returns NULL, with the reason, if the file cannot be read or is not JSON. */
static json_t *load_json(const char *path, json_error_t *why) {
    FILE *stream = stream_open(path, "r");
    if (!stream) {
        (void)snprintf(why->text, sizeof why->text, "unable to open %.100s: %s", path,
                       strerror(errno));
        return NULL;
    }
    json_t *value = json_loadf(stream, 0, why);
    (void)fclose(stream);
    return value;
}

/* Closes the object that `json` has open, and puts it in the file. Releases the writer's buffer. */
static enum status save_json(struct writer *json, const char *path, const char *draft,
                             unsigned flags, struct error *error) {
    enum status status = STATUS_OK;
    writer_end_object(json);
    writer_end_line(json);
    if (json->out->failed)
        status = error_no_memory(error);
    else if (!file_replace(path, draft, bytes_span(json->out), flags | FILE_WRITE_SYNC))
        status = cannot_write(path, error);
    bytes_release(json->out);
    return status;
}

void soak_write_result(struct writer *json, const struct soak_result *result) {
    writer_int(json, "seed", (int64_t)result->seed);
    writer_bool(json, "ok", result->ok);
    writer_text(json, "outcome", result->outcome);
    writer_int(json, "ticks", result->ticks);
    writer_text(json, "hash", *result->hash ? result->hash : NULL);
    writer_int(json, "took_ms", result->took_ms);
    writer_begin_array(json, "problems");
    const char *text = (const char *)result->problems.data;
    for (size_t start = 0, end = 0; start < result->problems.size; start = ++end) {
        while (end < result->problems.size && text[end] != '\n')
            end++;
        if (end > start)
            writer_sized_text(json, NULL, text + start, end - start);
    }
    writer_end_array(json);
}

bool soak_read_result(const struct soak *soak, uint64_t seed, struct soak_result *result) {
    json_error_t why;
    json_t *found = load_json(result_path(soak, seed).text, &why);
    json_int_t its_seed = 0;
    int ok = 0;
    const char *outcome = NULL;
    bool done = !json_unpack(found, "{sI sb ss s[]}", "seed", &its_seed, "ok", &ok, "outcome",
                             &outcome, "problems") &&
                (uint64_t)its_seed == seed;
    if (done && result) {
        const char *hash = json_string_value(json_object_get(found, "hash"));
        const json_t *problems = json_object_get(found, "problems");
        *result = (struct soak_result){
            .seed = seed,
            .ok = ok,
            .ticks = json_integer_value(json_object_get(found, "ticks")),
            .took_ms = (int32_t)json_integer_value(json_object_get(found, "took_ms"))};
        (void)snprintf(result->outcome, sizeof result->outcome, "%s", outcome);
        (void)snprintf(result->hash, sizeof result->hash, "%s", hash ? hash : "");
        for (size_t i = 0; json_is_string(json_array_get(problems, i)); i++)
            bytes_printf(&result->problems, "%s\n", json_string_value(json_array_get(problems, i)));
    }
    json_decref(found);
    return done;
}

enum status soak_store_result(const struct soak *soak, const struct soak_result *result,
                              struct error *error) {
    if (soak_read_result(soak, result->seed, NULL))
        return STATUS_OK;
    struct soak_path from = soak_unfinished_log_path(soak, result->seed);
    struct soak_path to = soak_log_path(soak, result->seed);
    bool wanted = !soak->temporary && (soak->keeps_passing || !result->ok);
    if (overwrite_prepare_rename(from.text, to.text, terminal_notify, error))
        return error->status;
    if (!wanted || !file_inspect(from.text).size)
        file_remove(to.text); /* left by an earlier attempt */
    else if (!file_rename(from.text, to.text))
        return cannot_write(to.text, error);
    struct bytes text = {0};
    struct writer json = writer_spaced_json(&text);
    writer_begin_object(&json, NULL);
    soak_write_result(&json, result);
    return save_json(&json, result_path(soak, result->seed).text,
                     unfinished_path(soak, result->seed, "result").text, 0, error);
}

/* Opens an object with all that a seed's result and log depend on. Messages quote the keys. */
static struct writer write_settings(const struct soak *soak, struct bytes *text) {
    static const int versions[] = {SIM_VERSION, NAV_VERSION, HEARING_VERSION, RENDER_VERSION};
    struct writer json = writer_spaced_json(text);
    char hash[HASH_TEXT_SIZE];
    writer_begin_object(&json, NULL);
    writer_text(&json, "scenario", hash_format(fingerprint_of(soak->def.content), hash));
    writer_begin_array(&json, "release");
    writer_text(&json, NULL, PACKAGE_VERSION);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        writer_int(&json, NULL, versions[i]);
    writer_end_array(&json);
    writer_value(&json, "--duration", &type_maybe_int, &soak->def.ticks);
    writer_int(&json, "--random-commands", soak->chaos.commands);
    writer_int(&json, "--random-stalls", soak->chaos.stalls);
    writer_bool(&json, "--no-expect", !soak->expects);
    writer_bool(&json, "--only-failures", !soak->keeps_passing);
    writer_text(&json, "--label", soak->def.label);
    writer_int(&json, "--timeout", soak->timeout_us);
    writer_int(&json, "--memory", soak->memory_mb);
    return json;
}

static enum status compare_settings(const struct soak *soak, const char *path,
                                    struct error *error) {
    json_error_t why;
    json_t *found = load_json(path, &why);
    if (!found)
        return error_set(error, STATUS_BAD_INPUT, "%s: cannot read it: %s", path, why.text);
    struct bytes text = {0};
    struct writer json = write_settings(soak, &text);
    writer_end_object(&json);
    json_t *wanted = json_loads(bytes_text(&text), 0, NULL);
    bytes_release(&text);
    enum status status = wanted ? STATUS_OK : error_no_memory(error);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(wanted, key, value) {
        if (!status && !json_equal(value, json_object_get(found, key)))
            status = error_set(error, STATUS_BAD_INPUT,
                               "%s holds a soak with a different %s; use another folder, or "
                               "remove that one",
                               soak->folder, key);
    }
    json_decref(wanted);
    json_decref(found);
    return status;
}

/* If several soaks start together, the first to store its settings sets them for all. */
static enum status agree_on_settings(const struct soak *soak, struct error *error) {
    struct soak_path path = path_in(soak, SETTINGS);
    if (!file_exists(path.text)) {
        struct bytes text = {0};
        struct writer json = write_settings(soak, &text);
        if (save_json(&json, path.text, path_in(soak, ".terms.%" PRIx64, soak->tag).text,
                      FILE_WRITE_NEW, error))
            return error->status;
    }
    return compare_settings(soak, path.text, error);
}

enum status soak_open(struct soak *soak, const char *folder, struct error *error) {
    if (!system_entropy(&soak->tag, sizeof soak->tag))
        return error_set(error, STATUS_IO, "cannot draw a file's name: %s", strerror(errno));
    soak->temporary = !folder;
    if (soak->temporary)
        return folder_make_temporary("troupe-soak-", soak->folder)
                   ? STATUS_OK
                   : cannot_write(soak->folder, error);
    int size = snprintf(soak->folder, sizeof soak->folder, "%s", folder);
    if (size < 1 || size >= FILE_PATH_SIZE)
        return error_set(error, STATUS_BAD_INPUT,
                         "--logs needs the name of a folder, of fewer than %d bytes",
                         FILE_PATH_SIZE);
    while (size > 1 && soak->folder[size - 1] == '/')
        soak->folder[--size] = '\0';
    struct error ignored; /* storing the settings then fails too */
    (void)folder_make(soak->folder, &ignored);
    return agree_on_settings(soak, error);
}

static bool is_left_over(const struct soak *soak, const char *name) {
    if (strncmp(name, UNFINISHED, strlen(UNFINISHED)) != 0)
        return false;
    uint64_t seed = strtoull(name + strlen(UNFINISHED), NULL, 10);
    return soak_owns(soak, seed) && file_exists(result_path(soak, seed).text);
}

void soak_close(const struct soak *soak) {
    struct pool pool = {0};
    for (const char **path = folder_list(&pool, soak->folder); path && *path; path++)
        if (soak->temporary || is_left_over(soak, file_name(*path)))
            file_remove(*path);
    pool_release(&pool);
    if (soak->temporary)
        folder_remove(soak->folder);
}
