//! Proves from OpenCL C source what a kernel does with the buffers that TornadoVM gives them all.
//!
//! The first parameter is TornadoVM's context block, and nothing else tells it from a small array that
//! a kernel writes: drivers do not enforce `CL_MEM_READ_ONLY`. C has too many ways to write through
//! a pointer to look for them, so the proof accepts only what TornadoVM's generator emits:
//!
//! - a program that is a list of function definitions, with no macros;
//! - the first parameter `__global long *_kernel_context`;
//! - the statement `x = _kernel_context[0];`, with any number as the index;
//! - the call `f(_kernel_context, _constant_region, ...)` of a function with that same parameter.
//!
//! If the name is used in any other way, nothing in the program is proven, which costs an upload
//! for each launch. The regions for constants and atomics, which all plans share, count as unused
//! if they are only ever passed on. The time taken is linear in the length of the source.

use std::collections::HashSet;

use crate::usage::Usage;

const CONTEXT: &str = "_kernel_context";
const CONSTANTS: &str = "_constant_region";
const CONTEXT_PARAMETER: &[&str] = &["__global", "long", "*", CONTEXT];
const CONSTANTS_PARAMETER: &[&str] = &["__constant", "uchar", "*", CONSTANTS];
const ATOMICS: &str = "_atomics";
const ATOMICS_PARAMETER: &[&str] = &["__global", "int", "*", ATOMICS];
/// What follows the function's name in a call that passes the context block on.
const PASSING_ON: &[&str] = &["(", CONTEXT, ",", CONSTANTS, ","];

/// What the source of one program proves. The default proves nothing.
#[derive(Default)]
pub struct Proof {
    /// The functions that take the context block.
    functions: HashSet<String>,
    /// The usage of their first parameters.
    usage: Vec<Usage>,
}

impl Proof {
    pub fn new(source: &str, options: &str) -> Self {
        prove(source, options).unwrap_or_default()
    }

    /// The usage of the first parameters of `kernel`, as far as it is proven.
    pub fn parameter_usage(&self, kernel: &str) -> &[Usage] {
        if self.functions.contains(kernel) { &self.usage } else { &[] }
    }
}

/// Whether the source is sure to declare no variable that lasts from one launch to the next. It is
/// if it consists of function definitions, and none of them has a `static` or `extern` variable.
pub fn has_no_variables(source: &str, options: &str) -> bool {
    plain_tokens(source, options).is_some_and(|tokens| declare_nothing_lasting(&tokens))
}

/// Whether every word means what it says, and every declaration in braces is that of a variable
/// which ends with its launch. PoCL lets programs with equal texts share those that last, so two
/// sources that have any must stay different.
pub(crate) fn may_sort_declarations(source: &str, options: &str) -> bool {
    plain_tokens(source, options).is_some_and(|tokens| {
        let has_members = tokens.contains(&"struct") || tokens.contains(&"union");
        !has_members && declare_nothing_lasting(&tokens)
    })
}

fn declare_nothing_lasting(tokens: &[&str]) -> bool {
    let has_one =
        |it: &Function<'_, '_>| it.body.contains(&"static") || it.body.contains(&"extern");
    functions(tokens).is_some_and(|it| !it.iter().any(has_one))
}

/// `None` if the source or an option could make a word mean something else.
fn plain_tokens<'a>(source: &'a str, options: &str) -> Option<Vec<&'a str>> {
    options.split_ascii_whitespace().all(keeps_the_language).then(|| tokens(source))?
}

fn prove(source: &str, options: &str) -> Option<Proof> {
    let tokens = plain_tokens(source, options)?;
    let functions = functions(&tokens)?;
    let takers: HashSet<_> =
        functions.iter().filter(|it| it.takes_context()).map(|it| it.name).collect();
    let mut callees = HashSet::new();
    for function in &functions {
        callees.extend(function.callees()?);
    }
    let is_proven = callees.is_subset(&takers) && !functions.iter().any(|it| it.hides(&callees));
    if !is_proven {
        return None;
    }
    let unused_if = |holds: &dyn Fn(&Function<'_, '_>) -> bool| {
        let mut takers = functions.iter().filter(|it| it.takes_context());
        if takers.all(holds) { Usage::Unused } else { Usage::Any }
    };
    let constants = unused_if(&|it| it.parameters().nth(1) == Some(CONSTANTS_PARAMETER));
    let atomics = unused_if(&|it| it.only_passes_atomics_on());
    let usage = vec![Usage::LoadsFrom, constants, Usage::Any, atomics];
    Some(Proof { functions: takers.into_iter().map(String::from).collect(), usage })
}

/// Whether a build option neither defines a macro nor selects C++, where `=` can bind a reference.
fn keeps_the_language(option: &str) -> bool {
    let is_plain = option.bytes().all(|it| it.is_ascii_alphanumeric() || b"-=._".contains(&it));
    match option.strip_prefix("-cl-std") {
        Some(version) => matches!(version, "=CL1.1" | "=CL1.2" | "=CL2.0" | "=CL3.0"),
        None => option == "-w" || (option.starts_with("-cl-") && is_plain),
    }
}

struct Function<'a, 'tokens> {
    name: &'a str,
    parameters: &'tokens [&'a str],
    body: &'tokens [&'a str],
}

impl<'a> Function<'a, '_> {
    fn parameters(&self) -> impl Iterator<Item = &[&'a str]> {
        self.parameters.split(|&token| token == ",")
    }

    fn takes_context(&self) -> bool {
        self.parameters().next() == Some(CONTEXT_PARAMETER)
    }

    /// The functions to which it passes the context block. `None` if it might write the block.
    ///
    /// `_constant_region` must keep its type too. No built-in function has a second parameter of
    /// that type, so the call cannot reach an overload that the source does not show.
    fn callees(&self) -> Option<Vec<&'a str>> {
        let is_ours = |token: &&str| matches!(*token, CONTEXT | CONSTANTS);
        let is_as_generated = |(position, parameter): (usize, &[&str])| {
            !parameter.iter().any(is_ours)
                || [CONTEXT_PARAMETER, CONSTANTS_PARAMETER].get(position) == Some(&parameter)
        };
        if !self.parameters().enumerate().all(is_as_generated) {
            return None;
        }
        let mut callees = Vec::new();
        for at in (0..self.body.len()).filter(|&at| is_ours(&self.body[at])) {
            match self.body.split_at(at) {
                ([.., target, "="], [CONTEXT, "[", index, "]", ";", ..])
                    if is_word(target) && is_number(index) => {}
                ([.., callee, "("], [CONTEXT, ",", CONSTANTS, ",", ..]) => callees.push(*callee),
                ([.., "(", CONTEXT, ","], [CONSTANTS, ..]) => {}
                _ => return None,
            }
        }
        Some(callees)
    }

    /// Whether `_atomics` is its fourth parameter, and appears only as the fourth argument of calls
    /// that pass the context block on.
    fn only_passes_atomics_on(&self) -> bool {
        let is_passed_on = |at| match self.body.split_at(at) {
            ([.., "(", CONTEXT, ",", CONSTANTS, ",", third, ","], [_, "," | ")", ..]) => {
                is_word(third)
            }
            _ => false,
        };
        self.parameters().nth(crate::atomics::PARAMETER) == Some(ATOMICS_PARAMETER)
            && (0..self.body.len()).filter(|&at| self.body[at] == ATOMICS).all(is_passed_on)
    }

    /// Whether it might declare something of its own by the name of one of the `callees`.
    fn hides(&self, callees: &HashSet<&str>) -> bool {
        let is_other_use = |(at, token): (usize, &&str)| {
            callees.contains(token) && !self.body[at + 1..].starts_with(PASSING_ON)
        };
        self.parameters.iter().any(|token| callees.contains(token))
            || self.body.iter().enumerate().any(is_other_use)
    }
}

/// `None` unless the program consists of definitions like `words name(parameters) { body }`, each
/// with a name of its own.
fn functions<'a, 'tokens>(mut rest: &'tokens [&'a str]) -> Option<Vec<Function<'a, 'tokens>>> {
    let (mut functions, mut names) = (Vec::new(), HashSet::new());
    while !rest.is_empty() {
        let (words, after_name) = rest.split_at(rest.iter().position(|token| !is_word(token))?);
        let name = *words.last().filter(|name| names.insert(**name))?;
        let (parameters, after_parameters) = enclosed(after_name, "(", ")")?;
        let (body, after_body) = enclosed(after_parameters, "{", "}")?;
        functions.push(Function { name, parameters, body });
        rest = after_body;
    }
    Some(functions)
}

/// What lies between the `open` that starts `tokens` and its `close`, and what follows.
fn enclosed<'a, 'tokens>(
    tokens: &'tokens [&'a str],
    open: &str,
    close: &str,
) -> Option<(&'tokens [&'a str], &'tokens [&'a str])> {
    let (_, tokens) = tokens.split_first().filter(|(first, _)| **first == open)?;
    let mut depth = 1_usize;
    let end = tokens.iter().position(|&token| {
        depth = depth + usize::from(token == open) - usize::from(token == close);
        depth == 0
    })?;
    Some((&tokens[..end], &tokens[end + 1..]))
}

/// Words and single punctuation marks, without comments, pragmas, `printf`'s format and the
/// attribute that fixes a group's size. `None` if a compiler might read the text in another way.
fn tokens(source: &str) -> Option<Vec<&str>> {
    const TRIGRAPHS_AND_DIGRAPHS: [&str; 6] = ["??", "%:", "<%", "%>", "<:", ":>"];
    let is_plain = |line: &str| {
        line.bytes().all(|it| matches!(it, b'\t' | b' '..=b'~')) && !line.trim_end().ends_with('\\')
    };
    if !source.lines().all(is_plain) || TRIGRAPHS_AND_DIGRAPHS.iter().any(|it| source.contains(it))
    {
        return None;
    }
    let line_length = |text: &str| text.find('\n').unwrap_or(text.len());
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '/' if rest.starts_with("//") => line_length(rest),
            '/' if rest.starts_with("/*") => rest[2..].find("*/")? + 4,
            '#' => Some(line_length(rest)).filter(|&end| is_generated_pragma(&rest[..end]))?,
            '"' if tokens.ends_with(&["printf", "("]) => string_length(rest)?,
            '"' | '\'' | '\\' => return None,
            _ => {
                let length = rest.find(|it| !is_word_character(it)).unwrap_or(rest.len()).max(1);
                tokens.push(&rest[..length]);
                drop_group_size_attribute(&mut tokens);
                length
            }
        };
        rest = rest[length..].trim_start();
    }
    Some(tokens).filter(|tokens| !tokens.iter().any(|token| is_compiler_extension(token)))
}

fn is_generated_pragma(line: &str) -> bool {
    match *line.split_ascii_whitespace().collect::<Vec<_>>() {
        ["#pragma", "OPENCL", "EXTENSION", name, ":", "enable"] => {
            name.starts_with("cl_khr_") && name.chars().all(is_word_character)
        }
        ["#pragma", "unroll"] => true,
        ["#pragma", "unroll", count] => is_number(count),
        _ => false,
    }
}

fn drop_group_size_attribute(tokens: &mut Vec<&str>) {
    if let [before @ .., "__attribute__", "(", "(", name, "(", x, ",", y, ",", z, ")", ")", ")"] =
        &tokens[..]
        && *name == "reqd_work_group_size"
        && [x, y, z].iter().all(|size| is_number(size))
    {
        tokens.truncate(before.len());
    }
}

/// Assembly, and the names that C reserves for compilers, can reach a parameter without its name.
fn is_compiler_extension(token: &str) -> bool {
    let is_reserved = matches!(token.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
    let is_qualifier =
        matches!(token, "__kernel" | "__global" | "__local" | "__private" | "__constant");
    token == "asm" || (is_reserved && !is_qualifier)
}

/// The length of the string literal that starts `text`, if it ends on its line.
fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            (at, b'"') => return Some(at + 1),
            _ => {}
        }
    }
}

fn is_number(token: &str) -> bool {
    token.bytes().all(|it| it.is_ascii_digit())
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || character == '$'
}

#[cfg(test)]
mod tests;
