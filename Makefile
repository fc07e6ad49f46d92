# A thin cover over CMake. Each target first installs what it needs: see docs/development.md.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
BENCH ?=
BENCH_FLAGS ?=
FILES ?=
FUZZ ?=
FUZZ_SECONDS ?= 60
FUZZ_FLAGS ?=
PARTS ?=
PREFIX ?= /usr/local

.PHONY: all demo install deb wheel test test-package fuzz bench lint format clean help
.NOTPARALLEL:

# $(call build,TARGETS)
build = cmake --build $(BUILD) --parallel $(JOBS) --target $(1)

all:
	@scripts/configure $(BUILD) build -- $(CMAKE_FLAGS)
	@$(call build,ingot_installed)

# The loader finds a new library in a system folder only once its cache is refreshed.
install: all
	@cmake --install $(BUILD) --prefix "$(PREFIX)"
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ] && command -v ldconfig >/dev/null; then ldconfig; fi

deb: all
	@scripts/install-packages deb
	@cd $(BUILD) && cpack

wheel: all
	@scripts/make-wheel $(BUILD) $(BUILD)

demo:
	@scripts/configure $(BUILD) build -- $(CMAKE_FLAGS)
	@$(call build,demo)
	@$(BUILD)/demo

test:
	@scripts/configure $(BUILD) build test -- $(CMAKE_FLAGS)
	@$(call build,all)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

test-package: all
	@scripts/install-packages deb wheel package
	@scripts/check-package $(BUILD) $(PARTS)

fuzz:
	@scripts/install-packages build fuzz
	@JOBS=$(JOBS) scripts/fuzz $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ) -- $(FUZZ_FLAGS)

bench:
	@scripts/configure $(BUILD) build bench -- $(CMAKE_FLAGS)
	@$(call build,benchmarks)
	@scripts/bench $(BUILD) $(BENCH) -- $(BENCH_FLAGS)

lint:
	@scripts/configure $(BUILD) build test lint -- $(CMAKE_FLAGS)
	@scripts/lint $(BUILD) $(FILES)

format:
	@scripts/install-packages lint
	@scripts/lint --format $(FILES)

clean:
	rm -rf $(BUILD)

help:
	@echo 'make          build the library and the ingot command in $(BUILD)/'
	@echo 'make demo     run a Metal kernel and a Cholesky solve on the best device'
	@echo 'make install  install into $(PREFIX); PREFIX=... names another place'
	@echo 'make deb      write a Debian package to $(BUILD)/'
	@echo 'make wheel    write the Python package to $(BUILD)/'
	@echo 'make test     run the tests; CTEST_FLAGS="-R linalg" picks some'
	@echo 'make test-package   test the packages, Python and the manual; PARTS=wheel picks some'
	@echo 'make fuzz     fuzz the parsers; FUZZ=csv FUZZ_SECONDS=600 picks one, and its time'
	@echo 'make bench    run the benchmarks; BENCH=cuda BENCH_FLAGS=gemv picks some'
	@echo 'make lint     run the linters; FILES=src/base picks some files'
	@echo 'make format   format the code'
	@echo 'make clean    remove $(BUILD)/'
