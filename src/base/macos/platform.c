#include "base/platform.h"

#include <crt_externs.h>
#include <errno.h>
#include <fcntl.h>
#include <mach/mach.h>
#include <sys/mman.h>
#include <unistd.h>

const char platform_cache_folder[] = "Library/Caches";

/* Only a program, and not a library, can link to `environ` itself. */
char **platform_environment(void) {
    return *_NSGetEnviron();
}

int platform_pipe(int ends[2]) {
    if (pipe(ends) != 0) {
        return -1;
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return 0;
}

/* A process can set only its own limits. */
void platform_limit_child(pid_t child, double seconds) {
    (void)child;
    (void)seconds;
}

/* Every file has a name. */
int platform_create_unnamed(const char *folder, mode_t mode) {
    (void)folder;
    (void)mode;
    return -1;
}

bool platform_name_file(int descriptor, const char *path) {
    (void)descriptor;
    (void)path;
    errno = ENOTSUP;
    return false;
}

int64_t platform_available_memory(void) {
    vm_statistics64_data_t pages;
    mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
    mach_port_t host = mach_host_self();
    kern_return_t result = host_statistics64(host, HOST_VM_INFO64, (host_info64_t)&pages, &count);
    mach_port_deallocate(mach_task_self(), host);
    if (result != KERN_SUCCESS) {
        return -1;
    }
    return ((int64_t)pages.free_count + pages.inactive_count) * (int64_t)vm_kernel_page_size;
}

void *platform_map_aliasable(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool platform_alias(void *pages, size_t bytes, void *target) {
    const boolean_t copies = FALSE;
    vm_address_t address = (vm_address_t)target;
    vm_prot_t allowed = VM_PROT_NONE;
    vm_prot_t most = VM_PROT_NONE;
    return vm_remap(mach_task_self(), &address, bytes, 0, VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE,
                    mach_task_self(), (vm_address_t)pages, copies, &allowed, &most,
                    VM_INHERIT_NONE) == KERN_SUCCESS;
}
