//! Proves from OpenCL C source that a kernel only reads through its first parameter.
//!
//! That parameter is TornadoVM's context block, and nothing else tells it from a small array that
//! a kernel writes: drivers do not enforce `CL_MEM_READ_ONLY`. The proof accepts the few forms
//! that TornadoVM generates and gives up on all else, which only costs an upload per launch.

/// Whether `kernel` provably never writes through its first parameter.
pub fn only_reads_first_parameter(source: &str, options: &str, kernel: &str) -> bool {
    let plain_option = |option: &str| option == "-w" || option.starts_with("-cl-");
    if !options.split_whitespace().all(plain_option) {
        return false;
    }
    let Some(tokens) = tokens(source) else { return false };
    let heads = heads(&tokens);
    let Some(name) = first_parameter_of(&heads, kernel) else { return false };
    // Each function that is handed the pointer must call it by the same name, so that going
    // through every use of that name covers them all.
    (0..tokens.len()).filter(|&at| tokens[at] == name).all(|at| {
        match (&tokens[..at], &tokens[at + 1..]) {
            _ if heads.iter().any(|it| it.parameter_at == at) => true,
            ([.., callee, "("], [",", ..] | [")", ..]) => {
                first_parameter_of(&heads, callee) == Some(name)
            }
            (before, ["[", index, "]", after @ ..]) => is_word(index) && is_read(before, after),
            _ => false,
        }
    })
}

/// Whether the element between `before` and `after` is neither assigned nor has its address taken.
fn is_read(before: &[&str], after: &[&str]) -> bool {
    let mut before = before.iter().rev().skip_while(|&&token| token == "(");
    let mut after = after.iter().skip_while(|&&token| token == ")");
    let touched_from_left = matches!(
        (before.next(), before.next()),
        (Some(&"&"), _) | (Some(&"+"), Some(&"+")) | (Some(&"-"), Some(&"-"))
    );
    let read_from_right = match (after.next(), after.next()) {
        (Some(&(";" | "," | "]")), _) => true,
        (Some(&("+" | "-" | "*" | "/" | "%")), Some(next)) => is_word(next) || *next == "(",
        _ => false,
    };
    read_from_right && !touched_from_left
}

/// The head of a function, with the name of its first parameter if that is a pointer.
struct Head<'a> {
    function: &'a str,
    parameter: Option<&'a str>,
    parameter_at: usize,
}

/// The first parameter of `function`, if all its heads agree on the name.
fn first_parameter_of<'a>(heads: &[Head<'a>], function: &str) -> Option<&'a str> {
    let mut names = heads.iter().filter(|it| it.function == function).map(|it| it.parameter);
    let first = names.next()?;
    first.filter(|_| names.all(|name| name == first))
}

fn heads<'a>(tokens: &[&'a str]) -> Vec<Head<'a>> {
    let mut found = Vec::new();
    let mut depth = 0;
    for (at, &token) in tokens.iter().enumerate() {
        if token == "(" && depth == 0 && at > 0 {
            let ends = |token: &&str| matches!(*token, "," | "(" | ")" | "[");
            let end = tokens[at + 1..].iter().position(ends).map_or(at, |it| at + 1 + it);
            let parameter = match tokens[at..=end] {
                [.., "*", name, "," | ")"] | [.., "*", "restrict", name, "," | ")"] => Some(name),
                _ => None,
            };
            let parameter_at = if parameter.is_some() { end - 1 } else { at };
            found.push(Head { function: tokens[at - 1], parameter, parameter_at });
        }
        match token {
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            _ => {}
        }
    }
    found
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Words and single punctuation marks, without comments, literals' text and pragmas. `None` if
/// the preprocessor, or a way of spelling that we do not follow, could change what they mean.
fn tokens(source: &str) -> Option<Vec<&str>> {
    if ["\\\n", "\\\r", "\\ ", "\\\t", "??", "%:", "<%", "<:"].iter().any(|it| source.contains(it))
    {
        return None;
    }
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let line = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        let length = match first {
            '/' if rest.starts_with("//") => line.len(),
            '/' if rest.starts_with("/*") => rest[2..].find("*/")? + 4,
            '#' if rest.starts_with("#pragma") && !line.contains("/*") => line.len(),
            '#' | '\\' => return None,
            '"' | '\'' => literal_length(rest, first)?,
            _ => {
                let word = rest.find(|it| !is_word_character(it)).unwrap_or(rest.len());
                let length = word.max(first.len_utf8());
                tokens.push(&rest[..length]);
                length
            }
        };
        rest = rest[length..].trim_start();
    }
    Some(tokens).filter(|tokens| !tokens.iter().any(|it| it.trim_matches('_') == "asm"))
}

fn literal_length(text: &str, quote: char) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (at, character) if character == quote => return Some(at + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proves(prelude: &str, body: &str) -> bool {
        let source =
            format!("{prelude}\n__kernel void k(__global long *c, __global int *a) {{ {body} }}");
        only_reads_first_parameter(&source, "-cl-mad-enable -w", "k")
    }

    #[test]
    fn generated_forms_are_proven() {
        assert!(proves("#pragma OPENCL EXTENSION cl_khr_fp64 : enable", "a[0] = 1;"));
        assert!(proves("", "i_3  =  c[0]; a[c[1]] = (int) (c[2]) + 1;"));
        assert!(proves("int f(__global long *c, int x) { return c[0] * x; }", "a[0] = f(c, 2);"));
        assert!(proves("// c[0] = 1;", "/* c[0]++; */ printf(\"c[0] = \\\"%d\\n\", c[0]);"));
    }

    #[test]
    fn anything_that_might_write_is_not() {
        for body in [
            "c[0] = 1;",
            "c[0] += 1;",
            "(c[0]) = 1;",
            "c[0]++;",
            "--c[0];",
            "c[0] <<= 1;",
            "*c = 1;",
            "a[0] = 2; c[a[0]] = 1;",
            "__global long *p = c; *p = 1;",
            "atom_inc(c);",
            "atom_add(&(c[0]), 1);",
            "printf(\"//\"); c[0] = 1;",
        ] {
            assert!(!proves("", body), "{body}");
        }
        assert!(!proves("void f(__global long *other) { other[0] = 1; }", "f(c);"));
        assert!(!proves(
            "void f(__global long *c);\nvoid f(__global long *p) { *p = 1; }",
            "f(c);"
        ));
        assert!(!proves("#define ALIAS c", "ALIAS[0] = 1;"));
        assert!(!only_reads_first_parameter(
            "kernel void k(global long *c) { X; }",
            "-DX=c[0]=1",
            "k"
        ));
        assert!(!only_reads_first_parameter("kernel void k(global long *c) {}", "", "other"));
    }
}
