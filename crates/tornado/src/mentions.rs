//! What a kernel may do, going by the names in its code.

/// Whether OpenCL C, CUDA C or PTX may call `printf`, or `vprintf` as PTX does. A program would
/// notice such a kernel running late.
pub fn may_print(code: &[u8]) -> bool {
    mentions(code, b"printf")
}

/// Whether OpenCL C or SPIR-V reads its global size, as a `@Parallel` loop does in order to suit
/// any launch.
pub fn strides(code: &[u8]) -> bool {
    mentions(code, b"get_global_size") || mentions(code, b"BuiltInGlobalSize")
}

fn mentions(code: &[u8], name: &[u8]) -> bool {
    code.windows(name.len()).any(|window| window == name)
}
