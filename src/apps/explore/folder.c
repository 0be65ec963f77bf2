/* A search's folder. Each shard keeps its ledger in a file of its own, which it replaces whole from
 * time to time. The file is the ledger's entries, and then their hash in hex digits. */
#include "apps/explore/explore.h"

#include "platform/clock.h"

#include <inttypes.h>
#include <string.h>

#define LEDGER_SUFFIX ".ledger"

enum {
    LEDGER_VERSION = 1,
    MOST_LEDGER_BYTES = 1 << 30,
    HASH_DIGITS = HASH_TEXT_SIZE - 1,
    SAVE_SHARE = 30, /* saving takes at most 1 in this much of the time */
};

static void write_settings(const void *context, struct writer *json) {
    const struct explore_def *def = context;
    writer_int(json, "format", LEDGER_VERSION);
    writer_value(json, "--duration", &type_maybe_int, &def->session.ticks);
    writer_int(json, "--random-stalls", def->stalls_a_minute);
    writer_bool(json, "--no-expect", def->session.no_expect);
}

static enum status open_folder(struct explore *explore, struct error *error) {
    return campaign_open(&explore->campaign,
                         &(struct campaign_def){.folder = explore->def.folder,
                                                .option = "--out",
                                                .kind = "explore",
                                                .noun = "a search",
                                                .content = explore->def.session.content,
                                                .write_settings = write_settings,
                                                .context = &explore->def},
                         error);
}

static struct campaign_path own_path(const struct explore *explore) {
    const struct explore_def *def = &explore->def;
    if (def->shards == 1)
        return campaign_path(&explore->campaign, "search" LEDGER_SUFFIX);
    return campaign_path(&explore->campaign, "shard-%" PRId64 "-of-%" PRId64 LEDGER_SUFFIX,
                         def->shard, def->shards);
}

static const char *sum_of(struct span entries, char text[HASH_TEXT_SIZE]) {
    return hash_format(hash_bytes(LEDGER_VERSION, entries.data, entries.size), text);
}

static enum status read_ledger(struct explore *explore, const char *path, bool is_others,
                               struct error *error) {
    struct bytes file = {0};
    char sum[HASH_TEXT_SIZE];
    enum status status = file_check_plain(path, error);
    if (!status)
        status = file_read(path, MOST_LEDGER_BYTES, &file, error);
    if (!status) {
        struct span entries = {file.data, file.size - HASH_DIGITS};
        bool is_whole = file.size >= HASH_DIGITS &&
                        !memcmp(file.data + entries.size, sum_of(entries, sum), HASH_DIGITS);
        status =
            is_whole ? ledger_read(&explore->ledger, entries, is_others, error) : STATUS_DAMAGED;
    }
    bytes_release(&file);
    if (status == STATUS_DAMAGED)
        error_set(error, status, "%s is damaged; remove it to search without what it held", path);
    return status;
}

static bool is_ledger(const char *name) {
    return *name != '.' && text_equal(strrchr(name, '.'), LEDGER_SUFFIX);
}

/* A kill may have left a draft of the file. */
static bool is_draft_of(const char *name, const char *own) {
    return *name == '.' && !strncmp(name + 1, own, strlen(own)) && name[1 + strlen(own)] == '.';
}

/* A shard reads only its own ledger, so that its result does not depend on the others' timing. */
enum status explore_load(struct explore *explore, struct error *error) {
    if (!explore->def.folder)
        return STATUS_OK;
    if (open_folder(explore, error))
        return error->status;
    struct campaign_path own = own_path(explore);
    enum status status =
        file_exists(own.text) ? read_ledger(explore, own.text, false, error) : STATUS_OK;
    struct pool pool = {0};
    const char **paths = folder_list(&pool, explore->campaign.folder);
    for (; !status && paths && *paths; paths++) {
        const char *name = file_name(*paths);
        if (is_draft_of(name, file_name(own.text)))
            file_remove(*paths);
        else if (explore->def.shards == 1 && is_ledger(name) &&
                 !text_equal(name, file_name(own.text)))
            status = read_ledger(explore, *paths, true, error);
    }
    pool_release(&pool);
    return status;
}

enum status explore_save(struct explore *explore, struct error *error) {
    struct bytes file = {0};
    char sum[HASH_TEXT_SIZE];
    int64_t began_us = clock_now_us();
    if (!explore->def.folder)
        return STATUS_OK;
    ledger_put(&file, &explore->ledger);
    bytes_append_text(&file, sum_of(bytes_span(&file), sum));
    enum status status = file.failed ? error_no_memory(error)
                                     : campaign_save(&explore->campaign, own_path(explore).text,
                                                     bytes_span(&file), 0, error);
    bytes_release(&file);
    int64_t now_us = clock_now_us();
    explore->next_save_us = now_us + fixed_max(SECOND_US, (now_us - began_us) * SAVE_SHARE);
    return status;
}
