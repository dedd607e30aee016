//! The global variables of a loaded image.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SymbolKind};
use urus_compiler::dump;

use crate::memory::{self, Kind, Origin};
use crate::{Device, as_device};

/// The variables that a vendor's image defines.
#[derive(Default)]
pub struct Variables {
    /// Each one's address and size, by its symbol.
    places: BTreeMap<String, (usize, usize)>,
    /// What was allocated for them, by section and address in the image. Aliases share an entry.
    allocated: BTreeMap<(usize, u64), usize>,
}

impl Variables {
    /// Allocates the variables of an ELF image. `None` if it is bad, or they do not fit.
    pub fn load(image: &[u8], device: &'static Device) -> Option<Self> {
        let (file, mut variables) =
            (ElfFile64::<LittleEndian>::parse(image).ok()?, Self::default());
        // Ours hold only constants, of which their emulation has its own.
        let is_ours = dump::key_of(image).is_some();
        for symbol in file.symbols().filter(|it| it.kind() == SymbolKind::Data && !is_ours) {
            let (name, size) = (symbol.name().ok()?, symbol.size() as usize);
            let Some(section) = symbol.section_index().filter(|_| size > 0) else { continue };
            let address = match variables.allocated.entry((section.0, symbol.address())) {
                Entry::Occupied(aliased) => *aliased.get(),
                Entry::Vacant(new) => {
                    let section = file.section_by_index(section).ok()?;
                    let value = section.data_range(symbol.address(), symbol.size()).ok()?;
                    *new.insert(place(value.unwrap_or(&vec![0; size]), device)?)
                }
            };
            variables.places.insert(name.to_owned(), (address, size));
        }
        Some(variables)
    }

    /// The address and size of the variable with this symbol.
    pub fn get(&self, symbol: &str) -> Option<(usize, usize)> {
        self.places.get(symbol).copied()
    }
}

fn place(value: &[u8], device: &'static Device) -> Option<usize> {
    let address = memory::allocate(Kind::Device, device, value.len(), 16)?;
    // SAFETY: the allocation is new, and as long as the value.
    as_device(|| unsafe { value.as_ptr().copy_to(address as *mut u8, value.len()) });
    Some(address)
}

impl Drop for Variables {
    fn drop(&mut self) {
        for &address in self.allocated.values() {
            memory::release(address, Origin::Allocated);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn two_names_of_one_variable_share_its_memory() {
        let folder = tempfile::tempdir().unwrap();
        let source =
            r#"int first = 1, other = 2; extern int second __attribute__((alias("first")));"#;
        std::fs::write(folder.path().join("image.c"), source).unwrap();
        let built = Command::new("cc").args(["-c", "image.c"]).current_dir(&folder).status();
        assert!(built.unwrap().success());

        let image = std::fs::read(folder.path().join("image.o")).unwrap();
        let variables = Variables::load(&image, &Device::all()[0]).unwrap();
        let [first, second, other] =
            ["first", "second", "other"].map(|it| variables.get(it).unwrap());
        assert!(first == second && first != other);
        drop(variables);
        assert!(memory::find(first.0).is_none() && crate::audit::complaints() == 0);
    }
}
