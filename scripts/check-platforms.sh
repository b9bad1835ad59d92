#!/usr/bin/env bash
# Type-checks the macOS and Windows code on Linux. Requires micromamba, to install Rust with those standard libraries.
set -euo pipefail
cd "$(dirname "$0")/.."

# The latest version for which conda-forge has these targets. It is below `rust-version`, hence --ignore-rust-version.
rust_version=1.96.0
targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
toolchain_directory=${CROSS_TOOLCHAIN:-$PWD/target/cross-toolchain}

if [[ ! -x $toolchain_directory/bin/cargo ]]; then
  packages=("rust=$rust_version")
  for target in "${targets[@]}"; do packages+=("rust-std-$target=$rust_version"); done
  micromamba create --yes --quiet --prefix "$toolchain_directory" --override-channels --channel conda-forge \
    "${packages[@]}"
fi

# aws-lc-sys compiles C code, which needs each platform's headers. A check links nothing, so its build script is
# overridden: the target's name selects its pregenerated bindings, and the build script of aws-lc-rs requires `include`.
links_name=$(cargo metadata --locked --format-version 1 | grep -o '"links":"aws_lc_[0-9_]*"' | cut -d'"' -f4)

for target in "${targets[@]}"; do
  PATH=$toolchain_directory/bin:$PATH cargo clippy --locked --ignore-rust-version \
    --target "$target" --target-dir target/cross \
    --config "target.$target.$links_name.rustc-cfg=['${target//-/_}']" \
    --config "target.$target.$links_name.include='unused'" \
    -- -D warnings
done
