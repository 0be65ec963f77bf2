/* A soak's folder: its settings, and each seed's log and result. */
#include "apps/testing/soak.h"
#include "apps/text/terminal.h"
#include "runtime/recorder/overwrite.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define UNFINISHED ".seed-"

struct campaign_path soak_log_path(const struct soak *soak, uint64_t seed) {
    return campaign_path(&soak->campaign, "seed-%" PRIu64 ".trp", seed);
}

static struct campaign_path result_path(const struct soak *soak, uint64_t seed) {
    return campaign_path(&soak->campaign, "seed-%" PRIu64 ".json", seed);
}

struct campaign_path soak_unfinished_path(const struct soak *soak, uint64_t seed,
                                          const char *what) {
    return campaign_path(&soak->campaign, UNFINISHED "%" PRIu64 ".%" PRIx64 ".%s", seed,
                         soak->campaign.tag, what);
}

void soak_result_release(struct soak_result *result) {
    bytes_release(&result->problems);
    bytes_release(&result->held);
    bytes_release(&result->inputs);
    bytes_release(&result->coverage);
}

/* Writes an array of the texts that `end` separates. */
static void write_texts(struct writer *json, const char *key, const struct bytes *texts, char end) {
    const char *text = (const char *)texts->data;
    writer_begin_array(json, key);
    for (size_t start = 0, stop = 0; start < texts->size; start = ++stop) {
        while (stop < texts->size && text[stop] != end)
            stop++;
        if (stop > start)
            writer_sized_text(json, NULL, text + start, stop - start);
    }
    writer_end_array(json);
}

static void read_texts(const json_t *array, struct bytes *texts, char end) {
    for (size_t i = 0; json_is_string(json_array_get(array, i)); i++) {
        bytes_append_text(texts, json_string_value(json_array_get(array, i)));
        bytes_append(texts, &end, 1);
    }
}

void soak_write_result(struct writer *json, const struct soak_result *result) {
    writer_int(json, "seed", (int64_t)result->seed);
    writer_bool(json, "ok", result->ok);
    writer_text(json, "outcome", result->outcome);
    writer_int(json, "ticks", result->ticks);
    writer_text(json, "hash", *result->hash ? result->hash : NULL);
    writer_int(json, "took_ms", result->took_ms);
    write_texts(json, "problems", &result->problems, '\n');
    writer_begin_array(json, "causes");
    for (size_t i = 0; i < result->causes.count; i++) {
        writer_begin_object(json, NULL);
        failures_write_cause(json, &result->causes.items[i]);
        writer_end_object(json);
    }
    writer_end_array(json);
    write_texts(json, "held", &result->held, '\0');
}

static void read_causes(const json_t *array, struct soak_result *result) {
    struct cause cause;
    for (size_t i = 0; i < json_array_size(array); i++)
        if (failures_read_cause(json_array_get(array, i), &cause))
            causes_add(&result->causes, &cause);
}

bool soak_parse_result(json_t *file, struct soak_result *result) {
    json_int_t seed = 0;
    int ok = 0;
    const char *outcome = NULL;
    if (json_unpack(file, "{sI sb ss s[]}", "seed", &seed, "ok", &ok, "outcome", &outcome,
                    "problems"))
        return false;
    if (!result)
        return true;
    const char *hash = json_string_value(json_object_get(file, "hash"));
    const char *coverage = json_string_value(json_object_get(file, "coverage"));
    *result = (struct soak_result){
        .seed = (uint64_t)seed,
        .ok = ok,
        .ticks = json_integer_value(json_object_get(file, "ticks")),
        .took_ms = (int32_t)json_integer_value(json_object_get(file, "took_ms"))};
    (void)snprintf(result->outcome, sizeof result->outcome, "%s", outcome);
    (void)snprintf(result->hash, sizeof result->hash, "%s", hash ? hash : "");
    read_texts(json_object_get(file, "problems"), &result->problems, '\n');
    read_texts(json_object_get(file, "held"), &result->held, '\0');
    read_texts(json_object_get(file, "inputs"), &result->inputs, '\n');
    bytes_append_text(&result->coverage, coverage ? coverage : "");
    read_causes(json_object_get(file, "causes"), result);
    return true;
}

/* An earlier release stored neither causes nor inputs, so its seeds are run again. */
bool soak_read_result(const struct soak *soak, uint64_t seed, struct soak_result *result) {
    json_t *file = campaign_load_json(result_path(soak, seed).text, NULL);
    bool done = (uint64_t)json_integer_value(json_object_get(file, "seed")) == seed &&
                json_is_array(json_object_get(file, "causes")) && soak_parse_result(file, result);
    json_decref(file);
    return done;
}

enum status soak_store_result(const struct soak *soak, const struct soak_result *result,
                              struct error *error) {
    if (soak_read_result(soak, result->seed, NULL))
        return STATUS_OK;
    struct campaign_path from = soak_unfinished_path(soak, result->seed, "log");
    struct campaign_path to = soak_log_path(soak, result->seed);
    bool wanted = !soak->campaign.temporary && (soak->keeps_passing || !result->ok);
    if (overwrite_prepare_rename(from.text, to.text, terminal_notify, error))
        return error->status;
    if (!wanted || !file_inspect(from.text).size)
        file_remove(to.text); /* left by an earlier attempt */
    else if (!file_rename(from.text, to.text))
        return campaign_cannot_write(to.text, error);
    struct bytes text = {0};
    struct writer json = writer_spaced_json(&text);
    writer_begin_object(&json, NULL);
    soak_write_result(&json, result);
    write_texts(&json, "inputs", &result->inputs, '\n');
    if (result->coverage.size)
        writer_sized_text(&json, "coverage", (const char *)result->coverage.data,
                          result->coverage.size);
    return campaign_save_json(&soak->campaign, result_path(soak, result->seed).text, &json, 0,
                              error);
}

static void write_settings(const void *context, struct writer *json) {
    const struct soak *soak = context;
    writer_value(json, "--duration", &type_maybe_int, &soak->def.ticks);
    writer_int(json, "--random-commands", soak->chaos.commands);
    writer_int(json, "--random-stalls", soak->chaos.stalls);
    writer_bool(json, "--no-expect", soak->def.no_expect);
    writer_bool(json, "--only-failures", !soak->keeps_passing);
    writer_text(json, "--label", soak->def.label);
    writer_int(json, "--timeout", soak->timeout_us);
    writer_int(json, "--memory", soak->memory_mb);
}

enum status soak_open(struct soak *soak, const char *folder, struct error *error) {
    struct campaign_def def = {.folder = folder,
                               .option = "--logs",
                               .kind = "soak",
                               .noun = "a soak",
                               .content = soak->def.content,
                               .write_settings = write_settings,
                               .context = soak};
    return campaign_open(&soak->campaign, &def, error);
}

static bool is_left_over(const struct soak *soak, const char *name) {
    if (strncmp(name, UNFINISHED, strlen(UNFINISHED)) != 0)
        return false;
    uint64_t seed = strtoull(name + strlen(UNFINISHED), NULL, 10);
    return soak_owns(soak, seed) && file_exists(result_path(soak, seed).text);
}

void soak_close(const struct soak *soak) {
    struct pool pool = {0};
    for (const char **path = folder_list(&pool, soak->campaign.folder); path && *path; path++)
        if (is_left_over(soak, file_name(*path)))
            file_remove(*path);
    pool_release(&pool);
    campaign_close(&soak->campaign);
}
