#!/bin/sh
cc program.c -llapacke -llapack -lblas -o program
