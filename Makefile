EXTENSION = benchlog
EXTVERSION = 1.1
PG_CONFIG ?= pg_config

MODULE_big = benchlog
OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/*.c src/*/*.c))) built_in_definitions.o web_page.o
EXTRA_CLEAN = built_in_definitions.c web_page.c
DATA = benchlog--1.0.sql
DATA_built = benchlog--$(EXTVERSION).sql benchlog--1.0--$(EXTVERSION).sql
INSTALL_SQL = $(patsubst %,install/%.sql,$(shell grep -v '^\#' install/order))

REGRESS = $(patsubst sql/%.sql,%,$(sort $(wildcard sql/*.sql)))
REGRESS_OPTS = --load-extension=benchlog --encoding=UTF8 --no-locale

LIBRARIES = libpcre2-8 icu-uc libisal libzstd liblzma libarchive expat
PG_CPPFLAGS += -Isrc -DBENCHLOG_VERSION=$(EXTVERSION) $(shell pkg-config --cflags $(LIBRARIES))
SHLIB_LINK += $(shell pkg-config --libs $(LIBRARIES)) -lbz2 -lcsv -lm

# Warnings inside the server's own macros are not ours to fix.
PG_CPPFLAGS += -isystem $(shell $(PG_CONFIG) --includedir-server)

# Calls between our own files need not go through the dynamic linker.
PG_CFLAGS += -fno-semantic-interposition -fno-plt
SHLIB_LINK += -Wl,-Bsymbolic-functions

# No function here gains from being inlined by the JIT, so do not require clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

$(OBJS): $(wildcard src/*.h src/*/*.h)

AS_C_STRING = LC_ALL=C sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'

# The library holds the name and text of each definition. The folder changes when one is removed.
built_in_definitions.c: formats $(sort $(wildcard formats/*.format))
	{ echo 'extern const char *const built_in_definitions[];'; \
	  echo 'const char *const built_in_definitions[] = {'; \
	  for file in $(filter %.format,$^); do \
	      echo "\"$$(basename "$$file" .format)\","; \
	      $(AS_C_STRING) "$$file"; echo ,; \
	  done; echo '0};'; } > $@

# It holds the web page too, which npm builds. The page is named for the checksum of its sources, so that
# the one in the PGXN archive serves whatever the files' times are.
WEB_SOURCES = $(sort $(wildcard $(addprefix web/,*.html *.js *.json build styles/* src/*.js src/*/*.js)))
WEB_PAGE := prebuilt/page-$(firstword $(shell cat $(WEB_SOURCES) | cksum)).html

$(WEB_PAGE):
	rm -rf prebuilt
	web/build $@

web_page.c: $(WEB_PAGE) $(WEB_SOURCES)
	{ echo 'extern const char web_page[];'; echo 'const char web_page[] ='; $(AS_C_STRING) $<; echo ';'; } > $@

benchlog--$(EXTVERSION).sql: install/order $(INSTALL_SQL)
	cat $(INSTALL_SQL) > $@

# An upgrade alters the tables, runs the install script over what is there, and migrates the rows.
benchlog--1.0--$(EXTVERSION).sql: benchlog--$(EXTVERSION).sql $(wildcard upgrade/*)
	sed -E -f upgrade/replace.sed $< | cat upgrade/before.sql - upgrade/after.sql upgrade/history.sql > $@

# The command has a makefile of its own, so that it builds where there is no server.
# WITH_COMMAND=no leaves it out.
ifneq ($(WITH_COMMAND),no)
all: client-all
install: client-install
uninstall: client-uninstall
endif
clean: client-clean
client-install: client-all

client-all client-install client-uninstall client-clean:
	$(MAKE) -C client $(@:client-%=%) PG_CONFIG='$(PG_CONFIG)' LINKDIR='$(bindir)'

# The archive for PGXN, of what is committed. It has the web page, so it builds without npm.
DISTVERSION = $(EXTVERSION).0
dist: $(WEB_PAGE)
	mkdir -p dist
	git archive --prefix=benchlog-$(DISTVERSION)/prebuilt/ --add-file=$(WEB_PAGE) \
	    --prefix=benchlog-$(DISTVERSION)/ --output dist/benchlog-$(DISTVERSION).zip HEAD

# The flags that scripts/lint gives to clang-tidy.
print-cppflags:
	@echo $(CPPFLAGS)

.PHONY: client-all client-install client-uninstall client-clean dist print-cppflags
