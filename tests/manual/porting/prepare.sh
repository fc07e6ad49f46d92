#!/bin/sh
cp examples/scale.metal shaders.metal
cp examples/scale.metal kernels.metal
