kernel void affine(device uint *words, constant uint &factor, constant uint &term,
                   uint i [[thread_position_in_grid]]) {
    words[i] = words[i] * factor + term;
}
