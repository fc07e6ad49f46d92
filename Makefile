# A thin cover over CMake. Each target first installs what it needs: see docs/development.md.

BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
BENCH ?=
BENCH_FLAGS ?=
FILES ?=

.PHONY: all demo test bench lint format clean help
.NOTPARALLEL:

# $(call build,TARGETS)
build = cmake --build $(BUILD) --parallel $(JOBS) --target $(1)

all:
	@scripts/configure $(BUILD) build -- $(CMAKE_FLAGS)
	@$(call build,ingot ingot_static ingot_command ingot_blas ingot_metal_compute)

demo:
	@scripts/configure $(BUILD) build -- $(CMAKE_FLAGS)
	@$(call build,demo)
	@$(BUILD)/demo

test:
	@scripts/configure $(BUILD) build test -- $(CMAKE_FLAGS)
	@$(call build,all)
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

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
	@echo 'make test     run the tests; CTEST_FLAGS="-R linalg" picks some'
	@echo 'make bench    run the benchmarks; BENCH=cuda BENCH_FLAGS=gemv picks some'
	@echo 'make lint     run the linters; FILES=src/base picks some files'
	@echo 'make format   format the code'
	@echo 'make clean    remove $(BUILD)/'
