ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -Ibuild -D_XOPEN_SOURCE=700 $(DEPS_CFLAGS) \
	-DTEST_SOURCE_FOLDER='"$(abs_srcdir)"'
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -ffp-contract=off -Wall -Wextra -Wconversion \
	-Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# packaging/install.am installs it.
noinst_PROGRAMS = build/troupe
build_troupe_LDADD = build/libserver.la build/libcli.la build/libmesh.la build/libview.la build/libcore.la

# libcore is all but the command line, meshes and views; the program and the tests link it whole,
# inner names included. libcli is the frame of the command line, which the tests link too.
noinst_LTLIBRARIES = build/libcore.la build/libcli.la build/libmesh.la build/libview.la
build_libcore_la_LIBADD = $(DEPS_LIBS)

check_PROGRAMS = build/tests
build_tests_LDADD = build/libserver.la build/libcli.la build/libview.la build/libcore.la $(CHECK_LIBS) -lm
# So that tests/session/api_memory_test.c can make any allocation fail.
build_tests_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup
EXTRA_build_tests_DEPENDENCIES = build/troupe$(EXEEXT)

check-local: build/tests$(EXEEXT)
	build/tests$(EXEEXT)

# A file's bytes, as the numbers of a C initialiser. To embed PATH, list it here and include
# "embed/PATH.inc".
embedded = \
	build/embed/examples/starter/game.yaml.inc \
	build/embed/examples/starter/rules.lua.inc \
	build/embed/page_files.inc \
	build/embed/schema/scenario.schema.json.inc \
	build/embed/schema/store.sql.inc

build/embed/%.inc: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tx1 $< >$@.hex && \
		sed 's/[0-9a-f][0-9a-f]/0x&,/g' $@.hex >$@.new && rm $@.hex && mv $@.new $@

# The viewer's source: every such file is in every page, so a new one needs no line here.
page_files = $(sort $(wildcard $(addprefix $(srcdir)/src/view/page/*.,html css js)))

# The folder changes when a file goes. Without the dot, make would build it from page.c.
build/embed/page_files.inc: $(page_files) $(srcdir)/src/view/page/.
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(page_files); do \
		echo "{\"$${file##*/}\", (const unsigned char[]){" && \
		od -An -v -tx1 "$$file" | sed 's/[0-9a-f][0-9a-f]/0x&,/g' && echo '0}},' || exit; \
	done >$@.new && mv $@.new $@

src/view/page_html.lo src/store/open.lo src/cli/init.$(OBJEXT): $(embedded)
BUILT_SOURCES = $(embedded)
CLEANFILES = $(embedded)

include packaging/install.am

# The sockets of `troupe serve`, which keep libuv out of the library.
noinst_LTLIBRARIES += build/libserver.la
AM_CPPFLAGS += $(SERVER_CFLAGS)
build_libserver_la_LIBADD = $(SERVER_LIBS)
build_libserver_la_SOURCES = \
	src/server/answer.c \
	src/server/bounds.h \
	src/server/broadcast.c \
	src/server/cbor_reader.c src/server/cbor_reader.h \
	src/server/client.c \
	src/server/hub.h \
	src/server/inbox.c src/server/inbox.h \
	src/server/listener.c src/server/listener.h \
	src/server/request.c \
	src/server/server.c src/server/server.h \
	src/server/steering.c src/server/steering.h \
	src/server/wire.c src/server/wire.h

# Sound and pictures, whose libraries a game that embeds troupe should not have to link.
AM_CPPFLAGS += $(VIEW_CFLAGS)
build_libview_la_LIBADD = $(VIEW_LIBS)
build_libview_la_SOURCES = \
	src/view/canvas.c src/view/canvas.h \
	src/view/font.c src/view/font.h \
	src/view/page.c src/view/page.h src/view/page_work.h \
	src/view/page_html.c \
	src/view/page_level.c \
	src/view/page_log.c \
	src/view/page_noise.c \
	src/view/page_queue.c \
	src/view/page_sheet.c \
	src/view/page_story.c \
	src/view/page_tables.c \
	src/view/plan.c src/view/plan.h \
	src/view/soundmap.c src/view/soundmap.h \
	src/view/soundmap_draw.c \
	src/view/soundmap_margins.c src/view/soundmap_sheet.h \
	src/view/trace.c src/view/trace.h \
	src/view/trace_tables.c src/view/trace_tables.h \
	src/view/mix.c src/view/mix.h \
	src/view/mix_bank.c src/view/mix_bank.h \
	src/view/mix_cues.c src/view/mix_cues.h \
	src/view/mix_desk.c src/view/mix_desk.h \
	src/view/mix_dull.c src/view/mix_dull.h \
	src/view/mix_recorded.c src/view/mix_recorded.h \
	src/view/mix_room.c src/view/mix_room.h \
	src/view/mix_sample.c src/view/mix_sample.h \
	src/view/mix_synth.c src/view/mix_synth.h \
	src/view/mix_wav.c src/view/mix_wav.h \
	src/view/mix_wave.c src/view/mix_wave.h \
	src/view/mix_limiter.c src/view/mix_limiter.h

build_libcore_la_SOURCES = \
	src/troupe.h \
	src/base/arena.c src/base/arena.h \
	src/base/bytes.c src/base/bytes.h \
	src/base/decimal.c src/base/decimal.h \
	src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h \
	src/base/fixed.c src/base/fixed.h \
	src/base/frontier.h \
	src/base/hash.c src/base/hash.h \
	src/base/heap.c src/base/heap.h \
	src/base/list.h \
	src/base/map.c src/base/map.h \
	src/base/point.c src/base/point.h \
	src/base/pool.c src/base/pool.h \
	src/base/random.h \
	src/base/sort.c src/base/sort.h \
	src/base/spread.h \
	src/base/text.c src/base/text.h \
	src/record/audio_cue.c src/record/audio_cue.h \
	src/record/character_cue.c src/record/character_cue.h \
	src/record/direction.c src/record/direction.h \
	src/record/codec.h \
	src/record/course.c src/record/course.h \
	src/record/cue.c src/record/cue.h \
	src/record/decode.c \
	src/record/deed.c src/record/deed.h \
	src/record/encode.c \
	src/record/field.c src/record/field.h \
	src/record/json.c src/record/json.h \
	src/record/lines.c src/record/lines.h \
	src/record/op.c src/record/op.h \
	src/record/trend.c src/record/trend.h \
	src/record/choice.c src/record/choice.h \
	src/record/record.c src/record/record.h \
	src/record/token.c src/record/token.h \
	src/record/tracker.c src/record/tracker.h \
	src/record/tuning.c src/record/tuning.h \
	src/record/type.c src/record/type.h \
	src/content/calls.c \
	src/content/cast.c \
	src/content/senses.c src/content/senses.h \
	src/content/claims.c \
	src/content/vars.c \
	src/content/offers.c src/content/offers.h \
	src/content/clips.c \
	src/content/command.c \
	src/content/compiler.h \
	src/content/condition.c src/content/condition.h \
	src/content/content.c src/content/content.h \
	src/content/character.c src/content/character.h \
	src/content/voice.c src/content/voice.h \
	src/content/zone.c src/content/zone.h \
	src/content/zone_index.c \
	src/content/doors.c \
	src/content/doorways.c \
	src/content/foley.c src/content/foley.h \
	src/content/events.c \
	src/content/expect.c \
	src/content/include.c \
	src/content/flow.c \
	src/content/lanes.c \
	src/content/level_file.c src/content/level_file.h \
	src/content/level_import.c \
	src/content/limits.h \
	src/content/marks.c \
	src/content/names.c \
	src/content/node.c src/content/node.h \
	src/content/parenting.c \
	src/content/outline.c src/content/outline.h \
	src/content/play.c \
	src/content/program.c \
	src/content/read_csv.c \
	src/content/read_json.c \
	src/content/read_yaml.c \
	src/content/reader.c \
	src/content/sheet.c src/content/sheet.h \
	src/content/sheet_value.c \
	src/content/sounds.c \
	src/content/sources.c src/content/sources.h \
	src/content/stage.c \
	src/content/step.h \
	src/content/steps.c \
	src/content/survey.c src/content/survey.h \
	src/content/unused.c \
	src/content/write_json.c \
	src/sim/advance.c src/sim/advance.h \
	src/sim/attempt.c \
	src/sim/cancel.c src/sim/cancel.h \
	src/sim/census.c src/sim/census.h \
	src/sim/claim.c src/sim/claim.h \
	src/sim/condition.c src/sim/condition.h \
	src/sim/door.c src/sim/door.h \
	src/sim/footstep.c src/sim/footstep.h \
	src/sim/visit.c src/sim/visit.h \
	src/sim/effect.c src/sim/effect.h \
	src/sim/emit.c src/sim/emit.h \
	src/sim/entity.c src/sim/entity.h \
	src/sim/hook.c src/sim/hook.h \
	src/sim/hook_host.c src/sim/hook_host.h \
	src/sim/hook_timer.c src/sim/hook_timer.h \
	src/sim/interaction.c src/sim/interaction.h \
	src/sim/journal.c src/sim/journal.h \
	src/sim/lane.c src/sim/lane.h \
	src/sim/marks.c src/sim/marks.h \
	src/sim/nearby.c src/sim/nearby.h \
	src/sim/cone.h \
	src/sim/react.c src/sim/react.h \
	src/sim/sight.c src/sim/sight.h \
	src/sim/sighting.c src/sim/sighting.h \
	src/sim/oracle.c src/sim/oracle.h \
	src/sim/pose.c src/sim/pose.h \
	src/sim/role.c src/sim/role.h \
	src/sim/sim.c src/sim/sim.h \
	src/sim/state.h \
	src/sim/steer.c src/sim/steer.h \
	src/sim/step.c src/sim/step.h \
	src/sim/step_place.c \
	src/sim/step_play.c \
	src/sim/step_route.c \
	src/sim/step_set.c \
	src/sim/variable.c src/sim/variable.h \
	src/sim/autonomy.c src/sim/autonomy.h \
	src/sim/choice.c src/sim/choice.h \
	src/sim/step_sound.c \
	src/sim/step_spawn.c \
	src/sim/tick.c src/sim/tick.h \
	src/sim/timer.c src/sim/timer.h \
	src/sim/turns.c src/sim/turns.h \
	src/sim/withdraw.c \
	src/render/activity.c src/render/activity.h \
	src/render/arb.c src/render/arb.h \
	src/render/avoid.c src/render/avoid.h \
	src/render/blame.c src/render/blame.h \
	src/render/clip.c \
	src/render/crowd.c src/render/crowd.h \
	src/render/drift.c src/render/drift.h \
	src/render/event.c src/render/event.h \
	src/render/figure.c src/render/figure.h \
	src/render/intake.c src/render/intake.h \
	src/render/job.c src/render/job.h \
	src/render/meeting.c src/render/meeting.h \
	src/render/observe.c src/render/observe.h \
	src/render/playhead.h \
	src/render/queue.c src/render/queue.h \
	src/render/render.c src/render/render.h \
	src/render/scenery.c src/render/scenery.h \
	src/render/sighting.c src/render/sighting.h \
	src/render/state.h \
	src/render/track.h \
	src/render/way.c src/render/way.h \
	src/render/walk.c src/render/walk.h \
	src/rules/api.c \
	src/rules/elementary.c src/rules/elementary.h \
	src/rules/library.c \
	src/rules/library_math.c \
	src/rules/library_string.c \
	src/rules/library_table.c \
	src/rules/machine.c src/rules/machine.h \
	src/rules/rules.c src/rules/rules.h \
	src/rules/scan.c src/rules/scan.h \
	src/rules/values.c \
	src/audio/audio.c src/audio/audio.h \
	src/audio/captions.c src/audio/captions.h \
	src/audio/dials.c src/audio/dials.h \
	src/audio/earshot.c src/audio/earshot.h \
	src/audio/analyser.c src/audio/analyser.h \
	src/audio/bodies.c src/audio/bodies.h \
	src/audio/effect_history.c src/audio/effect_state.h \
	src/audio/foley.c \
	src/audio/breath.c src/audio/breath.h \
	src/audio/voice.c \
	src/audio/voice_director.c src/audio/voice_director.h \
	src/audio/hedgehog.c src/audio/hedgehog.h \
	src/audio/muffling.c src/audio/muffling.h \
	src/audio/soundscape.c src/audio/soundscape.h \
	src/log/catalogue.c src/log/catalogue.h \
	src/log/compare.c src/log/compare.h \
	src/log/decoder.c src/log/decoder.h \
	src/log/describe.c src/log/describe.h \
	src/log/diff.c src/log/diff.h \
	src/log/divergence.c src/log/divergence.h \
	src/log/file.c src/log/file.h \
	src/log/frame.c src/log/frame.h \
	src/log/ledger.c src/log/ledger.h \
	src/log/load.c \
	src/log/log.h \
	src/log/preamble.c src/log/preamble.h \
	src/log/reader.c \
	src/log/unpack.c src/log/unpack.h \
	src/log/writer.c \
	src/store/changes.c src/store/changes.h \
	src/store/connection.c src/store/connection.h \
	src/store/derivations.h \
	src/store/derive.c src/store/derive.h \
	src/store/derive_audio.c src/store/derive_render.c src/store/derive_sim.c \
	src/store/explain.h \
	src/store/expect.c src/store/expect.h \
	src/store/explain_chain.c \
	src/store/explain_drift.c \
	src/store/explain_op.c \
	src/store/explain_choice.c \
	src/store/explain_session.c \
	src/store/explain_wait.c \
	src/store/explainer.c src/store/explainer.h \
	src/store/frames.c src/store/frames.h \
	src/store/import.c src/store/import.h \
	src/store/journal.c \
	src/store/live.c src/store/live.h \
	src/store/open.c \
	src/store/query.c src/store/query.h \
	src/store/sessions.c \
	src/store/stage.c src/store/stage.h \
	src/store/store.h \
	src/store/writer.c src/store/writer.h \
	src/session/api.c src/session/api.h \
	src/session/api_cue.c \
	src/session/api_hook.c \
	src/session/api_session.c \
	src/session/api_state.c \
	src/session/audit.c src/session/audit.h \
	src/session/bake.c src/session/bake.h \
	src/session/bake_cache.c src/session/bake_cache.h \
	src/session/behaviour.c src/session/behaviour.h \
	src/session/decider.c src/session/decider.h \
	src/session/driver.h \
	src/session/headless.c \
	src/session/inspect.c src/session/inspect.h \
	src/session/inspect_channels.c \
	src/session/inspect_reach.c \
	src/session/inspect_rules.c \
	src/session/inspector.h \
	src/session/archive.c src/session/archive.h \
	src/session/desk.c src/session/desk.h \
	src/session/ear.c src/session/ear.h \
	src/session/live.c src/session/live.h \
	src/session/mirror.c src/session/mirror.h \
	src/session/news.c src/session/news.h \
	src/session/note.c src/session/note.h \
	src/session/pace.c src/session/pace.h \
	src/session/playback.c src/session/playback.h \
	src/session/showing.h \
	src/session/mailbox.c src/session/mailbox.h \
	src/session/native.c src/session/native.h \
	src/session/past.c src/session/past.h \
	src/session/subject.c src/session/subject.h \
	src/session/performer.c src/session/performer.h \
	src/session/picture.c src/session/picture.h \
	src/session/picture_shown.c \
	src/session/quota.c src/session/quota.h \
	src/session/realtime.c src/session/realtime.h \
	src/session/recorded.c \
	src/session/recorder.c src/session/recorder.h \
	src/session/reenact.c src/session/reenact.h \
	src/session/replay.c src/session/replay.h \
	src/session/rerecord.c src/session/rerecord.h \
	src/session/ticker.c src/session/ticker.h \
	src/session/trial.c src/session/trial.h \
	src/session/session.c src/session/session.h

build_libcli_la_SOURCES = \
	src/cli/cli.h \
	src/cli/complete.c \
	src/cli/dispatch.c \
	src/cli/manual.c \
	src/cli/help.c src/cli/help.h \
	src/cli/json.c src/cli/json.h \
	src/cli/options.c \
	src/cli/output.c src/cli/output.h \
	src/cli/report.c src/cli/report.h \
	src/cli/rows.c src/cli/rows.h \
	src/cli/signals.c src/cli/signals.h \
	src/cli/terminal.c src/cli/terminal.h \
	src/cli/times.c src/cli/times.h

build_troupe_SOURCES = \
	src/cli/acoustic_options.c src/cli/acoustic_options.h \
	src/cli/audit.c \
	src/cli/bake.c \
	src/cli/check.c \
	src/cli/commands.c \
	src/cli/ctl.c \
	src/cli/ctl_print.c src/cli/ctl_print.h \
	src/cli/ctl_request.c src/cli/ctl_request.h \
	src/cli/ctl_wire.c src/cli/ctl_wire.h \
	src/cli/delete.c \
	src/cli/diff.c \
	src/cli/discover.c src/cli/discover.h \
	src/cli/export.c \
	src/cli/fork.c \
	src/cli/hear.c \
	src/cli/hear_result.c src/cli/hear_result.h \
	src/cli/import.c \
	src/cli/init.c \
	src/cli/junit.c src/cli/junit.h \
	src/cli/launch.c src/cli/launch.h \
	src/cli/list.c \
	src/cli/trace.c \
	src/cli/mix.c \
	src/cli/plural.h \
	src/cli/span.c src/cli/span.h \
	src/cli/log.c \
	src/cli/log_changes.c \
	src/cli/log_listing.c src/cli/log_listing.h \
	src/cli/log_ops.c \
	src/cli/log_records.c \
	src/cli/main.c \
	src/cli/mesh_options.c src/cli/mesh_options.h \
	src/cli/pairs.c src/cli/pairs.h \
	src/cli/path.c \
	src/cli/path_result.c src/cli/path_result.h \
	src/cli/probe.c src/cli/probe.h \
	src/cli/queue.c \
	src/cli/outdated.c src/cli/outdated.h \
	src/cli/recording.c src/cli/recording.h \
	src/cli/replay.c \
	src/cli/rerecord.c \
	src/cli/results.c src/cli/results.h \
	src/cli/run.c \
	src/cli/seeds.c src/cli/seeds.h \
	src/cli/soak.c src/cli/soak.h \
	src/cli/soak_chaos.c src/cli/soak_chaos.h \
	src/cli/soak_folder.c \
	src/cli/soak_report.c \
	src/cli/soak_seed.c \
	src/cli/soak_workers.c \
	src/cli/serve.c \
	src/cli/soundmap.c \
	src/cli/soundmap_area.c src/cli/soundmap_area.h \
	src/cli/soundmap_report.c src/cli/soundmap_report.h \
	src/cli/sql.c \
	src/cli/state.c \
	src/cli/test.c \
	src/cli/test_report.c src/cli/test_report.h \
	src/cli/verdicts.c src/cli/verdicts.h \
	src/cli/view.c \
	src/cli/why.c

build_tests_SOURCES = \
	tests/support/main.c \
	tests/support/mishap.c tests/support/mishap.h \
	tests/support/program.c tests/support/program.h \
	tests/support/scratch.c tests/support/scratch.h \
	tests/support/take.c tests/support/take.h \
	tests/support/test.h \
	tests/base/containers_test.c \
	tests/base/decimal_test.c \
	tests/base/fixed_test.c \
	tests/base/hash_test.c \
	tests/base/memory_test.c \
	tests/base/sort_test.c \
	tests/base/text_test.c \
	tests/record/codec_test.c \
	tests/record/course_test.c \
	tests/record/random_value.c tests/record/random_value.h \
	tests/content/command_test.c \
	tests/content/csv_test.c \
	tests/content/include_test.c \
	tests/content/doors_test.c \
	tests/content/doorways_test.c \
	tests/content/zone_test.c \
	tests/content/fixture.c tests/content/fixture.h \
	tests/content/refusal_test.c \
	tests/content/scenario_test.c \
	tests/content/schema_test.c \
	tests/content/steps_test.c \
	tests/sim/busy_test.c \
	tests/sim/door_test.c \
	tests/sim/footstep_test.c \
	tests/sim/visit_test.c \
	tests/sim/flow_test.c \
	tests/record/trend_test.c \
	tests/sim/autonomy_test.c \
	tests/sim/variable_test.c \
	tests/sim/journal_test.c \
	tests/sim/mirror.c tests/sim/mirror.h \
	tests/sim/nearby_test.c \
	tests/sim/sight_test.c \
	tests/sim/property_test.c \
	tests/sim/random_scenario.c tests/sim/random_scenario.h \
	tests/sim/steer_test.c \
	tests/sim/timeline_test.c \
	tests/render/avoid_test.c \
	tests/render/meeting_test.c \
	tests/render/playback_test.c \
	tests/render/queue_test.c \
	tests/rules/elementary_test.c \
	tests/rules/hooks_test.c \
	tests/rules/sandbox_test.c \
	tests/audio/breath_test.c \
	tests/audio/voice_test.c \
	tests/audio/character_test.c \
	tests/audio/listener_test.c \
	tests/audio/session_test.c \
	tests/audio/soundscape_test.c \
	tests/log/commands_test.c \
	tests/log/damage_test.c \
	tests/log/divergence_test.c \
	tests/log/ledger_test.c \
	tests/log/log_test.c \
	tests/log/sample.c tests/log/sample.h \
	tests/log/schema_test.c \
	tests/store/changes_test.c \
	tests/store/crash_test.c \
	tests/store/derive_test.c \
	tests/store/expect_test.c \
	tests/store/open_test.c \
	tests/store/query_test.c \
	tests/store/tape.c tests/store/tape.h \
	tests/store/transfer_test.c \
	tests/server/guard_test.c \
	tests/server/inbox_test.c \
	tests/server/peer.c tests/server/peer.h \
	tests/server/serve_test.c \
	tests/session/api_cue_test.c \
	tests/session/api_memory_test.c \
	tests/session/api_test.c \
	tests/session/determinism_test.c \
	tests/session/hosts.c tests/session/hosts.h \
	tests/session/kept_test.c \
	tests/session/live_test.c \
	tests/session/older.c tests/session/older.h \
	tests/session/outdated_test.c \
	tests/session/quota_test.c \
	tests/session/replay_test.c \
	tests/session/rerecord_test.c \
	tests/session/run_test.c \
	tests/session/sessions.c tests/session/sessions.h \
	tests/session/tamper_test.c \
	tests/session/travel_test.c \
	tests/cli/bake_test.c \
	tests/cli/check_test.c \
	tests/cli/ctl_test.c \
	tests/cli/desync_sessions.c tests/cli/desync_sessions.h \
	tests/cli/frame_test.c \
	tests/cli/manual_test.c \
	tests/view/trace_test.c \
	tests/view/mix_test.c \
	tests/cli/write_failure_test.c \
	tests/cli/view_test.c \
	tests/cli/expect_test.c \
	tests/cli/path_explain_test.c \
	tests/cli/printing_test.c \
	tests/cli/probe_test.c \
	tests/cli/recipes_test.c \
	tests/cli/tutorial_test.c \
	tests/cli/soak_test.c \
	tests/cli/soundmap_test.c \
	tests/cli/suite_test.c \
	tests/cli/why_test.c

include src/world/files.am
include src/nav/files.am
include src/acoustics/files.am
include src/mesh/files.am
