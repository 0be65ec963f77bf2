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

struct campaign_path soak_unfinished_log_path(const struct soak *soak, uint64_t seed) {
    return campaign_path(&soak->campaign, UNFINISHED "%" PRIu64 ".%" PRIx64 ".log", seed,
                         soak->campaign.tag);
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
    json_t *found = campaign_load_json(result_path(soak, seed).text, NULL);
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
    struct campaign_path from = soak_unfinished_log_path(soak, result->seed);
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
    return campaign_save_json(&soak->campaign, result_path(soak, result->seed).text, &json, 0,
                              error);
}

static void write_settings(const void *context, struct writer *json) {
    const struct soak *soak = context;
    writer_value(json, "--duration", &type_maybe_int, &soak->def.ticks);
    writer_int(json, "--random-commands", soak->chaos.commands);
    writer_int(json, "--random-stalls", soak->chaos.stalls);
    writer_bool(json, "--no-expect", !soak->expects);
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
