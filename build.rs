//! Build script of every JNI library: linker flags and the version stamp.

use std::env;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();

    // The JVM unloads a library with its class loader, but our threads and signal handler live on.
    if variable("CARGO_CFG_TARGET_OS") == "linux" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!(
        "cargo::rustc-env=TORNADO_NATIVE_STAMP={} {} ({})",
        variable("CARGO_PKG_NAME"),
        variable("CARGO_PKG_VERSION"),
        variable("TARGET")
    );
    println!("cargo::rerun-if-changed=../build.rs");
}
