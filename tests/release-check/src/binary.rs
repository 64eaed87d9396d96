//! Reads the same few facts from an ELF, PE or Mach-O file.

use goblin::elf::{self, Elf};
use goblin::error::{Error, Result};
use goblin::mach::{Mach, MachO, cputype};
use goblin::pe::{self, PE};

#[derive(Debug, Default)]
pub struct Binary {
    /// As the release's archives name it.
    pub platform: &'static str,
    pub needed: Vec<String>,
    pub exports: Vec<String>,
    /// The symbols without which an ELF file does not load.
    pub imports: Vec<Import>,
    /// The symbol versions without which it does not load, even if only weak symbols bear them.
    pub versions: Vec<String>,
}

#[derive(Debug)]
pub struct Import {
    pub name: String,
    pub versioned: bool,
}

impl Binary {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match goblin::Object::parse(bytes)? {
            goblin::Object::Elf(file) => Ok(from_elf(&file)),
            goblin::Object::PE(file) => Ok(from_pe(&file)),
            goblin::Object::Mach(Mach::Binary(file)) => from_mach(&file),
            _ => Err(Error::Malformed("not a library or a program".into())),
        }
    }
}

fn owned<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}

fn from_elf(file: &Elf) -> Binary {
    let text = |at| file.dynstrtab.get_at(at).unwrap_or_default().to_owned();
    let platform = match file.header.e_machine {
        elf::header::EM_X86_64 => "linux-x86_64",
        elf::header::EM_AARCH64 => "linux-aarch_64",
        _ => "another Linux",
    };
    let needed = owned(file.libraries.iter().copied());
    let mut binary = Binary { platform, needed, ..Binary::default() };
    for library in file.verneed.iter().flatten() {
        binary.versions.extend(library.iter().map(|version| text(version.vna_name)));
    }
    for (index, symbol) in file.dynsyms.iter().enumerate() {
        if symbol.st_shndx != elf::section_header::SHN_UNDEF as usize {
            binary.exports.push(text(symbol.st_name));
        } else if symbol.st_bind() == elf::sym::STB_GLOBAL {
            let version = file.versym.as_ref().and_then(|table| table.get_at(index));
            let versioned = version.is_some_and(|it| !it.is_local() && !it.is_global());
            binary.imports.push(Import { name: text(symbol.st_name), versioned });
        }
    }
    binary
}

fn from_pe(file: &PE) -> Binary {
    let is_x86_64 = file.header.coff_header.machine == pe::header::COFF_MACHINE_X86_64;
    Binary {
        platform: if is_x86_64 { "windows-x86_64" } else { "another Windows" },
        needed: file.libraries.iter().map(|name| name.to_lowercase()).collect(),
        exports: owned(file.exports.iter().filter_map(|export| export.name)),
        ..Binary::default()
    }
}

fn from_mach(file: &MachO) -> Result<Binary> {
    let platform = match file.header.cputype {
        cputype::CPU_TYPE_X86_64 => "osx-x86_64",
        cputype::CPU_TYPE_ARM64 => "osx-aarch_64",
        _ => "another macOS",
    };
    Ok(Binary {
        platform,
        // The first entry is the file itself.
        needed: owned(file.libs.iter().skip(1).copied()),
        exports: owned(file.exports()?.iter().filter_map(|export| export.name.strip_prefix('_'))),
        ..Binary::default()
    })
}
