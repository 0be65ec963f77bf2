/* The header, the sources and the level, as a log holds them. */
#include "runtime/recorder/preamble.h"

#include "nav/nav.h"
#include "record/field.h"
#include "render/render.h"
#include "runtime/fingerprint.h"

struct header preamble_header(const struct session_def *def) {
    const struct content *own = session_own_content(def);
    return (struct header){.format = RECORD_FORMAT_VERSION,
                           .version = PACKAGE_VERSION,
                           .sequencer = SIM_VERSION,
                           .paths = NAV_VERSION,
                           .hearing = HEARING_VERSION,
                           .renderer = RENDER_VERSION,
                           .seed = def->seed,
                           .content_hash = fingerprint_of(own),
                           .expectations = session_expectations(def),
                           .invariants = def->content->declared_invariants,
                           .host_hooks = session_hooks(def).wanted,
                           .tick_rate = own->tick_rate,
                           .frame_rate = own->frame_rate,
                           .realtime = def->mode == SESSION_REALTIME,
                           .extra_stalls = def->extra_stalls || def->stalls.count,
                           .parent = def->parent_uid,
                           .fork_tick = def->fork_tick,
                           .first_tick = session_first_tick(def),
                           .as_recorded = def->content->as_recorded && session_first_tick(def)};
}

static void put_preamble(const struct header *header, const struct content *content,
                         struct bytes *out) {
    record_put(out, RECORD_HEADER, header);
    field_put_table(out);
    for (size_t i = 0; i < content->sources.count; i++)
        record_put(out, RECORD_SOURCE, &content->sources.items[i]);
    struct bytes level = {0};
    level_encode(content->level, &level);
    record_put(out, RECORD_LEVEL, &(struct level_record){bytes_span(&level)});
    out->failed |= level.failed;
    bytes_release(&level);
}

enum status preamble_write(const struct log_about *about, struct header header,
                           const struct content *content, const struct snapshot *opening,
                           struct span inherited, struct log_sink sink, struct log_writer **writer,
                           struct error *error) {
    struct bytes preamble = {0};
    struct bytes records = {0};
    put_preamble(&header, content, &preamble);
    if (opening)
        snapshot_put_opening(&records, opening, inherited);
    enum status status = preamble.failed || records.failed
                             ? error_no_memory(error)
                             : log_writer_create(about, bytes_span(&preamble), sink, writer, error);
    if (!status && records.size &&
        (log_writer_append(*writer, bytes_span(&records), error) ||
         log_writer_flush(*writer, error)))
        status = error->status;
    bytes_release(&preamble);
    bytes_release(&records);
    return status;
}
