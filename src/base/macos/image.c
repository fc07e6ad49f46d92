/* dyld loads only files, so an image goes through a private folder that is removed at once. */
#include "base/shared_object.h"

#include "base/code_signature.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/status.h"

#include <CommonCrypto/CommonDigest.h>
#include <stdatomic.h>

static void hash_page(const unsigned char *page, size_t bytes, unsigned char *hash) {
    CC_SHA256(page, (CC_LONG)bytes, hash);
}

static ingot_status load_from(const char *folder, text *image, shared_object **object) {
    /* dyld hands back an old object for a path that it has seen. */
    static atomic_ullong serial;
    text path = {0};
    text_format(&path, "%s/kernel-%llu.dylib", folder, ++serial);
    ingot_status status = text_status(image->failed ? image : &path);
    if (status == INGOT_OK) {
        code_signature_refresh((unsigned char *)image->data, image->length, hash_page);
        status = file_replace(path.data, image->data, image->length);
    }
    if (status == INGOT_OK && shared_object_open(path.data, object) != INGOT_OK) {
        status = FAIL_IN(INGOT_ERROR_DEVICE, "cannot load native code");
    }
    text_free(&path);
    return status;
}

ingot_status shared_object_load(const void *image, size_t bytes, shared_object **object) {
    text folder = {0};
    text copy = {0};
    ingot_status status = folder_create_temporary(&folder);
    if (status == INGOT_OK) {
        text_append(&copy, image, bytes);
        status = load_from(folder.data, &copy, object);
        folder_remove(folder.data);
    }
    text_free(&folder);
    text_free(&copy);
    return status;
}
