#include "base/integer.h"

#include <ingot/texture.h>

#define FORMAT_ENTRY(constant, value, name, channels, type, normalized) \
    {constant, name, channels, type, normalized},
static const ingot_pixel_format_info formats[] = {INGOT_PIXEL_FORMATS(FORMAT_ENTRY)};
#undef FORMAT_ENTRY

const ingot_pixel_format_info *ingot_pixel_format_list(int64_t index) {
    return index >= 0 && index < COUNT_OF(formats) ? &formats[index] : NULL;
}
