# A front for CMake. Each target first installs the Debian packages that it lacks.
#   make            build/visviva, build/libvisviva.so, the examples and, with MPI, build/visviva-mpi
#   make demo       learns a tossed box from a noisy recording
#   make install    the command, library, header, manual page and package files, under PREFIX
#   make wheel      a Python wheel that needs no compiler, in build/wheel
#   make test       the quick tests; ONLY=test_api or ONLY=tests/python/test_rollout.py runs one
#   make test-full  the slow tests too
#   make sanitize   the quick C tests under AddressSanitizer and UBSan
#   make test-threads  two threads with two models, under ThreadSanitizer
#   make coverage   the share of src/'s lines that the quick tests run; fails under 90%
#   make fuzz       each file reader under libFuzzer for FUZZ_SECONDS; ONLY=urdf fuzzes one
#   make lint       format, clang-tidy, the direction of includes, ruff and mypy
#   make venv       the Python environment, VENV; WITH names pyproject.toml's groups to put in it
#   make bench      the benchmarks, on the data sets in DATA
#   make bench-soft the soft-body benchmark alone; SOFT_FLAGS=--help lists its options
#   make bench-peers visviva timed beside its peers; PEER_FLAGS=--help lists the rows
#   make bench-growth start-up, threads, and growth with size; GROWTH_FLAGS=--help lists the parts
#   make builtin    trains the built-in shape model anew, and builds it in
BUILD ?= build
DATA ?= ../shared/data
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
PREFIX ?= /usr/local
VENV ?= $(BUILD)/venv
FUZZ_SECONDS ?= 600
PEERS ?= $(BUILD)/peers
WITH ?= lint test
export VENV := $(abspath $(VENV))

BUILD_PACKAGES = gcc libc6-dev cmake ninja-build pkg-config libyaml-dev libjansson-dev \
	libcsv-dev libzip-dev libopenblas-pthread-dev liblapacke-dev libcmocka-dev \
	libassimp-dev libqhull-dev libexpat1-dev libpng-dev libssl-dev libjs-three ffmpeg
MPI_PACKAGES = libopenmpi-dev openmpi-bin
SANITIZE_PACKAGES = libasan8 libubsan1
FUZZ_PACKAGES = clang libclang-rt-dev libomp-dev python3
LINT_PACKAGES = clang-format clang-tidy libomp-dev
TEST_PACKAGES = locales chromium
SLOW_TEST_PACKAGES = git ccache man-db blender python3-numpy

COMPILE = cmake --build $(BUILD) --parallel $(JOBS) --target
CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
PYTEST = VISVIVA_BUILD=$(abspath $(BUILD)) $(VENV)/bin/python -m pytest
PYTHON_TESTS = tests/python $(wildcard tests/browser)

.PHONY: all configure demo install wheel test test-c test-python test-full sanitize lint venv bench bench-soft bench-peers bench-growth builtin clean
.PHONY: configure-mpi
.NOTPARALLEL: # they share one build folder, and Ninja is parallel

all: configure
	@$(COMPILE) all

configure:
	@scripts/install-packages $(BUILD_PACKAGES)
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) >/dev/null

configure-mpi:
	@scripts/install-packages $(MPI_PACKAGES)
	@$(MAKE) --no-print-directory configure

demo: all
	@examples/tosses/demo $(BUILD)

install: configure
	@$(COMPILE) all
	@cmake --install $(BUILD) --prefix "$$(realpath --canonicalize-missing $(PREFIX))"
	@[ -n "$(DESTDIR)" ] || [ ! -w /etc/ld.so.cache ] || /sbin/ldconfig

wheel:
	@scripts/install-packages $(BUILD_PACKAGES)
	@scripts/python-environment $(VENV) wheel
	@scripts/build-wheel $(BUILD)/wheel

test: $(if $(ONLY),$(if $(findstring /,$(ONLY)),test-python,test-c),test-c test-python)

test-c: configure
	@$(COMPILE) $(or $(ONLY),quick_tests)
	@$(CTEST) $(if $(ONLY),--tests-regex '^$(ONLY)$$',--label-regex quick_tests)

test-python: configure-mpi
	@$(COMPILE) library visviva visviva-mpi examples
	@scripts/install-packages $(TEST_PACKAGES)
	@scripts/python-environment $(VENV) test
	@$(PYTEST) $(or $(ONLY),$(PYTHON_TESTS))

test-full: test test-threads
	@$(COMPILE) slow_tests
	@$(CTEST) --label-regex slow_tests
	@scripts/install-packages $(SLOW_TEST_PACKAGES)
	@scripts/python-environment $(VENV) test-full
	@$(PYTEST) tests/slow

# The exit code tells a sanitizer's finding from a failure that a test expects.
sanitize:
	@scripts/install-packages $(SANITIZE_PACKAGES)
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
		$(MAKE) --no-print-directory test-c BUILD=$(BUILD)/sanitize \
		CMAKE_FLAGS='$(CMAKE_FLAGS) -DVISVIVA_SANITIZE=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo'

.PHONY: test-threads coverage
test-threads:
	@scripts/install-packages libtsan2
	@CFLAGS='-fsanitize=thread -O1 -g1' $(MAKE) --no-print-directory test-c ONLY=test_threads \
		BUILD=$(BUILD)/threads CMAKE_FLAGS='$(CMAKE_FLAGS) -DCMAKE_BUILD_TYPE=None'

# Threads would race on the counters, and locked ones are too slow for tests with time limits.
coverage:
	@scripts/python-environment $(VENV) coverage
	@[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	@CFLAGS='--coverage -fprofile-update=single -O2' OMP_THREAD_LIMIT=1 \
		$(MAKE) --no-print-directory test BUILD=$(BUILD)/coverage \
		CMAKE_FLAGS='$(CMAKE_FLAGS) -DCMAKE_BUILD_TYPE=None'
	@$(VENV)/bin/gcovr $(BUILD)/coverage/CMakeFiles/engine.dir --filter src/ -j $(JOBS) \
		--gcov-ignore-parse-errors all --merge-mode-functions merge-use-line-min --merge-lines \
		--txt $(BUILD)/coverage/lines.txt --print-summary --fail-under-line 90

.PHONY: fuzz
fuzz:
	@scripts/install-packages $(FUZZ_PACKAGES)
	@CC=clang CFLAGS='-O1 -w' $(MAKE) --no-print-directory configure BUILD=$(BUILD)/fuzz \
		CMAKE_FLAGS='$(CMAKE_FLAGS) -DVISVIVA_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug'
	@cmake --build $(BUILD)/fuzz --parallel $(JOBS) --target fuzzer
	@python3 tests/fuzz/run.py $(BUILD)/fuzz $(FUZZ_SECONDS) $(ONLY)

lint: configure-mpi
	@scripts/install-packages $(LINT_PACKAGES)
	@scripts/python-environment $(VENV) lint
	@scripts/lint $(BUILD) $(FILES)

venv:
	@scripts/python-environment $(VENV) $(WITH)

bench: all
	@$(COMPILE) benchmarks
	@set -e; for name in $(basename $(wildcard bench/*.c)); do $(BUILD)/$$name $(DATA); done
	@$(MAKE) --no-print-directory bench-soft bench-peers bench-growth

bench-soft: all
	@scripts/python-environment $(VENV) bench
	@$(VENV)/bin/python -m bench.soft_family --build $(BUILD) $(SOFT_FLAGS)

bench-peers: all
	@$(COMPILE) benchmarks
	@scripts/python-environment $(PEERS) peers
	@PYTHONPATH=python $(PEERS)/bin/python -m bench.peers --build $(BUILD) --data $(DATA) $(PEER_FLAGS)

bench-growth: all
	@scripts/python-environment $(PEERS) peers
	@PYTHONPATH=python VISVIVA_BUILD=$(BUILD) $(PEERS)/bin/python -m bench.peers.growth \
		--build $(BUILD) --data $(DATA) $(GROWTH_FLAGS)

builtin: all
	$(BUILD)/visviva kinematics train --start nothing --generated 32000 --modes 16 \
		-o src/kinematics/builtin.npz
	@$(COMPILE) all

clean:
	rm -rf $(BUILD) build-wheel
