//! Hands the answer to a query to Java, in a buffer whose size Java fixed beforehand.

use bridge::{Array, Java};
use opencl::Info;
use support::Result;

pub const BUFFER: &str = "the buffer for the answer";

/// Text that is too long is cut, and still ends in NUL, as Java's parsing needs. Any other value
/// that does not fit is an error.
pub fn answer(java: &Java<'_>, into: Array<'_, u8>, Info(mut value): Info) -> Result<()> {
    let room = into.length(java, BUFFER)?;
    if value.len() > room && room > 0 && is_text(&value) {
        value.truncate(room - 1);
        value.push(0);
    }
    into.write(java, BUFFER, &value)
}

/// Longer than any number, with one NUL, at its end.
fn is_text(value: &[u8]) -> bool {
    value.len() > 8 && value.iter().position(|&byte| byte == 0) == Some(value.len() - 1)
}
