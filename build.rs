//! Build script of every JNI library: linker flags and the version stamp.

use std::env;

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();

    match variable("CARGO_CFG_TARGET_OS").as_str() {
        // The JVM unloads a library with its class loader, but our threads and signal handler live on.
        "linux" => println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete"),
        // A library would otherwise be named by its path in the build folder.
        "macos" => {
            let backend = variable("CARGO_PKG_NAME").replace("-jni", "");
            println!(
                "cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libtornado-{backend}.dylib"
            );
        }
        _ => {}
    }
    println!(
        "cargo::rustc-env=TORNADO_NATIVE_STAMP={} {} ({})",
        variable("CARGO_PKG_NAME"),
        variable("CARGO_PKG_VERSION"),
        variable("TARGET")
    );
    println!("cargo::rerun-if-changed=../build.rs");
}
