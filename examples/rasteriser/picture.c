#include "picture.h"

#include "fail.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void picture_write(const char *path, const uint8_t *pixels, uint32_t width, uint32_t height) {
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        fail("cannot write %s: it is not a plain file", path);
    }
    char *draft = NULL;
    if (asprintf(&draft, "%s.part", path) < 0) {
        fail("out of memory");
    }
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
    if (!png_image_write_to_file(&image, draft, 0, pixels, 0, NULL)) {
        fail("cannot write %s: %s", path, image.message);
    }
    if (rename(draft, path) != 0) {
        fail("cannot write %s: %s", path, strerror(errno));
    }
    free(draft);
}
