# Everything is built in build/, which ./configure sets up. This passes each target on to the
# Makefile there, so `make`, `make check` and `make install` work from this folder too.
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: build/Makefile
	@$(MAKE) -C build

%: build/Makefile always
	@$(MAKE) -C build $(@:build/%=%)

build/Makefile:
	@echo "Run tools/quickstart, or first run: autoreconf -i && ./configure" >&2; exit 1

GNUmakefile always: ;
.PHONY: all always
