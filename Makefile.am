AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -D_XOPEN_SOURCE=700 $(CORE_CFLAGS) $(APPS_CFLAGS)
# Each file is compiled once, as position-independent code, for both libraries and the program.
AM_CFLAGS = -std=c11 -pthread -fPIC -fvisibility=hidden -ffp-contract=off \
	-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# libcore is the code of libtroupe, with its inner names still visible. libapps is the rest of the
# program, whose libraries a game that embeds troupe should not have to link.
noinst_LIBRARIES = libcore.a libapps.a
libcore_a_SOURCES =
libapps_a_SOURCES =
include src/files.am

# packaging/install.am installs it.
noinst_PROGRAMS = troupe
troupe_SOURCES = src/apps/cli/main.c
troupe_LDADD = libapps.a libcore.a $(APPS_LIBS) $(CORE_LIBS)

check_PROGRAMS = troupe-tests
troupe_tests_SOURCES =
include tests/files.am
troupe_tests_LDADD = libapps.a libcore.a $(APPS_LIBS) $(CORE_LIBS) $(CHECK_LIBS)
# So that tests/api/memory_test.c can make any allocation fail.
troupe_tests_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup
EXTRA_troupe_tests_DEPENDENCIES = troupe$(EXEEXT)
tests/support/scratch.$(OBJEXT): AM_CPPFLAGS += -DTEST_SOURCE_FOLDER='"$(abs_srcdir)"'

check-local: troupe-tests$(EXEEXT)
	./troupe-tests$(EXEEXT)

# tools/fuzz makes fuzz/NAME from tests/fuzz/NAME.c, in a build that is configured for libFuzzer.
fuzz/%: tests/fuzz/%.c libapps.a libcore.a
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
		$(COMPILE) -fsanitize=fuzzer $(fuzz_flags) $(LDFLAGS) $< $(troupe_LDADD) -o $@
fuzz/rules: fuzz_flags = -Wl,--wrap=malloc,--wrap=free

# A file's bytes, as the numbers of a C initialiser. To embed PATH, list it here and include
# "embed/PATH.inc".
embedded = \
	embed/examples/starter/game.yaml.inc \
	embed/examples/starter/rules.lua.inc \
	embed/page_files.inc \
	embed/schema/scenario.schema.json.inc \
	embed/schema/store.sql.inc

embed/%.inc: %
	$(AM_V_GEN)$(MKDIR_P) $(@D) && od -An -v -tx1 $< >$@.hex && \
		sed 's/[0-9a-f][0-9a-f]/0x&,/g' $@.hex >$@.new && rm $@.hex && mv $@.new $@

# The viewer's source: every such file is in every page, so a new one needs no line here.
page_files = $(sort $(wildcard $(addprefix $(srcdir)/src/apps/viewer/page/*.,html css js)))

# The folder changes when a file goes. Without the dot, make would build it from page.c.
embed/page_files.inc: $(page_files) $(srcdir)/src/apps/viewer/page/.
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(page_files); do \
		echo "{\"$${file##*/}\", (const unsigned char[]){" && \
		od -An -v -tx1 "$$file" | sed 's/[0-9a-f][0-9a-f]/0x&,/g' && echo '0}},' || exit; \
	done >$@.new && mv $@.new $@

$(libcore_a_OBJECTS) $(libapps_a_OBJECTS): | $(embedded)
embedded: $(embedded)
.PHONY: embedded
CLEANFILES = $(embedded)

include packaging/install.am
