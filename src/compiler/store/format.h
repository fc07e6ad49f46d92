/* The tags of the records in archives and in the cache; docs/archives.md gives their meaning.
 * Archives outlive releases: add tags, but never change or reuse one. */
#ifndef INGOT_COMPILER_STORE_FORMAT_H
#define INGOT_COMPILER_STORE_FORMAT_H

enum { FORMAT_VERSION = 1 };

enum {
    TAG_OPTIONS = 1,
    TAG_SOURCE = 2,
    TAG_LAYOUT = 3,
    TAG_CONSTANT = 4,
    TAG_KERNEL = 5,
    TAG_RELEASE = 6,
    TAG_WATCH = 7 /* only in the cache */
};

enum { OPTIONS_DEFINE = 1, OPTIONS_INCLUDE_DIRECTORY = 2, OPTIONS_PRECISE_MATH = 3 };

enum { SOURCE_NAME = 1, SOURCE_TEXT = 2, SOURCE_PREPROCESSED = 3, SOURCE_FLATTENED = 4 };

enum {
    LAYOUT_NAME = 1,
    LAYOUT_KIND = 2,
    LAYOUT_SIZE = 3,
    LAYOUT_ALIGNMENT = 4,
    LAYOUT_SCALAR = 5,
    LAYOUT_COUNT = 6,
    LAYOUT_ELEMENT = 7,
    LAYOUT_FIELD = 8
};

enum { FIELD_NAME = 1, FIELD_OFFSET = 2, FIELD_LAYOUT = 3 };

enum { CONSTANT_NAME = 1, CONSTANT_INDEX = 2, CONSTANT_LAYOUT = 3 };

enum {
    KERNEL_NAME = 1,
    KERNEL_SOURCE = 2,
    KERNEL_MAX_THREADS = 3,
    KERNEL_PARAMETER = 4,
    KERNEL_CONSTANT = 5,
    KERNEL_CODE = 6,
    KERNEL_PROBLEM = 7 /* only in the cache */
};

enum {
    PARAMETER_NAME = 1,
    PARAMETER_KIND = 2,
    PARAMETER_DECLARATION = 3,
    PARAMETER_INDEX = 4,
    PARAMETER_LAYOUT = 5,
    PARAMETER_REFERENCE = 6,
    PARAMETER_WRITABLE = 7,
    PARAMETER_OPTIONAL = 8,
    PARAMETER_TEXTURE_TYPE = 9
};

enum {
    CODE_TARGET = 1,
    CODE_FEATURES = 2,
    CODE_ABI_VERSION = 3,
    CODE_THREADGROUP_BYTES = 4,
    CODE_SCRATCH_BYTES = 5,
    CODE_IMAGE = 6,
    CODE_SLOT = 7,
    CODE_SITES = 8 /* of checked code, which is in the cache alone */
};

enum { SLOT_OFFSET = 1, SLOT_REQUIRED = 2 };

enum { WATCH_PATH = 1, WATCH_DIGEST = 2 };

#endif
