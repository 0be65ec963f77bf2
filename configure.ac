AC_PREREQ([2.69])
AC_INIT([troupe], [0.1.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])

dnl Nothing is built among the sources: run from there, configure starts again in build/.
AS_IF([test "$srcdir" = .], [
    rm -f config.log confdefs.h
    AS_MKDIR_P([build])
    cd build && eval "exec \$SHELL ../configure $ac_configure_args ${silent:+--quiet}"])

AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TOOL([OBJCOPY], [objcopy], [false])
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

dnl TROUPE_IF_LINKS(WHAT, FLAGS, ACTION)
AC_DEFUN([TROUPE_IF_LINKS], [
    AC_MSG_CHECKING([for $1])
    troupe_ldflags=$LDFLAGS
    LDFLAGS="$LDFLAGS $2"
    AC_LINK_IFELSE([AC_LANG_PROGRAM], [AC_MSG_RESULT([yes]); $3], [AC_MSG_RESULT([no])])
    LDFLAGS=$troupe_ldflags])
TROUPE_IF_LINKS([symbol versions], [-shared -Wl,--version-script=$srcdir/packaging/libtroupe.map],
    [VERSION_SCRIPT='-Wl,--version-script=$(srcdir)/packaging/libtroupe.map'])
AC_SUBST([VERSION_SCRIPT])
dnl Under -flto, gcc would otherwise join objects into bytecode, whose names objcopy cannot reach.
TROUPE_IF_LINKS([-flinker-output], [-fno-lto -flinker-output=nolto-rel],
    [JOIN_FLAGS=-flinker-output=nolto-rel])
AC_SUBST([JOIN_FLAGS])

dnl These releases brought ->> and sqlite3_error_offset, ZSTD_compress2, and json_object_update_new.
dnl An older libyaml refuses {ui: Ready?}, and so could not replay a recording that holds it.
modules='sqlite3 >= 3.38 libzstd >= 1.4 libcbor >= 0.8 yaml-0.1 >= 0.2.5'
modules="$modules libxxhash >= 0.8 jansson >= 2.13 libutf8proc >= 2.2"
PKG_CHECK_MODULES([CORE], [$modules])
PKG_CHECK_EXISTS([lua5.4], [lua=lua5.4], [lua='lua >= 5.4 lua < 5.5'])
PKG_CHECK_MODULES([LUA], [$lua])
CORE_CFLAGS="$CORE_CFLAGS $LUA_CFLAGS"
CORE_LIBS="$CORE_LIBS $LUA_LIBS"
dnl libcsv has no pkg-config file.
AC_CHECK_HEADER([csv.h], [], [AC_MSG_ERROR([libcsv is missing])])
AC_CHECK_LIB([csv], [csv_parse], [CORE_LIBS="$CORE_LIBS -lcsv"], [AC_MSG_ERROR([libcsv is missing])])
dnl For troupe.pc. Requires.private would make users of the shared library install every -dev package.
STATIC_LIBS=$($PKG_CONFIG --static --libs "$modules $lua" 2>/dev/null) || STATIC_LIBS=$CORE_LIBS
AC_SUBST([STATIC_LIBS], ["$STATIC_LIBS -lcsv -pthread"])
dnl Only the program links these. libsndfile's compiler flags are its codecs', and upset cross builds.
PKG_CHECK_EXISTS([sndfile >= 1.0.28], [], [AC_MSG_ERROR([libsndfile is missing])])
PKG_CHECK_MODULES([APPS], [libedit libuv >= 1.40 samplerate zlib])
dnl The program loads Pango and cairo only when it draws. The tests link cairo, to read pictures.
PKG_CHECK_MODULES([DRAWING], [pangocairo cairo])
AC_SEARCH_LIBS([dlopen], [dl])
APPS_LIBS="$APPS_LIBS $($PKG_CONFIG --libs sndfile) -lm"
AC_ARG_WITH([assimp], [AS_HELP_STRING([--without-assimp], [do not import mesh files])])
AS_IF([test "$with_assimp" != no],
    [PKG_CHECK_MODULES([ASSIMP], [assimp >= 5], [with_assimp=yes],
        [AS_IF([test "$with_assimp" = yes], [AC_MSG_ERROR([assimp is missing])],
            [AC_MSG_WARN([assimp is missing, so troupe will not import mesh files])])])])
APPS_CFLAGS="$APPS_CFLAGS $DRAWING_CFLAGS $ASSIMP_CFLAGS"
APPS_LIBS="$APPS_LIBS $ASSIMP_LIBS"
AM_CONDITIONAL([HAVE_ASSIMP], [test "$with_assimp" = yes])
PKG_CHECK_MODULES([CHECK], [check >= 0.13 cairo], [],
    [AC_MSG_WARN([Check is missing, so "make check" will not build])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
