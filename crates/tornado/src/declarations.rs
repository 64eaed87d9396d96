//! Puts a kernel's declarations into one order.
//!
//! TornadoVM begins each function with a line of variables for each type. It takes the lines, and
//! the names on them, from hash tables whose order changes from one JVM to the next. Unless they are
//! sorted, the kernel cache does not know the kernel again.

use crate::opencl_c;

const C_TYPES: [&str; 14] = [
    "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float",
    "double", "unsigned", "__half",
];

/// A text that means what `source` means, under these options. `None` if that is not sure.
pub fn sorted_opencl_c(source: &str, options: &str) -> Option<String> {
    opencl_c::may_sort_declarations(source, options)
        .then(|| sorted_after_braces(source, c_declaration))
}

/// The same for CUDA C that includes only NVIDIA's headers.
pub fn sorted_cuda_c(source: &str, flags: &str) -> Option<String> {
    // Members have an order, and a macro, a raw string or a joined line could disguise anything.
    const DOUBTFUL: [&str; 5] = ["struct", "union", "class", "define", "R\""];
    let has_joined_lines = source.lines().any(|line| line.trim_end().ends_with('\\'));
    let is_plain = !has_joined_lines && !DOUBTFUL.iter().any(|word| source.contains(word));
    (is_plain && flags.trim().is_empty()).then(|| sorted_after_braces(source, c_declaration))
}

/// The same for PTX, which must have nothing for a preprocessor.
pub(crate) fn sorted_ptx(text: &str) -> String {
    sorted_after_braces(text, register_declaration)
}

/// Sorts the declarations that directly follow a line which opens a block. `declaration` gives the
/// form in which a line is kept, or `None` if it is no plain declaration.
fn sorted_after_braces(text: &str, declaration: fn(&str) -> Option<String>) -> String {
    let (mut sorted, mut lines) = (String::new(), text.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        sorted.push_str(line);
        if line.trim_end().ends_with('{') && !line.contains('/') {
            let mut declarations = Vec::new();
            while let Some(found) = lines.peek().and_then(|line| declaration(line.trim())) {
                declarations.push(found);
                lines.next();
            }
            declarations.sort();
            sorted.extend(declarations);
        }
    }
    sorted
}

/// Such as `float4 v4f_3, v4f_12;`. No type has a name of that form, so none can be hidden.
fn c_declaration(line: &str) -> Option<String> {
    let line = line.strip_suffix(';')?;
    let (kind, names) = line.split_at(line.split(',').next()?.rfind(' ')?);
    let names = &names[1..];
    let mut names: Vec<_> = names.split(", ").collect();
    names.sort_unstable();
    let is_generated = |name: &&str| {
        name.split_once('_').is_some_and(|(prefix, number)| {
            prefix.bytes().all(|it| it.is_ascii_alphanumeric()) && number.parse::<u32>().is_ok()
        })
    };
    let is_known =
        |word: &str| C_TYPES.contains(&word.trim_end_matches(|it: char| it.is_ascii_digit()));
    let is_type = kind.split(' ').all(is_known);
    (is_type && names.iter().all(is_generated)).then(|| format!("{kind} {};\n", names.join(", ")))
}

/// Such as `.reg .s32 rsi<13>;`.
fn register_declaration(line: &str) -> Option<String> {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || " ._%<>".contains(it);
    let is_declaration = line.strip_prefix(".reg ")?.strip_suffix(';')?.chars().all(is_plain);
    is_declaration.then(|| format!("\t{line}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn c(body: &str) -> Option<String> {
        sorted_opencl_c(&format!("__kernel void k(__global int *a)\n{{\n{body}\n}}\n"), "-w")
    }

    #[test]
    fn cuda_c_has_types_of_several_words_and_members_keep_their_order() {
        let sorted = |body: &str| sorted_cuda_c(&format!("void k()\n{{\n{body}\n}}\n"), "");
        let first = sorted("  unsigned long long ul_2, ul_1; \n  __half h_3; ");
        assert!(first.is_some());
        assert_eq!(first, sorted("  __half h_3; \n  unsigned long long ul_1, ul_2; "));
        assert_ne!(first, sorted("  __half h_3; \n  long long ul_1, ul_2; "));
        assert_eq!(sorted("  struct {\n  int i_2, i_1;\n  } pair;"), None);
        assert_eq!(sorted("  str\\\nuct {\n  int i_2, i_1;\n  } pair;"), None);
    }

    #[test]
    fn the_order_of_lines_and_names_is_forgotten_but_not_a_type() {
        let first = c("  int i_3, i_18; \n  float4 v4f_2; \n\n  i_3 = 1;").unwrap();
        assert_eq!(c("  float4 v4f_2; \n  int i_18, i_3; \n\n  i_3 = 1;").unwrap(), first);
        assert_ne!(c("  float4 i_3; \n  int i_18, v4f_2; \n\n  i_3 = 1;").unwrap(), first);
    }

    #[test]
    fn an_order_that_may_matter_stays() {
        for (one, other) in
            [("int i_1 = a[0]++;", "int i_2 = a[0]++;"), ("return i_1;", "return i_2;")]
        {
            assert_ne!(c(&format!("{one}\n{other}")), c(&format!("{other}\n{one}")), "{one}");
        }
        assert_ne!(c("int i_1;\n{ int i_2;\n}"), c("{ int i_2;\nint i_1;\n}"));
        assert_ne!(c("const // {\nint i_1;\nint i_2;"), c("const // {\nint i_2;\nint i_1;"));
        assert_eq!(c("struct {\nint i_2, i_1;\n} s;"), None);
        assert_eq!(sorted_opencl_c("void f()\n{\nint i_2, i_1;\n}", "-Di_1=x=i_2"), None);
    }

    #[test]
    fn registers_are_sorted_but_parameters_are_not() {
        let ptx =
            |first, second| sorted_ptx(&format!(".entry k() {{\n{first}\n{second}\nret;\n}}"));
        let (int, float) = ("\t.reg .s32 rsi<13>;", "\t.reg .v2 .f32 rv0;");
        assert_eq!(ptx(float, int), format!(".entry k() {{\n{int}\n{float}\nret;\n}}"));
        let function = ".func f(\n.reg .u32 b,\n.reg .u32 a);\n";
        assert_eq!(sorted_ptx(function), function);
    }
}
