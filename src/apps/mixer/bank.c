/* Finds sample files, and falls back on placeholders. */
#include "apps/mixer/bank.h"

#include "platform/file.h"

#include <string.h>

struct bank_entry {
    const char *wanted; /* the path of the sample that the scenario names, or NULL */
    const char *path;   /* the same, but NULL if that sample cannot be used */
    size_t number;      /* the sound's position in the first scenario that has it, from 1 */
    bool counted;
    const struct wave *sampled[2][SIDE_RIGHT + 1]; /* by whether it loops, and by side */
    const struct wave *made[TIMBRE_COUNT][SYNTH_TAKES];
};

/* Builds a sample's path. `folder`, if not NULL, replaces the scenario's folder. */
static void bank_path(const char *scenario, const char *folder, const char *file,
                      struct bytes *path) {
    if (!folder) {
        int length = path_is_absolute(file) ? 0 : (int)(file_name(scenario) - scenario);
        bytes_printf(path, "%.*s%s", length, scenario, file);
        return;
    }
    /* A folder of samples may have been moved or flattened, so try the whole path and then the bare
     * name. */
    bytes_printf(path, "%s/%s", folder, file);
    if (path->failed || file_exists(bytes_text(path)))
        return;
    path->size = 0;
    bytes_printf(path, "%s/%s", folder, file_name(file));
    if (path->failed || file_exists(bytes_text(path)))
        return;
    path->size = 0;
    if (path_is_absolute(file))
        bytes_append_text(path, file);
    else
        bytes_printf(path, "%s/%s", folder, file);
}

enum status mix_check_sample(const char *scenario, const char *file, struct error *error) {
    struct bytes path = {0};
    bank_path(scenario, NULL, file, &path);
    enum status status =
        path.failed ? error_no_memory(error) : sample_check(bytes_text(&path), error);
    bytes_release(&path);
    return status;
}

static struct bank_entry *entry_of(struct bank *bank, const char *name) {
    struct bank_entry *entry = map_get_text(&bank->by_name, name);
    if (!entry) {
        entry = POOL_NEW(bank->waves.pool, struct bank_entry);
        map_put_text(bank->waves.pool, &bank->by_name, pool_copy_text(bank->waves.pool, name),
                     entry);
    }
    return entry;
}

static const char *scenario_path(const struct bank *bank) {
    return bank->scenario ? bank->scenario : "";
}

static void warn(const struct bank *bank, const struct sound *sound, const struct error *fault) {
    struct place at = content_place(bank->content, sound->file_written);
    const char *scenario = scenario_path(bank);
    struct error text;
    error_set(&text, STATUS_BAD_INPUT,
              "%.*s%s:%u:%u: warning: the sample of \"%s\": %s; a synthesised %s stands in",
              path_is_absolute(at.file) ? 0 : (int)(file_name(scenario) - scenario), scenario,
              at.file, at.line, at.column, sound->name, fault->message,
              sound->ambient ? "loop" : "sound");
    if (bank->def->warn)
        bank->def->warn(bank->def->context, text.message);
}

static void refuse_overwrite(const struct bank *bank, const struct sound *sound, const char *path) {
    if (file_is_same(path, bank->def->name))
        pool_fail(bank->waves.pool, STATUS_BAD_INPUT,
                  "%s is the sample of \"%s\", and the mix would replace it", bank->def->name,
                  sound->name);
}

/* Returns the path of a sound's sample, in the pool; or NULL if it has none. */
static char *path_of(struct bank *bank, const struct sound *sound) {
    if (!sound->file)
        return NULL;
    struct bytes path = {0};
    bank_path(scenario_path(bank), bank->def->samples, sound->file, &path);
    char *kept = path.failed ? NULL : pool_try_alloc(bank->waves.pool, path.size + 1);
    if (kept)
        memcpy(kept, path.data, path.size);
    bytes_release(&path);
    if (!kept)
        pool_fail_no_memory(bank->waves.pool);
    return kept;
}

void bank_check(struct bank *bank) {
    for (size_t i = 0; i < bank->content->all_sounds.count; i++) {
        const struct sound *sound = &bank->content->all_sounds.items[i];
        struct bank_entry *entry = entry_of(bank, sound->name);
        entry->number = entry->number ? entry->number : i + 1;
        char *path = path_of(bank, sound);
        if (text_equal(path, entry->wanted)) {
            pool_free(bank->waves.pool, path);
            continue;
        }
        entry->wanted = entry->path = path;
        entry->counted = false;
        memset((void *)entry->sampled, 0, sizeof entry->sampled);
        if (!path)
            continue;
        refuse_overwrite(bank, sound, path);
        struct error fault;
        if (!sample_check(path, &fault))
            continue;
        warn(bank, sound, &fault);
        entry->path = NULL;
    }
}

static const struct wave *sampled(struct bank *bank, const char *name, struct bank_entry *entry,
                                  bool loop, enum sample_side side) {
    if (entry->sampled[loop][side] || !entry->path)
        return entry->sampled[loop][side];
    struct wave *wave = POOL_NEW(bank->waves.pool, struct wave);
    struct sample_def def = {entry->path, side, loop, bank->most_frames};
    struct error fault;
    if (!sample_load(&bank->waves, &def, wave, &fault))
        return entry->sampled[loop][side] = wave;
    warn(bank, map_get_text(&bank->content->sounds, name), &fault);
    entry->path = NULL;
    return NULL;
}

const struct wave *bank_wave(struct bank *bank, const char *name, enum timbre timbre,
                             enum sample_side side, unsigned take) {
    struct bank_entry *entry = entry_of(bank, name);
    const struct wave *wave = sampled(bank, name, entry, timbre <= TIMBRE_BED, side);
    if (!entry->counted)
        ++*(wave ? &bank->samples : &bank->stand_ins);
    entry->counted = true;
    if (wave)
        return wave;
    if (!entry->made[timbre][take]) {
        struct wave *made = POOL_NEW(bank->waves.pool, struct wave);
        synth_make(&bank->waves, timbre, name, entry->number, take, made);
        entry->made[timbre][take] = made;
    }
    return entry->made[timbre][take];
}
