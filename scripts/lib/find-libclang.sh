#!/bin/sh
# Prints the path of a libclang, which generates the bindings to PHP's headers. Fails if there is none.

if [ -f "${LIBCLANG_PATH:-}" ]; then
    echo "$LIBCLANG_PATH"
    exit
elif [ -n "${LIBCLANG_PATH:-}" ]; then
    set -- "$LIBCLANG_PATH"
else
    set -- "$(llvm-config --libdir 2>/dev/null)" /usr/lib/llvm*/lib* /usr/lib/llvm/*/lib* \
        /usr/lib* /usr/lib/*-linux-* /usr/local/lib* /usr/local/llvm*/lib*
fi

for directory; do
    for library in "$directory"/libclang.so* "$directory"/libclang-[0-9]*.so*; do
        if [ -f "$library" ]; then
            echo "$library"
            exit
        fi
    done
done
exit 1
