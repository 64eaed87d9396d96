//! Reads from PTX what the driver does not tell: a module's kernels, and what each does with its
//! parameters. Whatever is not recognised gets the cautious answer.

use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Usage {
    Unused,
    /// Only as the address of loads from global memory.
    LoadsFrom,
    Any,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub name: String,
    /// Empty unless every parameter fills one 8-byte slot.
    pub parameters: Vec<Usage>,
    /// The sizes after `.reqntid`, which are the only block that it can be launched with.
    pub required_block: Option<[u32; 3]>,
}

pub(crate) fn entries(image: &[u8]) -> Vec<Entry> {
    let Ok(text) = std::str::from_utf8(image) else { return Vec::new() };
    let mut tokens = Tokens(text);
    let mut entries = Vec::new();
    while tokens.any(|token| token == ".entry") {
        entries.extend(entry(&mut tokens));
    }
    entries
}

/// The version of PTX that `image` says it is written in.
pub(crate) fn version(image: &[u8]) -> Option<&str> {
    Tokens(std::str::from_utf8(image).ok()?).skip_while(|token| *token != ".version").nth(1)
}

/// Reads a definition up to its closing brace. A mere declaration gives `None`.
fn entry(tokens: &mut Tokens<'_>) -> Option<Entry> {
    let name = tokens.next()?.to_owned();
    let mut header = Vec::new();
    loop {
        match tokens.next()? {
            ";" => return None,
            "{" => break,
            token => header.push(token),
        }
    }
    let mut depth = 1;
    let body = tokens.take_while(|token| {
        depth += i32::from(*token == "{") - i32::from(*token == "}");
        depth > 0
    });
    let body: Vec<_> = body.collect();
    let parameters = slot_names(&header).map(|names| usages(&names, &body)).unwrap_or_default();
    Some(Entry { name, parameters, required_block: required_block(&header) })
}

fn required_block(header: &[&str]) -> Option<[u32; 3]> {
    let after = header.split(|token| *token == ".reqntid").nth(1)?;
    let mut sizes =
        after.iter().filter(|token| **token != ",").map_while(|it| it.parse().ok()).fuse();
    Some([sizes.next()?, sizes.next().unwrap_or(1), sizes.next().unwrap_or(1)])
}

fn slot_names<'a>(header: &[&'a str]) -> Option<Vec<&'a str>> {
    let list = header.strip_prefix(&["("])?.split(|token| *token == ")").next()?;
    let is_wide = |directive: &str| matches!(directive, "u64" | "s64" | "b64" | "f64");
    let name = |declaration: &[&'a str]| {
        let (name, kind) = declaration.split_last()?;
        let wide = kind.iter().any(|token| token.split('.').skip(1).any(is_wide));
        // An alignment before the type is the parameter's own, and may leave a gap.
        let gap = matches!(kind, [_, ".align", bytes, ..] if *bytes != "8");
        (wide && !gap && !kind.contains(&"[")).then_some(*name)
    };
    list.split(|token| *token == ",").map(name).collect()
}

fn usages(names: &[&str], body: &[&str]) -> Vec<Usage> {
    let statements = || body.split(|token| *token == ";");
    let slots: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();

    let mut usages = vec![Usage::Unused; names.len()];
    let mut registers = HashMap::<&str, Vec<usize>>::new();
    for (register, slot) in statements().filter_map(|it| parameter_load(it, &slots)) {
        registers.entry(register).or_default().push(slot);
    }
    for statement in statements().filter(|it| parameter_load(it, &slots).is_none()) {
        let is_load =
            |token: &&str| token.starts_with("ld.global") || token.starts_with("ldu.global");
        let (loads, declares) = (statement.iter().any(is_load), statement.contains(&".reg"));
        for (at, token) in statement.iter().enumerate() {
            if let Some(&slot) = slots.get(token) {
                usages[slot] = Usage::Any;
            }
            let is_address = loads && statement[..at].last() == Some(&"[");
            let usage = if is_address { Usage::LoadsFrom } else { Usage::Any };
            for &slot in registers.get(token).filter(|_| !declares).into_iter().flatten() {
                usages[slot] = usages[slot].max(usage);
            }
        }
    }
    usages
}

/// The register and slot, if the statement loads a whole parameter. What precedes an opcode is
/// labels, braces and a predicate, none of which can be a 64-bit register.
fn parameter_load<'a>(
    statement: &[&'a str],
    slots: &HashMap<&str, usize>,
) -> Option<(&'a str, usize)> {
    let [.., "ld.param.u64" | "ld.param.b64", register, ",", "[", name, "]"] = statement else {
        return None;
    };
    Some((register, *slots.get(name)?))
}

/// Words and single marks, without comments and strings.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        const SKIPPED: [(&str, &str); 3] = [("//", "\n"), ("/*", "*/"), ("\"", "\"")];
        loop {
            self.0 = self.0.trim_start();
            let opened = |&(open, close)| Some((self.0.strip_prefix(open)?, close));
            let Some((inside, close)) = SKIPPED.iter().find_map(opened) else { break };
            self.0 = inside.split_once(close).map_or("", |(_, after)| after);
        }
        let in_word = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
        let length = match self.0.chars().next()? {
            first if in_word(first) => self.0.find(|c| !in_word(c)).unwrap_or(self.0.len()),
            mark => mark.len_utf8(),
        };
        let (token, rest) = self.0.split_at(length);
        self.0 = rest;
        Some(token)
    }
}

#[cfg(test)]
mod tests {
    use super::Usage::*;
    use super::*;

    fn parameters(declarations: &str, body: &str) -> Vec<Usage> {
        let text = format!(".visible .entry k({declarations}) {{\n{body}\n}}");
        entries(text.as_bytes()).remove(0).parameters
    }

    fn usage_in(body: &str) -> Usage {
        let body = format!(".reg .u64 r, r1; START: ld.param.u64 r, [p]; {body}");
        parameters(".param .u64 .ptr .global .align 8 p", &body)[0]
    }

    #[test]
    fn a_parameter_that_is_only_loaded_or_read_through_is_recognised() {
        assert_eq!(usage_in("ret;"), Unused);
        assert_eq!(usage_in("// st.global.u32 [r], 1;\n /* r */ st.global.u32 [r1], 1;"), Unused);
        assert_eq!(usage_in("ldu.global.s32 a, [r+8]; @q ld.global.u32 b, [ r ];"), LoadsFrom);
    }

    #[test]
    fn every_other_use_might_write() {
        for body in [
            "st.global.u32 [r], 1;",
            "atom.global.add.u32 a, [r], 1;",
            "add.u64 r1, r, 8;",
            "cvta.to.global.u64 r1, r;",
            "st.global.u64 [r1], r;",
            "ld.global.u64 r, [r1];",
            "call helper, (r);",
            "mov.u64 r1, p;",
            "ld.param.u64 r1, [p+0];",
            "ld.param.u64 r1, [p]; st.global.u32 [r1], 1;",
            "ld.global.u32 a, [r]; { st.global.v2.u32 [r], {a, a}; }",
        ] {
            assert_eq!(usage_in(body), Any, "{body}");
        }
    }

    #[test]
    fn slots_are_known_only_when_all_parameters_are_8_bytes() {
        assert_eq!(parameters(".param.u64 a, .param .align 8 .u64 b", ""), [Unused, Unused]);
        for other in [".param .u32 u64", ".param .b64 b[2]", ".param .align 16 .u64 b"] {
            assert_eq!(parameters(&format!(".param .u64 a, {other}"), ""), [], "{other}");
        }
    }

    #[test]
    fn a_required_block_has_three_sizes() {
        let text = b".entry a() .reqntid 8, 4 .maxnreg 32 {} .entry b() .maxntid 8 {}";
        let blocks: Vec<_> = entries(text).iter().map(|entry| entry.required_block).collect();
        assert_eq!(blocks, [Some([8, 4, 1]), None]);
    }

    #[test]
    fn only_defined_entries_are_listed() {
        let text = b".version 7.6 // .entry no() {}\n .file 1 \".entry no() {}\" .extern .entry \
                     no(); .func no() { ret; } .entry one() { { } } .entry two { ret; } .entry";
        let names: Vec<_> = entries(text).into_iter().map(|entry| entry.name).collect();
        assert_eq!(names, ["one", "two"]);
        assert_eq!(version(text), Some("7.6"));
        assert_eq!(entries(b"\x7fELF\xff .entry k() {}"), []);
    }
}
