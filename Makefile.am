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
build_libserver_la_SOURCES =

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
	src/base/normal.c src/base/normal.h \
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
	src/record/type.c src/record/type.h

build_libcli_la_SOURCES =

build_troupe_SOURCES =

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
	tests/base/normal_test.c \
	tests/base/sort_test.c \
	tests/base/text_test.c \
	tests/record/codec_test.c \
	tests/record/course_test.c \
	tests/record/random_value.c tests/record/random_value.h \
	tests/record/trend_test.c \
	tests/view/trace_test.c \
	tests/view/mix_test.c

include src/world/files.am
include src/nav/files.am
include src/acoustics/files.am
include src/mesh/files.am
include src/content/files.am
include src/sim/files.am
include src/rules/files.am
include src/render/files.am
include src/audio/files.am
include src/log/files.am
include src/store/files.am
include src/session/files.am
include src/server/files.am
include src/cli/files.am
