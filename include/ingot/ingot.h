/* Ingot: GPU compute in Metal's model. This header includes the whole API.
 *
 * Conventions:
 * - A call that can fail returns an ingot_status, and ingot_error_message() then says why. A
 *   call that is refused changes nothing.
 * - Devices, libraries, kernels, textures and memory may be shared between threads. A queue
 *   belongs to one thread at a time.
 * - An options struct goes by pointer and may be NULL. Set its first member to its size and
 *   leave the rest zero for the defaults: `ingot_device_options o = {.size = sizeof o};`.
 * - Handles may be closed in any order; what another handle or queued work still needs lives on
 *   until then. Closing NULL does nothing.
 */
#ifndef INGOT_INGOT_H
#define INGOT_INGOT_H

#include <ingot/argument.h>
#include <ingot/check.h>
#include <ingot/device.h>
#include <ingot/dispatch.h>
#include <ingot/event.h>
#include <ingot/interop.h>
#include <ingot/library.h>
#include <ingot/linalg.h>
#include <ingot/matrix.h>
#include <ingot/memory.h>
#include <ingot/queue.h>
#include <ingot/reflection.h>
#include <ingot/sequence.h>
#include <ingot/status.h>
#include <ingot/texture.h>
#include <ingot/types.h>
#include <ingot/visibility.h>

#endif
