#include "backends/cuda/linalg/linalg.h"
#include "backends/cuda/linalg/triangular.h"
#include "base/integer.h"

extern const embedded_file cuda_image_logdet;

ingot_status cuda_logdet(cuda_stream *stream, const logdet_command *logdet) {
    int64_t threads = min_i64(round_up(max_i64(logdet->factor.rows, 1), 32), 1024);
    cuda_launch_shape shape = triangular_shape(stream, logdet->factor.batch, (int)threads);
    return cuda_launch(stream, (cuda_builtin){&cuda_image_logdet, "logdet"}, shape, logdet);
}
