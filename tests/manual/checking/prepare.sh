#!/bin/sh
cc scale.c -Iinclude -Lbuild -lingot -o my_tests
