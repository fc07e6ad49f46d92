#!/bin/sh
cp examples/scale.metal kernels.metal
