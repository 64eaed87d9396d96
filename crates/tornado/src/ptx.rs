//! Reads from PTX what the driver does not tell: a module's kernels, and what each does with its
//! parameters.
//!
//! A parameter counts as unused or only read if the kernel keeps to the forms that TornadoVM's
//! generator emits: `ld.param.u64 r, [parameter];`, and then `ldu.global.s32 x, [r+8];` or nothing.
//! NVRTC turns TornadoVM's CUDA C into the same, with one `cvta.to.global.u64` between the two.
//! All else gets the cautious answer. The time taken is linear in the length of the text.

use std::collections::{HashMap, HashSet};

use crate::usage::Usage;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// One for each parameter, or empty where [`entries`] says so.
    pub parameters: Vec<Usage>,
    /// The sizes after `.reqntid`, which are the only block that it can be launched with.
    pub required_block: Option<[u32; 3]>,
    /// Whether it reads its grid's size, as a `@Parallel` loop does in order to suit any launch.
    pub strides: bool,
}

/// For a caller that passes all arguments in one buffer: a kernel has no `parameters` unless every
/// one fills an 8-byte slot.
pub fn entries(image: &[u8]) -> Vec<Entry> {
    read(image, slot_name)
}

/// For a caller that passes each argument by itself, so that its width does not matter.
pub fn entries_of_any_width(image: &[u8]) -> Vec<Entry> {
    read(image, parameter_name)
}

/// Finds the name in a parameter's declaration.
type Naming = for<'a> fn(&[&'a str]) -> Option<&'a str>;

fn read(image: &[u8], naming: Naming) -> Vec<Entry> {
    let Ok(text) = std::str::from_utf8(image) else { return Vec::new() };
    let mut tokens = Tokens(text);
    let mut entries = Vec::new();
    while tokens.any(|token| token == ".entry") {
        entries.extend(entry(&mut tokens, naming));
    }
    if !is_plain(text) {
        entries.iter_mut().for_each(|entry| entry.parameters.fill(Usage::Any));
    }
    entries
}

/// The version of PTX that `image` says it is written in.
pub fn version(image: &[u8]) -> Option<&str> {
    Tokens(std::str::from_utf8(image).ok()?).skip_while(|token| *token != ".version").nth(1)
}

/// Reads a definition up to its closing brace. A mere declaration gives `None`.
fn entry(tokens: &mut Tokens<'_>, naming: Naming) -> Option<Entry> {
    let name = tokens.next()?.to_owned();
    let mut header = Vec::new();
    loop {
        match tokens.next()? {
            ";" => return None,
            "{" => break,
            token => header.push(token),
        }
    }
    let mut depth = 1_usize;
    let body = tokens.take_while(|token| {
        depth = depth + usize::from(*token == "{") - usize::from(*token == "}");
        depth > 0
    });
    let body: Vec<_> = body.collect();
    let names = parameter_names(&header, naming).unwrap_or_default();
    let parameters = usages(&names, &body).unwrap_or_else(|| vec![Usage::Any; names.len()]);
    let strides = body.iter().any(|token| token.starts_with("%nctaid"));
    Some(Entry { name, parameters, required_block: required_block(&header), strides })
}

fn required_block(header: &[&str]) -> Option<[u32; 3]> {
    let after = header.split(|token| *token == ".reqntid").nth(1)?;
    let mut sizes =
        after.iter().filter(|token| **token != ",").map_while(|it| it.parse().ok()).fuse();
    Some([sizes.next()?, sizes.next().unwrap_or(1), sizes.next().unwrap_or(1)])
}

fn parameter_names<'a>(header: &[&'a str], naming: Naming) -> Option<Vec<&'a str>> {
    let list = header.strip_prefix(&["("])?.split(|token| *token == ")").next()?;
    list.split(|token| *token == ",").map(naming).collect()
}

fn parameter_name<'a>(declaration: &[&'a str]) -> Option<&'a str> {
    declaration.split(|token| *token == "[").next()?.last().copied()
}

fn slot_name<'a>(declaration: &[&'a str]) -> Option<&'a str> {
    let is_wide = |directive: &str| matches!(directive, "u64" | "s64" | "b64" | "f64");
    let (name, kind) = declaration.split_last()?;
    let wide = kind.iter().any(|token| token.split('.').skip(1).any(is_wide));
    // An alignment before the type is the parameter's own, and may leave a gap.
    let gap = matches!(kind, [_, ".align", bytes, ..] if *bytes != "8");
    (wide && !gap && !kind.contains(&"[")).then_some(*name)
}

/// `None` if the body reaches its parameters in a way that the generator does not. One parameter's
/// address leads to all of them, so nothing is then known of any.
fn usages(names: &[&str], body: &[&str]) -> Option<Vec<Usage>> {
    let slots: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let mut usages = vec![Usage::Unused; names.len()];
    // Parameters that the body declares for its own calls.
    let mut call_parameters = HashSet::<&str>::new();
    let mut loaded = Vec::new();
    // Pairs of a register, and one that holds its address in the form for global memory.
    let mut conversions = Vec::new();
    let mut registers = HashMap::new();
    let mut note = |word, usage: Usage| {
        let known = registers.entry(Register::named(word)).or_insert(usage);
        *known = usage.max(*known);
    };
    for statement in body.split(|token| *token == ";").map(without_labels) {
        if let [opcode, target, ",", "[", name, "]"] = statement
            && let Some(kind) = opcode.strip_prefix("ld.param.").filter(|it| is_scalar_type(it))
            && let Some(&slot) = slots.get(name)
        {
            match matches!(kind, "u64" | "b64") && is_name(target) {
                true => loaded.push((Register::named(target), slot)),
                false => usages[slot] = Usage::Any,
            }
            continue;
        }
        if statement.iter().any(|token| slots.contains_key(token)) {
            return None;
        }
        match statement {
            [".reg", ..] => {}
            [".param", words @ ..] => call_parameters.extend(words.iter().filter(|it| is_name(it))),
            ["cvta.to.global.u64", target, ",", source] if is_name(target) && is_name(source) => {
                conversions.push((Register::named(source), Register::named(target)));
            }
            [opcode, target, ",", "[", base, offset @ .., "]"]
                if is_global_load(opcode) && is_constant_offset(offset) =>
            {
                note(target, Usage::Any);
                note(base, Usage::LoadsFrom);
            }
            _ => {
                let base = statement.iter().skip_while(|token| **token != "[").nth(1);
                let is_for_a_call = base.is_some_and(|base| call_parameters.contains(base));
                if statement.iter().any(|token| token.contains(".param")) && !is_for_a_call {
                    return None;
                }
                statement.iter().for_each(|word| note(word, Usage::Any));
            }
        }
    }
    let converted: HashSet<_> = conversions.iter().map(|(source, _)| *source).collect();
    for (source, target) in conversions {
        // A chain of conversions is not followed.
        let direct = registers.get(&target).copied().unwrap_or(Usage::Unused);
        let usage = if converted.contains(&target) { Usage::Any } else { direct };
        registers.entry(source).and_modify(|known| *known = usage.max(*known)).or_insert(usage);
    }
    for (register, slot) in loaded {
        usages[slot] = usages[slot].max(*registers.get(&register).unwrap_or(&Usage::Unused));
    }
    (slots.len() == names.len()).then_some(usages)
}

/// The statement from its predicate or opcode on, without the labels and braces before it.
fn without_labels<'a, 'tokens>(mut statement: &'tokens [&'a str]) -> &'tokens [&'a str] {
    loop {
        statement = match statement {
            ["{" | "}", rest @ ..] => rest,
            [label, ":", rest @ ..] if is_name(label) => rest,
            _ => return statement,
        }
    }
}

fn is_global_load(opcode: &str) -> bool {
    let loads = ["ldu.global.", "ld.global.", "ld.global.nc."];
    loads.iter().filter_map(|load| opcode.strip_prefix(load)).any(is_scalar_type)
}

fn is_constant_offset(tokens: &[&str]) -> bool {
    match tokens {
        ["+", bytes] => bytes.bytes().all(|it| it.is_ascii_digit()),
        _ => tokens.is_empty(),
    }
}

fn is_scalar_type(kind: &str) -> bool {
    matches!(kind.strip_prefix(['u', 's', 'b', 'f']), Some("8" | "16" | "32" | "64"))
}

fn is_name(token: &str) -> bool {
    token.starts_with(|it: char| it.is_ascii_alphabetic() || "_$%".contains(it))
        && !token.contains('.')
}

/// A register's name, cut down so that all words that may mean one register are equal: `r1`, `r01`
/// and `r1.x`. Taking two registers for one can only make the answer more cautious.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Register<'a> {
    letters: &'a str,
    number: &'a str,
}

impl<'a> Register<'a> {
    fn named(word: &'a str) -> Self {
        let name = word.split_once('.').map_or(word, |(name, _)| name);
        let letters = name.trim_end_matches(|it: char| it.is_ascii_digit());
        Self { letters, number: name[letters.len()..].trim_start_matches('0') }
    }
}

/// Whether the text is printable ASCII, without anything for a preprocessor. Only then is it sure
/// that the compiler sees the same tokens as we do.
pub(crate) fn is_plain(text: &str) -> bool {
    let is_plain = |byte| matches!(byte, b'\t' | b' '..=b'~') && !matches!(byte, b'#' | b'\\');
    text.trim_end_matches('\0').lines().all(|line| line.bytes().all(is_plain))
}

/// Words and single marks, without comments and strings.
pub(crate) struct Tokens<'a>(pub &'a str);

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
mod tests;
