//! Numbers of bytes, for people.

/// Such as `48 KiB` or `79.2 GiB`.
pub fn binary_size(bytes: u64) -> String {
    let step = (bytes.max(1).ilog2() / 10).min(4);
    let number = format!("{:.1}", bytes as f64 / 1024_f64.powi(step as i32));
    let unit = ["B", "KiB", "MiB", "GiB", "TiB"][step as usize];
    format!("{} {unit}", number.trim_end_matches(".0"))
}
