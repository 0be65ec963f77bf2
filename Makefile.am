ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/tests -Ibuild -D_XOPEN_SOURCE=700 $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden -Wall -Wextra -Wconversion -Wshadow \
	-Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# Everything but the command line. The program and the tests link it whole, inner names included.
noinst_LTLIBRARIES = build/libcore.la
build_libcore_la_SOURCES =
build_libcore_la_LIBADD = $(DEPS_LIBS)

bin_PROGRAMS = build/troupe
build_troupe_SOURCES =
build_troupe_LDADD = build/libcli.la build/libcore.la

# Only what troupe.h declares is visible.
lib_LTLIBRARIES = build/libtroupe.la
build_libtroupe_la_SOURCES =
build_libtroupe_la_LIBADD = build/libcore.la
build_libtroupe_la_LDFLAGS = -version-info 0:0:0 -no-undefined
include_HEADERS = src/troupe.h

check_PROGRAMS = build/tests
build_tests_SOURCES = tests/support/main.c tests/support/test.h
build_tests_LDADD = build/libcli.la build/libcore.la $(CHECK_LIBS) -lm

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
EXTRA_PROGRAMS =

include src/core.am
include src/geometry.am
include src/content.am
include src/recording.am
include src/program.am
include src/extra-log.am
include src/extra-why.am
include src/extra-mesh.am
include src/extra-sound.am
include src/extra-doors.am
include src/extra-sequencer.am
