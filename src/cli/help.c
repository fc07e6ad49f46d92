#include "cli/help.h"

#define DEVICE_OPTION \
    "  --device NAME         cpu, cuda[:N], metal. Default: $INGOT_DEVICE or the best\n"

#define SOURCE_OPTIONS                                        \
    "  -I DIR                search DIR for included files\n" \
    "  -D NAME[=VALUE]       define a macro\n"                \
    "  --precise-math        turn off fast math, which is the default as in Metal\n"

#define MATRIX_FILES                                                                \
    "Matrices are read from Matrix Market, .npy or CSV, gzipped or not; - is\n"     \
    "standard input. An output's extension picks its format: .npy, .mtx, .csv,\n"   \
    ".tsv, .txt or .bin, then .gz if you like. Without -o the values alone go to\n" \
    "standard output. A .npy file of more than two dimensions is a batch.\n"

const char help_overview[] =
    "usage: ingot COMMAND [ARGUMENT...]\n"
    "\n"
    "Runs Metal kernels and dense linear algebra on CPUs and NVIDIA GPUs.\n"
    "\n"
    "Commands:\n"
    "  devices               list the devices, and say why any is unavailable\n"
    "  kernels FILE          list each kernel, with its parameters and constants\n"
    "  compile FILE.metal... make a .ingot archive, which runs without clang\n"
    "  run FILE KERNEL ...   run a kernel on numbers or files\n"
    "  matmul A B            multiply two matrices\n"
    "  solve A [B]           solve a symmetric positive definite system\n"
    "\n"
    "Options:\n" DEVICE_OPTION
    "  -h, --help            print this; after a command, that command's help\n"
    "  --version             print the version\n"
    "\n"
    "Environment:\n"
    "  INGOT_DEVICE          the default device\n"
    "  INGOT_THREADS         the number of threads of the CPU device\n"
    "  INGOT_CLANG           the compiler for .metal files: clang 19 or newer\n"
    "  INGOT_CACHE_DIR       where compiled kernels are kept\n"
    "\n"
    "The exit status is 0 on success, 1 on failure and 2 for a malformed command\n"
    "line. A failed command leaves its output files as they were.\n";

const char help_devices[] =
    "usage: ingot devices\n"
    "\n"
    "Lists the devices, best first, and says why any is unavailable.\n"
    "\n"
    "Options:\n"
    "  --device NAME         show that device alone, and fail if it cannot be opened\n";

const char help_kernels[] =
    "usage: ingot kernels FILE [-I DIR] [-D NAME[=VALUE]]\n"
    "\n"
    "Lists each kernel of a .metal file or a .ingot archive, with its parameters and\n"
    "function constants under the names that `ingot run` takes.\n"
    "\n"
    "Options:\n" SOURCE_OPTIONS;

const char help_compile[] =
    "usage: ingot compile FILE.metal... [-I DIR] [-D NAME[=VALUE]]\n"
    "                     [--target cpu,cuda] [--kernel NAME]... -o OUT.ingot\n"
    "\n"
    "Compiles every kernel of the files into one archive, which runs where there is\n"
    "no clang. No device is needed for any target.\n"
    "\n"
    "Options:\n"
    "  -o OUT.ingot          the archive to write\n"
    "  --depfile FILE        write the files that were read, as a rule for make\n"
    "  --kernel NAME         compile only this kernel; may be repeated\n"
    "  --target LIST         cpu, cuda or both. Default: both\n" SOURCE_OPTIONS;

const char help_run[] =
    "usage: ingot run FILE KERNEL (--threads X[,Y,Z] | --groups X[,Y,Z])\n"
    "                 [--group-size X[,Y,Z]] [--constant NAME=V] PARAM=VALUE...\n"
    "                 [--print PARAM] [--save PARAM=FILE] [--check]\n"
    "\n"
    "Runs a kernel of a .metal file or a .ingot archive once. Each parameter needs a\n"
    "VALUE, which takes the parameter's type; `ingot kernels FILE` lists them.\n"
    "\n"
    "Values:\n"
    "  1,2.5,-3              numbers; a vector or a struct takes its fields in order\n"
    "  FILE                  Matrix Market, .npy, CSV, or raw bytes in a .bin file\n"
    "  zeros:COUNT           so many zeroed elements; zeros:2x3 prints as a matrix\n"
    "  texture:WxH:FORMAT    a zeroed texture, such as texture:640x480:rgba8unorm;\n"
    "                        add :FILE or :NUMBERS to fill it\n"
    "  linear,repeat,pixel   a sampler, in Metal's words\n"
    "  BYTES                 the size of a threadgroup parameter\n"
    "  null                  nothing, for a parameter that the kernel leaves unused\n"
    "\n"
    "Options:\n"
    "  --threads X[,Y,Z]     run exactly so many threads\n"
    "  --groups X[,Y,Z]      run so many whole groups\n"
    "  --group-size X[,Y,Z]  threads in a group. Default with --groups: 32\n"
    "  --constant NAME=V     set a function constant, by name or by index. V is\n"
    "                        numbers, or address:BYTES for the device address of so\n"
    "                        many zeroed bytes, aligned to their size\n"
    "  --print PARAM         write its values to standard output afterwards\n"
    "  --save PARAM=FILE     write them to .npy, .mtx, .csv, .tsv, .txt or "
    ".bin\n" DEVICE_OPTION SOURCE_OPTIONS "\n"
    "Checking:\n"
    "  --check               run on the CPU, and report overruns, races, divergent\n"
    "                        barriers and uninitialised reads on standard error\n"
    "  --report FILE         write the findings as JSON too\n"
    "  --suppress KERNEL:KIND  leave some out; * matches anything\n"
    "  --time-limit SECONDS  report a kernel that has not finished by then\n"
    "\n"
    "Example:\n"
    "  ingot run scale.metal scale --threads 3 x=1,2,3 factor=2 --print x\n";

const char help_matmul[] =
    "usage: ingot matmul A B [--type T] [-o C]\n"
    "\n"
    "Multiplies two matrices.\n"
    "\n" MATRIX_FILES "\n"
    "Options:\n"
    "  --type T              f16, bf16, f32 or f64. Default: f16 or f32 if A and B\n"
    "                        are both .npy files of that type, and otherwise f64\n"
    "  -o C                  the file to write\n" DEVICE_OPTION;

const char help_solve[] =
    "usage: ingot solve A [B] [--type f32|f64] [-o X]\n"
    "\n"
    "Solves A X = B by Cholesky factorisation. B defaults to a column of ones.\n"
    "\n"
    "A must be positive definite, and symmetric to rounding: a(i,j) and a(j,i) may\n"
    "differ by 128 eps sqrt(a(i,i) a(j,j)). eps is 2^-52, or 2^-23 if the solve or\n"
    "the file is in f32.\n"
    "\n"
    "Standard error gets the device, the time, the log determinant, and the residual\n"
    "|b - A x| / (|A| |x| + |b|) of the worst column, in the infinity norm.\n"
    "\n" MATRIX_FILES "\n"
    "Options:\n"
    "  --type T              f32 or f64. Default: f64\n"
    "  -o X                  the file to write\n" DEVICE_OPTION;
